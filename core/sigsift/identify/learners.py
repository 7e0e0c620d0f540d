"""What every way of training a model provides, and the table of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sigsift.features.base import Features
from sigsift.features.reduce import principal_components
from sigsift.identify.calibration import Blend, fit_blend
from sigsift.identify.geometry import to_unit
from sigsift.identify.scoring import Folds
from sigsift.methods import Registry
from sigsift.progress import Context
from sigsift.signals import Kind
from sigsift.views.preparation import Preparation

Weights = Mapping[str, np.ndarray]

SURPRISES = 0.5
"""Confidences allow for this many errors more than the held-out examples showed."""
_DETAIL = 32
_KNOWN_DETAIL = 0.25
"""How far the members of a class lie from its centre, where classes lie 1.4 apart."""
_LEANING = 0.2
"""How far a doubtful item leans towards its other likely classes."""


@dataclass(frozen=True)
class Examples:
    rows: np.ndarray
    """What the model's front end made of each labelled item."""
    codes: np.ndarray
    """Classes, which count from 0 and all occur."""
    folds: Folds
    one_scale: bool = True
    """Whether the columns of `rows` are in one unit."""

    @property
    def classes(self) -> int:
        return int(self.codes.max()) + 1

    def split(self) -> tuple[np.ndarray, np.ndarray]:
        """Training rows and held-out rows, for a method too slow to be trained once for each fold."""
        return next(iter(self.folds), (np.arange(len(self.codes)), np.zeros(0, int)))


@dataclass(frozen=True)
class Verdicts:
    probabilities: np.ndarray
    """(items, classes)."""
    unknown: np.ndarray
    vectors: np.ndarray
    """(items, features), from which the method makes its representation."""

    @property
    def named(self) -> np.ndarray:
        """Each item's class, or -1 for an unknown."""
        return np.where(self.unknown, -1, self.probabilities.argmax(axis=1))

    def packed(self) -> np.ndarray:
        return np.column_stack([self.probabilities, self.unknown, self.vectors]).astype(np.float32)

    @classmethod
    def unpacked(cls, rows: np.ndarray, classes: int) -> "Verdicts":
        return cls(rows[:, :classes], rows[:, classes] > 0, rows[:, classes + 1 :])


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    held: np.ndarray
    """The examples that were judged without having been trained on."""
    named: np.ndarray
    """What each of those was called; -1 for unknown."""


@dataclass(frozen=True)
class Learner:
    kinds: ClassVar[tuple[Kind, ...]] = ()
    most: ClassVar[int] = 4000
    """About the most examples that it is trained on."""
    analysis: ClassVar[Mapping[str, Any]] = {"clusters": "auto"}
    clustering: ClassVar[Mapping[str, Any]] = {}
    """The map and clusterer that suit its representation, and that clusterer's settings."""
    preparing: ClassVar[tuple[str, ...]] = ()
    """The settings that `front` depends on."""

    def front(self, signals: Iterable[Any]) -> tuple[Features, Preparation] | None:
        """What makes rows of items such as these; None to take the dataset's own features."""
        return None

    def fit(self, examples: Examples, context: Context) -> Fitted:
        raise NotImplementedError

    def judge(self, weights: Weights, rows: np.ndarray) -> Verdicts:
        """An item's verdict does not depend on the other items."""
        raise NotImplementedError

    def represent(self, verdicts: Verdicts, context: Context) -> np.ndarray:
        """A run's features."""
        return sharpened(verdicts, principal_components(verdicts.vectors, _DETAIL))


def sharpened(verdicts: Verdicts, detail: np.ndarray) -> np.ndarray:
    """Each class in a corner of its own, and the unknowns in another, where their `detail` spreads them."""
    unknown = verdicts.unknown[:, None]
    detail = to_unit(detail - detail.mean(axis=0))
    chances = verdicts.probabilities
    corners = np.eye(chances.shape[1])[chances.argmax(axis=1)] * (1 - _LEANING) + chances * _LEANING
    parts = [corners * ~unknown, unknown, detail * np.where(unknown, 1, _KNOWN_DETAIL)]
    return np.hstack(parts, dtype=np.float32)


def calibration(blend: Blend) -> dict[str, np.ndarray]:
    return {"blend": blend.weights, "bias": blend.bias, "doubt": np.array([blend.doubt])}


def tempering(logits: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
    """The `calibration` that held-out `logits` call for. It never adds confidence, or changes a class."""
    blend = fit_blend(logits[None].astype(np.float64), codes, np.ones(1), SURPRISES)
    return calibration(Blend(blend.weights.clip(1e-3, 1), 0 * blend.bias, blend.doubt))


def calibrated(weights: Weights, scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores (predictors, items, classes)."""
    return Blend(weights["blend"], weights["bias"], weights["doubt"].item()).probabilities(scores)


def under(weights: Weights, group: str) -> dict[str, np.ndarray]:
    return {k.removeprefix(f"{group}/"): v for k, v in weights.items() if k.startswith(f"{group}/")}


def grouped(**groups: Weights) -> dict[str, np.ndarray]:
    return {f"{group}/{k}": v for group, weights in groups.items() for k, v in weights.items()}


LEARNERS: Registry[type[Learner]] = Registry(
    "training method",
    __package__,
    {
        "emitter": "emitter:EmitterModel",
        "features": "classifier:FeatureClassifier",
        "emitter-cnn": "published:EmitterCnn",
        "solar-cnn": "published:SolarCnn",
    },
)
