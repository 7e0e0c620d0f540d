"""Measures of a clustering that need no labels."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sigsift.clusters.base import Clusterer, Space
from sigsift.clusters.sampling import thinned
from sigsift.features.graph import neighbour_graph
from sigsift.progress import Context

SAMPLE = 5000
RESAMPLES = 3
KEPT = 0.8
"""The share of the items in a resample."""

_BY_ITEM = ("columns", "times")
"""The extras that clusterers use and that have a row for each item."""

Resample = tuple[np.ndarray, Space]


def separation(vectors: np.ndarray, labels: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """Silhouette and Calinski-Harabasz of at most `SAMPLE` items, without noise. None for one cluster."""
    from sklearn.metrics import calinski_harabasz_score, silhouette_score

    rows = thinned(np.arange(len(labels)), SAMPLE)
    rows = rows[labels[rows] >= 0]
    if not 1 < len(np.unique(labels[rows])) < len(rows):
        return None, None
    pair = vectors[rows].astype(np.float64), labels[rows]
    return float(silhouette_score(*pair)), float(calinski_harabasz_score(*pair))


def resamples(space: Space, seed: int) -> Iterator[Resample]:
    """Overlapping subsets of at most `SAMPLE` items: their rows, and their space with a graph of its own."""
    pool, rng = thinned(np.arange(len(space.vectors)), SAMPLE), np.random.default_rng(seed)
    for _ in range(RESAMPLES):
        rows = np.sort(rng.choice(pool, max(1, round(KEPT * len(pool))), replace=False))
        vectors, xy = space.vectors[rows], None if space.xy is None else space.xy[rows]
        extras = {name: array[rows] if name in _BY_ITEM else array for name, array in space.extras.items()}
        yield rows, Space(vectors, neighbour_graph(vectors, seed=seed), xy, extras)


def stability(clusterer: Clusterer, parts: list[Resample], context: Context) -> float:
    """The mean adjusted Rand index between the clusterings of two resamples, on the items in both."""
    from sklearn.metrics import adjusted_rand_score

    found, scores = [(rows, clusterer.cluster(space, context).labels) for rows, space in parts], []
    for (rows, labels), (other_rows, other_labels) in combinations(found, 2):
        _, here, there = np.intersect1d(rows, other_rows, return_indices=True)
        scores.append(adjusted_rand_score(labels[here], other_labels[there]))
    return float(np.mean(scores))
