"""What can be measured of the emission in a dynamic spectrum."""

import numpy as np

from sigsift.signals import Facts, Spectrogram

DETECTION_SIGMAS = 6.0
"""Gaussian noise reaches this in one picture of 512 x 512 in 4,000."""
_OCCUPIED_SIGMAS = 3.0
_FINE_CELLS = 1 << 17
"""A larger picture is traced at every second cell."""
_LEAST_CHANNELS = 8
_LEAST_CORRELATION = 0.85


def quantities(signal: Spectrogram, above: np.ndarray) -> Facts:
    """From the signal's S/N. The peak's time and the drift are given only where there is a detection."""
    peaks = np.nan_to_num(np.fmax.reduce(above, axis=1), posinf=0, neginf=0)
    row = int(peaks.argmax())
    occupancy = np.count_nonzero(above > _OCCUPIED_SIGMAS) / (np.count_nonzero(np.isfinite(above)) or 1)
    found = {"peak_snr": float(peaks[row]), "occupancy": float(occupancy)}
    freq, time = signal.freq_mhz, signal.time_s
    if freq is not None:
        found["peak_freq_mhz"] = float(freq[row])
    if peaks[row] >= DETECTION_SIGMAS and freq is not None and time is not None:
        found["peak_time_s"] = float(time[np.nanargmax(above[row])])
        if (rate := drift(above[peaks > 0], freq[peaks > 0], time)) is not None:
            found["drift_mhz_per_s"] = rate
    return found


def drift(above: np.ndarray, freq: np.ndarray, time: np.ndarray) -> float | None:
    """Frequency over time along the crest of the strongest patch in (channels, times) of S/N.

    None if the patch is narrow, simultaneous in all channels, or not on a line.
    """
    from scipy import ndimage

    if len(freq) < _LEAST_CHANNELS or len(time) < 3:
        return None
    # Averaging three cells by three divides the noise by three, so this threshold is 4.5 sigma.
    stride = 2 if above.size > _FINE_CELLS else 1
    smooth = _threes(_threes(np.where(np.isfinite(above), above, 0), stride).T, stride).T
    freq, time = freq[1:-1:stride], time[1:-1:stride]
    lit = smooth > _OCCUPIED_SIGMAS / 2
    patches, count = ndimage.label(lit, np.ones((3, 3)))
    if not count:
        return None
    inside = patches == np.bincount(patches[lit], np.sqrt(smooth[lit])).argmax()
    rows = inside.any(axis=1)
    crest = time[np.where(inside[rows], smooth[rows], -np.inf).argmax(axis=1)]
    if rows.sum() < _LEAST_CHANNELS or not np.ptp(crest) or not np.ptp(freq[rows]):
        return None
    covariance = np.cov(freq[rows], crest)
    if covariance[0, 1] ** 2 < _LEAST_CORRELATION**2 * covariance[0, 0] * covariance[1, 1]:
        return None
    return float(covariance[0, 0] / covariance[0, 1])


def _threes(values: np.ndarray, stride: int) -> np.ndarray:
    """The mean of each three neighbouring rows; several times quicker than `ndimage.uniform_filter`."""
    total = values[:-2:stride] + values[1:-1:stride]
    total += values[2::stride]
    total /= 3
    return total
