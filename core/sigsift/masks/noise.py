"""The noise that each profile would have without interference.

Maps are (subints, channels), with NaN where a profile is flagged and no row or column all NaN.
"""

import functools

import numpy as np
from scipy import ndimage

from sigsift.features.levels import log_variance_error, middle, quantile, running_median, spread
from sigsift.masks.bumps import bumps

_MOST_DRIFT = 0.4
"""In log variance: how far the system temperature may wander before it counts as interference."""
_WIDE_BAND = np.log(2.5)
_LOUD_BAND = np.log(16)
"""In log variance: more than a bandpass rises above its surroundings, and above its median."""
_LEAST_LINE = 0.06
"""In log variance."""


def expected_noise(variance: np.ndarray, baseline: np.ndarray, channels: np.ndarray, bins: int) -> np.ndarray:
    """The standard deviation, as a bandpass times a gain that changes slowly or in steps.

    It follows the quietest profiles, so it holds when most of the data are disturbed.
    """
    error, logs = log_variance_error(bins), np.log(variance)
    power = 2 * np.log(baseline) if _has_baseline(variance, baseline) else None
    gain = _gain(logs, power, error)[:, None]
    gain = gain + _drift(logs - gain, error)[:, None]
    level = _bandpass(logs - gain, None if power is None else power - gain, channels, error)
    return np.exp((level + gain + error**2 / 2) / 2).astype(np.float32)


def _drift(logs: np.ndarray, error: float) -> np.ndarray:
    """(subints,): the wander and flicker of the quiet profiles, less any subint that stands out from that."""
    change = logs - _quiet_level(logs, error)[0]
    quiet = np.abs(change) < _MOST_DRIFT + 3 * error
    rows = np.flatnonzero(quiet.sum(axis=1) >= np.isfinite(logs).sum(axis=1).clip(8) / 2)
    if not len(rows):
        return np.zeros(len(logs))
    drift = quantile(np.where(quiet, change, np.nan)[rows].T)
    drift -= bumps(drift, rows, 1.25 * error / np.sqrt(logs.shape[1]), 0)
    drift = np.clip(np.interp(np.arange(len(logs)), rows, drift), -_MOST_DRIFT, _MOST_DRIFT)
    return drift - middle(drift)


def _bandpass(logs: np.ndarray, power: np.ndarray | None, channels: np.ndarray, error: float) -> np.ndarray:
    """Each channel's log variance, less any transmitter that never switches off."""
    level, near = _quiet_level(logs, error)
    spectrum = None if power is None else _mean(power, near)
    level, loud = _without_loud_bands(level, spectrum)
    # A loud channel may yet have a quiet profile or two, which tell its own level.
    near = np.where(loud, np.abs(logs - level) < _WIDE_BAND + 2 * error, near)
    seen = near.any(axis=0)
    logs, near = logs[:, seen], near[:, seen]
    own = _mean(logs, near)
    found = functools.partial(
        bumps,
        place=channels[seen],
        error=error / np.sqrt(np.quantile(near.sum(axis=0), 0.25)),
        floor=_LEAST_LINE,
        suspect=_restless(logs - own, error),
    )
    lines = found(own)
    if power is not None:
        # Noise is proportional to the baseline, so their ratio has no bandpass and shows fainter lines.
        # A small rise that it does not share is the channel's own gain.
        ratio = own - _mean(power[:, seen], near)
        lines *= (lines > _MOST_DRIFT) | (np.abs(ratio - running_median(ratio, 15)) > lines / 2)
        lines = np.maximum(lines, found(ratio))
    level[seen] = own - lines
    return level


def _mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.where(chosen, values, 0).sum(axis=0) / chosen.sum(axis=0)


def _has_baseline(variance: np.ndarray, baseline: np.ndarray) -> bool:
    """False if it was removed, and so says nothing of the gain."""
    return bool(np.nanmin(baseline) > 0 and np.nanquantile(baseline / np.sqrt(variance), 0.9) > 4)


def _gain(logs: np.ndarray, power: np.ndarray | None, error: float) -> np.ndarray:
    """(subints,): lasting steps that scale the whole band alike, and the baseline with it."""
    change = logs - quantile(logs)
    step = quantile(change.T)
    even = quantile(np.abs(change - step[:, None]).T, 0.9) < 3 * error
    if power is None:
        steady = even & (np.abs(step) < _MOST_DRIFT)
        gained = even & (step < -_MOST_DRIFT) & (steady.mean() >= 0.5)
        return np.where(gained, step, 0)
    in_power = quantile((power - quantile(power)).T)
    step = np.where(even & (np.abs(step - in_power) < 0.1 + 3 * error / np.sqrt(logs.shape[1])), in_power, 0)
    return np.minimum(step, running_median(step, 7) + _MOST_DRIFT)


def _quiet_level(logs: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's mean over its quietest group of profiles, and which those are.

    A few far quieter ones are a dropout, unless no level above them is steady.
    """
    ordered, count = np.sort(logs, axis=0), np.isfinite(logs).sum(axis=0)
    level, near = _settled(logs, ordered[count // 10, np.arange(logs.shape[1])] + error, error)
    unsteady = (near.sum(axis=0) < count / 2) & (ordered[0] < level - _LOUD_BAND)
    return _settled(logs, np.where(unsteady, ordered[0], level), error) if unsteady.any() else (level, near)


def _settled(logs: np.ndarray, level: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    for _ in range(3):
        distance = np.abs(logs - level)
        near = distance <= np.maximum(3 * error, np.nanmin(distance, axis=0))
        level = _mean(logs, near)
    return level, near


def _restless(excess: np.ndarray, error: float) -> np.ndarray:
    """The channels that leave their own quiet level much more often than their neighbours do."""
    count = (excess > 2.5 * error).sum(axis=0)
    return count - ndimage.median_filter(count, 9, mode="mirror") >= max(3, 0.15 * len(excess))


def _without_loud_bands(level: np.ndarray, spectrum: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """A bandpass in log variance, bridged where it is too high to be one, and those channels."""
    wide = ndimage.median_filter(level, max(9, len(level) // 3), mode="mirror")
    limit = max(_WIDE_BAND, 5 * spread(np.diff(level)) / np.sqrt(2))
    loud = (level - middle(level) > max(_LOUD_BAND, limit)) | (level - wide > limit)
    if spectrum is not None:
        # Most of the band may be loud because the rest is dead. Then its noise still follows its baseline.
        quiet, ratio = level <= np.quantile(level, 0.1), level - spectrum
        beyond = (level - middle(level[quiet]) > _LOUD_BAND) & (ratio - middle(ratio[quiet]) > _WIDE_BAND)
        if beyond.mean() > 0.4 and spread(ratio[beyond] - middle(ratio[beyond])) > _MOST_DRIFT:
            loud |= beyond
    place = np.arange(len(level))
    return np.interp(place, place[~loud], level[~loud]), loud
