"""A linear discriminant that learns the classes' shapes from the unlabelled items too."""

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.identify.calibration import softmax
from sigsift.identify.geometry import Geometry
from sigsift.identify.scoring import held_out_folds

_SAMPLE, _ROUNDS = 2000, 3
_RIDGE, _SHRINKAGE = 0.3, 0.2
_SOFTNESS = 0.1
"""The difference in score that makes one class e times likelier than another."""
_KEPT = 0.3
"""The share of the first guess that stays in every round, so that classes do not drift off their labels."""
_LABEL_WORTH = 5
"""A label counts for this many guessed items."""


def discriminant_scores(
    geometry: Geometry, rows: np.ndarray, targets: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """(items, classes) from labelled `rows`, each of which is scored by a fit that did not see its label.

    `targets` (rows, classes) are highest at each row's class, and `noise` says how little each counts.
    """
    sample = _inputs(geometry, thinned(np.arange(len(geometry.vectors)), _SAMPLE))
    known, width = _inputs(geometry, rows), geometry.vectors.shape[1]
    weights = _fit(sample, known, targets, noise).astype(np.float32)
    scores = geometry.smooth @ weights[:width] + geometry.vectors @ weights[width:-1] + weights[-1]
    for kept, out in held_out_folds(targets.argmax(axis=1), np.zeros(len(rows))):
        scores[rows[out]] = known[out] @ _fit(sample, known[kept], targets[kept], noise[kept])
    return scores


def _inputs(geometry: Geometry, rows: np.ndarray) -> np.ndarray:
    return np.column_stack([geometry.smooth[rows], geometry.vectors[rows], np.ones(len(rows))])


def _fit(sample: np.ndarray, known: np.ndarray, targets: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Weights (inputs, classes): a ridge regression, then rounds of discriminant analysis on its guesses."""
    width = sample.shape[1] // 2
    smooth = known[:, :width]
    first = np.zeros((sample.shape[1], targets.shape[1]))
    first[:width] = np.linalg.solve(
        (smooth.T / noise) @ smooth + _RIDGE * np.eye(width), (smooth.T / noise) @ targets
    )
    size = (sample @ first).std()
    labelled = (targets > 0) * (_LABEL_WORTH / noise)[:, None]
    vectors = np.concatenate([sample, known])[:, width:-1]
    worth = np.concatenate([np.ones(len(sample)), labelled.sum(axis=1)])
    scatter, weights = (vectors.T * worth) @ vectors, first
    for _ in range(_ROUNDS):
        members = np.concatenate([softmax(sample @ weights / _SOFTNESS), labelled])
        found = np.concatenate([np.zeros_like(first[:width]), _discriminant(vectors, members, scatter)])
        weights = _KEPT * first + (1 - _KEPT) * found * size / ((sample @ found).std() or 1)
    return weights


def _discriminant(vectors: np.ndarray, members: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    """(features + 1, classes): the directions and offsets that tell apart Gaussians of one shape."""
    sizes = members.sum(axis=0)
    means = vectors.T @ members / sizes
    within = (scatter - (means * sizes) @ means.T) / sizes.sum()
    floor = _SHRINKAGE * within.diagonal().mean() + 1e-6
    directions = np.linalg.solve(within + floor * np.eye(len(within)), means)
    weights = np.vstack([directions, -0.5 * (means * directions).sum(axis=0)])
    return weights - weights.mean(axis=1, keepdims=True)
