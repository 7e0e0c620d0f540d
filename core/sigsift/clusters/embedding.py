"""The smoothest functions on a graph, which spectral clustering groups."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

_DENSE_UP_TO = 300


def spectral_embedding(affinity: sparse.csr_array, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The normalised Laplacian's `count` smallest eigenvalues, ascending, and (items, count) eigenvectors.

    Lanczos iteration misses repeated eigenvalues, and each island adds a zero. So islands are solved apart,
    largest first; the items of islands past `count` get rows of zeros.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import eigsh

    n = affinity.shape[0]
    scale = sparse.diags_array((affinity.sum(axis=1) + 1e-12) ** -0.5)
    walk = (scale @ affinity @ scale).tocsr()
    islands, island = connected_components(affinity, directed=False)
    found = []
    for number in np.argsort(-np.bincount(island), kind="stable")[:count]:
        members = np.flatnonzero(island == number)
        part, wanted = walk[members][:, members], min(max(1, count - islands + 1), len(members))
        if len(members) <= max(_DENSE_UP_TO, 3 * wanted):
            values, vectors = np.linalg.eigh(part.toarray())
        else:
            start = np.random.default_rng(seed).random(len(members))
            values, vectors = eigsh(part, wanted, which="LA", v0=start, tol=1e-6, ncv=2 * wanted + 30)
        values[-1] = 1
        found += [(1 - values[-i], members, vectors[:, -i]) for i in range(1, wanted + 1)]
    found = sorted(found, key=lambda pair: pair[0])[:count]
    embedding = np.zeros((n, len(found)))
    for column, (_, members, vector) in enumerate(found):
        embedding[members, column] = vector
    return np.array([pair[0] for pair in found]), embedding


def directions(rows: np.ndarray, digits: int) -> np.ndarray:
    """Rows of unit length. They are rounded, so that equal items never part over the last digit."""
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)).round(digits)
