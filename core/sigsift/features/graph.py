"""The one neighbour graph that maps, clusterers and similarity search share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.features.nearest import nearest

if TYPE_CHECKING:
    from scipy import sparse

NEIGHBOURS = 45
MANY = 30_000
"""Past this many items, each keeps only `FEW_NEIGHBOURS`, unless a method's settings ask for more."""
FEW_NEIGHBOURS = 15
_EXACT_UP_TO = 10_000
_TREE_DIMENSIONS = 6


@dataclass(frozen=True)
class Graph:
    """Each item's nearest others, nearest first: (items, k), with k below the number of items."""

    indices: np.ndarray
    distances: np.ndarray

    def widened(self, k: int, vectors: np.ndarray, seed: int) -> Graph:
        """This graph of the vectors, or a new one if it has fewer than `k` neighbours to an item."""
        return (
            self if self.indices.shape[1] >= min(k, len(vectors) - 1) else neighbour_graph(vectors, k, seed)
        )

    def affinity(self, k: int = 15) -> sparse.csr_array:
        """Symmetric Gaussian weights on the k nearest, each item scaled by its own spacing."""
        from scipy import sparse

        indices, distances = self.indices[:, :k], self.distances[:, :k]
        n, k = indices.shape
        if k == 0:
            return sparse.csr_array((n, n))
        scale = np.maximum(distances[:, k // 2], 1e-6 * distances.max() + 1e-12).astype(np.float64)
        weights = np.exp(-(distances**2) / (scale[:, None] * scale[indices])) + 1e-6
        starts = np.arange(0, (n + 1) * k, k, dtype=np.min_scalar_type(-2 * n * k))
        directed = sparse.csr_array((weights.ravel() / 2, indices.flatten(), starts), shape=(n, n))
        directed.sort_indices()  # so that adding needs no table of all columns
        return directed + directed.T


def neighbour_graph(vectors: np.ndarray, k: int | None = None, seed: int = 0) -> Graph:
    """Exact for few items or few dimensions, and approximate otherwise."""
    n = len(vectors)
    k = min(k or (NEIGHBOURS if n <= MANY else FEW_NEIGHBOURS), n - 1)
    if k == 0:
        return Graph(np.zeros((n, 0), np.int32), np.zeros((n, 0), np.float32))
    if vectors.shape[1] <= _TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        distances, indices = KDTree(vectors).query(vectors, k + 1, workers=-1)
    elif n <= _EXACT_UP_TO:
        from sklearn.neighbors import NearestNeighbors

        distances, indices = (
            NearestNeighbors(n_neighbors=k + 1, algorithm="brute").fit(vectors).kneighbors(vectors)
        )
    else:
        distances, indices = nearest(vectors, k + 1, seed)
    # Among duplicates an item need not be its own first neighbour, or be listed at all.
    own = indices == np.arange(n)[:, None]
    own[~own.any(axis=1), -1] = True
    return Graph(
        indices[~own].reshape(n, k).astype(np.int32), distances[~own].reshape(n, k).astype(np.float32)
    )
