import numpy as np
from sigsift.clusters.grid_cells import Cells
from sigsift.clusters.grid_floor import noise_floor, Floor
from sigsift.clusters.grid_regions import *

P = dict(rise=5, blend=0.4)


def start(cells, k):
    terrain = Terrain.of(cells, k)
    floor = noise_floor(terrain)
    regions = basins(terrain)
    kept = terrain.height >= floor.threshold
    regions[kept] = np.unique(regions[kept], return_inverse=True)[1]
    regions[~kept] = -1
    return terrain, floor, regions


def finish(terrain, floor, regions, smallest=5):
    regions = smoothed(terrain, regions)
    return regions[terrain.cells.of_point]


def default_regions(cells, k, smallest):
    terrain, floor, regions = start(cells, k)
    regions = merged(terrain, regions, lambda r, p, m: m @ WEIGHTS)
    return finish(terrain, floor, regions, smallest), floor
