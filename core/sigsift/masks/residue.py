"""A fold without its pulse, in units of the noise that it would have if it were clean."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.residual import mean_square
from sigsift.masks.baselines import raised_baselines
from sigsift.masks.evidence import loudness
from sigsift.masks.fitting import Cube, Fit, centred, fit, weighted_variance
from sigsift.masks.pulse import Template
from sigsift.masks.straying import dispersed_bursts, shape_errors

_FIRST_ERROR = 0.4
"""The error allowed in the pulse's shape until it has been measured."""
_MOST_STRAY = 3
_WHOLE = 0.6
"""With less of the cube usable, its gaps make the drift of the baseline unsure."""


@dataclass(frozen=True)
class Residue:
    values: np.ndarray
    """Shaped like the cube. Bins under a bright pulse are damped, as its shape is never known exactly."""
    faint: np.ndarray
    """The same, damped enough to be summed along a row or a column."""
    keen: np.ndarray
    """`values`, with the pulse left in as far as it is brighter than nearby."""
    variance: np.ndarray
    """Of each profile in `values`, over `count` free bins."""
    count: np.ndarray
    raised: np.ndarray
    """Where the baseline is too high."""


def residue(cube: Cube, usable: np.ndarray, first: bool = False) -> Residue:
    """On the `first` pass interference may be among the `usable`, so the pulse's error is not measured."""
    found = fit(cube, usable, first)
    template, bins = found.template, cube.values.shape[2]
    left = cube.values / found.noise[..., None] - found.heights[..., None] * template.shapes
    usual = max(found.heights[usable].mean(), 0)
    heights = np.maximum(found.heights, usual / 2)
    # However the pulse strays, it leaves no more than a few times its own energy.
    allowed = _MOST_STRAY * np.maximum(heights, usual) ** 2 / bins
    away = 1 / (1 + (2 * heights[..., None] * template.reach) ** 2)
    left = centred(left, away)
    errors = _FIRST_ERROR * template.reach
    if not first:
        off_pulse = loudness(weighted_variance(left * np.sqrt(away), away), away.sum(axis=2))
        calm = cube.live & (np.maximum(off_pulse, loudness(mean_square(left) - allowed, bins)) < 3)
        errors = shape_errors(left, heights, calm if calm.any() else usable, template)
    doubt = heights[..., None] ** 2 * (errors**2 + template.noise**2)
    slack = np.sqrt(doubt).mean(axis=2) + 0.2 * heights * template.outline.mean()
    bursts = _bursts(cube, left / np.sqrt(1 + doubt), template)
    doubt[bursts] = 1e12
    slack += 2 * np.vecdot(np.abs(left), bursts) / bins
    trust, in_sums = 1 / (1 + doubt), 1 / (1 + max(cube.live.shape) * doubt)
    values, faint = (centred(left, weight) * np.sqrt(weight) for weight in (trust, in_sums))
    beyond = mean_square(centred(left, np.float32(1) - bursts) * ~bursts) - allowed
    variance, count = weighted_variance(values, trust), trust.sum(axis=2) - 1
    plain = loudness(beyond, bins) > np.maximum(loudness(variance, count), 3)
    return Residue(
        values,
        faint,
        values + found.surprise[..., None] * template.shapes,
        np.where(plain, beyond, variance),
        np.where(plain, bins, count),
        np.zeros_like(usable) if first else _raised(cube, found, usable, slack),
    )


def _bursts(cube: Cube, left: np.ndarray, template: Template) -> np.ndarray:
    if np.ptp(cube.delays) * left.shape[2] <= 2:
        return np.zeros(left.shape, bool)
    bursts = dispersed_bursts(left, cube.delays, cube.dedispersed)
    # Once dedispersed, a burst is as straight as interference that was added afterwards.
    return bursts & (template.reach > 0.3 * template.reach.max()) if cube.dedispersed else bursts


def _raised(cube: Cube, found: Fit, usable: np.ndarray, slack: np.ndarray) -> np.ndarray:
    raised = np.zeros_like(usable)
    if usable.sum() > _WHOLE * cube.live.sum():
        rows, columns = index = np.ix_(usable.any(axis=1), usable.any(axis=0))
        baseline = np.where(usable, found.baseline, np.nan)[index]
        places = cube.index[0][rows[:, 0], 0], cube.index[1][0, columns[0]]
        raised[index] = raised_baselines(
            baseline, found.noise[index], slack[index], places, cube.values.shape[2]
        )
    return raised
