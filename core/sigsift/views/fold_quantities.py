"""A few numbers that say what a fold is like: its pulse, and where it is disturbed."""

import numpy as np

from sigsift.signals import Fold
from sigsift.views.fold_arrays import Collapsed, window_sums
from sigsift.views.medians import SIGMA_PER_MAD, quantile

_SIGMAS = 5.0
_LEAST_EXCESS = 0.1
"""In log variance. A receiver's own ripple and drift stay below this, however well they are measured."""


def middle(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The median along an axis, leaving out NaNs."""
    return quantile(values, 0.5, axis)


def pulse_snr(profile: np.ndarray, noise: float) -> tuple[float, float]:
    """The best boxcar's S/N, given the noise in one bin, and its width as a share of the bins."""
    bins = len(profile)
    centred = profile - profile.mean()
    widths = {round(1.5**step) for step in range(30) if 1.5**step <= bins / 2}
    best = [
        (window_sums(centred, width).max() / np.sqrt(width * (1 - width / bins)), width) for width in widths
    ]
    height, width = max(best, default=(0.0, 0))
    return (float(height / noise), width / bins) if noise > 0 else (0.0, 0.0)


def bin_noise(profiles: np.ndarray) -> np.ndarray:
    """The noise in one bin of each profile (..., bins), from the steps between bins, which a pulse spares."""
    return SIGMA_PER_MAD * middle(np.abs(profiles - np.roll(profiles, 1, axis=-1))) / np.float32(np.sqrt(2))


def measure(fold: Fold, collapsed: Collapsed, left: np.ndarray) -> dict[str, float]:
    """The quantities. `left` (subints, channels) is each profile's variance without the pulse."""
    snr, width = pulse_snr(collapsed.profile, float(bin_noise(collapsed.profile)))
    found = {"snr": snr, "pulse_width_turns": width * fold.turns}
    if fold.weights is not None:
        found["zapped_share"] = float(np.mean(fold.weights == 0))
    if collapsed.harmonics is not None and np.isfinite(left).any():
        with np.errstate(all="ignore"):
            found |= _disturbances(fold, left, collapsed.harmonics)
    return {name: value for name, value in found.items() if np.isfinite(value)}


def _disturbances(fold: Fold, left: np.ndarray, harmonics: np.ndarray) -> dict[str, float]:
    subints, channels = left.shape
    bins = max(1, 2 * harmonics.shape[1])
    # A variance from n values scatters by sqrt(2 / n) in its logarithm.
    by_channel = _excess(_mean(left, 0), max(9, channels // 3), np.sqrt(2 / (bins * subints)))
    by_subint = _excess(_mean(left / middle(left, 0), 1), None, np.sqrt(2 / (bins * channels)))
    spectrum = _mean(harmonics / _mean(left, 0)[:, None], 0)
    # A pulse's harmonics fall smoothly, and with this padding a falling run is its own median.
    by_harmonic = _excess(spectrum, 7, 1 / np.sqrt(left.size), "nearest")
    found = {
        "disturbed_channel_share": float(np.mean(by_channel > 0)),
        "disturbed_subint_share": float(np.mean(by_subint > 0)),
    }
    if by_channel.any() and fold.freq_mhz is not None:
        found["rfi_freq_mhz"] = float(fold.freq_mhz[by_channel.argmax()])
    if by_harmonic.any():
        found["periodic_rfi_harmonic"] = float(by_harmonic.argmax() + 1) / fold.turns
    return found


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(axis) / known.sum(axis)


def _excess(power: np.ndarray, window: int | None, scatter: float, mode: str = "mirror") -> np.ndarray:
    """The log of each power over the median of its window (None: of all) where it stands out, else 0."""
    from scipy.ndimage import median_filter

    excess = np.zeros(len(power))
    known = np.isfinite(power) & (power > 0)
    if known.sum() >= 3:
        level = np.log(power[known])
        level -= median_filter(level, min(window, len(level)) | 1, mode=mode) if window else middle(level)
        limit = max(_LEAST_EXCESS, _SIGMAS * max(scatter, SIGMA_PER_MAD * float(middle(np.abs(level)))))
        excess[known] = np.where(level > limit, level, 0)
    return excess
