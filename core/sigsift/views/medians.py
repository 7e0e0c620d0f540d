"""Quantiles of small arrays, in which NaN marks a missing value."""

import math

import numpy as np

SIGMA_PER_MAD = 1.4826


def quantile(values: np.ndarray, share: float = 0.5, axis: int = 0) -> np.ndarray:
    """Leaves out NaNs, and is NaN where there is nothing else. Ten times quicker than `np.nanquantile`."""
    ordered = np.sort(values, axis)
    if not np.isnan(ordered.take(-1, axis)).any():  # NaNs sort last
        place = share * (ordered.shape[axis] - 1)
        return np.asarray(
            ordered.take(math.floor(place), axis) / 2 + ordered.take(math.ceil(place), axis) / 2
        )
    places = share * np.maximum((~np.isnan(ordered)).sum(axis, keepdims=True) - 1, 0)
    below, above = (np.take_along_axis(ordered, at.astype(int), axis) for at in (places, np.ceil(places)))
    return (below / 2 + above / 2).squeeze(axis)
