"""The one training loop, for every network. Importing this module imports torch.

    with seeded(context.seed):
        model = Network().to(fastest_device())

    def step(batch: Batch) -> torch.Tensor:
        return loss(model(inputs[batch.rows].to(batch.device)), ...)

    train(model, [torch.optim.AdamW(model.parameters())], step, len(inputs), Plan(epochs=20), context)

A step that returns a loss has every optimiser stepped on it. With rival networks, held in one `ModuleDict`,
the step calls `batch.update(loss, optimiser)` for each and returns its losses by name.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import torch

from sigsift.errors import Cancelled, SigSiftError
from sigsift.features.devices import is_out_of_memory, mixed_precision, seeded
from sigsift.features.weights import Tensors, copy_weights, load_checkpoint, save_checkpoint
from sigsift.progress import Context

Optimisers = Sequence[torch.optim.Optimizer]
_WARM_UP = 0.05
"""The share of a schedule over which the rate rises."""


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch: int = 64
    """The most items in a step. An epoch's steps are of nearly equal size."""
    title: str = "Training"
    patience: int | None = None
    """Stop after this many epochs without a lower validation loss."""
    seconds: float | None = None
    """Stop after this long. The result then depends on the machine's speed."""
    anneal: bool = True
    """Warm the rate up, then lower it along a cosine to the last epoch or second."""
    mixed: bool = True
    """Use bfloat16 where it is quicker."""
    checkpoint: str = "checkpoint"
    """The file's stem in `context.folder`."""
    checkpoint_seconds: float = 60


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray
    """Which items to train on."""
    device: torch.device
    rng: np.random.Generator
    """For augmentation. Like torch's own random numbers, it is seeded anew for each step."""
    epoch: int = 0
    share: float = 0
    """How much of the training is done, from 0 to 1."""

    def update(self, loss: torch.Tensor, *optimisers: torch.optim.Optimizer) -> torch.Tensor:
        """Take one step down a loss, and return it detached."""
        with mixed_precision(self.device, wanted=False):
            for optimiser in optimisers:
                optimiser.zero_grad()
            loss.backward()
            for optimiser in optimisers:
                optimiser.step()
        return loss.detach()


Step = Callable[[Batch], torch.Tensor | Mapping[str, torch.Tensor]]


@dataclass
class History:
    """How far training has come."""

    batch: int
    curve: list[dict[str, float]] = field(default_factory=list)
    """For each epoch: `epoch` (from 1), each mean loss (a lone one is `training`), and `validation`."""
    seconds: float = 0
    best_epoch: int = 0
    """Whose weights are kept; 0 without validation, when the last are."""
    seen: int = 0
    """Items of the unfinished epoch, over which `sums` adds up each loss."""
    sums: dict[str, float] = field(default_factory=dict)


def train(
    model: torch.nn.Module,
    optimisers: Optimisers,
    step: Step,
    items: int,
    plan: Plan,
    context: Context,
    validate: Callable[[], float | torch.Tensor] | None = None,
) -> History:
    """Train on the model's device, and leave it in evaluation mode with its best weights.

    `validate` gives a loss after each epoch, and runs without gradients. An interrupted training goes on
    from its checkpoint in `context.folder`, and ends as it would have.
    """
    loop = _Loop(model, optimisers, step, items, plan, context, History(min(plan.batch, items)))
    loop.resume()
    with seeded(context.seed):
        while not loop.finished():
            loop.epoch()
            loop.score(validate)
    if loop.best:
        model.load_state_dict(loop.best)
    if loop.path:
        loop.path.unlink(missing_ok=True)
    model.zero_grad()
    model.eval()
    return loop.history


def estimate_seconds(
    model: torch.nn.Module, optimisers: Optimisers, step: Step, items: int, plan: Plan, steps: int = 3
) -> float:
    """How long all the epochs would take, from a few timed steps. Weights and optimisers are put back."""
    loop = _Loop(model, optimisers, step, items, plan, Context(), History(min(plan.batch, items)))
    weights, times = copy_weights(model), []
    with seeded(0):
        for _ in range(steps + 1):
            started = time.perf_counter()
            loop.attempt(np.arange(loop.history.batch))
            times.append(time.perf_counter() - started)
    model.load_state_dict(weights)
    for optimiser in optimisers:
        optimiser.state.clear()
    loop.set_rates(1)
    return min(min(times[1:]) * plan.epochs * math.ceil(items / loop.history.batch), plan.seconds or math.inf)


