"""How bright the pulse can be in each profile. Interference under the pulse shows as more than that."""

import numpy as np
from scipy import ndimage

_BRIGHTEST = 30
"""The most that a profile's pulse outshines the median of its subint, its channel and the whole fold."""
_MOST_MISFIT = 0.4
_LEAST_RATIO = 1.35


def believable(heights: np.ndarray, misfit: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`heights` held to what scintillation and single pulses can explain, and how surprising each then is.

    All are (subints, channels), in units of the noise. The limit is a multiple of the height nearby,
    learnt from how much this pulsar's heights vary in the `usable` profiles. A profile whose `misfit`, the
    energy that is neither pulse nor noise, is large cannot vouch for its neighbours.
    """
    usual = max(np.median(heights[usable]), 0)
    sound = np.where(misfit > _MOST_MISFIT * heights**2, np.clip(heights, -2, 2 * usual + 2), heights)
    windows = (9, 1), (1, int(np.clip(heights.shape[1] // 3, 11, 33)))
    local = np.max([ndimage.median_filter(sound, window, mode="nearest") for window in windows], axis=0) - 0.3
    nearby = np.maximum(local, max(np.mean(sound[usable]), 0.05))
    # The 95th percentile is 1.645 sigmas of the noise and of a lognormal; 2.6 times that is never reached.
    ratio = max(np.quantile(((sound - 1.645) / nearby)[usable], 0.95), 1)
    rows, columns = (
        np.median(sound, axis, keepdims=True) - 2.5 / np.sqrt(sound.shape[axis]) for axis in (1, 0)
    )
    widely = np.maximum(np.maximum(rows, columns), usual)
    limit = np.minimum(max(ratio, _LEAST_RATIO) ** 2.6 * nearby, _BRIGHTEST * widely)
    held = np.clip(heights, -3, 2 + limit)
    surprise = np.maximum((held - local) / np.hypot(1, (ratio - 0.85) * nearby), -2)
    return held.astype(np.float32), surprise.astype(np.float32)
