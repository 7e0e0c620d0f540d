"""Steps 4 and 5 of grid clustering: a watershed over linked cells, and merging across weak ridges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sigsift.clusters.grid_cells import Cells

LINKS = 14
_UPHILL = 6
_SMOOTHINGS = 3
WEIGHTS = np.array([1.0, 0, -2.0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])


@dataclass(frozen=True)
class Terrain:
    """The occupied cells, each linked to its nearest, with heights at a fine, the chosen and a wide scale."""

    cells: Cells
    scales: tuple[int, int, int]
    distances: np.ndarray
    links: np.ndarray
    """(cells, links), starting with the cell itself."""
    heights: np.ndarray
    """(cells, 3)."""
    dimension: np.ndarray
    """How many dimensions the points fill around each cell: 1 along a thread."""

    @classmethod
    def of(cls, cells: Cells, k: int) -> "Terrain":
        scales = (max(2, k // 3), k, 3 * k)
        near = cells.near(cells.places, max(scales[-1], LINKS))
        heights = np.column_stack([cells.height(near, scale) for scale in scales])
        distances, links = near[0][:, :LINKS], near[1][:, :LINKS]
        growth = (heights[:, 1] - heights[:, 2])[links].mean(axis=1) / np.log(3)
        dimensions = cells.places.shape[1]
        return cls(cells, scales, distances, links, heights, 1 / growth.clip(1 / dimensions, 1))

    @property
    def height(self) -> np.ndarray:
        return self.heights[:, 1]

    def closeness(self) -> np.ndarray:
        """(cells, links): near 1 for a link that is short for the denser of its ends, falling to 0."""
        spacing = self.distances[:, min(5, self.links.shape[1] - 1)] + 1e-9
        return np.exp(-(self.distances**2) / (spacing[:, None] * spacing[self.links]))


def roots(parent: np.ndarray) -> np.ndarray:
    """Where following `parent` ends, numbered from 0."""
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return np.unique(parent, return_inverse=True)[1]


def watershed(height: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Each cell's basin: it joins the first of its links that is higher."""
    rank = height.argsort(kind="stable").argsort()
    higher = rank[links] > rank[:, None]
    own = np.arange(len(height))
    return roots(np.where(higher.any(axis=1), links[own, higher.argmax(axis=1)], own))


def basins(terrain: Terrain) -> np.ndarray:
    weights = terrain.closeness()
    height = (terrain.height[terrain.links] * weights).sum(axis=1) / weights.sum(axis=1)
    return watershed(height, terrain.links[:, :_UPHILL])


@dataclass(frozen=True)
class Crossings:
    """The links that join different basins."""

    ends: np.ndarray
    """(links, 2) cells."""
    heights: np.ndarray
    """(links, 3): the lowest of both ends and the cell halfway."""
    closeness: np.ndarray

    @classmethod
    def of(cls, terrain: Terrain, regions: np.ndarray) -> "Crossings":
        cells, theirs = terrain.cells, regions[terrain.links]
        crossing = (theirs != regions[:, None]) & (theirs >= 0) & (regions[:, None] >= 0)
        ends = np.c_[np.nonzero(crossing)[0], terrain.links[crossing]]
        heights = terrain.heights[ends].min(axis=1)
        halfway = cells.axes.halfway(*cells.places[ends.T])
        heights[:, 0] = np.minimum(heights[:, 0], cells.height_at(halfway, terrain.scales[0]))
        return cls(ends, heights, terrain.closeness()[crossing])


def _highest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    highest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(highest, groups, values)
    return highest


def evidence(terrain: Terrain, crossings: Crossings, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Neighbouring regions (pairs, 2), and the measures (pairs, weights) of the ridge between them."""
    sides = np.sort(regions[crossings.ends], axis=1)
    apart = sides[:, 0] != sides[:, 1]
    count = regions.max() + 1
    keys, pair = np.unique(sides[apart] @ [count, 1], return_inverse=True)
    pairs = np.column_stack(np.divmod(keys, count))
    if not len(pairs):
        return pairs, np.zeros((0, len(WEIGHTS)))
    inside = regions >= 0
    members = regions[inside]
    sizes = np.bincount(members)

    def mean(values):
        return (np.bincount(members, values[inside]) / sizes)[pairs]

    dimension = mean(terrain.dimension).mean(axis=1)
    close = crossings.closeness[apart] + 1e-3
    contact = np.bincount(pair, close)
    small, large = np.log(np.sort(sizes[pairs], axis=1)).T
    total = np.bincount(pairs.ravel(), np.repeat(contact, 2))[pairs]
    out = [np.ones(len(pairs))]
    for scale in range(3):
        h, c = terrain.heights[:, scale], crossings.heights[apart, scale]
        ridge, level, peak = _highest(pair, c), mean(h), _highest(members, h[inside])[pairs]
        along = np.bincount(pair, close * c) / contact
        out += [
            dimension * (peak.min(1) - ridge),
            dimension * (level.min(1) - ridge),
            dimension * (level.min(1) - along),
            dimension * (level.max(1) - along),
        ]
    out += [
        np.log(contact),
        small,
        large,
        np.log(dimension),
        np.log(dimension) * small,
        np.log(contact / total.min(1)),
        np.full(len(pairs), np.log(inside.sum())),
        1 / sizes[pairs].min(1) ** 0.5,
    ]
    return pairs, np.column_stack(out)


Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From regions, pairs and their measures to a score for each pair; above 0 means one cluster."""


def merged(terrain: Terrain, regions: np.ndarray, judge: Judge) -> np.ndarray:
    """Join regions that are each other's likeliest partner, until every ridge is a real one."""
    crossings = Crossings.of(terrain, regions)
    while True:
        pairs, measures = evidence(terrain, crossings, regions)
        scores = judge(regions, pairs, measures)
        if not (scores > 0).any():
            return regions
        rank = scores.argsort().argsort()
        best = _highest(pairs.ravel(), np.repeat(rank, 2))
        joined = pairs[(scores > 0) & (best[pairs] == rank[:, None]).all(axis=1)]
        parent = np.arange(regions.max() + 1)
        parent[joined[:, 1]] = joined[:, 0]
        regions = np.append(roots(parent), -1)[regions]


def smoothed(terrain: Terrain, regions: np.ndarray) -> np.ndarray:
    """Ragged borders are evened out by the neighbours' vote."""
    from scipy import sparse

    if regions.max() < 1:
        return regions
    count, width = terrain.links.shape
    weights = terrain.closeness() * terrain.cells.counts[terrain.links]
    weights /= weights.sum(axis=1, keepdims=True)
    vote = sparse.csr_array((weights.ravel(), terrain.links.flatten(), np.arange(count + 1) * width))
    shares = sparse.csr_array(((regions >= 0) * 1.0, (np.arange(count), regions.clip(0))))
    for _ in range(_SMOOTHINGS):
        shares = vote @ shares
    return np.where(regions < 0, -1, shares.argmax(axis=1))
