"""A kernel classifier on the features that a run uses."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigsift.identify import novelty
from sigsift.identify.calibration import fit_blend
from sigsift.identify.geometry import distances
from sigsift.identify.learners import (
    SURPRISES,
    Examples,
    Fitted,
    Learner,
    Verdicts,
    Weights,
    calibrated,
    calibration,
)
from sigsift.progress import Context
from sigsift.signals import KINDS

_WIDTHS = np.array([2.0, 0.5], np.float32)
"""Of the kernels, as shares of the usual distance between examples: nearly linear, and local."""
_NOISE = 0.03
_LINEAR = 2
_USUAL_WEIGHTS = np.array([3.0, 3.0])
_MIXED_SURPRISES = 7
"""Where classes are mixed, sure predictions fail more often than a few labels can show."""


@dataclass(frozen=True)
class FeatureClassifier(Learner):
    """A classifier on the dataset's features. It trains in seconds."""

    kinds: ClassVar = KINDS
    most: ClassVar = 2500

    def fit(self, examples: Examples, context: Context) -> Fitted:
        scaling = _scaling(examples)
        rows, codes, classes = _scaled(examples.rows, scaling), examples.codes, examples.classes
        known = novelty.bounds(rows, codes, examples.folds.fold, classes)
        apart = distances(rows, rows)
        scale = np.float32(apart.mean() or 1)
        kernels, targets = _kernels(apart, scale), np.eye(classes)[codes] - 1 / classes
        scores, unknown = np.zeros((len(kernels), *targets.shape)), np.zeros(len(rows), bool)
        for done, (kept, out) in enumerate(examples.folds):
            context.progress.step("Training", done, examples.folds.fold.max() + 2)
            to_kept = kernels.take(np.arange(len(rows))[kept], axis=2)
            scores[:, out] = to_kept[:, out] @ _ridge(to_kept[:, kept], targets[kept])
            unknown[out] = novelty.outside(apart[np.ix_(out, kept)], codes[kept], known["radii"])
        held = np.flatnonzero(examples.folds.fold >= 0)
        surprises = SURPRISES + _MIXED_SURPRISES * known["mixed"].item()
        blend = fit_blend(scores[:, held], codes[held], _USUAL_WEIGHTS, surprises)
        fitted = {"scale": np.array([scale]), "dual": _ridge(kernels, targets).astype(np.float32)}
        verdicts = Verdicts(blend.probabilities(scores[:, held]), unknown[held], rows[held])
        return Fitted(scaling | known | fitted | calibration(blend), held, verdicts.named)

    def judge(self, weights: Weights, rows: np.ndarray) -> Verdicts:
        blank, rows = np.isnan(rows).mean(axis=1) > 0.5, _scaled(rows, weights)
        apart = distances(rows, weights["vectors"])
        chances = calibrated(weights, _kernels(apart, weights["scale"]) @ weights["dual"])
        return Verdicts(chances, blank | novelty.outside(apart, weights["codes"], weights["radii"]), rows)


def _scaling(examples: Examples) -> dict[str, np.ndarray]:
    known = np.ma.masked_invalid(examples.rows)
    spread = known.std(axis=0).filled(0)
    if examples.one_scale:
        spread = np.full_like(spread, spread.max())
    # A column that never varied among the examples says nothing of their classes.
    return {"centre": known.mean(axis=0).filled(0), "spread": np.where(spread > 0, spread, np.inf)}


def _scaled(rows: np.ndarray, scaling: Weights) -> np.ndarray:
    """In spreads from the centre, with long tails drawn in. A missing value is at the centre."""
    offsets = np.nan_to_num((rows - scaling["centre"]) / scaling["spread"], posinf=0, neginf=0)
    return (_LINEAR * np.arcsinh(offsets / _LINEAR)).astype(np.float32)


def _kernels(apart: np.ndarray, scale: np.ndarray | np.float32) -> np.ndarray:
    """Matérn kernels (widths, items, examples)."""
    reach = apart * (np.float32(np.sqrt(3)) / (scale * _WIDTHS))[:, None, None]
    return (1 + reach) * np.exp(-reach)


def _ridge(kernels: np.ndarray, targets: np.ndarray) -> np.ndarray:
    from scipy.linalg import cho_factor, cho_solve

    noise = _NOISE * np.eye(len(targets))
    # The transpose of a symmetric matrix is itself, in the order that LAPACK needs.
    factors = (cho_factor((kernel + noise).T, overwrite_a=True, check_finite=False) for kernel in kernels)
    return np.array([cho_solve(factor, targets, check_finite=False) for factor in factors])
