"""A fold without its pulse, in units of the noise that it would have if it were clean."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.residual import mean_square
from sigsift.masks.noise import expected_noise, raised_baselines
from sigsift.masks.pulse import Template, believable, dispersed_bursts, find_template, shape_error
from sigsift.signals import Fold
from sigsift.views.fold_arrays import dispersion_shifts

_FIRST_ERROR = 0.5
"""The error allowed in the pulse's shape until it has been measured."""
_FLAT = 1e-6
"""A profile whose spread is below this share of its level is constant: float32 holds 7 digits."""
_MOST_VALUES = 1 << 24
_LEAST_BINS = 128


@dataclass(frozen=True)
class Cube:
    """The subints and channels of a fold that hold data, in a unit that float32 can square."""

    values: np.ndarray
    """Each profile less its mean, and zero where not `live`."""
    mean: np.ndarray
    live: np.ndarray
    """Neither flagged nor constant."""
    delays: np.ndarray
    """(channels,): the pulsar's dispersion, as a share of the bins."""
    dedispersed: bool
    index: tuple[np.ndarray, ...]
    """Where these lie in the fold."""
    unit: float

    @classmethod
    def of(cls, fold: Fold, coarsen: bool = True) -> "Cube":
        """With `coarsen`, a very large cube's bins are averaged in pairs, to save time and memory."""
        assert fold.cube is not None and fold.weights is not None
        cube, bins = fold.cube, fold.cube.shape[2]
        while coarsen and cube.size > _MOST_VALUES and bins % 2 == 0 and bins >= 2 * _LEAST_BINS:
            cube, bins = (cube[..., ::2] + cube[..., 1::2]) / 2, bins // 2
        mean, span = cube.mean(axis=2), np.ptp(cube, axis=2)
        live = (fold.weights > 0) & (span > _FLAT * np.abs(mean))
        index = np.ix_(live.any(axis=1), live.any(axis=0))
        unit = float(np.median(span[live])) if live.any() else 1.0
        live, values = live[index], cube[index]
        values -= mean[index][..., None]
        values /= np.float32(unit)
        np.clip(values, -1e8, 1e8, out=values)
        values[~live] = 0
        delays = dispersion_shifts(fold, cube.shape[1])[index[1][0]]
        return cls(values, mean[index] / unit, live, delays, fold.dedispersed, index, unit)


@dataclass(frozen=True)
class Residue:
    values: np.ndarray
    """Shaped like the cube. Bins under a bright pulse are damped, as its shape is never known exactly."""
    faint: np.ndarray
    """The same, damped enough to be summed along a row or a column."""
    variance: np.ndarray
    """Of each profile in `values`, over `count` free bins."""
    count: np.ndarray
    raised: np.ndarray
    """Where the baseline is too high."""


@dataclass(frozen=True)
class Fit:
    template: Template
    noise: np.ndarray
    """(subints, channels), in the cube's unit."""
    heights: np.ndarray
    """(subints, channels), in units of the noise."""
    baseline: np.ndarray


def fit(cube: Cube, usable: np.ndarray) -> Fit:
    """The pulse and the noise. Only the `usable` profiles shape the pulse."""
    values, live = cube.values, cube.live
    template = find_template(values, usable, cube.delays * (not cube.dedispersed))
    heights = template.heights(values)
    left = values - heights[..., None] * template.shapes
    bright = np.quantile(heights[usable] / np.sqrt(mean_square(left)[usable] + 1e-12), 0.9)
    off_pulse = 1 / (1 + (np.float32(_FIRST_ERROR * bright) * template.outline) ** 2)
    bins = values.shape[2]
    variance = np.vecdot(left * left, off_pulse) / off_pulse.sum(axis=1) * bins / max(bins - 1, 1)
    baseline = np.where(live, cube.mean - heights * template.share_of_mean, np.nan)
    noise = expected_noise(np.where(live, variance + 1e-12, np.nan), baseline, int(off_pulse[0].sum()))
    return Fit(template, noise, believable(heights / noise, usable), baseline)


def residue(cube: Cube, usable: np.ndarray, first: bool = False) -> Residue:
    """On the `first` pass interference may be among the `usable`, so the pulse's error is not measured."""
    found = fit(cube, usable)
    template, heights, bins = found.template, found.heights, cube.values.shape[2]
    left = cube.values / found.noise[..., None] - heights[..., None] * template.shapes
    error = _FIRST_ERROR if first else shape_error(left, heights, usable, template)
    doubt = (np.float32(error) * np.maximum(heights, 0)[..., None] * template.outline) ** 2
    if np.ptp(cube.delays) * bins > 2:
        bursts = dispersed_bursts(left, cube.delays, cube.dedispersed)
        if cube.dedispersed:  # Here interference that was added afterwards is straight as well.
            bursts &= template.outline > 0.1 * template.outline.max()
        if bursts.any():
            doubt[bursts] = 1e12
            left -= np.mean(left * ~bursts, axis=2, keepdims=True) / np.mean(
                ~bursts + 1e-9, axis=2, keepdims=True
            )
            heights = heights + np.abs(left * bursts).sum(axis=2) * bursts.any(axis=2)
    trust = 1 / (1 + doubt)
    values, count = left * np.sqrt(trust), trust.sum(axis=2) + 1e-6
    variance = np.vecdot(values * values, trust) / count * bins / max(bins - 1, 1)
    slack = max(error, 0.2) * np.maximum(heights, 0) * template.outline.mean()
    raised = raised_baselines(found.baseline, found.noise, slack, bins)
    return Residue(values, left / np.sqrt(1 + max(cube.live.shape) * doubt), variance, count - 1, raised)
