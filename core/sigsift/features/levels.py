"""Robust levels of small maps and curves, in which NaN marks a missing value."""

import math
from typing import SupportsFloat

import numpy as np

from sigsift.views.medians import SIGMA_PER_MAD, steps
from sigsift.views.medians import quantile as quantile
from sigsift.views.medians import running_median as running_median

HOLE = 0.2
"""A channel with less than this share of the median noise receives next to nothing."""
_OUTLIER_SIGMAS = 5.0
_WIDE_LINE = math.log(2.5)
"""A bump in log variance too high for bandpass ripple, which is tens of percent."""
_LOUD_BAND = math.log(16)
"""A part of the band with four times the median noise is no bandpass either."""


def ramp(value: SupportsFloat, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and smooth between."""
    part = min(1.0, max(0.0, (float(value) - low) / (high - low)))
    return part * part * (3 - 2 * part)


def middle(values: np.ndarray) -> float:
    """The upper median of all values; 0 for none."""
    if not values.size:
        return 0.0
    ordered = values.flatten()
    ordered.partition(values.size // 2)
    return float(ordered[values.size // 2])


def spread(deviations: np.ndarray) -> float:
    """The standard deviation about zero, unmoved by outliers."""
    return SIGMA_PER_MAD * middle(np.abs(deviations))


def roughness(curve: np.ndarray) -> float:
    """The scatter about a smooth curve: second differences have 1 + 4 + 1 times its variance."""
    if len(curve) < 4:
        return 0.0
    bends = np.abs(steps(steps(curve)))
    bends.sort()
    # A line spoils three of them, so many lines spoil the median. It is twice the lower quartile otherwise.
    return SIGMA_PER_MAD * float(min(bends[len(bends) // 2], 5 * bends[len(bends) // 4])) / math.sqrt(6)


def opening(values: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """A curve or map without the peaks that cannot hold a block of `size`, even at its edges."""
    lows = values
    for width in size:
        lows = _running(np.minimum, lows, width).T
    highs = np.full(np.add(values.shape, size) - 1, lows.min())
    highs[tuple(map(slice, np.subtract(size, 1), values.shape))] = lows
    for width in size:
        highs = _running(np.maximum, highs, width).T
    return highs


def _running(extreme: np.ufunc, values: np.ndarray, width: int) -> np.ndarray:
    """The extreme of every `width` rows in a run, by doubling."""
    covered = 1
    while step := min(covered, width - covered):
        values, covered = extreme(values[step:], values[:-step]), covered + step
    return values


def peaks(curve: np.ndarray, error: float, floor: float) -> np.ndarray:
    """How far narrow peaks rise above a curve; 0 where `error`, its roughness or `floor` explains it."""
    if len(curve) < 4:
        return np.zeros_like(curve)
    limit = _OUTLIER_SIGMAS * max(error, 1.2 * roughness(curve)) + floor
    return np.maximum(_spikes(curve, limit), _plateaus(curve, limit))


def _spikes(curve: np.ndarray, limit: float) -> np.ndarray:
    """The height of peaks over the running median."""
    smooth = running_median(curve, 7)
    slope = 2 * spread(steps(smooth))
    for end, inward in ((0, 1), (-1, -1)):
        for step in (1, 0):
            cap = smooth[end + 2 * inward] + (2 - step) * 1.5 * slope
            smooth[end + step * inward] = min(smooth[end + step * inward], cap)
    rise = curve - smooth
    raised = rise > limit
    if np.count_nonzero(raised):
        # A shoulder of the bandpass also tops its running median, but not the values on both sides of it.
        (plain,) = (rise <= limit / 2).nonzero()
        after = plain.searchsorted(np.arange(len(curve)))
        sides = curve[plain].take((after - 1, after), mode="clip").max(axis=0)
        raised &= curve - sides > limit / 2 + slope / 2
    return rise * raised


def _plateaus(curve: np.ndarray, limit: float) -> np.ndarray:
    """The height of peaks too wide for a running median, known by a cliff on both sides."""
    rises, heights = steps(curve), np.zeros(len(curve), curve.dtype)
    cliff = 1.5 * limit + 2 * spread(rises)
    for start in (rises > cliff).nonzero()[0].tolist():
        for length in (rises[start : start + len(curve) // 5 + 1] < -cliff).nonzero()[0][:1].tolist():
            top = slice(start + 1, start + 1 + length)
            heights[top] = curve[top] - max(curve[start], curve[top.stop])
    return heights


def log_variance_error(bins: int) -> float:
    """The standard deviation of the logarithm of a variance measured on `bins` Gaussian values."""
    return math.sqrt(2 / max(bins - 4, 1))


def bandpass(log_variance: np.ndarray, baseline: np.ndarray, bins: int) -> np.ndarray:
    """Each channel's log variance without interference, from (subints, channels) with no channel all NaN."""
    subints, channels = log_variance.shape
    error = log_variance_error(bins)
    level = np.minimum(quantile(log_variance), quantile(log_variance, 0.15) + 2 * error)
    error *= 1.25 / math.sqrt(subints)
    lines = peaks(level, error, 0.15)
    if (baseline > 0).all():
        # Noise is proportional to the baseline, so their ratio has no bandpass and shows fainter lines.
        lines = np.maximum(lines, peaks(level - 2 * np.log(baseline), error, 0.15))
    level = level - lines
    wide = running_median(level, max(9, channels // 3))
    level = np.where(level - wide > _WIDE_LINE + roughness(level), wide, level)
    usual = middle(level)
    return np.where(level - usual > _LOUD_BAND, usual, level)
