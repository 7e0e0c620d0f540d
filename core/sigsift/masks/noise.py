"""The noise and the baseline that each profile would have without interference.

Maps are (subints, channels), with NaN where a profile is flagged and no row or column all NaN.
"""

import numpy as np

from sigsift.features.levels import log_variance_error, middle, peaks, quantile, running_median, spread

_MOST_DRIFT = 0.4
"""In log variance: how far the system temperature may wander before it counts as interference."""
_WIDE_BAND = np.log(2.5)
_LOUD_BAND = np.log(16)


def expected_noise(variance: np.ndarray, baseline: np.ndarray, bins: int) -> np.ndarray:
    """The standard deviation, as a bandpass times a gain that changes slowly or in steps.

    It follows the quietest profiles, so it holds when most of the data are disturbed.
    """
    error, logs = log_variance_error(bins), np.log(variance)
    power = 2 * np.log(baseline) if _has_baseline(variance, baseline) else None
    gain = _gain(logs, power, error)[:, None]
    level, count = _quiet_level(logs - gain, error)
    near = logs - gain - level
    drift = np.nan_to_num(quantile(np.where(near < _MOST_DRIFT + 3 * error, near, np.nan).T))
    drift = np.clip(
        running_median(
            drift,
            max(7, len(drift) // 3),
        ),
        -_MOST_DRIFT,
        _MOST_DRIFT,
    )
    gain = gain + (drift - middle(drift))[:, None]
    level, count = _quiet_level(logs - gain, error)
    spectrum = None if power is None else quantile(power - gain, 0.25)
    level = _without_transmitters(level, spectrum, error / np.sqrt(middle(count)))
    return np.exp((level + gain + error**2 / 2) / 2).astype(np.float32)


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
    return np.minimum(step, running_median(step, 7) + 0.1)


def _quiet_level(logs: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's mean over its quietest group of profiles, and how many those are."""
    level = np.sort(logs, axis=0)[np.isfinite(logs).sum(axis=0) // 10, np.arange(logs.shape[1])] + error
    for _ in range(3):
        near = np.abs(logs - level) < 3 * error
        count = near.sum(axis=0)
        level = np.where(count, np.where(near, logs, 0).sum(axis=0) / np.maximum(count, 1), level)
    return level, np.maximum(count, 1)


def _without_transmitters(level: np.ndarray, spectrum: np.ndarray | None, error: float) -> np.ndarray:
    """A bandpass in log variance, less what never switches off. `spectrum` is the baseline's, squared."""
    lines = peaks(level, error, 0.03)
    loud = level - middle(level) > _LOUD_BAND
    floor = middle(level)
    if spectrum is not None:
        # Noise is proportional to the baseline, so their ratio has no bandpass and shows fainter lines.
        ratio = level - spectrum
        lines = np.maximum(lines, peaks(ratio, error, 0.03))
        quiet = level <= np.quantile(level, 0.15)
        beyond = (level - middle(level[quiet]) > _LOUD_BAND) & (ratio - middle(ratio[quiet]) > _WIDE_BAND)
        if beyond.mean() > 0.4:
            loud, floor = beyond, middle(level[~beyond])
    level = np.where(loud, floor, level - lines)
    wide = running_median(level, max(9, len(level) // 3))
    return np.where(level - wide > _WIDE_BAND, wide, level)


def raised_baselines(baseline: np.ndarray, noise: np.ndarray, slack: np.ndarray, bins: int) -> np.ndarray:
    """Where the baseline stands above its neighbours' by more than it varies elsewhere.

    `slack` is how uncertain the pulse makes each baseline, in units of the noise.
    """
    level = quantile(baseline, 0.3)
    unit = quantile(noise)
    change = (baseline - level) / unit
    # A change of gain moves every channel in proportion to its baseline.
    height = level / unit
    lever = height / middle(height) if height.min() > 4 else np.ones_like(height)
    drift = quantile((change / lever).T, 0.3)
    left = change - drift[:, None] * lever
    left -= quantile(left)
    left -= quantile(left.T)[:, None]
    error = max(spread(left[np.isfinite(left)]), bins**-0.5)
    cells = left > 7 * error + 0.3 + slack
    subints = peaks(drift, error, 0.5 + middle(slack)) > 0
    channels = peaks(level / middle(unit), error, 1.0 + middle(slack)) > 0
    return cells | subints[:, None] | channels
