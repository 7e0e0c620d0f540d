"""Equipment faults: data that are dead, stuck, clipped, too quiet, or that step in gain or level.

Unless stated, a function gives a degree from 0 (absent) to 1 (certain).
"""

import numpy as np

from sigsift.features.levels import log_variance_error, middle, quantile, ramp, running_median, spread
from sigsift.features.residual import Residual

_SAMPLED_CHANNELS = 16


def dead_band(weights: np.ndarray, live: np.ndarray) -> float:
    """The share of unflagged profiles that lie in channels which are constant throughout."""
    wanted = weights > 0
    return float(wanted[:, ~live.any(axis=0)].sum() / max(wanted.sum(), 1))


def lost(cube: np.ndarray, weights: np.ndarray, live: np.ndarray) -> float:
    """Profiles of live channels are constant, wholly or in part, or clipped, or repeats."""
    if not live.any():
        return 1.0
    step = max(1, cube.shape[1] // _SAMPLED_CHANNELS)
    ordered = np.sort(cube[:, ::step], axis=2)
    ties = min(max(3, cube.shape[2] // 12), cube.shape[2] - 1)
    stuck = (ordered[..., 0] == ordered[..., ties]) | (ordered[..., -1] == ordered[..., -1 - ties])
    stuck[1:] |= (ordered[1:] == ordered[:-1]).all(axis=2)
    same = cube[:, ::step, 1:] == cube[:, ::step, :-1]
    stuck |= (same[..., :-2] & same[..., 1:-1] & same[..., 2:]).sum(axis=2) > ties
    wanted = weights > 0
    return max(
        ramp((wanted & ~live)[:, live.any(axis=0)].sum() / wanted.sum(), 0.008, 0.025),
        ramp((stuck & live[:, ::step]).mean(), 0.04, 0.1),
    )


def flagged(weights: np.ndarray) -> float:
    """Far more is flagged than a band's edges and a few channels."""
    gone = weights <= 0
    return max(ramp(gone.all(axis=1).mean(), 0.07, 0.12), ramp(gone.mean(), 0.24, 0.3))


def band_step(noise: np.ndarray) -> float:
    """The noise (channels) has a cliff or holes away from the band's edges, which fall in any case."""
    if len(noise) < 12:
        return 0.0
    spectrum, edge = 2 * np.log(noise), max(2, len(noise) // 9)
    cliffs = np.abs(np.diff(running_median(spectrum, 2 * edge + 1)))[edge - 1 : 1 - edge]
    holes = np.mean(noise[edge:-edge] < 0.2 * middle(noise))
    return max(ramp(cliffs.max() - 3 * spread(np.diff(spectrum)), 0.9, 1.3), ramp(holes, 0.07, 0.11))


def stepped(left: Residual, power: np.ndarray, coherent: float) -> float:
    """The noise falls, or it or the baseline steps. `power` (subints, channels) is the residual's."""
    from scipy import ndimage

    subints, channels, bins = left.values.shape
    error = log_variance_error(bins)
    level = np.log(np.where(left.live, np.maximum(power, 1e-12), 1))
    quiet = ramp((level < -1 - 3 * error).mean(), 0.012, 0.028)
    if subints < 6:
        return quiet
    series, baseline = (
        quantile(level.T),
        quantile((np.where(left.live, left.baseline, np.nan) / left.noise).T),
    )
    run = max(4, subints // 6)
    lasting = ndimage.grey_opening(series, run, mode="constant", cval=series.min())
    step, raised = float(np.ptp(lasting)), lasting > (lasting.max() + lasting.min()) / 2
    # A burst of interference moves the baseline either way, and adds noise as it does.
    floor = np.where(series > middle(series) + 0.1, middle(baseline), baseline)
    floor = ndimage.grey_opening(floor, run, mode="constant", cval=floor.min())
    wander = 8 * spread(np.diff(baseline)) + 0.6 + np.abs(left.pulse / left.noise).mean()
    shifted = ramp(np.abs(np.diff(floor)).max() / wander, 1, 1.5) * (1 - ramp(step, 0.3, 0.6))
    if not raised.any():
        return max(quiet, shifted)
    jitter = max(4 * error / np.sqrt(channels), 2.5 * spread(np.diff(series)))
    abrupt = ramp(np.abs(lasting[2:] - lasting[:-2]).max() - jitter, 0.2, 0.35)
    # A gain scales the baseline with the noise. Where the baseline is gone, it is known by being even
    # across the band, and either modest or the usual state; a loud stretch is interference.
    low, high = abs(middle(baseline[~raised])), abs(middle(baseline[raised]))
    if not (low > 1 and 0.7 * step / 2 < np.log(high / low + 1e-9) < 1.3 * step / 2):
        uneven = np.sqrt(np.mean((level - series[:, None])[raised] ** 2)) / error
        # Interference passes, and a jump in gain usually stays.
        most = 12 if raised[-1] else 5
        loud = ramp(np.exp(step / 2), 0.9 * most, 1.1 * most) * (raised.mean() < 0.5)
        abrupt *= (1 - ramp(uneven, 2.2, 3)) * (1 - loud)
    return max(quiet, shifted, abrupt * (1 - ramp(coherent, 0.15, 0.3)))
