"""What spreading needs to know of a run before it sees a label, so that each refresh can reuse it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.clusters.tree import membership
from sigsift.features.graph import Graph
from sigsift.features.reduce import principal_components

if TYPE_CHECKING:
    from scipy import sparse

_NEIGHBOURS = 10
_COMPONENTS = 64
_CELLS = 700
"""Larger graphs are lumped into about this many cells, whose Laplacian is inverted outright."""
_LEAK = 0.002
"""The chance that a walk ends at each step between cells, which bounds how far a label carries."""
_CENTRING = 0.9
"""How much is removed of the constant in the Green's function, which would swamp what one label says."""


@dataclass(frozen=True)
class Geometry:
    vectors: np.ndarray
    """(items, features): centred, and of unit mean square length."""
    smooth: np.ndarray
    """The same, drawn towards their neighbours."""
    steps: sparse.csr_array
    """(items, items): where one step from each item lands. Rows sum to 1."""
    shares: sparse.csr_array
    """(items, cells): the same by cell."""
    links: np.ndarray
    """(cells, cells): the weight of the links between cells, and within each on the diagonal."""
    degrees: np.ndarray
    """(items): the weight of each item's links."""
    green: np.ndarray
    """(cells, cells): the Green's function of the graph's Poisson equation, with ones on the diagonal."""

    @property
    def lumped(self) -> bool:
        return len(self.links) < len(self.vectors)


def geometry_of(vectors: np.ndarray, graph: Graph) -> Geometry:
    from scipy import sparse

    n = len(vectors)
    # In a small set ten neighbours would reach across classes.
    k = int(np.clip(0.6 * np.sqrt(n), 2, _NEIGHBOURS))
    steps = graph.affinity(k).astype(np.float32) if n > 1 else sparse.csr_array(np.ones((1, 1), np.float32))
    degrees = steps @ np.ones(n, np.float32)
    steps.data /= np.repeat(degrees, np.diff(steps.indptr))
    member = membership(_cells(graph.indices[:, :k])).astype(np.float32)
    shares = steps @ member
    links = ((member.T * degrees).tocsr() @ shares).toarray().astype(np.float64)
    vectors = principal_components(vectors, _COMPONENTS)
    vectors = to_unit(vectors - vectors[:: 1 + n // 20_000].mean(axis=0, dtype=np.float64).astype(np.float32))
    return Geometry(
        vectors, to_unit(steps @ vectors + 0.5 * vectors), steps, shares, links, degrees, _green(links)
    )


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Euclidean, (rows of a, rows of b)."""
    squares = a @ (-2 * b.T)
    squares += np.vecdot(a, a)[:, None]
    squares += np.vecdot(b, b)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def laplacian(links: np.ndarray) -> np.ndarray:
    return np.diag(links.sum(axis=1)) - links


def to_unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled in place to a mean square length of 1."""
    vectors /= np.sqrt(np.vecdot(vectors, vectors).mean()) or 1
    return vectors


def _green(links: np.ndarray) -> np.ndarray:
    volumes = links.sum(axis=1)
    leaving = max(1 - links.trace() / volumes.sum(), 1e-3)
    green = np.linalg.inv(laplacian(links) + np.diag(_LEAK * leaving * volumes))
    green -= _CENTRING / (_LEAK * leaving * volumes.sum())
    scale = green.diagonal() ** -0.5
    return green * scale * scale[:, None]


def _cells(neighbours: np.ndarray) -> np.ndarray:
    """Each item's cell. Cells grow from random items along links, so none spans a gap.

    Islands too small to have drawn a seed get one in a later round. Whatever is then left shares a cell.
    """
    n = len(neighbours)
    if n <= 2 * _CELLS:
        return np.arange(n)
    rng, cell, used = np.random.default_rng(0), np.full(n, -1), 0
    waiting = np.arange(n)
    for count in (_CELLS, _CELLS // 8, _CELLS // 8, _CELLS // 8):
        seeds = rng.choice(waiting, min(count, -(-len(waiting) // 2)), replace=False)
        cell[seeds], used = used + np.arange(len(seeds)), used + len(seeds)
        before = n + 1
        while 0 < len(waiting := waiting[cell[waiting] < 0]) < before:
            before = len(waiting)
            seen = cell[neighbours[waiting]]
            cell[waiting] = seen[np.arange(len(seen)), (seen >= 0).argmax(axis=1)]
    cell[waiting] = used
    return cell
