"""Each channel's quiet level and noise, estimated so that bursts and gaps disturb neither."""

import numpy as np

_QUARTILE_SIGMAS = 0.6745
"""How far the lower quartile of Gaussian noise lies below its mean."""
_STEP_SIGMAS = 2 / np.pi**0.5
"""The mean absolute difference of two Gaussian values."""
_LEAST_NOISE = 0.25
"""Of the typical channel's: a channel stuck on one digit must not turn a blip into a burst."""


def row_mean(values: np.ndarray) -> np.ndarray:
    """(rows,) means of the finite values; NaN for a row with none."""
    with np.errstate(invalid="ignore", over="ignore"):
        mean = values.sum(axis=1) / np.float32(values.shape[1])
        if not np.isfinite(mean).all():
            known = np.isfinite(values)
            mean = values.sum(axis=1, where=known, dtype=np.float64) / known.sum(axis=1)
    return mean.astype(np.float32)


def row_quantile(values: np.ndarray, fraction: float) -> np.ndarray:
    """(rows,) quantiles that leave out NaN; NaN for a row with nothing else."""
    ordered = np.sort(values, axis=1)
    count = np.full(len(values), values.shape[1])
    gappy = np.isnan(ordered[:, -1])
    count[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    return ordered[np.arange(len(values)), np.rint(fraction * (count - 1)).astype(int)]


def row_noise(values: np.ndarray) -> np.ndarray:
    """(rows,) standard deviations from the steps between columns, with bursts' edges clipped; 0 if flat."""
    steps = np.diff(values, axis=1)
    np.abs(steps, out=steps)
    np.minimum(steps, 4 * row_mean(steps)[:, None], out=steps)
    return np.nan_to_num(row_mean(steps)) / _STEP_SIGMAS


def excess(power: np.ndarray) -> np.ndarray:
    """float32 (channels, times) power above each channel's quiet level, in units of that channel's noise.

    The level comes from the lower quartile, so a burst may fill most of the time. A constant channel is 0.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        noise = row_noise(power)
        level = row_quantile(power, 0.25) + _QUARTILE_SIGMAS * noise
        least = _LEAST_NOISE * float(np.median(noise[noise > 0])) if noise.any() else 1.0
        above = power - level[:, None]
        above /= np.maximum(noise, least)[:, None]
    return above
