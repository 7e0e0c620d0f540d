"""Strong interference, which covers so much of a fold that it may pass for the noise or the pulse.

Each function gives degrees from 0 (absent) to 1 (certain).
"""

import math

import numpy as np

from sigsift.features.levels import middle, opening, ramp
from sigsift.features.residual import Residual, mean_square
from sigsift.views.medians import mean

_CONTRAST = math.log(3.5**2)
"""In log variance: more than a bandpass varies over most of its width."""


def drowned(values: np.ndarray, power: np.ndarray, offsets: np.ndarray) -> float:
    """A large area is far above the noise. `power` is the mean square of the residual `values`."""
    energy = power + offsets**2
    loud = energy > 4
    if mean(loud) < 0.03:
        return 0.0
    fierce = ramp(middle(energy[loud]), 40, 80)
    share = np.zeros(power.shape)
    share[loud] = mean(np.abs(values[loud] + offsets[loud, None]) > 2.5, 1)
    block = [
        min(size, max(least, size // part))
        for size, least, part in zip(power.shape, (3, 5), (10, 7), strict=True)
    ]
    solid = opening(share, tuple(block))
    solid *= solid > 0.25
    # A thin strip from edge to edge is a few lines side by side.
    thin, long = sorted((mean(solid.any(axis=0)), mean(solid.any(axis=1))))
    strip = (long > 0.85 and thin < 0.2) * (1 - fierce)
    return max(ramp(mean(solid), 0.02, 0.04) * (1 - strip), ramp(mean(share) + 0.06 * fierce, 0.22, 0.28))


def swamped(left: Residual) -> tuple[float, float]:
    """That loud profiles differ from quiet ones by interference and not by gain; and their share.

    It needs no estimate of the noise, which fails where most of a fold is loud.
    """
    power = left.power
    level = np.log(np.maximum(power, 1e-12)) + 2 * np.log(left.noise)
    ordered = np.sort(level[left.live])
    low, high = ordered[len(ordered) * 3 // 20], ordered[len(ordered) * 9 // 10]
    if high - low < _CONTRAST:
        return 0.0, 0.0
    loud, quiet = left.live & (level > (low + high) / 2), left.live & (level < low + _CONTRAST / 4)
    share = float(loud.sum() / left.live.sum())
    # A gain leaves the noise as white as it was, and is a factor in time times a factor in frequency.
    redness = np.vecdot(left.values[..., 1:], left.values[..., :-1]) / left.values.shape[2] / (power + 1e-12)
    coloured = ramp(abs(middle(redness[loud])) - abs(middle(redness[quiet])), 0.15, 0.3)
    level = np.where(left.live, level, middle(ordered))
    crossed = level - level.mean(axis=0) - level.mean(axis=1)[:, None] + level.mean()
    patchy = ramp(crossed[left.live].std(), 0.5, 0.7) * (1 - ramp(share, 0.6, 0.7))
    # It also keeps the ratio of baseline to noise, which in a working receiver is large or else zero.
    ratio = left.baseline / np.exp(level / 2)
    above, below = middle(ratio[loud]), middle(ratio[quiet])
    added = abs(above - below) > 0.3 + 0.4 * abs(above) and abs(above) < 3.5
    return max(coloured, patchy, float(added)), share


def standing(left: Residual) -> float:
    """What was removed as the pulse is a wave or a step above the noise, and too broad for a pulsar's."""
    height = ramp(middle(np.abs(left.pulse / left.noise)[left.live]), 0.8, 1.3)
    return height and height * ramp(fill(left.shape), 0.42, 0.5)


def fill(profiles: np.ndarray) -> np.ndarray:
    """The share of the bins that holds the energy: 1 / bins for a spike, 1/3 for noise, 2/3 for a sine."""
    return mean_square(profiles) ** 2 / np.maximum(mean_square(profiles * profiles), 1e-30)
