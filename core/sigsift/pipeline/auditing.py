"""A random audit: what the dataset says of a sample is sealed, and a person then names the sample unaided."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.identifying import identify, refreshed, unseen
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS
from sigsift.store.predictions import Predictions, load_predictions, save_predictions

if TYPE_CHECKING:
    import pandas as pd

USUAL_SIZE = 50
_SLOT = "audit"


@dataclass(frozen=True)
class Audit:
    drawn: int
    population: int
    """How many items had no label of their own, and so could have been drawn."""
    answered: int
    right: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%. An item that has not been named yet may turn out either way."""
        from scipy.stats import binomtest

        worst, best = (
            binomtest(right, self.drawn).proportion_ci(method="wilson")
            for right in (self.right, self.right + self.drawn - self.answered)
        )
        return float(worst.low), float(best.high)

    def __str__(self) -> str:
        low, high = self.interval
        if self.answered < self.drawn:
            so_far = f"{self.answered:,} of {counted(self.drawn)} named, and {self.right:,} of those agree"
            return (
                f"Audit under way: {so_far}. Until the rest are named, accuracy is {low:.0%} to {high:.0%}."
            )
        return (
            f"Audit: {self.right / self.drawn:.0%} right (95% interval {low:.0%} to {high:.0%}), from "
            f"{self.drawn:,} drawn at random among {counted(self.population)} that nobody had looked at."
        )


def start(dataset: StoredDataset, size: int = USUAL_SIZE, seed: int | None = None) -> np.ndarray:
    """Draw a sample in place of any before, and seal each item's group label, or else its prediction."""
    if size < 1:
        raise SigSiftError(f"An audit needs at least 1 item; got {size}.")
    predictions = refreshed(dataset) or identify(dataset)
    analysed = dataset.run().numbers
    population = analysed[unseen(dataset)[analysed] & (predictions.predicted[analysed] != NONE)]
    if not len(population):
        raise SigSiftError("Every predicted item has a label of its own, so there is nothing to audit.")
    numbers = np.random.default_rng(seed).choice(population, min(size, len(population)), replace=False)
    codes, classes = _labels(dataset, numbers).fillna(predictions.columns(numbers)["predicted"]).factorize()
    made_by = {"numbers": numbers.tolist(), "population": len(population)}
    sealed = Predictions(list(classes), codes, predictions.confidence[numbers], codes == NONE, None, made_by)
    save_predictions(dataset, sealed.by_number(numbers, dataset.count()), _SLOT)
    return numbers


def _labels(dataset: StoredDataset, numbers: np.ndarray) -> pd.Series:
    import pandas as pd

    labels = dataset.ledger.labels
    return pd.Series(pd.array(labels.texts(), dtype="str").take(labels.label[numbers]))


def waiting(dataset: StoredDataset) -> np.ndarray:
    """The sample's items that are still to be named, in the order drawn."""
    sealed = load_predictions(dataset, _SLOT)
    numbers = np.array(sealed.made_by["numbers"] if sealed else [], int)
    return numbers[dataset.ledger.labels.origin[numbers] <= ORIGINS.index("cluster")]


def outcome(dataset: StoredDataset) -> Audit | None:
    """An item that was sealed as unknown counts as wrong."""
    if (sealed := load_predictions(dataset, _SLOT)) is None:
        return None
    drawn = sealed.made_by["numbers"]
    answered = np.setdiff1d(drawn, waiting(dataset))
    right = sealed.columns(answered)["predicted"] == _labels(dataset, answered)
    return Audit(len(drawn), sealed.made_by["population"], len(answered), int(right.sum()))
