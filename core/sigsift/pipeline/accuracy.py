"""How well spreading names labelled items that it was not told of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.errors import SigSiftError
from sigsift.identify.scoring import Confusion, confusion, held_out_folds
from sigsift.identify.spreading import Taught, spread
from sigsift.pipeline import selecting
from sigsift.pipeline.identifying import Snapshot, check_teachable, geometry, snapshot
from sigsift.pipeline.metadata import metadata
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE

if TYPE_CHECKING:
    import pandas as pd

_MOST_SCORED = 10_000
FROM_GROUPS = (
    "These labels came from naming clusters or accepting predictions, which rest on the same features, so "
    "they agree almost by construction. This is not accuracy: run an audit for that."
)
FROM_MODEL = (
    "This run's features come from a trained model. If it learned from these labels, they are not truly "
    "held out and the score is too high: run an audit."
)


@dataclass(frozen=True)
class Accuracy:
    classes: list[str]
    confusion: Confusion
    says: str
    """How the labels were split, and which were left out."""
    warnings: list[str]
    """Reasons why the score flatters."""

    @property
    def rates(self) -> pd.DataFrame:
        import pandas as pd

        columns = {
            "held out": self.confusion.support,
            "true-positive rate": self.confusion.true_positive_rate,
            "false-positive rate": self.confusion.false_positive_rate,
        }
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    @property
    def matrix(self) -> pd.DataFrame:
        """A row for each label, and a column for each prediction."""
        import pandas as pd

        return pd.DataFrame(self.confusion.counts, self.classes, [*self.classes, "(unknown)"])

    def __str__(self) -> str:
        scores = self.confusion
        headline = (
            f"{scores.accuracy:.1%} of {counted(int(scores.support.sum()), 'held-out label')} right; "
            f"{scores.balanced_accuracy:.1%} with classes weighted equally."
        )
        return " ".join([headline, self.says, *self.warnings])


def split_columns(dataset: StoredDataset) -> list[str]:
    """What can say which recording or source an item is from."""
    frame = metadata(dataset)
    return ["file", *(name for name in frame.columns[:500] if frame[name].dtype.kind != "f")]


def held_out(dataset: StoredDataset, split_by: str = "file") -> Accuracy:
    """Five-fold, with all the items that share a value of `split_by` on one side."""
    now = snapshot(dataset)
    check_teachable(dataset, now)
    if split_by not in (columns := split_columns(dataset)):
        raise SigSiftError(f"Items cannot be split by '{split_by}'. Choose from: {', '.join(columns)}.")
    key = (*now.stamp, dataset.revision, split_by)
    return dataset.memo("accuracy", key, lambda: _score(dataset, now, split_by))


def _scorable(codes: np.ndarray) -> bool:
    return bool((np.bincount(codes) > 1).sum() > 1)


def _score(dataset: StoredDataset, now: Snapshot, split_by: str) -> Accuracy:
    taught, run = now.taught, now.run
    if not _scorable(taught.codes):
        raise SigSiftError(
            "Accuracy needs two classes with at least two labels each. Label a few more items."
        )
    own = _scorable(taught.codes[taught.own])
    usable = np.flatnonzero(taught.own | (not own))
    scored = taught.only(thinned(usable, _MOST_SCORED))
    present, codes = np.unique(scored.codes, return_inverse=True)
    scored = Taught(scored.rows, codes, scored.own)
    folds = held_out_folds(codes, _groups(dataset, run.numbers[scored.rows], split_by))
    predicted, held = np.full(len(codes), NONE), folds.fold >= 0
    for kept, out in folds:
        found, rows = spread(geometry(dataset, run), scored.only(kept)), scored.rows[out]
        predicted[out] = np.where(found.unknown[rows], NONE, found.probabilities[rows].argmax(axis=1))
    says = [folds.says]
    if left_out := len(taught.rows) - len(usable):
        says.append(f"The {counted(left_out, 'label')} from clusters or accepted predictions played no part.")
    if not held.all():
        says.append("A class with a single label cannot be scored.")
    learned = run.record["recipe"]["features"] == "learned"
    return Accuracy(
        [now.classes[code] for code in present],
        confusion(codes[held], predicted[held], len(present)),
        " ".join(says),
        [FROM_GROUPS] * (not own) + [FROM_MODEL] * learned,
    )


def _groups(dataset: StoredDataset, numbers: np.ndarray, split_by: str) -> np.ndarray:
    """Items that lack the column share a group. Two files of one name do not."""
    if split_by == "file":
        return dataset.items.spans["source"][numbers]
    return selecting.column(dataset, split_by).iloc[numbers].factorize()[0]
