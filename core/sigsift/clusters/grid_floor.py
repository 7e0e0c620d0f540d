"""Step 3 of grid clustering: the noise floor, from the histogram of the density over the whole box."""

from dataclasses import dataclass
from math import gamma

import numpy as np

from sigsift.clusters.grid_regions import Terrain

BINS = 120
_PROBES = 3000
_FILLED = 0.7
_FEWEST = 25


@dataclass(frozen=True)
class Floor:
    """Heights are logs of the density."""

    heights: np.ndarray
    shares: np.ndarray
    """The smoothed share of the box at each of `heights`."""
    peak: float
    threshold: float
    """Minus infinity where there is no noise."""


def first_peak(shares: np.ndarray) -> int:
    from scipy.signal import find_peaks

    return int(find_peaks(np.r_[0, shares, 0], prominence=0.2 * shares.max())[0][0]) - 1


def noise_floor(terrain: Terrain) -> Floor:
    """The first peak is noise only if the space at that height holds as many points as its height says."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.stats.qmc import Halton

    cells, k = terrain.cells, terrain.scales[1]
    d = cells.places.shape[1]
    probes = cells.height_at(
        cells.axes.wrapped(Halton(d, scramble=False).random(_PROBES) * cells.axes.extent), k
    )
    scatter = 1 / (d * np.sqrt(k))
    counts, edges = np.histogram(probes, BINS, (probes.min() - scatter, terrain.height.max() + 9 * scatter))
    heights = (edges[1:] + edges[:-1]) / 2
    shares = gaussian_filter1d(counts / _PROBES, 0.6 * scatter / (edges[1] - edges[0]), mode="constant")
    peak = heights[first_peak(shares)]
    limit = peak + 2 * scatter
    ball = np.pi ** (d / 2) / gamma(d / 2 + 1) * ((d + 2) / d) ** (d / 2)
    expected = k / ball * np.exp(d * probes[probes < limit]).sum() / _PROBES * cells.axes.extent.prod()
    found = cells.counts[terrain.height < limit + scatter / 2].sum()
    raised = terrain.height > peak + 5 * scatter
    noise_floor.last = (found, found / expected, raised.mean())
    if found < max(_FEWEST, _FILLED * expected) or cells.counts[raised].sum() < k:
        return Floor(heights, shares, peak, -np.inf)
    return Floor(heights, shares, peak, peak + 3 * scatter)
