"""A dataset's labelled items as a model's examples, and the examples that a model keeps."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.base import Unavailable
from sigsift.identify.intake import PORTABLE, Intake
from sigsift.identify.learners import Learner
from sigsift.pipeline.analysis import table_of
from sigsift.pipeline.describing import Describer, describe_missing, embedded_rows
from sigsift.pipeline.recipe import Recipe, default_recipe
from sigsift.pipeline.rereading import signals_of
from sigsift.progress import Context
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import ORIGINS

_SAMPLED = 100
"""Items that are read to choose a front end's settings."""
_FEWEST = 100
"""Thinning leaves a rare class this many."""


@dataclass(frozen=True)
class Lessons:
    """Arrays by example."""

    rows: np.ndarray
    names: np.ndarray
    recording: np.ndarray
    dataset: np.ndarray
    content: np.ndarray
    """These three are digests: of the example's file, its dataset's id, and the item itself."""
    grouped: np.ndarray
    """Whether its label came from naming a cluster."""

    def take(self, which: np.ndarray) -> "Lessons":
        return Lessons(*(values[which] for values in vars(self).values()))

    def joined(self, newer: "Lessons") -> "Lessons":
        """An item that is in both has its newer label."""
        older = self.take(~np.isin(self.content, newer.content))
        return Lessons(*map(np.concatenate, zip(vars(older).values(), vars(newer).values(), strict=True)))


def thinned(classes: np.ndarray, most: int) -> np.ndarray:
    """About `most` positions at random, ascending. Classes keep their proportions."""
    rng, share = np.random.default_rng(0), most / max(len(classes), 1)
    members = (rng.permutation(np.flatnonzero(classes == name)) for name in np.unique(classes))
    floor = min(_FEWEST, 1 + most // max(len(np.unique(classes)), 1))
    kept = [part[: max(floor, round(share * len(part)))] for part in members]
    return np.sort(np.concatenate([np.zeros(0, int), *kept]))


def labelled(dataset: StoredDataset, most: int) -> np.ndarray:
    labels = dataset.ledger.labels
    numbers = np.flatnonzero((labels.label >= 0) & labels.in_play)
    if not len(numbers):
        raise SigSiftError(
            f"The dataset '{dataset.name}' has no labels to learn from. Name some items or clusters, "
            "or import labels with 'sigsift label'."
        )
    return numbers[thinned(labels.label[numbers], most)]


def dataset_digest(uid: str) -> np.uint64:
    return np.uint64(int(uid, 16))


def intake_for(dataset: StoredDataset, kind: Kind, numbers: np.ndarray, learner: Learner) -> Intake:
    """The learner's own front end, or else the features of the current or latest run that can be reused."""
    sample = numbers[:: -(-len(numbers) // _SAMPLED)]
    if front := learner.front(signal for _, signal in signals_of(dataset.items, kind, sample)):
        return Intake.of(*front)
    runs = sorted(dataset.runs(), key=lambda run: (run.id == dataset.settings.get("run"), run.id))
    recipes = [default_recipe(kind), *(Recipe(**run.record["recipe"]) for run in runs)]
    recipe = [recipe for recipe in recipes if recipe.features in PORTABLE][-1]
    intake = Intake.of(recipe.built("features", kind), recipe.built("prepare", kind))
    if kind != "table":
        return intake
    table = table_of(dataset, np.flatnonzero(dataset.ledger.labels.current))
    if table.vectors is not None and not intake.settings["columns"]:
        return replace(intake, width=table.vectors.shape[1])
    found = intake.features.combine(table, Context()).extras
    columns = zip(found["column_names"].tolist(), found["column_periods"].tolist(), strict=True)
    return replace(intake, columns=dict(columns))


def embedded(
    dataset: StoredDataset, kind: Kind, numbers: np.ndarray, describer: Describer, context: Context
) -> tuple[np.ndarray, Any]:
    """Those of the items that can still be read, and what the describer makes of them."""
    if kind == "table":
        return numbers, table_of(dataset, numbers)
    wanted = np.isin(np.arange(len(dataset.items)), numbers)
    numbers = describe_missing(dataset.items, wanted, kind, describer, context.progress)
    return numbers, embedded_rows(dataset.items, numbers, describer, context)


def lessons_of(
    dataset: StoredDataset, kind: Kind, numbers: np.ndarray, intake: Intake, context: Context
) -> Lessons:
    try:
        numbers, rows = embedded(
            dataset, kind, numbers, Describer(intake.features, intake.prepared, 0), context
        )
    except Unavailable as why:
        raise SigSiftError(f"{why} Analyse with '--features texture', and train again.") from why
    items, labels = dataset.items, dataset.ledger.labels
    return Lessons(
        np.asarray(intake.rows(rows)),
        np.array(labels.texts(), object)[labels.label[numbers]],
        np.array([int(digest[:16], 16) for digest in items.of_source("digest", numbers)], np.uint64),
        np.full(len(numbers), dataset_digest(dataset.uid)),
        items.spans["fingerprint"][numbers],
        labels.origin[numbers] == ORIGINS.index("cluster"),
    )
