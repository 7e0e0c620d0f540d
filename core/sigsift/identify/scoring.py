"""Held-out scoring: folds that keep a recording on one side, and what a confusion matrix says."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_FOLDS = 5
BY_RECORDING = "Scored on held-out recordings."
BY_ITEM = (
    "Scored on held-out items, as too few classes have labels in more than one recording. "
    "Expect less on a new recording."
)
PARTLY_BY_ITEM = (
    "Scored on held-out recordings, except for classes labelled in a single recording, which are split by "
    "item. Expect less for those on a new recording."
)


@dataclass(frozen=True)
class Folds:
    fold: np.ndarray
    """The fold in which each item is held out; -1 for the only item of its class, which never is."""
    says: str
    """How they were split, for the user."""

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each fold's training rows and held-out rows. Every class is among the training rows."""
        for fold in np.unique(self.fold[self.fold >= 0]):
            yield np.flatnonzero(self.fold != fold), np.flatnonzero(self.fold == fold)


def held_out_folds(codes: np.ndarray, groups: np.ndarray, seed: int = 0) -> Folds:
    """Up to five folds of items with class `codes`, each of the `groups` (recordings) whole in one.

    A class that lies within one group cannot be held out by group, so its items are dealt out singly.
    """
    classes, codes = np.unique(codes, return_inverse=True)
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(codes, minlength=len(classes))
    pairs = np.unique(groups * len(classes) + codes)
    spread = np.bincount(pairs % max(len(classes), 1), minlength=len(classes)) > 1
    rng = np.random.default_rng(seed)
    fold = np.full(len(codes), -1)
    fold[spread[codes]] = _deal_groups(codes[spread[codes]], groups[spread[codes]], rng)
    singly = [code for code in np.flatnonzero(sizes > 1) if len(np.unique(fold[codes == code])) == 1]
    for code in singly:
        fold[codes == code] = (rng.permutation(sizes[code]) + code) % _FOLDS
    says = BY_RECORDING if not singly else BY_ITEM if len(singly) == (sizes > 1).sum() else PARTLY_BY_ITEM
    return Folds(fold, says)


def _deal_groups(codes: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Largest first, each group joins the fold that holds least of its classes."""
    if not len(codes):
        return codes
    groups = np.unique(groups, return_inverse=True)[1]
    members = np.split(codes[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])
    share = 1 / np.maximum(np.bincount(codes), 1)
    held, home = np.zeros((len(share), _FOLDS)), np.zeros(len(members), int)
    for group in np.lexsort((rng.random(len(members)), -np.bincount(groups))):
        own = members[group]
        # The small second term sends a group to the emptiest of the folds that suit it equally.
        home[group] = np.argmin(share[own] @ held[own] + 1e-12 * held.sum(0))
        np.add.at(held[:, home[group]], own, share[own])
    return home[groups]


@dataclass(frozen=True)
class Confusion:
    counts: np.ndarray
    """(true classes, predicted classes + 1). The last column counts items called unknown."""

    @property
    def support(self) -> np.ndarray:
        return self.counts.sum(1)

    @property
    def true_positive_rate(self) -> np.ndarray:
        """The share of each class's items that got its name; NaN for a class with none."""
        return _share(self.counts.diagonal(), self.support)

    @property
    def false_positive_rate(self) -> np.ndarray:
        """The share of the other classes' items that got each class's name."""
        wrong = self.counts[:, :-1].sum(0) - self.counts.diagonal()
        return _share(wrong, self.counts.sum() - self.support)

    @property
    def accuracy(self) -> float:
        """An unknown counts as wrong. NaN if nothing was scored."""
        return float(_share(self.counts.trace(), self.counts.sum()))

    @property
    def balanced_accuracy(self) -> float:
        return float(_share(np.nansum(self.true_positive_rate), (self.support > 0).sum()))


def confusion(true: np.ndarray, predicted: np.ndarray, classes: int) -> Confusion:
    """From class codes. A `predicted` of -1 is unknown."""
    cells = np.asarray(true, int) * (classes + 1) + np.asarray(predicted, int) % (classes + 1)
    return Confusion(np.bincount(cells, minlength=classes * (classes + 1)).reshape(classes, classes + 1))


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.where(whole > 0, part / np.maximum(whole, 1), np.nan)
