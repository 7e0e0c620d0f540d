"""The one training loop, for every network. Importing this module imports torch.

    with seeded(context.seed):
        model = Network().to(fastest_device())

    def prepare(batch: Batch) -> Inputs:
        return inputs[batch.rows], truth[batch.rows]

    def step(batch: Batch) -> torch.Tensor:
        return loss(model(batch.inputs[0]), batch.inputs[1])

    optimisers = [torch.optim.AdamW(model.parameters())]
    train(model, optimisers, step, len(inputs), Plan(epochs=20), context, prepare=prepare)

A step that returns a loss has every optimiser stepped on it. With rival networks, held in one `ModuleDict`,
the step calls `batch.update(loss, optimiser)` for each and returns its losses by name.
"""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise

import numpy as np
import torch

from sigsift.errors import Cancelled, SigSiftError
from sigsift.features.batches import TOO_LARGE, ahead, sent, staged
from sigsift.features.devices import device_of, is_out_of_memory, mixed_precision, seeded
from sigsift.features.weights import Tensors, copy_weights, load_checkpoint, save_checkpoint
from sigsift.progress import Context

Optimisers = Sequence[torch.optim.Optimizer]
Inputs = Sequence[np.ndarray | torch.Tensor]
_FEWEST = 2
"""Batch norm cannot train on fewer items."""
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
    additive: bool = False
    """The step returns one loss, a mean over items that it does not compare with each other. A batch too
    large for the GPU is then taken in parts whose gradients are added; otherwise batches are cut."""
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
    seed: int
    """Of torch's. `prepare` may run in another thread, so it seeds a `torch.Generator` with this."""
    inputs: Sequence[torch.Tensor] = ()
    """What `prepare` made, with a row for each item. A step finds them on the device."""

    def part(self, start: int, stop: int) -> "Batch":
        inputs = [sent(tensor[start:stop], self.device) for tensor in self.inputs]
        return replace(self, rows=self.rows[start:stop], inputs=inputs)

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
    parts: int = 1
    """How many parts a batch is taken in."""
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
    prepare: Callable[[Batch], Inputs] = lambda batch: (),
) -> History:
    """Train on the model's device, and leave it in evaluation mode with its best weights.

    `validate` gives a loss after each epoch, and runs without gradients. `prepare` does a step's work on
    the CPU, one step ahead of a GPU. An interrupted training goes on from its checkpoint in
    `context.folder`, and ends as it would have.
    """
    loop = _Loop(model, optimisers, step, prepare, items, plan, context, History(min(plan.batch, items)))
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


@dataclass
class _Loop:
    model: torch.nn.Module
    optimisers: Optimisers
    step: Step
    prepare: Callable[[Batch], Inputs]
    items: int
    plan: Plan
    context: Context
    history: History
    best: Tensors = field(default_factory=dict)

    def __post_init__(self) -> None:
        folder = self.context.folder
        self.path = folder / f"{self.plan.checkpoint}.safetensors" if folder else None
        self.device = device_of(self.model)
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
        while history.seen < self.items:
            for batch in ahead(self.prepared, self.batches(), self.device):
                if history.seen and self.share() >= 1:
                    return
                self.report()
                losses, count = self.attempt(batch), len(batch.rows)
                now = time.perf_counter()
                history.seconds, self.ticked = history.seconds + now - self.ticked, now
                if not losses:
                    break
                history.sums = {k: history.sums.get(k, 0) + v * count for k, v in losses.items()}
                history.seen += count

    def batches(self) -> Iterator[Batch]:
        """The rest of this epoch."""
        key, seen = [self.context.seed, len(self.history.curve)], self.history.seen
        order = np.random.default_rng(key).permutation(self.items)
        while left := self.items - seen:
            rows = order[seen:][: math.ceil(left / math.ceil(left / self.history.batch))]
            rng = np.random.default_rng([*key, seen, 1])
            yield Batch(rows, self.device, rng, int(rng.integers(2**62)))
            seen += len(rows)

    def prepared(self, batch: Batch) -> Batch:
        return replace(batch, inputs=[staged(values, self.device) for values in self.prepare(batch)])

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

    def attempt(self, batch: Batch) -> dict[str, float]:
        """One step's losses, or none if memory ran out, and it is to be tried with fewer items at once."""
        share, count = self.share(), len(batch.rows)
        parts = max(1, min(self.history.parts, count // _FEWEST))
        torch.manual_seed(batch.seed)
        if self.plan.anneal:
            self.set_rates(min(1, 0.1 + share / _WARM_UP) * (1 + math.cos(math.pi * share)) / 2)
        if not self.model.training:
            self.model.train()
        try:
            result = self.descend(batch, parts)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if (parts >= count // _FEWEST) if self.plan.additive else (count <= _FEWEST):
                raise SigSiftError(TOO_LARGE) from error
            self.shrink(count, parts)
            return {}
        losses = {name: float(loss.detach()) for name, loss in result.items()}
        if not all(map(math.isfinite, losses.values())):
            raise SigSiftError("Training diverged. Try a lower rate or another seed.")
        return losses

    def descend(self, batch: Batch, parts: int) -> Mapping[str, torch.Tensor]:
        self.model.zero_grad()
        count, losses = len(batch.rows), []
        for start, stop in pairwise(count * at // parts for at in range(parts + 1)):
            with mixed_precision(self.device, self.plan.mixed):
                loss = self.step(batch.part(start, stop))
            if not isinstance(loss, torch.Tensor):
                return loss
            loss = loss * ((stop - start) / count)
            loss.backward()
            losses.append(loss.detach())
        for optimiser in self.optimisers:
            optimiser.step()
        return {"training": torch.stack(losses).sum()}

    def shrink(self, count: int, parts: int) -> None:
        if self.plan.additive:
            self.history.parts = 2 * parts
            outcome = f"each batch is taken in {self.history.parts} parts"
        else:
            self.history.batch = max(_FEWEST, count // 2)
            outcome = f"batches were cut to {self.history.batch}"
        self.context.progress.note(f"The GPU's memory ran out, so {outcome}.")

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
