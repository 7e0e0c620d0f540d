"""Robust levels of small maps and curves, in which NaN marks a missing value."""

from typing import SupportsFloat

import numpy as np

from sigsift.views.medians import SIGMA_PER_MAD
from sigsift.views.medians import quantile as quantile

_OUTLIER_SIGMAS = 5.0
_WIDE_LINE = np.log(2.5)
"""A bump in log variance too high for bandpass ripple, which is tens of percent."""
_LOUD_BAND = np.log(16)
"""A part of the band with four times the median noise is no bandpass either."""


def ramp(value: SupportsFloat, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and smooth between."""
    part = min(1.0, max(0.0, (float(value) - low) / (high - low)))
    return part * part * (3 - 2 * part)


def middle(values: np.ndarray) -> float:
    """The upper median of all values; 0 for none."""
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2]) if values.size else 0.0


def spread(deviations: np.ndarray) -> float:
    """The standard deviation about zero, unmoved by outliers."""
    return SIGMA_PER_MAD * middle(np.abs(deviations))


def roughness(curve: np.ndarray) -> float:
    """The scatter about a smooth curve: second differences have 1 + 4 + 1 times its variance."""
    bends = np.sort(np.abs(np.diff(curve, 2)))
    # A line spoils three of them, so many lines spoil the median. It is twice the lower quartile otherwise.
    return min(spread(bends), 5 * spread(bends[: len(bends) // 2])) / np.sqrt(6)


def running_median(curve: np.ndarray, width: int) -> np.ndarray:
    """Keeps steps and slopes, and drops runs shorter than half of `width`."""
    half = width // 2
    window = np.clip(np.arange(len(curve))[:, None] + np.arange(-half, half + 1), 0, len(curve) - 1)
    return np.sort(curve[window], axis=1)[:, half]


def peaks(curve: np.ndarray, error: float, floor: float) -> np.ndarray:
    """How far narrow peaks rise above a curve; 0 where `error`, its roughness or `floor` explains it."""
    if len(curve) < 4:
        return np.zeros_like(curve)
    smooth = running_median(curve, 7)
    slope = 2 * spread(np.diff(smooth))
    for end, inward in ((0, 1), (-1, -1)):
        for step in (1, 0):
            cap = smooth[end + 2 * inward] + (2 - step) * 1.5 * slope
            smooth[end + step * inward] = min(smooth[end + step * inward], cap)
    limit = _OUTLIER_SIGMAS * max(error, 1.2 * roughness(curve)) + floor
    # A shoulder of the bandpass also tops its running median, but not the values on both sides of it.
    plain = np.flatnonzero(curve - smooth <= limit / 2)
    after = np.searchsorted(plain, np.arange(len(curve)))
    sides = np.maximum(
        curve[plain[np.maximum(after - 1, 0)]], curve[plain[np.minimum(after, len(plain) - 1)]]
    )
    narrow = np.where((curve - smooth > limit) & (curve - sides > limit / 2 + slope / 2), curve - smooth, 0)
    return np.maximum(narrow, _plateaus(curve, limit))


def _plateaus(curve: np.ndarray, limit: float) -> np.ndarray:
    """The height of peaks too wide for a running median, known by a cliff on both sides."""
    steps = np.diff(curve)
    cliff = 1.5 * limit + 2 * spread(steps)
    heights, falls = np.zeros_like(curve), np.flatnonzero(steps < -cliff) + 1
    for start in np.flatnonzero(steps > cliff) + 1:
        for stop in falls[(falls > start) & (falls <= start + len(curve) // 5)][:1]:
            heights[start:stop] = curve[start:stop] - max(curve[start - 1], curve[stop])
    return heights


def log_variance_error(bins: int) -> float:
    """The standard deviation of the logarithm of a variance measured on `bins` Gaussian values."""
    return float(np.sqrt(2 / max(bins - 4, 1)))


def bandpass(log_variance: np.ndarray, baseline: np.ndarray, bins: int) -> np.ndarray:
    """Each channel's log variance without interference, from (subints, channels) with no channel all NaN."""
    subints, channels = log_variance.shape
    error = log_variance_error(bins)
    level = np.minimum(quantile(log_variance), quantile(log_variance, 0.15) + 2 * error)
    error *= 1.25 / np.sqrt(subints)
    lines = peaks(level, error, 0.15)
    if (baseline > 0).all():
        # Noise is proportional to the baseline, so their ratio has no bandpass and shows fainter lines.
        lines = np.maximum(lines, peaks(level - 2 * np.log(baseline), error, 0.15))
    level = level - lines
    wide = running_median(level, max(9, channels // 3))
    level = np.where(level - wide > _WIDE_LINE + roughness(level), wide, level)
    return np.where(level - middle(level) > _LOUD_BAND, middle(level), level)
