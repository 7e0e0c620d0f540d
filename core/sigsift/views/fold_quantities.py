"""A few numbers that say what a fold is like: its pulse, and where it is disturbed."""

import math

import numpy as np

from sigsift.signals import Fold
from sigsift.views.fold_arrays import Collapsed, window_sums
from sigsift.views.medians import SIGMA_PER_MAD, mean, quantile, running_median

_WIDTHS = 1.5 ** np.arange(30)
_SIGMAS = 5.0
_LEAST_EXCESS = 0.1
"""In log variance. A receiver's own ripple and drift stay below this, however well they are measured."""


def middle(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The median along an axis, leaving out NaNs."""
    return quantile(values, 0.5, axis)


def pulse_snr(profile: np.ndarray, noise: float) -> tuple[float, float]:
    """The best boxcar's S/N, given the noise in one bin, and its width as a share of the bins."""
    bins = len(profile)
    widths = _WIDTHS[bins / 2 >= _WIDTHS].round().astype(int)
    if not (noise > 0 and len(widths)):
        return 0.0, 0.0
    heights = window_sums(profile - mean(profile), widths[:, None]).max(axis=1)
    heights /= np.sqrt(widths * (1 - widths / bins))
    return float(heights.max() / noise), float(widths[heights.argmax()] / bins)


def bin_noise(profiles: np.ndarray) -> np.ndarray:
    """The noise in one bin of each profile (..., bins), from the steps between bins, which a pulse spares."""
    before = profiles.take(np.arange(profiles.shape[-1]) - 1, -1)
    return SIGMA_PER_MAD / 2**0.5 * middle(np.abs(profiles - before))


def measure(fold: Fold, collapsed: Collapsed, left: np.ndarray) -> dict[str, float]:
    """The quantities. `left` (subints, channels) is each profile's variance without the pulse."""
    snr, width = pulse_snr(collapsed.profile, float(bin_noise(collapsed.profile)))
    found = {"snr": snr, "pulse_width_turns": width * fold.turns}
    if fold.weights is not None:
        found["zapped_share"] = float(mean(fold.weights == 0))
    if collapsed.harmonics is not None and np.isfinite(left).any():
        with np.errstate(all="ignore"):
            found |= _disturbances(fold, left, collapsed.harmonics)
    return {name: value for name, value in found.items() if math.isfinite(value)}


def _disturbances(fold: Fold, left: np.ndarray, harmonics: np.ndarray) -> dict[str, float]:
    subints, channels = left.shape
    bins = max(1, 2 * harmonics.shape[1])
    # A variance from n values scatters by sqrt(2 / n) in its logarithm.
    noise = _known_mean(left, 0)
    by_channel = _excess(noise, max(9, channels // 3), (2 / (bins * subints)) ** 0.5)
    by_subint = _excess(_known_mean(left / middle(left, 0), 1), None, (2 / (bins * channels)) ** 0.5)
    # A pulse's harmonics fall smoothly, and unless it is mirrored a falling run is its own median.
    by_harmonic = _excess(_known_mean(harmonics / noise[:, None], 0), 7, left.size**-0.5, mirrored=False)
    found = {
        "disturbed_channel_share": float(mean(by_channel > 0)),
        "disturbed_subint_share": float(mean(by_subint > 0)),
    }
    if by_channel.any() and fold.freq_mhz is not None:
        found["rfi_freq_mhz"] = float(fold.freq_mhz[by_channel.argmax()])
    if by_harmonic.any():
        found["periodic_rfi_harmonic"] = float(by_harmonic.argmax() + 1) / fold.turns
    return found


def _known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(axis) / known.sum(axis)


def _excess(power: np.ndarray, window: int | None, scatter: float, mirrored: bool = True) -> np.ndarray:
    """The log of each power over the median of its window (None: of all) where it stands out, else 0."""
    excess = np.zeros(len(power))
    known = np.isfinite(power) & (power > 0)
    if np.count_nonzero(known) >= 3:
        level = np.log(power[known])
        level -= running_median(level, min(window, len(level)), mirrored) if window else middle(level)
        limit = max(_LEAST_EXCESS, _SIGMAS * max(scatter, SIGMA_PER_MAD * float(middle(np.abs(level)))))
        excess[known] = np.where(level > limit, level, 0)
    return excess
