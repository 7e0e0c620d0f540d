"""A fold as a pulse on a baseline, with noise."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sigsift.features.residual import mean_square
from sigsift.masks.heights import believable
from sigsift.masks.noise import expected_noise
from sigsift.masks.pulse import Template, find_template
from sigsift.signals import Fold
from sigsift.views.fold_arrays import dispersion_shifts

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
class Fit:
    template: Template
    noise: np.ndarray
    """(subints, channels), in the cube's unit."""
    heights: np.ndarray
    surprise: np.ndarray
    """As `believable` gives them."""
    baseline: np.ndarray


def fit(cube: Cube, usable: np.ndarray, first: bool = False) -> Fit:
    """The pulse and the noise. Only the `usable` profiles shape the pulse."""
    values, live = cube.values, cube.live
    # The skirts of a spot are too faint to have been found, but can outweigh a faint pulsar.
    clear = usable & ~ndimage.binary_dilation(live & ~usable, np.ones((3, 3), bool))
    template = find_template(
        values,
        clear if clear.sum() > usable.sum() / 2 else usable,
        cube.delays * (not cube.dedispersed),
        first,
    )
    heights = template.heights(values)
    left = values - heights[..., None] * template.shapes
    bright = np.quantile(heights[usable] / np.sqrt(mean_square(left)[usable] + 1e-12), 0.9)
    off_pulse = 1 / (1 + (np.float32(bright / 2) * template.reach) ** 2)
    variance = weighted_variance(centred(left, off_pulse), off_pulse)
    baseline = np.where(live, cube.mean - heights * template.share_of_mean, np.nan)
    variance = np.where(live, variance + 1e-12, np.nan)
    noise = expected_noise(variance, baseline, cube.index[1][0], int(off_pulse[0].sum()))
    bins = values.shape[2]
    misfit = bins * (mean_square(left) / noise**2 - 1) - 3 * np.sqrt(2 * bins)
    return Fit(template, noise, *believable(heights / noise, misfit, usable), baseline)


def centred(values: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """An error under the pulse moves a profile's mean, and so every bin off the pulse."""
    return values - (np.vecdot(values, trust) / (trust.sum(axis=-1) + 1e-12))[..., None]


def weighted_variance(values: np.ndarray, trust: np.ndarray) -> np.ndarray:
    return np.vecdot(values * values, trust) / np.maximum(trust.sum(axis=-1) - 1, 1)
