"""Parts clusters that are two humps along one direction, which many noisy dimensions hide from the graph."""

import numpy as np

from sigsift.clusters.levels import bisect, members_of
from sigsift.clusters.sampling import thinned

_APART = 5.0
"""Between the halves' centres, in their own deviations. A Gaussian has 2.7, a bar 3.5 and a ring 4.1."""
_CHANCE = 30
"""Over the number of items: what a search among few of them adds to that."""
_WIDE = 0.25
"""The least distance between the centres, as a share of the whole set's spread."""


def parted_at_modes(vectors: np.ndarray, labels: np.ndarray, least: int, most: int) -> np.ndarray:
    """Labels of up to `most` clusters, of which each new one has `least` items or more. Largest first."""
    labels, waiting = labels.copy(), list(members_of(labels).values())
    shortest = _WIDE * np.sqrt(thinned(vectors).var(axis=0).sum())
    count = len(waiting)
    while waiting and count < most:
        waiting.sort(key=len)
        rows = waiting.pop()
        side = bisect(vectors, rows)[1]
        small, large = rows[side], rows[~side]
        if len(small) >= least and _apart(vectors, small, large, shortest):
            labels[small] = count
            count += 1
            waiting += [small, large]
    return labels


def _apart(vectors: np.ndarray, small: np.ndarray, large: np.ndarray, shortest: float) -> bool:
    first, second = vectors[thinned(small)], vectors[thinned(large)]
    share = len(small) / (len(small) + len(large))
    step = first.mean(axis=0, dtype=np.float64) - second.mean(axis=0, dtype=np.float64)
    distance = np.linalg.norm(step)
    needed = _APART + _CHANCE / (len(first) + len(second))
    within = np.sqrt(share * (first @ step).var() + (1 - share) * (second @ step).var())
    return bool(distance > shortest and distance**2 > needed * within)
