"""The layers of the two published networks, and their training. Importing this module imports torch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from sigsift.features.training import Batch, Inputs, Plan, train
from sigsift.identify.learners import Examples
from sigsift.identify.networks import run_network
from sigsift.progress import Context

_EMITTER_FILTERS = (8, 16, 32, 64)
_SOLAR_FILTERS = (32, 32, 64, 64, 128, 128)
_BATCH, _DROPOUT = 32, 0.5


class Classifier(nn.Module):
    """Gives the classes' logits, and after them the representation."""

    def __init__(
        self, shape: Callable[[torch.Tensor], torch.Tensor], body: nn.Module, features: int, classes: int
    ) -> None:
        super().__init__()
        self.shape, self.body, self.head = shape, body, nn.Linear(features, classes)
        for layer in self.modules():
            if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.get_parameter("bias"))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        features = self.body(self.shape(rows.float()))
        return torch.cat([self.head(features), features], 1)


def emitter_network(length: int, classes: int) -> Classifier:
    layers: list[nn.Module] = []
    for before, after in zip((2, *_EMITTER_FILTERS), _EMITTER_FILTERS, strict=False):
        layers += [nn.Conv1d(before, after, 3, padding="same"), nn.ReLU(), nn.MaxPool1d(2)]
    flat = _EMITTER_FILTERS[-1] * (length >> len(_EMITTER_FILTERS))
    dense = [
        nn.Flatten(),
        nn.Linear(flat, 256),
        nn.ReLU(),
        nn.Dropout(_DROPOUT),
        nn.Linear(256, 50),
        nn.ReLU(),
    ]
    return Classifier(_two_channels, nn.Sequential(*layers, *dense), 50, classes)


def _two_channels(rows: torch.Tensor) -> torch.Tensor:
    """I and Q, of unit power."""
    rows = rows / (rows.square().mean(1, keepdim=True).sqrt() + 1e-9)
    return rows.unflatten(1, (-1, 2)).transpose(1, 2)


def solar_network(shape: tuple[int, ...], blocks: int, activation: str, classes: int) -> Classifier:
    """A block is padded only where the picture would otherwise run out."""
    bend = {"elu": nn.ELU, "relu": nn.ReLU}[activation]
    padded = next(count for count in range(blocks + 1) if _left(shape, blocks, count).min() > 0)
    layers: list[nn.Module] = []
    for number, (before, after) in enumerate(
        zip((1, *_SOLAR_FILTERS), _SOLAR_FILTERS[:blocks], strict=False)
    ):
        # Both activations rise, so pooling first gives the same result for a quarter of the work.
        layers += [
            nn.Conv2d(before, after, 3, padding=int(number >= blocks - padded)),
            nn.MaxPool2d(2),
            bend(),
        ]
    flat = _SOLAR_FILTERS[blocks - 1] * int(_left(shape, blocks, padded).prod())
    dense = [nn.Flatten(), nn.Linear(flat, 128), bend(), nn.Dropout(_DROPOUT)]
    network = Classifier(lambda rows: rows[:, None] / 255, nn.Sequential(*layers, *dense), 128, classes)
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def _left(shape: tuple[int, ...], blocks: int, padded: int) -> np.ndarray:
    """The picture's size after the blocks, of which the last `padded` are."""
    size = np.array(shape)
    for number in range(blocks):
        size = (size - 2 * (number < blocks - padded)) // 2
    return size


def teach(
    network: nn.Module,
    examples: Examples,
    kept: np.ndarray,
    checking: np.ndarray,
    augmented: Callable[[np.ndarray, np.random.Generator], np.ndarray],
    epochs: int,
    context: Context,
) -> None:
    """Cross-entropy and Adam on the `kept` rows. The epoch with the least loss on `checking` is kept."""

    def loss(outputs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(outputs[:, : examples.classes].float(), truth.long())

    def prepare(batch: Batch) -> Inputs:
        rows = kept[batch.rows]
        return augmented(examples.rows[rows], batch.rng), examples.codes[rows]

    def step(batch: Batch) -> torch.Tensor:
        return loss(network(batch.inputs[0]), batch.inputs[1])

    def validate() -> torch.Tensor:
        outputs = run_network(network, examples.rows[checking])
        return loss(torch.tensor(outputs), torch.tensor(examples.codes[checking]))

    optimisers = [torch.optim.Adam(network.parameters())]
    plan = Plan(epochs, _BATCH, anneal=False, additive=True)
    train(network, optimisers, step, len(kept), plan, context, validate if len(checking) else None, prepare)
