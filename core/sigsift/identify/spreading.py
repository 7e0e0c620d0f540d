"""From a few labelled items to all: three predictors, blended by how each does on held-out labels."""

from dataclasses import dataclass

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.identify.calibration import fit_blend
from sigsift.identify.discriminant import discriminant_scores
from sigsift.identify.geometry import Geometry, distances
from sigsift.identify.reach import class_spacing, familiarity, reach

_WHEN_WINDING, _WHEN_STRAIGHT, _WHEN_MIXED = np.array([[4.0, 0.1, 0.3], [1.5, 2.0, 1.0], [0.6, 2.0, 0.6]])
"""Weights of the graph, discriminant and local predictors, by the gaps between classes, until labels say."""
_NEGLIGIBLE, _APART, _MIXED = 0.003, 0.06, 0.2
"""Sizes of a cut."""
_AS_CLEAN = (1.1, 1.7)
"""Gaps count as straight while the discriminant's cut is only this many times the graph's."""
_GRAPH_NOISE, _LOCAL_NOISE = 0.6, 0.1
_FITTED, _FROM_GROUPS, _CALIBRATING = 1500, 600, 5000
"""The most labels that are fitted, that are fitted from named groups, and that set the blend."""
_GROUP_NOISE = 4.0
"""A label from naming a group counts for this many times less than one of the item's own."""
_SURPRISES = 12
"""Where classes are mixed, sure predictions fail more often than a few labels can show."""
_UNKNOWN = 0.1
"""The familiarity under which no class fits."""
_CUT_OFF = 1e-4
"""The reach under which an item is on an island without labels, of which the graph knows nothing."""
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


def spread(geometry: Geometry, taught: Taught) -> Spread:
    """Only labels that are an item's own calibrate: those from naming a group agree by construction."""
    fitted, sizes = taught.fitted(), np.bincount(taught.codes)
    worth = np.where(fitted.own, 1, 1 / _GROUP_NOISE)
    totals = np.bincount(fitted.codes, worth)
    # Halfway to equal classes: how many labels a class has says little of how common it is.
    noise = np.sqrt(totals[fitted.codes] / totals.mean()) / worth
    targets = np.eye(len(sizes))[fitted.codes] - 1 / len(sizes)
    local, nearest, spacing = _local_scores(geometry, fitted, targets, noise)
    reached = reach(geometry, taught.rows)
    familiar = familiarity(reached, nearest, spacing)
    familiar[taught.rows] = 1
    if len(sizes) == 1:
        # Nothing says where one class ends, so it is at best an even bet, and the nearer the better.
        chances = (0.5 / (1 + nearest / spacing))[:, None]
    else:
        graph = _graph_scores(geometry, fitted, targets, noise)
        graph[reached < _CUT_OFF] = 0
        scores = np.stack([graph, discriminant_scores(geometry, fitted.rows, targets, noise), local])
        chances = _blended(geometry, taught, scores)
    return Spread(chances * (0.25 + 0.75 * familiar)[:, None], familiar < _UNKNOWN)


def _blended(geometry: Geometry, taught: Taught, scores: np.ndarray) -> np.ndarray:
    """The first weights come from how each predictor cuts the graph, which one label a class can show."""
    by_graph, by_planes = (_cut(geometry, each, taught.rows) for each in scores[:2])
    apart = np.interp(by_graph, [_APART, _MIXED], [1, 0])
    straight = np.interp(by_planes / (by_graph + _NEGLIGIBLE), _AS_CLEAN, [1, 0])
    usual = apart * (straight * _WHEN_STRAIGHT + (1 - straight) * _WHEN_WINDING) + (1 - apart) * _WHEN_MIXED
    # Where gaps part the classes, a label holds however far it has had to carry.
    scores[0] /= (np.sqrt(np.vecdot(scores[0], scores[0])) + 0.01)[:, None] ** np.float32(apart / 2)
    np.clip(scores, -1, 1, out=scores)
    sizes = np.bincount(taught.codes)
    checks = taught.only(thinned(np.flatnonzero(taught.own & (sizes[taught.codes] > 1)), _CALIBRATING))
    held_out, sharpness = scores[:, checks.rows].astype(np.float64), (1 + np.log(len(sizes))) / 2
    blend = fit_blend(held_out, checks.codes, usual * sharpness, 1 + _SURPRISES * (1 - apart))
    return blend.probabilities(scores)


def _graph_scores(geometry: Geometry, fitted: Taught, targets: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Regression with the graph's Green's function."""
    shares = geometry.shares[fitted.rows]
    carried = shares @ geometry.green
    kernel = shares @ carried.T
    size = kernel.diagonal().mean()
    weights, rows, held_out = _ridge(kernel / size, fitted, targets, _GRAPH_NOISE * noise)
    scores = geometry.shares @ (carried.T @ weights / size).astype(np.float32)
    for _ in range(_SETTLING * geometry.lumped):
        scores = geometry.steps @ scores
    scores[rows] = held_out
    return scores


def _cut(geometry: Geometry, scores: np.ndarray, labelled: np.ndarray) -> float:
    """The share of links that join items of different predicted classes, over the share that would by chance.

    Labelled items are left out where others remain, as their scores are held-out ones.
    """
    classes, free = scores.argmax(axis=1), np.ones(len(scores), bool)
    free[labelled[: len(scores) // 2]] = False
    rows = thinned(np.flatnonzero(free))
    links = geometry.steps[rows].tocoo()
    weights = links.data * free[links.col]
    cut = weights[classes[rows[links.row]] != classes[links.col]].sum() / (weights.sum() or 1)
    by_chance = 1 - np.square(np.bincount(classes) / len(classes)).sum()
    return float(cut / by_chance) if by_chance else 1.0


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
