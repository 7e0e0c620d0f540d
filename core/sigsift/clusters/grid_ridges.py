"""Step 5 of grid clustering: merging regions whose ridge is no more than the density's own ripple.

No fixed ratio suits both touching clouds and long even bands. So each ridge is measured in several ways,
and a small fitted formula gives the odds that both sides are one cluster. Its weights, in
grid_ridges.json, come from simulated shapes: `python -m tests.benchmarks.fit_grid_ridges` writes them.
"""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigsift.clusters.grid_terrain import Terrain, highest, roots

WEIGHTS = Path(__file__).with_suffix(".json")
_SCRAP = 10
_CAUTION = 0.75
"""Merging needs odds of about two to one, since a wrong merge invites the next."""

Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From the regions, their pairs and the pairs' measures to a score for each pair; above 0 joins it."""


@dataclass(frozen=True)
class Crossings:
    """The links that lead from one basin to another."""

    terrain: Terrain
    ends: np.ndarray
    """(links, 2) cells."""
    heights: np.ndarray
    """(links, scales): the lower end. At the finest scale the empty cell halfway counts too."""
    closeness: np.ndarray

    @classmethod
    def of(cls, terrain: Terrain, basins: np.ndarray) -> "Crossings":
        cells, theirs = terrain.cells, basins[terrain.links]
        crossing = (theirs != basins[:, None]) & (theirs >= 0) & (basins[:, None] >= 0)
        ends = np.c_[np.nonzero(crossing)[0], terrain.links[crossing]]
        heights = terrain.heights[ends].min(axis=1)
        halfway = cells.axes.halfway(*cells.places[ends.T])
        heights[:, 0] = np.minimum(heights[:, 0], cells.height_at(halfway, terrain.scales[0]))
        return cls(terrain, ends, heights, terrain.closeness[crossing] + 1e-3)

    def ridges(self, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Neighbouring regions (pairs, 2), and the measures (pairs, 23) of the ridge between them."""
        sides, count = np.sort(regions[self.ends], axis=1), regions.max() + 1
        apart = sides[:, 0] != sides[:, 1]
        keys, pair = np.unique(sides[apart] @ [count, 1], return_inverse=True)
        pairs, inside = np.column_stack(np.divmod(keys, count)), regions >= 0
        members, closeness = regions[inside], self.closeness[apart]
        sizes, contact = np.bincount(members), np.bincount(pair, closeness)

        def mean(values: np.ndarray) -> np.ndarray:
            return (np.bincount(members, values[inside]) / sizes)[pairs]

        depths = []
        for heights, passes in zip(self.terrain.heights.T, self.heights[apart].T, strict=True):
            low, high = np.sort(mean(heights), axis=1).T
            lower_peak = highest(members, heights[inside])[pairs].min(axis=1)
            best, usual = highest(pair, passes), np.bincount(pair, closeness * passes) / contact
            depths += [lower_peak - best, low - best, low - usual, high - usual]
        dimension = mean(self.terrain.dimension).mean(axis=1)
        spread = sum(mean(along**2) - mean(along) ** 2 for along in self.terrain.cells.places.T)
        sprawl = np.sqrt(np.abs(spread) + 0.1) * np.exp(mean(self.terrain.height)) / np.sqrt(sizes[pairs])
        # Points in a cell that has no close neighbour are repeats, and make the density no surer.
        counts = np.where(self.terrain.distances[:, 1] < 2, self.terrain.cells.counts, 1)
        borders = np.bincount(pairs.ravel(), np.repeat(contact, 2))[pairs]
        scales = [
            dimension,
            mean(self.terrain.roughness).mean(axis=1) + 0.03,
            mean(counts).min(axis=1),
            contact,
            contact / borders.min(axis=1),
            highest(pair, closeness),
            *np.sort(sizes[pairs], axis=1).T,
            *np.sort(sprawl, axis=1).T,
            np.full(len(pairs), len(members)),
        ]
        return pairs, np.vstack([dimension * np.array(depths), np.log(scales)]).T


@functools.cache
def _weights() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(WEIGHTS.read_bytes()).items()}


def odds(measures: np.ndarray, weights: dict[str, np.ndarray] | None = None) -> np.ndarray:
    """Log odds that each pair is one cluster. Measures are held within the range that was fitted."""
    fit = weights or _weights()
    scaled = (measures.clip(fit["low"], fit["high"]) - fit["mean"]) / fit["spread"]
    return np.tanh(scaled @ fit["inner"] + fit["inner_offset"]) @ fit["outer"] + fit["outer_offset"]


def each_others_best(pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    rank = scores.argsort().argsort()
    return (highest(pairs.ravel(), np.repeat(rank, 2))[pairs] == rank[:, None]).all(axis=1)


def _doubt(crossings: Crossings, regions: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The log odds that merging needs. A scrap at the edge of a far larger region needs less."""
    sizes = np.bincount(regions + 1, crossings.terrain.cells.counts)[pairs + 1]
    return _CAUTION - np.log(sizes.max(axis=1) / sizes.min(axis=1) / _SCRAP).clip(0)


def merged(crossings: Crossings, regions: np.ndarray, judge: Judge | None = None) -> np.ndarray:
    """Join regions that are each other's likeliest partner, until every ridge is a real one."""
    while np.diff(regions[crossings.ends]).any():
        pairs, measures = crossings.ridges(regions)
        scores = (
            judge(regions, pairs, measures) if judge else odds(measures) - _doubt(crossings, regions, pairs)
        )
        joined = pairs[(scores > 0) & each_others_best(pairs, scores)]
        if not len(joined):
            break
        parent = np.arange(regions.max() + 1)
        parent[joined[:, 1]] = joined[:, 0]
        regions = np.append(roots(parent), -1)[regions]
    return regions
