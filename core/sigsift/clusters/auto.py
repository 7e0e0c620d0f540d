"""The default clusterer: cut the neighbour graph at its gaps, or into useful parts where it has none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.levels import by_size
from sigsift.clusters.modes import parted_at_modes
from sigsift.clusters.sampling import SAMPLE, thinned
from sigsift.clusters.tree import Node, build_tree, centroids, membership, row_argmax, towards
from sigsift.progress import Context

if TYPE_CHECKING:
    from scipy import sparse

_GAP = 0.2
"""A cut is a gap where it costs under this share of what halving either side would."""
_LOOSE = 0.2
"""A part that holds this share of the whole set's variance is divided along its seams."""
_FEW, _ENOUGH, _PLENTY, _USUAL, _MOST = 6, 8, 12, 15, 60
_FEWEST_IN_MODE = 5
_SHAPE_DIMENSIONS = 3
"""Up to here a wide cluster is usually a shape, such as a ring, and is left whole."""


@dataclass(frozen=True)
class Auto:
    """Finds how many clusters there are, of any shape and size. Every item gets one."""

    uses_map: ClassVar[bool] = False

    def cluster(self, space: Space, context: Context) -> Clustering:
        vectors, n = space.vectors, len(space.vectors)
        if n < 4 or not np.ptp(vectors, axis=0).any():
            return Clustering(np.zeros(n, np.int64))
        affinity = space.graph.affinity(int(np.clip(0.6 * np.sqrt(n), 2, 15)))
        cell, links, root = build_tree(affinity, vectors)
        least = int(np.clip(np.sqrt(n) / 3, 2, max(12, n / 500)))
        some = thinned(np.arange(n), SAMPLE)
        parts = _divided(_rejoined(_at_gaps(root, least), links), least, vectors[some], cell[some])
        group = np.full(cell.max() + 1, -1)
        for number, part in enumerate(parts):
            group[list(part.cells)] = number
        labels = _settled(_adopted(group[cell], affinity, vectors), affinity)
        crumbs = np.bincount(labels)[labels] < least / 2
        labels = np.unique(_adopted(np.where(crumbs, -1, labels), affinity, vectors), return_inverse=True)[1]
        labels = parted_at_modes(vectors, _fewer(labels, vectors), max(least, _FEWEST_IN_MODE), _USUAL)
        return Clustering(by_size(labels))


def _split(node: Node, least: int) -> Node | None:
    """The first node at or below this one with `least` items on both sides. Crumbs on the way are dropped."""
    while node.children:
        small, large = sorted(node.children, key=lambda child: child.size)
        if small.size >= least:
            return node
        node = large
    return None


def _at_gaps(node: Node, least: int) -> list[Node]:
    split = _split(node, least)
    if split is None:
        return [node]
    parts = [part for child in split.children for part in _at_gaps(child, least)]
    gap = split.link <= _GAP * min(child.cohesion for child in split.children)
    return parts if gap or len(parts) > 2 else [node]


def _rejoined(parts: list[Node], links: np.ndarray) -> list[Node]:
    """Reaching a gap deep in the tree takes cuts that are none. They are undone, the worst first."""
    while True:
        member = np.array([np.bincount(part.cells, minlength=len(links)) for part in parts], float)
        between = np.triu(member @ links @ member.T, 1)
        cohesion = np.array([part.cohesion for part in parts]) + 1e-12
        openness = between / np.minimum.outer(cohesion, cohesion)
        a, b = np.unravel_index(openness.argmax(), openness.shape)
        if openness[a, b] <= _GAP:
            return parts
        parts[a] = parts[a].joined(parts.pop(b), between[a, b])


def _divided(parts: list[Node], least: int, vectors: np.ndarray, cell: np.ndarray) -> list[Node]:
    """Divide loose parts where few links cross, and a set without gaps into enough parts to work with."""
    variance = vectors.var(axis=0).sum()

    def holds(part: Node, share: float) -> bool:
        members = vectors[np.isin(cell, part.cells)]
        return len(members) > 1 and members.var(axis=0).sum() > share * variance

    largest = max(parts, key=lambda part: part.size)
    gapless = largest.size > 0.85 * sum(part.size for part in parts) and holds(largest, 0.5)
    shapes = vectors.shape[1] <= _SHAPE_DIMENSIONS
    while len(parts) < _USUAL:
        # The share of a side's links that may cross. A Gaussian of many dimensions has over 0.2.
        crossing = 0.2 if len(parts) < _FEW else 0.1 if len(parts) < _PLENTY else 0.03
        options = []
        for number, part in enumerate(parts):
            split = _split(part, max(least, part.size // 25))
            if split is None:
                continue
            first, second = (child.volume for child in split.children)
            seam = split.link < crossing * min(first, second) and not shapes and holds(part, _LOOSE)
            if seam or (gapless and len(parts) < _ENOUGH):
                options.append((split.link / (first * second), number, split.children))
        if not options:
            break
        _, number, halves = min(options)
        parts = [*parts[:number], *halves, *parts[number + 1 :]]
    return parts


def _adopted(labels: np.ndarray, affinity: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Items labelled -1 take their neighbours' label, or that of the nearest item that has one."""
    from sklearn.metrics import pairwise_distances_argmin

    for _ in range(10):
        waiting = np.flatnonzero(labels < 0)
        votes = (affinity[waiting] @ membership(labels + 1)[:, 1:]).tocsr()
        if not votes.nnz:
            break
        labels[waiting] = np.where(np.diff(votes.indptr) > 0, row_argmax(votes), -1)
    known = thinned(np.flatnonzero(labels >= 0), 5000)
    if (labels < 0).any():
        labels[labels < 0] = labels[known[pairwise_distances_argmin(vectors[labels < 0], vectors[known])]]
    return labels


def _settled(labels: np.ndarray, affinity: sparse.csr_array) -> np.ndarray:
    """Borders follow cells at first. Items there move to the side that holds most of their links."""
    first = labels
    for _ in range(3):
        votes, moved = towards(affinity, labels), labels.copy()
        crossing = np.flatnonzero(votes.indices != labels.astype(np.int32).repeat(np.diff(votes.indptr)))
        border = np.unique(np.searchsorted(votes.indptr, crossing, side="right") - 1)
        votes = votes[border]
        votes.sum_duplicates()
        moved[border] = row_argmax(votes)
        # Where most items lie at a border, the largest cluster would swallow the rest.
        if np.mean(moved != first) > 0.1:
            break
        labels = moved
    return labels


def _fewer(labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Past the usual number, clusters under a third of the mean size join their nearest."""
    sizes, centres = np.bincount(labels).astype(float), centroids(vectors, labels)
    group = np.arange(len(sizes))
    for count in range(len(sizes), _USUAL, -1):
        small = sizes.argmin()
        if count <= _MOST and sizes[small] > len(labels) / count / 3:
            break
        distances = np.where(np.isfinite(sizes), ((centres - centres[small]) ** 2).sum(axis=1), np.inf)
        distances[small] = np.inf
        group[group == small] = near = distances.argmin()
        sizes[near], sizes[small] = sizes[near] + sizes[small], np.inf
    return np.unique(group[labels], return_inverse=True)[1]
