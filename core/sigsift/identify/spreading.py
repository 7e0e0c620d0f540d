"""From a few labelled items to all: three predictors, blended by how each does on held-out labels."""

from dataclasses import dataclass

import numpy as np

from sigsift.clusters.levels import thinned
from sigsift.identify.calibration import fit_blend
from sigsift.identify.discriminant import discriminant_scores
from sigsift.identify.geometry import Geometry, distances
from sigsift.identify.reach import class_spacing, familiarity, reach

_WHEN_APART, _WHEN_MIXED = np.array([4.0, 0.1, 0.3]), np.array([0.6, 2.0, 0.6])
"""Weights of the graph, discriminant and local predictors, until labels say otherwise."""
_APART, _MIXED = 0.06, 0.2
"""The share of links that join different classes, over the share that would by chance."""
_GRAPH_NOISE, _LOCAL_NOISE = 0.6, 0.1
_FITTED, _FROM_GROUPS, _CALIBRATING = 1500, 600, 5000
"""The most labels that are fitted, that are fitted from named groups, and that set the blend."""
_GROUP_NOISE = 4.0
"""A label from naming a group counts for this many times less than one of the item's own."""
_SURPRISES = 7
"""Where classes are mixed, sure predictions fail more often than a few labels can show."""
_UNKNOWN = 0.1
"""The familiarity under which no class fits."""
_SETTLING = 10
"""Steps on the whole graph that bring the borders between lumped cells to where the links are weakest."""
_BLOCK = 2**21


@dataclass(frozen=True)
class Taught:
    """The labelled items."""

    rows: np.ndarray
    codes: np.ndarray
    """Their classes, which count from 0 and all occur."""
    own: np.ndarray
    """False for a label that came from naming a group."""

    def only(self, which: np.ndarray) -> "Taught":
        return Taught(self.rows[which], self.codes[which], self.own[which])

    def fitted(self) -> "Taught":
        """As many as can be fitted quickly. Classes take turns, so a rare one keeps all it has."""
        chosen, codes = [], self.codes
        for members, most in ((np.flatnonzero(self.own), _FITTED), (np.flatnonzero(~self.own), _FROM_GROUPS)):
            members = np.random.default_rng(0).permutation(members)
            members = members[np.argsort(codes[members], kind="stable")]
            turn = np.arange(len(members)) - np.searchsorted(codes[members], codes[members])
            chosen.append(members[np.argsort(turn, kind="stable")[: max(most, codes.max(initial=0) + 1)]])
        return self.only(np.concatenate(chosen))


@dataclass(frozen=True)
class Spread:
    """A row for every item. A labelled item is judged as if its own label were missing."""

    probabilities: np.ndarray
    """(items, classes). What a row lacks of 1 is the chance of a class that has no label yet."""
    unknown: np.ndarray
    apart: float
    """From 0 where the classes run into each other on the graph, to 1 where gaps part them."""


def spread(geometry: Geometry, taught: Taught) -> Spread:
    """Only labels that are an item's own calibrate: those from naming a group agree by construction."""
    fitted, sizes = taught.fitted(), np.bincount(taught.codes)
    worth = np.where(fitted.own, 1, 1 / _GROUP_NOISE)
    totals = np.bincount(fitted.codes, worth)
    # Halfway to equal classes: how many labels a class has says little of how common it is.
    noise = np.sqrt(totals[fitted.codes] / totals.mean()) / worth
    targets = np.eye(len(sizes))[fitted.codes] - 1 / len(sizes)
    local, nearest, spacing = _local_scores(geometry, fitted, targets, noise)
    familiar = familiarity(reach(geometry, taught.rows), nearest, spacing)
    familiar[taught.rows] = 1
    if len(sizes) == 1:
        # Nothing says where one class ends, so it is at best an even bet, and the nearer the better.
        chances, apart = (0.5 / (1 + nearest / spacing))[:, None], 0.0
    else:
        graph, apart = _graph_scores(geometry, fitted, targets, noise)
        scores = np.stack([graph, discriminant_scores(geometry, fitted.rows, targets, noise), local])
        np.clip(scores, -1, 1, out=scores)
        checks = taught.only(thinned(np.flatnonzero(taught.own & (sizes[taught.codes] > 1)), _CALIBRATING))
        usual = (apart * _WHEN_APART + (1 - apart) * _WHEN_MIXED) * (1 + np.log(len(sizes))) / 2
        blend = fit_blend(
            scores[:, checks.rows].astype(np.float64), checks.codes, usual, 1 + _SURPRISES * (1 - apart)
        )
        chances = blend.probabilities(scores)
    return Spread(chances * (0.25 + 0.75 * familiar)[:, None], familiar < _UNKNOWN, apart)


def _graph_scores(
    geometry: Geometry, fitted: Taught, targets: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, float]:
    """Regression with the graph's Green's function, and how far apart the classes that it finds are."""
    shares = geometry.shares[fitted.rows]
    carried = shares @ geometry.green
    kernel = shares @ carried.T
    size = kernel.diagonal().mean()
    weights, rows, held_out = _ridge(kernel / size, fitted, targets, _GRAPH_NOISE * noise)
    scores = geometry.shares @ (carried.T @ weights / size).astype(np.float32)
    for _ in range(_SETTLING * geometry.lumped):
        scores = geometry.steps @ scores
    apart = _apartness(geometry, scores.argmax(axis=1))
    scores[rows] = held_out
    # Within a gap's bounds a label holds however far it has had to carry.
    scores /= (np.sqrt(np.vecdot(scores, scores)) + 0.01)[:, None] ** np.float32(apart / 2)
    return scores, apart


def _apartness(geometry: Geometry, classes: np.ndarray) -> float:
    """Needs no held-out label, so it can choose between predictors from one label a class."""
    rows = thinned(np.arange(len(classes)))
    links = geometry.steps[rows].tocoo()
    cut = links.data[classes[rows[links.row]] != classes[links.col]].sum() / len(rows)
    by_chance = 1 - np.square(np.bincount(classes) / len(classes)).sum()
    return float(np.interp(cut / (by_chance or 1), [_APART, _MIXED], [1, 0]))


def _local_scores(
    geometry: Geometry, fitted: Taught, targets: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Regression on distance; each item's distance from the nearest label; and the spacing of the classes."""
    vectors, known = geometry.smooth, geometry.smooth[fitted.rows]
    apart = distances(*[known.astype(np.float64)] * 2)
    weights, rows, held_out = _ridge(np.exp(-apart), fitted, targets, _LOCAL_NOISE * noise)
    scores, nearest = (
        np.empty((len(vectors), targets.shape[1]), np.float32),
        np.empty(len(vectors), np.float32),
    )
    step = max(1, _BLOCK // len(known))
    for at in range(0, len(vectors), step):
        block = distances(known, vectors[at : at + step])
        nearest[at : at + step] = block.min(axis=0)
        scores[at : at + step] = np.exp(np.negative(block, out=block), out=block).T @ weights.astype(
            np.float32
        )
    scores[rows] = held_out
    return scores, nearest, class_spacing(apart, fitted.codes)


def _ridge(
    kernel: np.ndarray, fitted: Taught, targets: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each label's weight; the rows whose class has another label; and what the others predict for those."""
    inverse = np.linalg.inv(kernel + np.diag(noise))
    weights = inverse @ targets
    shared = np.bincount(fitted.codes)[fitted.codes] > 1
    return weights, fitted.rows[shared], (targets - weights / inverse.diagonal()[:, None])[shared]
