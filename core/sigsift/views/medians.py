"""Statistics of small arrays, on which NumPy's own functions spend longer preparing than working."""

import functools
import math
from typing import Any, Literal

import numpy as np

SIGMA_PER_MAD = 1.4826
_MOST_SORTED = 1 << 17


def quantile(values: np.ndarray, share: float = 0.5, axis: int = 0) -> np.ndarray:
    """Leaves out NaNs, and is NaN where there is nothing else. Ten times quicker than `np.nanquantile`."""
    ordered = values.transpose(_last(axis, values.ndim)).copy()
    ordered.sort()
    if not np.count_nonzero(np.isnan(ordered[..., -1])):  # NaNs sort last
        place = share * (ordered.shape[-1] - 1)
        below, above = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
    else:
        places = share * np.maximum((~np.isnan(ordered)).sum(-1) - 1, 0)
        starts = np.arange(0, ordered.size, ordered.shape[-1]).reshape(places.shape)
        below, above = (ordered.take(starts + at.astype(int)) for at in (places, np.ceil(places)))
    return np.asarray(below / 2 + above / 2)


@functools.cache
def _last(axis: int, dimensions: int) -> tuple[int, ...]:
    """The order of axes that puts this one last."""
    return tuple(sorted(range(dimensions), key=lambda other: other == axis % dimensions))


def mean(values: Any, axis: int | None = None) -> Any:
    """As `np.mean`."""
    return np.add.reduce(values, axis) / (values.size if axis is None else values.shape[axis])


def steps(values: np.ndarray) -> np.ndarray:
    """From each value or row to the next."""
    return values[1:] - values[:-1]


def running_median(curve: np.ndarray, width: int, mirrored: bool = False) -> np.ndarray:
    """Keeps steps and slopes, and drops runs shorter than half of `width`. `curve` must be finite.

    Beyond its ends the curve stays level, or is `mirrored`.
    """
    half = width // 2
    if len(curve) * width > _MOST_SORTED:
        from scipy.ndimage import median_filter  # worth its import only now

        return median_filter(curve, 2 * half + 1, mode="mirror" if mirrored else "nearest")
    windows = curve.take(_windows(len(curve), half, "reflect" if mirrored else "edge"))
    windows.sort()
    return windows[:, half]


@functools.lru_cache(64)
def _windows(length: int, half: int, ends: Literal["reflect", "edge"]) -> np.ndarray:
    """(length, 2 half + 1): the places around each place."""
    return np.pad(np.arange(length), half, ends)[np.arange(length)[:, None] + np.arange(2 * half + 1)]
