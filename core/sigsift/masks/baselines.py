"""Interference that only raises the baseline."""

import numpy as np

from sigsift.features.levels import middle, quantile, running_median, spread
from sigsift.masks.bumps import bumps

_LEAST_OFFSET = 0.3
"""In units of the noise."""


def raised_baselines(
    baseline: np.ndarray, noise: np.ndarray, slack: np.ndarray, index: tuple[np.ndarray, ...], bins: int
) -> np.ndarray:
    """Where the baseline stands above its neighbours' by more than it varies elsewhere.

    `slack` is how uncertain the pulse makes each baseline, in units of the noise, and `index` gives the
    numbers of the subints and channels.
    """
    unit = quantile(noise)
    heights = baseline / unit
    left, level, drift = _polished(heights)
    error = max(spread(left[np.isfinite(left)]), bins**-0.5)
    limit, floor = 7 * error + _LEAST_OFFSET + slack, _LEAST_OFFSET + middle(slack)
    lulls = quantile(left, 0.1)
    lulls = np.where(lulls < -quantile(limit), lulls, 0)
    scale = middle(unit)
    lines = bumps((level + lulls) * unit / scale, index[1], error / np.sqrt(len(drift)), floor) * scale / unit
    if level.min() > 4:
        # A ragged bandpass scales noise and baseline alike, so their ratio shows an offset that it hides.
        spectrum = np.log(level * unit)
        ratio = bumps(np.log(level), index[1], 1 / np.sqrt(2 * bins * len(drift)), 0)
        lines = np.maximum(lines, level * ratio * (spectrum - running_median(spectrum, 9) > ratio / 3))
    bursts = bumps(drift, index[0], error / np.sqrt(len(level)), 2 * floor)[:, None]
    steady = np.maximum(lines, bursts)
    return (left - lulls > limit) | ((steady > slack) & (left > -steady / 2 - 3 * error))


def _polished(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What is left of (subints, channels) beyond a level for each channel and a drift; and those two."""
    level = quantile(heights, 0.3)
    # A change of gain moves every channel in proportion to its baseline.
    lever = level / middle(level) if level.min() > 4 else np.ones_like(level)
    # Steps between subints give a start that large gaps do not mislead.
    drift = np.nancumsum(quantile((np.diff(heights, axis=0, prepend=heights[:1]) / lever).T))
    drift -= middle(drift)
    for share in (0.3, 0.5, 0.5):
        level = quantile(heights - drift[:, None] * lever, share)
        lever = level / middle(level) if level.min() > 4 else lever
        drift = quantile(((heights - level) / lever).T)
    return heights - level - drift[:, None] * lever, level, drift
