"""Equipment faults: data that are dead, stuck, clipped, too quiet, or that step in gain or level.

Unless stated, a function gives a degree from 0 (absent) to 1 (certain).
"""

import math

import numpy as np

from sigsift.features.levels import (
    HOLE,
    log_variance_error,
    middle,
    opening,
    quantile,
    ramp,
    running_median,
    spread,
)
from sigsift.features.residual import Residual
from sigsift.views.medians import mean, steps

SAMPLED_CHANNELS = 16
_LEAST_STEP = 0.2
"""In log variance."""


def dead_band(weights: np.ndarray, live: np.ndarray) -> float:
    """The share of unflagged profiles that lie in channels which are constant throughout."""
    wanted = weights > 0
    return float(np.count_nonzero(wanted & ~live.any(axis=0)) / (np.count_nonzero(wanted) or 1))


def lost(cube: np.ndarray, weights: np.ndarray, live: np.ndarray) -> float:
    """Profiles of live channels are constant, wholly or in part, or clipped, or repeats."""
    if not live.any():
        return 1.0
    step = max(1, cube.shape[1] // SAMPLED_CHANNELS)
    wanted = weights > 0
    dropped = np.count_nonzero(wanted & ~live & live.any(axis=0)) / np.count_nonzero(wanted)
    stuck = _stuck(cube[:, ::step].copy()) & live[:, ::step]
    return max(ramp(dropped, 0.008, 0.025), ramp(mean(stuck), 0.04, 0.1))


def _stuck(profiles: np.ndarray) -> np.ndarray:
    """Which of (subints, channels, bins) hold runs of one value, are clipped, or repeat. Sorts them."""
    bins = profiles.shape[2]
    ties = min(max(3, bins // 12), bins - 1)
    same = profiles[..., 1:] == profiles[..., :-1]
    stuck = np.zeros(profiles.shape[:2], bool)
    if np.count_nonzero(same) > ties:
        stuck = (same[..., :-2] & same[..., 1:-1] & same[..., 2:]).sum(axis=2) > ties
    profiles.sort()
    stuck |= (profiles[..., 0] == profiles[..., ties]) | (profiles[..., -1] == profiles[..., -1 - ties])
    stuck[1:] |= (profiles[1:] == profiles[:-1]).all(axis=2)
    return stuck


def flagged(weights: np.ndarray) -> float:
    """Far more is flagged than a band's edges and a few channels."""
    gone = weights <= 0
    return max(ramp(mean(gone.all(axis=1)), 0.07, 0.12), ramp(mean(gone), 0.24, 0.3))


def band_step(noise: np.ndarray) -> float:
    """The noise (channels) has a cliff or holes away from the band's edges, which fall in any case."""
    if len(noise) < 12:
        return 0.0
    spectrum, edge = 2 * np.log(noise), max(2, len(noise) // 9)
    cliffs = np.abs(steps(running_median(spectrum, 2 * edge + 1)))[edge - 1 : 1 - edge]
    holes = mean(noise[edge:-edge] < HOLE * middle(noise))
    return max(ramp(cliffs.max() - 3 * spread(steps(spectrum)), 0.9, 1.3), ramp(holes, 0.07, 0.11))


def stepped(left: Residual, coherent: float) -> float:
    """The noise falls, or it or the baseline steps."""
    subints, _, bins = left.values.shape
    error = log_variance_error(bins)
    level = np.log(np.where(left.live, np.maximum(left.power, 1e-12), 1))
    quiet = ramp(mean(level < -1 - 3 * error), 0.012, 0.028)
    if subints < 6:
        return quiet
    series = quantile(level, axis=1)
    baseline = quantile(np.where(left.live, left.baseline / left.noise, np.nan), axis=1)
    run = (max(4, subints // 6),)
    lasting = opening(series, run)
    step = float(lasting.max() - lasting.min())
    wander = 8 * spread(steps(baseline)) + 0.6 + mean(np.abs(left.pulse / left.noise))
    shifted = 0.0
    if baseline.max() - baseline.min() > wander:
        # A burst of interference moves the baseline either way, and adds noise as it does.
        floor = opening(np.where(series > middle(series) + 0.1, middle(baseline), baseline), run)
        shifted = ramp(np.abs(steps(floor)).max() / wander, 1, 1.5) * (1 - ramp(step, 0.3, 0.6))
    abrupt = _gain_step(level, series, lasting, baseline, error) if step > _LEAST_STEP else 0.0
    return max(quiet, shifted, abrupt * (1 - ramp(coherent, 0.15, 0.3)))


def _gain_step(
    level: np.ndarray, series: np.ndarray, lasting: np.ndarray, baseline: np.ndarray, error: float
) -> float:
    """`level` is the log of each profile's power, `series` its median by subint, `lasting` what endures."""
    step, raised = float(np.ptp(lasting)), lasting > (lasting.max() + lasting.min()) / 2
    jitter = max(4 * error / math.sqrt(level.shape[1]), 2.5 * spread(steps(series)))
    abrupt = ramp(np.abs(lasting[2:] - lasting[:-2]).max() - jitter, _LEAST_STEP, 0.35)
    # A gain scales the baseline with the noise. Where the baseline is gone, it is known by being even
    # across the band, and either modest or the usual state; a loud stretch is interference.
    low, high = abs(middle(baseline[~raised])), abs(middle(baseline[raised]))
    if low > 1 and 0.7 * step / 2 < np.log(high / low + 1e-9) < 1.3 * step / 2:
        return abrupt
    uneven = np.sqrt(mean((level - series[:, None])[raised] ** 2)) / error
    # Interference passes, and a jump in gain usually stays.
    most = 12 if raised[-1] else 5
    loud = ramp(np.exp(step / 2), 0.9 * most, 1.1 * most) * (mean(raised) < 0.5)
    return abrupt * (1 - ramp(uneven, 2.2, 3)) * (1 - loud)
