"""Step 3 of grid clustering: the noise floor, from the histogram of the density over the whole box."""

from dataclasses import dataclass

import numpy as np

from sigsift.clusters.grid_cells import Cells
from sigsift.clusters.grid_terrain import Terrain, highest

BINS = 120
_PROBES = 2000
_VOID_K = 15
_EMPTY = 0.9
"""Voids in noise score near 0, and the space around clean clusters near 2."""
_TAILING = 0.38
"""The 4th point in from a wall over the 16th: 0.2 in even noise, and 0.5 in a normal tail."""
_STRAY = 64
"""A point is no part of a cluster that is this many times denser; more, for a large one with long tails."""
_FRINGE = 0.55
"""Among noise a cluster ends this share of the way up from the noise to its own usual height."""
_WIDEST_FRINGE = 12.0
"""In units of the height's scatter, so that a very dense cluster keeps its edge."""
_MARGIN = 3.0
"""The threshold is this many times the height's scatter above the noise."""


@dataclass(frozen=True)
class Floor:
    """Heights are logs of the density."""

    heights: np.ndarray
    shares: np.ndarray
    """The smoothed share of the box at each of `heights`."""
    peak: float
    threshold: float
    """Minus infinity where there is no noise."""

    def above(self, terrain: Terrain, regions: np.ndarray) -> np.ndarray:
        """The regions numbered anew, with -1 for cells under the threshold."""
        kept = terrain.height >= self.threshold
        numbered = np.full(len(regions), -1)
        numbered[kept] = np.unique(regions[kept], return_inverse=True)[1]
        return numbered

    def trimmed(self, terrain: Terrain, regions: np.ndarray) -> np.ndarray:
        """Without far strays, mere clumps of noise, or the noise that a cluster's own density has lifted."""
        import pandas as pd

        of_point, rise = terrain.cells.of_point, terrain.height - self.peak
        sample = of_point[:: 1 + len(of_point) // 100_000]
        medians = pd.Series(rise[sample]).groupby(regions[sample]).median()
        usual = medians.reindex(regions, fill_value=0).to_numpy()
        if self.threshold == -np.inf:
            sizes = np.bincount(regions, terrain.cells.counts)[regions]
            drop = np.log(np.maximum(_STRAY, sizes / 20)) / min(terrain.cells.places.shape[1], 2)
            return np.where(rise < usual - drop, -1, regions)
        clump = highest(regions + 1, rise)[regions + 1] < 2 * _MARGIN * terrain.scatter
        fringe = np.minimum(_FRINGE * usual, _WIDEST_FRINGE * terrain.scatter / np.sqrt(terrain.cells.counts))
        return np.where(clump | (rise < fringe), -1, regions)


def first_peak(shares: np.ndarray) -> int:
    from scipy.signal import find_peaks

    return int(find_peaks(np.r_[0, shares, 0], prominence=0.2 * shares.max())[0][0]) - 1


def noise_floor(terrain: Terrain) -> Floor:
    """The first peak is noise only if points are strewn there, and something stands well above it."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.stats.qmc import Halton

    cells, k, scatter = terrain.cells, terrain.scales[1], terrain.scatter
    places = Halton(cells.places.shape[1], scramble=False).random(_PROBES) * cells.axes.extent
    near = cells.near(cells.axes.wrapped(places), max(k, _VOID_K))
    probes = cells.height(near, k)
    lowest = probes.argsort()[: _PROBES // 5]
    probes = probes + _lost_at_walls(places, cells.axes.extent, probes)
    counts, edges = np.histogram(probes, BINS, (probes.min() - scatter, terrain.height.max() + 9 * scatter))
    heights = (edges[1:] + edges[:-1]) / 2
    shares = gaussian_filter1d(counts / _PROBES, 0.6 * scatter / (edges[1] - edges[0]), mode="constant")
    # Between crowded clusters the noise is only a shoulder of the histogram.
    peak = min(heights[first_peak(shares)], np.quantile(probes, 0.1) + 1.3 * scatter)
    above, clear = (cells.counts[terrain.height > peak + n * scatter].sum() for n in (_MARGIN, 2 * _MARGIN))
    voids = near[0][lowest, :_VOID_K]
    stands_out = clear >= max(k, 0.6 * above)
    plentiful = cells.counts.sum() - above >= min(4 * k, 0.06 * cells.counts.sum())
    noisy = stands_out and plentiful and _is_strewn(voids, places.shape[1]) and not _tails_off(cells)
    return Floor(heights, shares, peak, peak + _MARGIN * scatter if noisy else -np.inf)


def _lost_at_walls(places: np.ndarray, extent: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """How much lower each place seems because part of its neighbourhood lies outside the box."""
    from scipy.special import log_ndtr

    width = np.exp(-heights)[:, None] / np.sqrt(len(extent))
    return -(log_ndtr(np.minimum(places, extent - places) / width) * (extent > 2 * width)).mean(axis=1)


def _tails_off(cells: Cells) -> bool:
    """Whether the outermost points thin out, as a cloud's do. Noise is even right up to the walls."""
    along = np.sort(cells.places[:, cells.axes.turns == 0], axis=0)
    if len(along) < 16 or not along.size:
        return False
    inwards = np.c_[along[:16] - along[0], along[-1] - along[::-1][:16]]
    return bool(np.mean(inwards[3] / (inwards[15] + 2)) > _TAILING)  # Within two cells nothing shows.


def _is_strewn(distances: np.ndarray, dimensions: int) -> bool:
    """Seen from empty space the nearest point is about as far as the k-th; within noise it is far nearer."""
    share = (distances[:, 0] / distances[:, -1].clip(1e-9)) ** dimensions
    emptiness = np.log(_VOID_K * share + 0.3).mean()
    return bool(emptiness < (_EMPTY if dimensions > 1 else _EMPTY / 4))
