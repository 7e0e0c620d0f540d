"""Step 4 of grid clustering: the occupied cells linked into a terrain, and its watershed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigsift.clusters.grid_cells import Cells

_LINKS = 14
_CLOSE = 6
"""Water runs only along this many of a cell's shortest links."""
_VOTES = 3


@dataclass(frozen=True)
class Terrain:
    cells: Cells
    scales: tuple[int, int, int]
    """A third of K, K, and three times K."""
    distances: np.ndarray
    links: np.ndarray
    """(cells, links): the nearest cells, starting with the cell itself."""
    heights: np.ndarray
    """(cells, scales): logs of the density."""

    @classmethod
    def of(cls, cells: Cells, k: int) -> "Terrain":
        scales = (max(2, k // 3), k, 3 * k)
        near = cells.near(cells.places, max(scales[-1], _LINKS))
        heights = np.column_stack([cells.height(near, scale) for scale in scales])
        return cls(cells, scales, near[0][:, :_LINKS].copy(), near[1][:, :_LINKS].copy(), heights)

    @property
    def height(self) -> np.ndarray:
        return self.heights[:, 1]

    @property
    def scatter(self) -> float:
        """The height's standard deviation among points strewn at random."""
        return 1 / (self.cells.places.shape[1] * self.scales[1] ** 0.5)

    @cached_property
    def dimension(self) -> np.ndarray:
        """How many dimensions the points fill around each cell: 1 along a thread."""
        growth = (self.height - self.heights[:, 2])[self.links].mean(axis=1) / np.log(3)
        return 1 / growth.clip(1 / self.cells.places.shape[1], 1)

    @cached_property
    def roughness(self) -> np.ndarray:
        """How far each cell's finest density is from its neighbours': the density's own uncertainty."""
        fine = self.heights[:, 0]
        return abs(fine - fine[self.links[:, :_CLOSE]].mean(axis=1)) * self.dimension

    @cached_property
    def closeness(self) -> np.ndarray:
        """(cells, links): near 1 for a link that is short for the spacing at its ends, falling to 0."""
        spacing = self.distances[:, :_CLOSE].max(axis=1) + 1e-9
        return np.exp(-(self.distances**2) / (spacing[:, None] * spacing[self.links]))

    def basins(self) -> np.ndarray:
        height = np.average(self.height[self.links], axis=1, weights=self.closeness)
        return watershed(height, self.links[:, :_CLOSE])

    def evened(self, regions: np.ndarray) -> np.ndarray:
        """The regions, with ragged borders settled by the neighbours' vote."""
        from scipy import sparse

        if regions.max() < 1:
            return regions
        count, width = self.links.shape
        weights = self.closeness * self.cells.counts[self.links]
        weights /= weights.sum(axis=1, keepdims=True)
        vote = sparse.csr_array((weights.ravel(), self.links.flatten(), np.arange(count + 1) * width))
        shares = sparse.csr_array(((regions >= 0) * 1.0, (np.arange(count), regions.clip(0))))
        for _ in range(_VOTES):
            shares = vote @ shares
        return np.where(regions < 0, -1, shares.argmax(axis=1))


def watershed(height: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Each cell's basin: it joins the first of its links that is higher."""
    rank = height.argsort(kind="stable").argsort()
    higher = rank[links] > rank[:, None]
    own = np.arange(len(height))
    return roots(np.where(higher.any(axis=1), links[own, higher.argmax(axis=1)], own))


def roots(parent: np.ndarray) -> np.ndarray:
    """Where following `parent` ends, numbered from 0."""
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return np.unique(parent, return_inverse=True)[1]


def highest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The greatest value in each group from 0."""
    found = np.full(groups.max(initial=-1) + 1, -np.inf)
    np.maximum.at(found, groups, values)
    return found
