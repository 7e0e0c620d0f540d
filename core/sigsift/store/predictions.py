"""A dataset's current predictions. They are kept apart from labels, and become labels only when accepted."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import load_arrays, save_arrays
from sigsift.store.labels import NONE

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_CURRENT = "predictions"
_ABSENT = {"predicted": NONE, "confidence": np.nan, "unknown": False, "probabilities": 0}
_TYPES = {"predicted": np.int32, "confidence": np.float32, "unknown": bool, "probabilities": np.float32}


@dataclass(frozen=True)
class Predictions:
    """Arrays by item number."""

    classes: Sequence[str]
    predicted: np.ndarray
    """The likeliest of `classes`, also for an unknown item; -1 for an item that was not judged."""
    confidence: np.ndarray
    """The chance that this class is right; NaN for an item that was not judged."""
    unknown: np.ndarray
    """True where no class fits."""
    probabilities: np.ndarray | None = None
    """(items, classes)."""
    made_by: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that say where they came from. `says` is a phrase for the user."""

    def by_number(self, numbers: np.ndarray, count: int) -> Predictions:
        """These rows, which are those of the items `numbers`, spread over all `count` items."""
        spread: dict[str, Any] = {}
        for name, values in self.arrays().items():
            spread[name] = np.full((count, *values.shape[1:]), _ABSENT[name], values.dtype)
            spread[name][numbers] = values
        return replace(self, **spread)

    def arrays(self) -> dict[str, np.ndarray]:
        held = {name: getattr(self, name) for name in _TYPES}
        return {name: np.asarray(a, _TYPES[name]) for name, a in held.items() if a is not None}

    def columns(self, numbers: np.ndarray) -> dict[str, pd.Series]:
        """An export's `predicted`, `confidence` and `unknown`. An unknown item has no `predicted`."""
        import pandas as pd

        unknown = self.unknown[numbers]
        codes = np.where(unknown, NONE, self.predicted[numbers])
        return {
            "predicted": pd.Series(pd.array([*self.classes, None], dtype="str").take(codes)),
            "confidence": pd.Series(self.confidence[numbers].astype(np.float64).round(4)),
            "unknown": pd.Series(unknown),
        }

    def renamed(self, names: Sequence[str]) -> Predictions:
        """With a new name for each class. Classes that come to share a name are merged."""
        classes = list(dict.fromkeys(names))
        if len(classes) == len(names):
            return replace(self, classes=classes)
        codes = np.array([*map(classes.index, names), NONE], np.int32)
        merged = replace(self, classes=classes, predicted=codes[self.predicted])
        if self.probabilities is None:
            return merged
        sums = self.probabilities @ np.eye(len(classes), dtype=np.float32)[codes[:-1]]
        rows = np.arange(len(sums))
        gain = sums[rows, merged.predicted] - self.probabilities[rows, self.predicted]
        return replace(merged, probabilities=sums, confidence=np.minimum(self.confidence + gain, 1))


def save_predictions(dataset: StoredDataset, predictions: Predictions, slot: str = _CURRENT) -> None:
    """Make these the dataset's predictions. The set before is kept until the next, for any reader of it.

    Another `slot` keeps a set on the side.
    """
    home, key = dataset.folder / slot, secrets.token_hex(8)
    save_arrays(home / key, predictions.arrays())
    with dataset.db.transaction():
        before = dataset.settings.get(slot) or {}
        pointer = {
            "format": FORMAT,
            "key": key,
            "previous": before.get("key"),
            "classes": list(predictions.classes),
            "renames": list(dataset.ledger.renames()),
            "made_by": dict(predictions.made_by),
        }
        dataset.remember(**{slot: pointer})
    if before.get("previous"):
        shutil.rmtree(home / before["previous"], ignore_errors=True)


def load_predictions(dataset: StoredDataset, slot: str = _CURRENT) -> Predictions | None:
    """With a row for every item now in the dataset, and classes under their labels' present names."""
    pointer = dataset.settings.get(slot)
    if not pointer:
        return None
    if pointer["format"] > FORMAT:
        raise SigSiftError("These predictions were made by a newer SigSift. Upgrade, or predict again.")
    count, names = dataset.count(), _present_names(dataset, pointer)

    def read() -> Predictions | None:
        arrays = load_arrays(dataset.folder / slot / pointer["key"])
        if not arrays:
            return None
        saved = Predictions(pointer["classes"], made_by=pointer["made_by"], **arrays).renamed(names)
        rows = len(saved.predicted)
        return saved if rows == count else saved.by_number(np.arange(rows), count)

    return dataset.memo(slot, (pointer["key"], count, *names), read)


def _present_names(dataset: StoredDataset, pointer: Mapping[str, Any]) -> list[str]:
    """The saved classes, after the renames that have been undone or made since."""
    now = dataset.ledger.renames()
    names = list(pointer["classes"])
    for id in reversed([id for id in pointer["renames"] if id not in now]):
        undone = dataset.ledger.log.entry(id).detail
        if undone["new"] not in dataset.ledger.labels.names:  # an undone merge cannot be told apart
            names = [undone["old"] if name == undone["new"] else name for name in names]
    for id, (old, new) in now.items():
        if id not in pointer["renames"]:
            names = [new if name == old else name for name in names]
    return names
