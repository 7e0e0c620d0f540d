"""Spreads a dataset's labels to every item, and turns predictions into labels when they are accepted."""

from dataclasses import dataclass

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.graph import Graph
from sigsift.identify.geometry import Geometry, geometry_of
from sigsift.identify.spreading import Taught, spread
from sigsift.pipeline.naming import Editor, Said
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS
from sigsift.store.predictions import Predictions, load_predictions, save_predictions
from sigsift.store.runs import Run

SURE = 0.9
ACCEPTED = "Accepted"
_MOST_CLASSES = 1000


@dataclass(frozen=True)
class Snapshot:
    """The labels of the current run's items at one moment."""

    run: Run
    version: int
    classes: list[str]
    taught: Taught

    @property
    def stamp(self) -> list[int]:
        return [self.run.id, self.version]


def graph_of(run: Run) -> Graph:
    return Graph(run.stages["graph"]["indices"], run.stages["graph"]["distances"])


def geometry(dataset: StoredDataset, run: Run) -> Geometry:
    return dataset.memo("geometry", run.id, lambda: geometry_of(run.vectors, graph_of(run)))


def snapshot(dataset: StoredDataset) -> Snapshot:
    run, version = dataset.run(), dataset.ledger.version

    def read() -> Snapshot:
        labels = dataset.ledger.labels
        label = np.where(labels.in_play, labels.label, NONE)[run.numbers]
        rows = np.flatnonzero(label != NONE)
        present, codes = np.unique(label[rows], return_inverse=True)
        own = labels.origin[run.numbers[rows]] != ORIGINS.index("cluster")
        texts = labels.texts()
        return Snapshot(run, version, [str(texts[code]) for code in present], Taught(rows, codes, own))

    return dataset.memo("snapshot", (run.id, version), read)


def check_teachable(dataset: StoredDataset, now: Snapshot) -> None:
    if not now.classes:
        raise SigSiftError(
            f"No analysed item of '{dataset.name}' has a label yet. Name a few items or clusters in the app, "
            "or import some with 'sigsift label'."
        )
    if len(now.classes) > _MOST_CLASSES:
        raise SigSiftError(
            f"'{dataset.name}' has {len(now.classes):,} different labels, and at most {_MOST_CLASSES:,} "
            "can be spread. Check that its labels are classes and not ids."
        )


def spreading(dataset: StoredDataset, now: Snapshot) -> Predictions:
    """What the labels imply, by item number. Nothing is saved."""
    check_teachable(dataset, now)

    def compute() -> Predictions:
        found = spread(geometry(dataset, now.run), now.taught)
        chances = found.probabilities
        made_by = {"says": f"spreading {counted(len(now.taught.rows), 'label')}", "spread": now.stamp}
        rows = Predictions(
            now.classes, chances.argmax(axis=1), chances.max(axis=1), found.unknown, chances, made_by
        )
        return rows.by_number(now.run.numbers, dataset.count())

    return dataset.memo("spread", (*now.stamp, dataset.count()), compute)


def identify(dataset: StoredDataset) -> Predictions:
    """Make the spread of the present labels the dataset's predictions."""
    save_predictions(dataset, predictions := spreading(dataset, snapshot(dataset)))
    return predictions


def refreshed(dataset: StoredDataset) -> Predictions | None:
    """The predictions, spread again if the labels have changed since. A model's are left as they are."""
    saved, now = load_predictions(dataset), snapshot(dataset)
    if saved and saved.made_by.get("spread", now.stamp) == now.stamp:
        return saved
    return identify(dataset) if now.classes else None


def unseen(dataset: StoredDataset) -> np.ndarray:
    """A mask of the items in play that have no label of their own, though their group may have one."""
    labels = dataset.ledger.labels
    return labels.in_play & (labels.origin <= ORIGINS.index("cluster"))


def unlabelled(dataset: StoredDataset, predictions: Predictions) -> np.ndarray:
    """The numbers of the items that were judged, and still want a label."""
    wanting = unseen(dataset) & (dataset.ledger.labels.label == NONE)
    return np.flatnonzero(wanting[: len(predictions.predicted)] & (predictions.predicted != NONE))


def acceptable(dataset: StoredDataset, predictions: Predictions, confidence: float) -> np.ndarray:
    numbers = unlabelled(dataset, predictions)
    return numbers[
        ~predictions.unknown[numbers] & (predictions.confidence[numbers] >= np.float32(confidence))
    ]


def accept(editor: Editor, confidence: float = SURE) -> Said:
    """Label the unlabelled items that are predicted at least this surely, in one action that can be undone.

    Nobody looked at them, so their origin is that of a named group.
    """
    if not 0 <= confidence <= 1:
        raise SigSiftError(f"A confidence lies from 0 to 1; got {confidence}.")
    if (predictions := load_predictions(editor.dataset)) is None:
        raise SigSiftError(f"'{editor.dataset.name}' has no predictions yet. Identify it first.")
    with editor.dataset.ledger.writing():
        numbers = acceptable(editor.dataset, predictions, confidence)
        says = f"{ACCEPTED} {counted(len(numbers), 'prediction')} of confidence {confidence:g} or more"
        if len(numbers):
            editor.assign(numbers, predictions.columns(numbers)["predicted"], "cluster", says)
    return Said(says)


def summary(dataset: StoredDataset, predictions: Predictions) -> str:
    numbers, maker = unlabelled(dataset, predictions), predictions.made_by["says"]
    if not len(numbers):
        return f"Every item has a label. Predicted each again by {maker}."
    said = (
        f"Predicted {counted(len(numbers), 'unlabelled item')} by {maker}: "
        f"{len(acceptable(dataset, predictions, SURE)):,} with confidence {SURE} or more, "
        f"{predictions.unknown[numbers].sum():,} unknown."
    )
    if len(predictions.classes) == 1:
        said += " With one class, confidence only ranks items by likeness. Label another class as well."
    return said
