"""Lets a clusterer whose cost grows faster than the number of items serve a large set."""

from collections.abc import Callable

import numpy as np

from sigsift.clusters.base import Space

SAMPLE = 20_000


def thinned(rows: np.ndarray, count: int = 2000, seed: int = 0) -> np.ndarray:
    """At most `count` of the rows, in their order, but in no step with any pattern in it."""
    if len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), count, replace=False))]


def on_sample(
    space: Space, seed: int, label: Callable[[Space], np.ndarray], size: int = SAMPLE
) -> np.ndarray:
    """Label at most `size` items, and give every other item the label of the nearest of those."""
    from sklearn.neighbors import NearestNeighbors

    if len(space.vectors) <= size:
        return label(space)
    chosen = thinned(space.vectors, size, seed)
    nearest = NearestNeighbors(n_neighbors=1).fit(chosen).kneighbors(space.vectors, return_distance=False)
    return label(Space.of(chosen))[nearest[:, 0]]
