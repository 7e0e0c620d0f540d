"""Resizing that loses no narrow feature: shrinking averages, so every value counts."""

import numpy as np

_SMALL_GROUP = 8
"""Up to this many cells are added more quickly as slices than by `reduceat`."""


def resize(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """float32 `values` in `shape`: cells are averaged to shrink an axis and repeated to stretch it.

    NaNs are left out of averages; a cell with nothing else stays NaN.
    """
    values = np.asarray(values, np.float32)
    known = np.isfinite(values)
    if np.count_nonzero(known) == known.size:
        return _rebin(values, shape)
    with np.errstate(invalid="ignore", divide="ignore"):
        return _rebin(np.where(known, values, 0), shape) / _rebin(known.astype(np.float32), shape)


def _rebin(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    for axis, size in enumerate(shape):
        old = values.shape[axis]
        if old < size:
            values = values.take((2 * np.arange(size) + 1) * old // (2 * size), axis)
        elif old > size and old % size == 0 and old // size <= _SMALL_GROUP:
            along, group = values.swapaxes(0, axis), old // size
            values = (sum((along[at::group] for at in range(1, group)), along[::group]) / group).swapaxes(
                0, axis
            )
        elif old > size:
            edges = np.arange(size + 1) * old // size
            counts = np.diff(edges).astype(np.float32).reshape(-1, *[1] * (values.ndim - axis - 1))
            values = np.add.reduceat(values, edges[:-1], axis) / counts
    return values


def bulk(values: np.ndarray, tail: float = 0.002) -> tuple[float, float]:
    """The range that leaves out `tail` of the finite values at each end; never of zero width."""
    known = values[np.isfinite(values)]
    known.sort()
    if not known.size:
        return 0.0, 1.0
    cut = int(tail * known.size)
    for low, high in ((known[cut], known[-1 - cut]), (known[0], known[-1])):
        if high > low:
            return float(low), float(high)
    return float(known[0]), float(known[0]) + max(1.0, abs(float(known[0])))


def unit_range(values: np.ndarray, limits: tuple[float, float] | None = None) -> np.ndarray:
    """`values` scaled and clipped to 0..1 between `limits` (default: their bulk), with NaN as 0."""
    low, high = limits or bulk(values)
    return np.fmin(np.fmax((values - low) / (high - low), 0), 1)
