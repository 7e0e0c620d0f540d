"""A hierarchy of the neighbour graph, in time nearly linear in the number of items.

Items first gather into a few hundred cells along their strongest links. Cells then merge in pairs, those
most linked for their size first (the linkage of Bonald et al., 2018).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

_CELLS = 600


@dataclass(frozen=True)
class Node:
    cells: tuple[int, ...]
    size: int
    children: tuple[Node, ...] = ()
    link: float = 0.0
    """The weight of the edges between the children."""
    cohesion: float = 0.0
    """The heaviest link at or below this node: about what it costs to cut it in two."""
    volume: float = 0.0
    """The weight of all its edges."""

    def joined(self, other: Node, link: float) -> Node:
        cohesion = max(link, self.cohesion, other.cohesion)
        size, volume = self.size + other.size, self.volume + other.volume
        return Node(self.cells + other.cells, size, (self, other), link, cohesion, volume)


def build_tree(affinity: sparse.csr_array, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, Node]:
    """Each item's cell, the weight of the links between each two cells, and the root."""
    cell, links = _cells(affinity, vectors)
    sizes = np.bincount(cell)
    centres = centroids(vectors, cell)
    volumes = links.sum(axis=1) + 1e-12
    nodes = [Node((i,), int(sizes[i]), (), 0.0, links[i, i] / 6, volumes[i]) for i in range(len(sizes))]
    np.fill_diagonal(links, 0)
    between = links.copy()
    scores = links / np.outer(volumes, volumes)
    alive = np.ones(len(nodes), bool)
    for _ in range(len(nodes) - 1):
        a, b = np.unravel_index(scores.argmax(), scores.shape)
        if scores[a, b] <= 0:
            a, b = _nearest_pair(centres, sizes, alive)
        nodes[a] = nodes[a].joined(nodes[b], float(links[a, b]))
        centres[a] = (sizes[a] * centres[a] + sizes[b] * centres[b]) / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        volumes[a] += volumes[b]
        alive[b] = False
        links[a] += links[b]
        links[a, [a, b]] = links[b] = links[:, b] = scores[b] = scores[:, b] = 0
        links[:, a] = links[a]
        scores[a] = scores[:, a] = links[a] / (volumes[a] * volumes)
    return cell, between, nodes[int(alive.argmax())]


def membership(labels: np.ndarray) -> sparse.csr_array:
    """(items, groups) with a 1 for each item's group."""
    from scipy import sparse

    return sparse.csr_array(
        (np.ones(len(labels)), labels.astype(np.int32), np.arange(len(labels) + 1, dtype=np.int32))
    )


def towards(links: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """(items, groups): each link under its far end's group. Links to one group are not yet added up."""
    from scipy import sparse

    ends = group.astype(np.int32)[links.indices]
    return sparse.csr_array((links.data, ends, links.indptr), (links.shape[0], group.max() + 1))


def centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(groups, features) for labels that run from 0 without a break."""
    return membership(labels).T.astype(vectors.dtype) @ vectors / np.bincount(labels)[:, None]


def _cells(links: sparse.csr_array, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each round, small groups join the group that they are most linked with for its size."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    cell = np.arange(len(vectors))
    least = max(2, 2 * len(cell) / _CELLS) if len(cell) > _CELLS else 1
    while True:
        sizes, own = np.bincount(cell), np.arange(links.shape[0], dtype=np.int32)
        scores = links.copy()
        scores.data /= (links.sum(axis=1) + 1e-12)[links.indices]
        scores.data[links.indices == own.repeat(np.diff(links.indptr))] = 0
        scores.eliminate_zeros()
        moving = (sizes < least) & (np.diff(scores.indptr) > 0)
        if not moving.any():
            break
        joins = sparse.coo_array(
            (np.ones(moving.sum()), (own[moving], row_argmax(scores)[moving])), links.shape
        )
        cell, links = _joined(cell, links, connected_components(joins, directed=False)[1])
    if links.shape[0] > _CELLS:
        # Islands, such as runs of duplicates, have no links to follow.
        from sklearn.metrics import pairwise_distances_argmin

        centres = centroids(vectors, cell)
        nearest = pairwise_distances_argmin(centres, centres[np.argsort(-sizes, kind="stable")[:_CELLS]])
        cell, links = _joined(cell, links, np.unique(nearest, return_inverse=True)[1])
    return cell, links.toarray()


def row_argmax(scores: sparse.csr_array) -> np.ndarray:
    """The column of each row's largest stored value; 0 for an empty row."""
    counts = np.diff(scores.indptr)
    filled = counts > 0
    best = np.zeros(len(counts), np.intp)
    largest = np.maximum.reduceat(scores.data, scores.indptr[:-1][filled])
    hits = np.flatnonzero(scores.data == np.repeat(largest, counts[filled]))
    best[filled] = scores.indices[hits[np.searchsorted(hits, scores.indptr[:-1][filled])]]
    return best


def _joined(
    cell: np.ndarray, links: sparse.csr_array, group: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    return group[cell], membership(group).T.tocsr() @ towards(links, group)


def _nearest_pair(centres: np.ndarray, sizes: np.ndarray, alive: np.ndarray) -> tuple[np.intp, np.intp]:
    """The smallest group and the one nearest to it, where no links are left."""
    small = np.where(alive, sizes, np.inf).argmin()
    distances = np.where(alive, ((centres - centres[small]) ** 2).sum(axis=1), np.inf)
    distances[small] = np.inf
    return distances.argmin(), small
