"""Grid clustering exactly as Li and Liang (2017) give it, on a full grid."""

from collections import defaultdict

import numpy as np

from sigsift.clusters.grid_cells import Axes, too_fine
from sigsift.clusters.grid_floor import BINS, Floor, first_peak
from sigsift.clusters.grid_terrain import highest, watershed

K = 5
RIPPLE = 1.061
"""Highest over lowest density on a square lattice of points, at K = 5."""
MERGE_RATIO = RIPPLE * np.exp(-2)
MOST_CELLS = 2_000_000
_AUTOMATIC_CELLS = 40_000


def full_axes(axes: Axes) -> Axes:
    """The same proportions, with few enough cells to visit them all."""
    while np.ceil(axes.extent).prod() > _AUTOMATIC_CELLS:
        axes = axes.with_step(axes.step * 1.1)
    return axes


def density(points: np.ndarray, places: np.ndarray, k: int, turns: np.ndarray | None = None) -> np.ndarray:
    """1 / (root-mean-square distance from each place to its k nearest points)."""
    from scipy.spatial import KDTree

    distances = KDTree(points, boxsize=turns).query(places, range(1, min(k, len(points)) + 1))[0]
    return 1 / np.sqrt(np.mean(distances**2, axis=1) + 1e-12)


def paper_regions(points: np.ndarray, axes: Axes, k: int) -> tuple[np.ndarray, Floor]:
    """Each point's region, or -1."""
    if (count := np.ceil(axes.extent).prod()) > MOST_CELLS:
        raise too_fine(f"The paper's method would visit {count:,.0f} cells", MOST_CELLS)
    closed = (axes.turns > 0) & (axes.extent > 0.95 * axes.turns)
    shape = np.where(closed, axes.turns, np.ceil(axes.extent)).astype(int)
    places = axes.places(points)
    heights = density(places, np.indices(tuple(shape)).reshape(len(shape), -1).T + 0.5, k, axes.turns)
    floor = _floor(heights)
    links = _links(shape, closed)
    steepest = np.take_along_axis(links, np.argsort(-heights[links], axis=1), axis=1)
    kept = np.log(heights) >= floor.threshold
    regions = np.where(kept, _merged(heights, watershed(heights, steepest), links, kept), -1)
    # Angles just short of the box have wrapped to the far end of the turn.
    places -= axes.turns * (places > (axes.turns + shape) / 2)
    found = regions[np.ravel_multi_index(tuple(places.clip(0, shape - 1).astype(int).T), tuple(shape))]
    return np.where(((places < -1) | (places > shape + 1)).any(axis=1), -1, found), floor


def _floor(heights: np.ndarray) -> Floor:
    """Cells under 2P - L are noise, where P is the histogram's first peak and L the lowest density."""
    sample, lowest = heights[:: 1 + len(heights) // 50_000], heights.min()
    bins = np.linspace(lowest, np.quantile(sample, 0.99), BINS)
    shares = density(sample[:, None], bins[:, None], max(K, len(sample) // 30))
    peak = bins[first_peak(shares)]
    return Floor(np.log(bins), shares / shares.sum(), np.log(peak), np.log(2 * peak - lowest))


def _links(shape: np.ndarray, closed: np.ndarray) -> np.ndarray:
    """(cells, 2 x axes): the cells that share a face, or the cell itself at an edge."""
    numbers = np.arange(shape.prod(), dtype=np.int32).reshape(shape)
    sides = [
        numbers.take(np.arange(size) + way, axis, mode="wrap" if closed[axis] else "clip").ravel()
        for axis, size in enumerate(shape)
        for way in (-1, 1)
    ]
    return np.column_stack(sides)


def _merged(heights: np.ndarray, basins: np.ndarray, links: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """From the highest peak down, each absorbs what it reaches over ridges above a fixed share of it."""
    ridges: dict[int, dict[int, float]] = defaultdict(dict)
    cells, sides = np.nonzero((basins[links] != basins[:, None]) & kept[links] & kept[:, None])
    others = links[cells, sides]
    passes = np.minimum(heights[cells], heights[others])
    for at in passes.argsort():
        ridges[basins[cells[at]]][basins[others[at]]] = passes[at]
    peaks = highest(basins, heights)
    owner = np.full(len(peaks), -1)
    for top in np.argsort(-peaks):
        reached = [top]
        while reached:
            if owner[basin := reached.pop()] < 0:
                owner[basin] = top
                reached += [b for b, ridge in ridges[basin].items() if ridge > MERGE_RATIO * peaks[top]]
    return owner[basins]
