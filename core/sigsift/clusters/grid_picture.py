"""Arrays that show how grid clustering came to its result."""

from dataclasses import replace

import numpy as np

from sigsift.clusters.grid_cells import Axes, Cells
from sigsift.clusters.grid_floor import Floor

_SIDE = 140
_SAMPLE = 50_000


def picture(
    points: np.ndarray, labels: np.ndarray, axes: Axes, floor: Floor, k: int
) -> dict[str, np.ndarray]:
    """The terrain and each place's region over the first two axes, shaped (y, x), and the histogram.

    Densities are 1 / distance, in cells. An angle's axis may pass a full turn.
    """
    flat = replace(axes, **{name: values[:2] for name, values in vars(axes).items()})
    stride = 1 + len(points) // _SAMPLE
    cells = Cells.of(points[::stride, :2], flat)
    ticks = np.linspace(-0.03, 1.03, _SIDE) * flat.extent[:, None]
    places = flat.wrapped(np.column_stack([along.ravel() for along in np.meshgrid(*ticks)]))
    distances, nearest = near = cells.near(places, k)
    of_cell = np.full(len(cells.counts), -1)
    np.maximum.at(of_cell, cells.of_point, labels[::stride])
    closest = nearest[:, 0]
    reach = np.maximum(cells.near(cells.places, 4)[0][closest, -1], flat.extent.max() / _SIDE)
    regions = np.where(distances[:, 0] <= reach.clip(max=flat.extent.max() / 30), of_cell[closest], -1)
    return {
        "terrain": np.exp(cells.height(near, k)).reshape(-1, _SIDE).astype(np.float32),
        "regions": regions.reshape(-1, _SIDE),
        "ticks": flat.low[:, None] + ticks * flat.step[:, None],
        "resolution": axes.step,
        "periods": axes.periods,
        "histogram": np.array([np.exp(floor.heights), floor.shares]),
        "floor": np.exp([floor.peak, floor.threshold]),
    }
