"""What a saved model says of itself. Reading it needs no network library."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.identify.scoring import Confusion
from sigsift.signals import Kind

FORMAT = 1
CARD = "model.json"


@dataclass(frozen=True)
class Card:
    kind: Kind
    method: str
    settings: Mapping[str, Any]
    intake: Mapping[str, Any]
    """The preparation and front end: the fields of an `Intake`."""
    scope: Mapping[str, Any]
    """The bands and time scales that it has seen: the fields of a `Scope`."""
    classes: list[str]
    examples: list[int]
    """How many each class was trained on."""
    held_out: list[list[int]]
    """The counts of a `Confusion`."""
    scored: str
    """How the held-out examples were chosen, for the user."""
    datasets: Mapping[str, str]
    """The name of each dataset that taught it, by its permanent id."""
    created: str
    digest: str
    """Of the weights, whose file it names."""
    format: int = FORMAT

    @property
    def weights_file(self) -> str:
        return f"weights-{self.digest}.safetensors"

    @property
    def confusion(self) -> Confusion:
        return Confusion(np.array(self.held_out))

    @property
    def headline(self) -> str:
        scores = self.confusion
        if not scores.counts.any():
            return "It has no held-out score, as no class has two labels."
        right = f"{scores.counts.trace():,} of {scores.counts.sum():,} held-out items right"
        return f"{right} ({scores.accuracy:.1%}). {self.scored}"

    def report(self) -> str:
        """Each class's true- and false-positive rates, as a table of text."""
        scores, width = self.confusion, max(map(len, ["Class", *self.classes]))
        rates = np.column_stack([scores.true_positive_rate, scores.false_positive_rate])
        lines = [f"{'Class':<{width}}  {'Labels':>8}  {'True pos.':>10}  {'False pos.':>10}"]
        for name, count, pair in zip(self.classes, self.examples, rates, strict=True):
            cells = "  ".join(f"{rate:10.1%}" if np.isfinite(rate) else f"{'-':>10}" for rate in pair)
            lines.append(f"{name:<{width}}  {count:8,}  {cells}")
        return "\n".join([*lines, self.headline])


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise SigSiftError(f"There is no model at {folder}. Give the folder that holds its {CARD}.")
    try:
        fields = json.loads((folder / CARD).read_bytes())
        if fields["format"] > FORMAT:
            raise SigSiftError(f"The model in {folder} was saved by a newer SigSift. Upgrade to use it.")
        return Card(**fields)
    except (ValueError, KeyError, TypeError) as error:
        raise SigSiftError(f"{folder / CARD} is damaged. Copy or train the model again.") from error
