"""Steps 1 and 2 of grid clustering: the grid, and the density at any place on it.

Places and distances are measured in cells, so the resolution also says how the axes compare.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.column_roles import unwrapped

MOST_CELLS = 200_000
_AUTOMATIC_CELLS = 20_000
_FINEST = 2048
"""Cells across the bulk of the widest axis."""
_HEAVY = 10
_REACH = 3


@dataclass(frozen=True)
class Axes:
    """An entry for each axis, in the unit of its values."""

    low: np.ndarray
    high: np.ndarray
    """With `low`, the box that holds all but the furthest strays. An angle's may pass a full turn."""
    step: np.ndarray
    periods: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray, step: np.ndarray, periods: np.ndarray) -> "Axes":
        sample = points[:: 1 + len(points) // 50_000]
        lines = [unwrapped(values, turn) for values, turn in zip(sample.T, periods, strict=True)]
        low, high = np.quantile(lines, [0.001, 0.999], axis=1, method="nearest")
        return cls(low, high, step, periods).with_step(step)

    def with_step(self, step: np.ndarray) -> "Axes":
        """A whole number of cells goes round an angle."""
        around = np.maximum(np.round(self.periods / step), 1)
        return replace(self, step=np.where(self.periods > 0, self.periods / around, step))

    @property
    def turns(self) -> np.ndarray:
        """Cells in a full turn; 0 for an axis that does not wrap."""
        return np.round(self.periods / self.step)

    @property
    def extent(self) -> np.ndarray:
        return np.maximum((self.high - self.low) / self.step, 1)

    def places(self, points: np.ndarray) -> np.ndarray:
        return self.wrapped((points - self.low) / self.step)

    def wrapped(self, places: np.ndarray) -> np.ndarray:
        for axis in np.flatnonzero(self.turns):
            # A tiny negative number wraps to a full turn at first.
            places[:, axis] = places[:, axis] % self.turns[axis] % self.turns[axis]
        return places

    def halfway(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        offset = those - these
        return self.wrapped(these + (offset - self.turns * np.round(offset / self.turns.clip(1))) / 2)


def _cell_numbers(places: np.ndarray) -> np.ndarray:
    """Numbers from 0 for the cells that hold the places, in the order of the cells."""
    import pandas as pd

    numbers = np.zeros(len(places), np.int64)
    for values in np.floor(places).T:
        codes, distinct = pd.factorize(values, sort=True)
        numbers = pd.factorize(numbers * len(distinct) + codes, sort=True)[0]
    return numbers


def _rounding(values: np.ndarray) -> float:
    """The step that the values were rounded to, as finer cells would leave gaps; 0 if none shows."""
    gaps = np.diff(np.unique(values[:: 1 + len(values) // 20_000]))
    if not len(gaps):
        return np.inf
    return gaps.min() if len(gaps) >= 5 and np.mean(gaps < 1.01 * gaps.min()) > 0.5 else 0.0


def automatic_axes(points: np.ndarray, scales: np.ndarray, periods: np.ndarray) -> Axes:
    """The finest grid, with steps in proportion to `scales`, of which the points fill few enough cells."""
    axes = Axes.around(points, scales, periods)
    widest = ((axes.high - axes.low) / scales).max() or (np.ptp(points, axis=0) / scales).max() or 1
    rounding = min(_rounding(values) / scale for values, scale in zip(points.T, scales, strict=True))
    finest = max(widest / _FINEST, 0.999 * rounding if np.isfinite(rounding) else 0)
    axes = axes.with_step(scales * finest)
    for sample in (points[::stride] for stride in sorted({1 + len(points) // 60_000, 1}, reverse=True)):
        while len(sample) > _AUTOMATIC_CELLS:
            excess = _cell_numbers(axes.places(sample)).max() / _AUTOMATIC_CELLS
            if excess < (1 if len(sample) < len(points) else 1.5):
                break
            axes = axes.with_step(axes.step * 1.25 * excess ** (1 / points.shape[1]))
    return axes


@dataclass(frozen=True)
class Cells:
    """The cells that hold points. A full fine grid would not fit in memory in four dimensions."""

    axes: Axes
    places: np.ndarray
    """The mean of each cell's points."""
    counts: np.ndarray
    of_point: np.ndarray
    tree: Any

    @classmethod
    def of(cls, points: np.ndarray, axes: Axes) -> "Cells":
        from scipy.spatial import KDTree

        places = axes.places(points)
        numbers = _cell_numbers(places)
        counts = np.bincount(numbers)
        if len(counts) > MOST_CELLS:
            raise too_fine(f"The points fill {len(counts):,} cells", MOST_CELLS)
        means = axes.wrapped(np.column_stack([np.bincount(numbers, values) / counts for values in places.T]))
        return cls(
            axes, means, counts, numbers, KDTree(means, boxsize=axes.turns if axes.turns.any() else None)
        )

    def near(self, places: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Distances to the nearest cells, and those cells: (places, at most `count`)."""
        distances, cells = self.tree.query(places, range(1, min(count, len(self.counts)) + 1))
        # A cell that holds a whole cluster has no use for far neighbours, and stands in for them.
        heavy = self.counts[cells[:, :1]] >= max(_HEAVY, len(self.of_point) / 200)
        far = heavy & (distances > distances[:, :1] + _REACH)
        return np.where(far, distances[:, :1], distances), np.where(far, cells[:, :1], cells)

    def height(self, near: tuple[np.ndarray, np.ndarray], k: int) -> np.ndarray:
        """The log of 1 / (root-mean-square distance to the k nearest points).

        Where cells hold several points, k grows with them, and the result is scaled back to suit k.
        """
        distances, counts = near[0][:, :k], self.counts[near[1][:, :k]]
        wanted = k * counts[:, :1]
        taken = np.minimum(counts, (wanted - counts.cumsum(axis=1) + counts).clip(0))
        total, dimensions = taken.sum(axis=1), self.places.shape[1]
        square = np.einsum("ij,ij,ij->i", taken, distances, distances) / total + dimensions / 12
        return np.log(total / k) / dimensions - np.log(square) / 2

    def height_at(self, places: np.ndarray, k: int) -> np.ndarray:
        return self.height(self.near(places, k), k)


def too_fine(what: str, most: int) -> SigSiftError:
    return SigSiftError(
        f"The grid is too fine. {what}, and the limit is {most:,}. "
        "Give a larger 'resolution', or leave it empty to have it chosen."
    )
