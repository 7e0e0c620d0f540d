"""A saved model's verdict on a dataset's items, and a run in which the unknown ones form clusters."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.learned import Learned
from sigsift.identify.card import Card, read_card
from sigsift.identify.learners import LEARNERS, Verdicts
from sigsift.identify.scope import Scope
from sigsift.methods import values_of
from sigsift.pipeline.analysis import analyse
from sigsift.pipeline.grouping import NOISE, grouping
from sigsift.pipeline.loading import current_recipe
from sigsift.pipeline.recipe import Recipe
from sigsift.pipeline.running import alone
from sigsift.pipeline.stages import Noting
from sigsift.pipeline.training import kind_of
from sigsift.progress import Progress, counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.models import find_model
from sigsift.store.predictions import Predictions, save_predictions
from sigsift.store.runs import Run

_DOUBTED = 0.25
"""What is left of the confidence in an unknown item's likeliest class."""
_ANYWAY = "Train a model on such data, or allow any band (--any-band)."


@dataclass(frozen=True)
class Applied:
    named: int
    unknown: int
    clusters: list[int]
    """Those in which most items are unknown."""
    run: Run

    def __str__(self) -> str:
        text = f"{counted(self.named)} identified, {self.unknown:,} unknown. {self.run.title}."
        if not self.clusters:
            return text
        which = f"{counted(len(self.clusters), 'cluster')} ({', '.join(map(str, self.clusters))})"
        return f"{text} The unknowns form {which}: name them, then train the model on this dataset."


@dataclass(frozen=True)
class Judge:
    """A model at work on one dataset."""

    folder: Path
    card: Card
    dataset: StoredDataset
    progress: Progress
    any_band: bool

    @classmethod
    def of(cls, model: str | Path, dataset: StoredDataset, progress: Progress, any_band: bool) -> "Judge":
        folder = find_model(dataset.root, model)
        card = read_card(folder)
        if dataset.kind not in (None, card.kind):
            raise SigSiftError(
                f"The model '{folder.name}' is for {card.kind} data, and '{dataset.name}' holds "
                f"{dataset.kind} data. Choose or train a model for that kind."
            )
        return cls(folder, card, dataset, progress, any_band)

    @property
    def features(self) -> Learned:
        return Learned(str(self.folder), not self.any_band)

    @property
    def recipe(self) -> Recipe:
        """The dataset's own, with the model's features and the clusterer that suits them."""
        learner = LEARNERS[self.card.method]
        own = current_recipe(self.dataset, self.card.kind).without("features", "prepare", *learner.analysis)
        stages = {"features": values_of(self.features), "clusters": learner.clustering}
        settings = {f"{stage}.{k}": v for stage, values in stages.items() for k, v in values.items()}
        return replace(own, features="learned", settings={**own.settings, **settings}, **learner.analysis)

    def objections(self, numbers: np.ndarray) -> dict[str, np.ndarray]:
        """Each reason against judging items, with the numbers of those that it concerns."""
        scope, kind, facts = Scope(**self.card.scope), self.card.kind, self.dataset.items.facts.iloc[numbers]
        found = {} if self.any_band else scope.objections(kind, facts)
        if (other := scope.other_rates(kind, facts)).any():
            if self.card.intake["front"] != "windows":
                found["have a sample rate that the model has not seen"] = other
            elif not found:
                self.progress.note(
                    f"Items are resampled to {self.card.intake['settings']['sample_rate_hz']:,.0f} Hz."
                )
        for assumption in scope.assumptions(kind, facts):
            self.progress.note(assumption)
        return {reason: numbers[which] for reason, which in found.items()}

    def predictions(self, verdicts: Verdicts, numbers: np.ndarray, refused: np.ndarray) -> Predictions:
        """For the items `numbers`. The `refused` ones are unknown, with no confidence."""
        judged = ~np.isin(numbers, refused)
        chances = verdicts.probabilities * (np.where(verdicts.unknown, _DOUBTED, 1) * judged)[:, None]
        made_by = {
            "says": f"the model “{self.folder.name}”",
            "model": str(self.folder),
            "digest": self.card.digest,
        }
        likeliest, unknown = verdicts.probabilities.argmax(axis=1), verdicts.unknown | ~judged
        found = Predictions(self.card.classes, likeliest, chances.max(axis=1), unknown, chances, made_by)
        return found.by_number(numbers, self.dataset.count())


def refused_by(objections: dict[str, np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate([np.zeros(0, int), *objections.values()]))


def apply(model: str | Path, dataset: StoredDataset, progress: Progress, any_band: bool = False) -> Applied:
    """Labels are unchanged, and so is the recipe by which the dataset is analysed."""
    kind, noting = kind_of(dataset), Noting(progress)
    judge = Judge.of(model, dataset, noting, any_band)
    with alone(dataset, progress):
        labels = dataset.ledger.labels
        numbers = np.flatnonzero(labels.in_play)
        objections = judge.objections(numbers)
        if objections and len(refused_by(objections)) == len(numbers):
            raise SigSiftError(f"The items of '{dataset.name}' {'; or '.join(objections)}. {_ANYWAY}")
        for reason, refused in objections.items():
            noting.note(f"{len(refused):,} of the items {reason}. They are marked unknown.")
        if dataset.uid in judge.card.datasets:
            noting.note("The model learned from this dataset's labels, so any score in this run flatters it.")
        run = analyse(dataset, kind, judge.recipe, noting, {})
    found = run.stages["features"]
    verdicts = Verdicts(found["probabilities"], found["unknown"], run.vectors)
    predictions = judge.predictions(verdicts, run.numbers, refused_by(objections))
    save_predictions(dataset, predictions)
    unknown = predictions.unknown[run.numbers]
    members = grouping(dataset, run).members
    clusters = [id for id, rows in members.items() if id != NOISE and unknown[rows].mean() > 0.5]
    return Applied(int(np.sum(~unknown)), int(unknown.sum()), clusters, run)
