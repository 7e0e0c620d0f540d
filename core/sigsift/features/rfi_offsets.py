"""Interference that only raises a profile's baseline."""

import math

import numpy as np

from sigsift.features.levels import HOLE, middle, peaks, quantile, running_median, spread
from sigsift.features.residual import Residual
from sigsift.views.medians import mean

_GAIN_WANDER = 0.04
"""Receivers' gains wander by a few percent, which in a long fold is many times the noise."""


def baseline_offsets(left: Residual) -> np.ndarray:
    """(subints, channels): how far each baseline is raised, beyond bandpass and drift, in noise units."""
    subints, channels, bins = left.values.shape
    error = 2 / math.sqrt(bins)
    spectrum = quantile(np.where(left.live, left.baseline, np.nan))
    least, wander = 0.3 + 0.5 * np.abs(left.pulse / left.noise), _GAIN_WANDER * np.abs(spectrum) / left.noise
    changes = np.where(left.live, (left.baseline - spectrum) / left.noise, 0)
    series = quantile(changes, axis=1)
    cells = changes - series[:, None]
    cells *= cells > 6 * max(spread(cells), error) + least + wander + 0.5 * np.abs(series)[:, None]
    lines = _raised_channels(spectrum, left.noise, subints * bins)
    cells += lines * (lines > mean(least, 0) + wander / 2)
    lowest = mean(least, 1) + middle(wander)
    if np.count_nonzero(series - series.min() > lowest):
        bursts = peaks(series, error / math.sqrt(channels), 0.0)
        cells += (bursts * (bursts > lowest))[:, None]
    return cells * left.live


def _raised_channels(spectrum: np.ndarray, noise: np.ndarray, samples: int) -> np.ndarray:
    """Peaks of the baseline. A channel's gain raises its noise as well, and interference does not."""
    unit = middle(noise)
    lines = peaks(spectrum / unit, 2 / math.sqrt(samples), 0.0) * unit / noise
    level = spectrum / noise
    if level.min() < 3:
        return lines
    # The relative error of a standard deviation, by the median over subints.
    error = 1.25 / math.sqrt(2 * samples)
    ratio = np.log(level)
    gain_alone = ratio - running_median(ratio, 15) < np.log1p(lines / level) / 2 - error
    # In a hole it is the noise that is low, and not the baseline that is high.
    by_ratio = level * -np.expm1(-peaks(ratio, 0.8 * error, 0.0)) * (noise > HOLE * unit)
    return np.maximum(lines * ~gain_alone, by_ratio)
