"""Equipment faults: data that are dead, clipped, too quiet, or that step in gain or level."""

import numpy as np

from sigsift.features.levels import log_variance_error, middle, quantile, ramp, running_median, spread
from sigsift.features.residual import Residual


def lost(cube: np.ndarray, weights: np.ndarray, live: np.ndarray) -> float:
    """0 to 1: that unflagged profiles are constant or clipped. A few dead channels are normal."""
    wanted = weights > 0
    if not live.any():
        return 1.0
    sample = cube[:, :: max(1, cube.shape[1] // 16)]
    ties = (sample == sample.max(axis=2, keepdims=True)).sum(axis=2)
    clipped = (ties > max(3, cube.shape[2] // 12)) & live[:, :: max(1, cube.shape[1] // 16)]
    dead = wanted & ~live
    always = ~live.any(axis=0)
    return max(
        ramp(dead[:, always].sum() / wanted.sum(), 0.06, 0.1),
        ramp(dead[:, ~always].sum() / wanted.sum(), 0.008, 0.025),
        ramp(clipped.mean(), 0.04, 0.1),
    )


def flagged(weights: np.ndarray) -> float:
    """0 to 1: that far more is flagged than a band's edges and a few channels."""
    gone = weights <= 0
    return max(ramp(gone.all(axis=1).mean(), 0.07, 0.12), ramp(gone.mean(), 0.24, 0.3))


def stepped(left: Residual, power: np.ndarray, coherent: float) -> float:
    """0 to 1: that the noise or the baseline steps. `power` (subints, channels) is the residual's."""
    from scipy import ndimage

    subints, channels, bins = left.values.shape
    error = log_variance_error(bins)
    level = np.log(np.where(left.live, np.maximum(power, 1e-12), 1))
    quiet = ramp((level < -1 - 3 * error).mean(), 0.012, 0.028)
    series = quantile(level.T)
    half = max(2, subints // 8)
    lasting = ndimage.grey_opening(series, max(4, subints // 6), mode="constant", cval=series.min())
    raised = lasting > (lasting.max() + lasting.min()) / 2
    step = float(lasting.max() - lasting.min())
    in_time = 0.0
    baseline = quantile((left.baseline / left.noise).T)
    if subints >= 6 and raised.any():
        # A gain scales all channels alike and leaves the noise white; interference seldom does.
        uneven = np.sqrt(np.mean((level - series[:, None])[raised] ** 2)) / error
        abrupt = np.abs(lasting[2:] - lasting[:-2]).max()
        ratio = abs(middle(baseline[raised])) / max(abs(middle(baseline[~raised])), 1e-9)
        scaled = abs(middle(baseline[~raised])) > 1 and abs(np.log(max(ratio, 1e-9)) / (step / 2) - 1) < 0.3
        modest = 1.0 if scaled or raised.mean() > 0.55 else 1 - ramp(step, np.log(4.5**2), np.log(5.5**2))
        in_time = ramp(abrupt - 4 * error / np.sqrt(channels), 0.2, 0.35) * modest
        in_time *= (1 - ramp(coherent, 0.15, 0.3)) * (1 if scaled else 1 - ramp(uneven, 2.2, 3))
        jumps = np.abs(np.diff(running_median(np.pad(baseline, half, "reflect"), 2 * half + 1)))
        plain = jumps.max() / (8 * spread(np.diff(baseline)) + 0.6 + np.abs(left.pulse / left.noise).mean())
        in_time = max(in_time, ramp(plain, 1, 1.5) * (1 - ramp(step, 0.3, 0.6)))
    return max(
        quiet, in_time, _band_step(2 * np.log(left.noise)) * (1 - ramp((level > 1.5).mean(), 0.1, 0.2))
    )


def _band_step(spectrum: np.ndarray) -> float:
    """A cliff in log variance, away from the band's edges, which fall off steeply in any case."""
    edge = max(2, len(spectrum) // 9)
    if len(spectrum) < 12:
        return 0.0
    cliffs = np.abs(np.diff(running_median(spectrum, 2 * edge - 1)))[edge - 1 : 1 - edge]
    return ramp(cliffs.max() - 3 * spread(np.diff(spectrum)), 0.7, 1.1)