@dataclass
class _Loop:
    model: torch.nn.Module
    optimisers: Optimisers
    step: Step
    items: int
    plan: Plan
    context: Context
    history: History
    best: Tensors = field(default_factory=dict)

    def __post_init__(self) -> None:
        folder = self.context.folder
        self.path = folder / f"{self.plan.checkpoint}.safetensors" if folder else None
        self.device = next(self.model.parameters()).device
        self.rates = [group["lr"] for optimiser in self.optimisers for group in optimiser.param_groups]
        self.saved = self.ticked = time.perf_counter()

    def resume(self) -> None:
        if self.path and (found := load_checkpoint(self.path, self.model, self.optimisers)):
            self.best, self.history = found[0], History(**found[1])
            self.context.progress.note(f"Training went on from epoch {len(self.history.curve) + 1}.")
            for point in self.history.curve:
                self.context.progress.curve(**point)

    def save(self) -> None:
        if self.path:
            save_checkpoint(self.path, self.model, self.optimisers, self.best, asdict(self.history))
        self.saved = time.perf_counter()

    def share(self) -> float:
        by_epochs = (len(self.history.curve) + self.history.seen / self.items) / self.plan.epochs
        return min(1, max(by_epochs, self.history.seconds / (self.plan.seconds or math.inf)))

    def finished(self) -> bool:
        history, patience = self.history, self.plan.patience or math.inf
        stale = history.best_epoch > 0 and len(history.curve) - history.best_epoch >= patience
        return not history.seen and (stale or self.share() >= 1)

    def epoch(self) -> None:
        history = self.history
        order = np.random.default_rng([self.context.seed, len(history.curve)]).permutation(self.items)
        while (left := self.items - history.seen) and not (history.seen and self.share() >= 1):
            self.report()
            rows = order[history.seen :][: math.ceil(left / math.ceil(left / history.batch))]
            if losses := self.attempt(rows):
                history.sums = {k: history.sums.get(k, 0) + v * len(rows) for k, v in losses.items()}
                history.seen += len(rows)
            now = time.perf_counter()
            history.seconds, self.ticked = history.seconds + now - self.ticked, now

    def report(self) -> None:
        """Between steps, where a checkpoint is whole. The fronts derive the time left from the share done."""
        try:
            self.context.progress.step(self.plan.title, self.share() * self.plan.epochs, self.plan.epochs)
        except (Cancelled, KeyboardInterrupt):
            self.save()
            raise
        if time.perf_counter() - self.saved > self.plan.checkpoint_seconds:
            self.save()

    def set_rates(self, factor: float) -> None:
        groups = [group for optimiser in self.optimisers for group in optimiser.param_groups]
        for group, rate in zip(groups, self.rates, strict=True):
            group["lr"] = rate * factor

    def attempt(self, rows: np.ndarray) -> dict[str, float]:
        """One step's losses, or none if memory ran out and the batch was halved."""
        history, share = self.history, self.share()
        rng = np.random.default_rng([self.context.seed, len(history.curve), history.seen, 1])
        torch.manual_seed(rng.integers(2**62))
        if self.plan.anneal:
            self.set_rates(min(1, 0.1 + share / _WARM_UP) * (1 + math.cos(math.pi * share)) / 2)
        batch = Batch(rows, self.device, rng, len(history.curve), share)
        if not self.model.training:
            self.model.train()
        try:
            with mixed_precision(self.device, self.plan.mixed):
                result = self.step(batch)
            if isinstance(result, torch.Tensor):
                result = {"training": batch.update(result, *self.optimisers)}
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if len(rows) <= 2:
                raise SigSiftError("The network does not fit in the GPU. Choose a smaller one.") from error
            self.model.zero_grad()
            history.batch = max(2, len(rows) // 2)
            self.context.progress.note(f"The GPU's memory ran out, so batches were cut to {history.batch}.")
            return {}
        losses = {name: float(loss.detach()) for name, loss in result.items()}
        if not all(map(math.isfinite, losses.values())):
            raise SigSiftError("Training diverged. Try a lower rate or another seed.")
        return losses

    def score(self, validate: Callable[[], float | torch.Tensor] | None) -> None:
        history = self.history
        point = {"epoch": len(history.curve) + 1, **{k: v / history.seen for k, v in history.sums.items()}}
        if validate:
            self.model.eval()
            torch.manual_seed(self.context.seed)
            with torch.no_grad(), mixed_precision(self.device, self.plan.mixed):
                point["validation"] = float(validate())
            if point["validation"] < min((p["validation"] for p in history.curve), default=math.inf):
                self.best, history.best_epoch = copy_weights(self.model), len(history.curve) + 1
        history.curve.append(point)
        history.seen, history.sums = 0, {}
        self.context.progress.curve(**point)
