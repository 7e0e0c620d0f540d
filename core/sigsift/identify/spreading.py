"""From a few labelled items to all: three kernel predictors, blended by how each does on held-out labels."""

from dataclasses import dataclass

import numpy as np

from sigsift.identify.calibration import fit_blend
from sigsift.identify.geometry import Geometry
from sigsift.identify.reach import class_spacing, distances, familiarity, reach

_USUAL_WEIGHTS = np.array([1.5, 1.5, 1.5])
"""Of the graph, linear and local predictors, until labels say otherwise."""
_NOISE = np.array([0.3, 0.3, 0.1])
_FITTED, _FROM_GROUPS, _CALIBRATING = 1500, 600, 5000
"""The most labels that are fitted, that are fitted from named groups, and that set the blend."""
_GROUP_NOISE = 4.0
"""A label from naming a group counts for this many times less than one of the item's own."""
_UNKNOWN = 0.1
"""The familiarity under which no class fits."""
_BLOCK = 2**21


@dataclass(frozen=True)
class Taught:
    """The labelled items."""

    rows: np.ndarray
    codes: np.ndarray
    """Their classes, which count from 0 and all occur."""
    own: np.ndarray
    """False for a label that came from naming a group."""


@dataclass(frozen=True)
class Spread:
    """A row for every item. A labelled item is judged as if its own label were missing."""

    probabilities: np.ndarray
    """(items, classes). What a row lacks of 1 is the chance of a class that has no label yet."""
    unknown: np.ndarray


def spread(geometry: Geometry, taught: Taught) -> Spread:
    """Predict from labelled `rows` of class `codes`, which count from 0 and all occur.

    Only labels that are an item's `own` calibrate: those from naming a group agree by construction.
    """
    rows, codes, own = taught.rows, taught.codes, taught.own
    classes = int(codes.max()) + 1
    fitted = _fitted(codes, own)
    scores, nearest, spacing = _scores(geometry, rows[fitted], codes[fitted], own[fitted], classes)
    familiar = familiarity(reach(geometry, rows), nearest, spacing)
    familiar[rows] = 1
    if classes == 1:
        # Nothing says where one class ends, so it is at best an even bet, and the nearer the better.
        chances = (0.5 / (1 + nearest / spacing))[:, None]
    else:
        checks = np.flatnonzero(own & (np.bincount(codes)[codes] > 1))
        checks = np.random.default_rng(0).permutation(checks)[:_CALIBRATING]
        blend = fit_blend(scores[:, rows[checks]].astype(np.float64), codes[checks], _USUAL_WEIGHTS)
        chances = blend.probabilities(scores)
    return Spread(chances * (0.25 + 0.75 * familiar)[:, None], familiar < _UNKNOWN)


def _fitted(codes: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Which labels to fit. Classes take turns, so a rare one keeps all it has."""
    chosen = []
    for members, most in ((np.flatnonzero(own), _FITTED), (np.flatnonzero(~own), _FROM_GROUPS)):
        members = np.random.default_rng(0).permutation(members)
        members = members[np.argsort(codes[members], kind="stable")]
        turn = np.arange(len(members)) - np.searchsorted(codes[members], codes[members])
        chosen.append(members[np.argsort(turn, kind="stable")[: max(most, int(codes.max()) + 1)]])
    return np.concatenate(chosen)


def _scores(
    geometry: Geometry, rows: np.ndarray, codes: np.ndarray, own: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Scores (predictors, items, classes), each item's distance from the nearest label, and the spacing."""
    vectors, known, shares = geometry.vectors, geometry.vectors[rows], geometry.shares[rows]
    apart, carried = distances(*[known.astype(np.float64)] * 2), shares @ geometry.green
    along_graph = shares @ carried.T
    size = along_graph.diagonal().mean()
    kernels = along_graph / size, known.astype(np.float64) @ known.T, np.exp(-apart)
    worth = np.where(own, 1, 1 / _GROUP_NOISE)
    totals = np.bincount(codes, worth)
    # Halfway to equal classes: how many labels a class has says little of how common it is.
    noise = np.sqrt(totals[codes] / totals.mean()) / worth
    targets = np.eye(classes)[codes] - 1 / classes
    fits = [_ridge(kernel, level * noise, targets) for kernel, level in zip(kernels, _NOISE, strict=True)]
    graph, linear, local = (weights.astype(np.float32) for weights, _ in fits)
    scores = np.empty((len(kernels), len(vectors), classes), np.float32)
    scores[0] = geometry.shares @ (carried.T @ graph / size).astype(np.float32)
    scores[1] = vectors @ (known.T @ linear)
    nearest, step = np.empty(len(vectors), np.float32), max(1, _BLOCK // len(rows))
    for at in range(0, len(vectors), step):
        block = distances(known, vectors[at : at + step])
        nearest[at : at + step] = block.min(axis=0)
        scores[2, at : at + step] = np.exp(np.negative(block, out=block), out=block).T @ local
    alone = np.bincount(codes)[codes] == 1
    scores[:, rows[~alone]] = np.array([held_out[~alone] for _, held_out in fits])
    return np.clip(scores, -1, 1, out=scores), nearest, class_spacing(apart, codes)


def _ridge(kernel: np.ndarray, noise: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kernel regression: each label's weight, and what the others predict for it. Both (labels, classes)."""
    inverse = np.linalg.inv(kernel + np.diag(noise))
    weights = inverse @ targets
    return weights, targets - weights / inverse.diagonal()[:, None]
