"""Coarser and finer versions of any clustering, ready to be shown at once."""

import heapq
from dataclasses import dataclass

import numpy as np

from sigsift.clusters.sampling import thinned

_MAX_JOINED = 3000
"""More clusters than this get no coarser levels, which cost their number squared."""


def members_of(labels: np.ndarray) -> dict[int, np.ndarray]:
    """The ascending rows of each label that occurs."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-(2**15)))
    return dict(zip(labels[order[starts]].tolist(), np.split(order, starts[1:]), strict=False))


def by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups numbered from 0, largest first. Noise stays -1."""
    values, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(np.where(values < 0, 1, -sizes), kind="stable"))
    return np.where(values < 0, -1, rank)[codes].astype(np.int32)


def best_cut(sample: np.ndarray) -> tuple[float, np.ndarray, float]:
    """The plane that best parts the vectors: (variance removed, normal, offset). No gain if all are equal."""
    centre = sample.mean(axis=0)
    sample = sample - centre
    rng = np.random.default_rng(0)
    best = (0.0, np.zeros_like(centre), 0.0)
    for normal in sample[rng.integers(len(sample), size=4)] - sample[rng.integers(len(sample), size=4)]:
        normal, offset = sample.T @ (sample @ (normal if normal.any() else sample[0])), 0.0
        for _ in range(8):
            side = sample @ normal > offset
            share = side.mean()
            if share in (0, 1):
                break
            above = side.astype(sample.dtype) @ sample / side.sum()
            below = -above * share / (1 - share)
            gain = float(share * (1 - share) * np.sum((above - below) ** 2))
            if gain > best[0]:
                best = (gain, normal, float(offset + centre @ normal))
            normal, offset = above - below, float(above @ above - below @ below) / 2
    return best


def bisect(vectors: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
    """The squared distance saved by parting the rows in two, and which form the smaller part."""
    gain, normal, offset = best_cut(vectors[thinned(rows)].astype(np.float64))
    blocks = np.array_split(rows, 1 + len(rows) // 50_000)
    side = np.concatenate([vectors[block] @ normal > offset for block in blocks])
    side = ~side if side.mean() > 0.5 else side
    return gain * len(rows) * side.any(), side


@dataclass(frozen=True)
class Levels:
    finest: np.ndarray
    merges: np.ndarray
    """Pairs (kept, absorbed), in order from the finest level to the coarsest."""

    @property
    def most(self) -> int:
        return int(self.finest.max()) + 1

    @property
    def fewest(self) -> int:
        return self.most - len(self.merges)

    def cut(self, count: int) -> np.ndarray:
        """Labels at `count` clusters. A cluster keeps its number at every level where it leads."""
        table = np.append(np.arange(self.most, dtype=np.int32), np.int32(-1))
        for kept, absorbed in self.merges[: max(0, self.most - count)]:
            table[table == absorbed] = kept
        return table[self.finest]


def levels_of(vectors: np.ndarray, labels: np.ndarray, finer: int = 30) -> Levels:
    """Join the clusters by Ward's rule, and split the loosest in turn. `labels` count from 0, by size."""
    groups = {label: rows for label, rows in members_of(labels).items() if label >= 0}
    joins = _joins(np.array([vectors[thinned(rows)].mean(axis=0) for rows in groups.values()]))
    finest = labels.copy()
    splits: list[tuple[int, int]] = []
    offers: list[tuple[float, int, np.ndarray]] = []

    def offer(label: int) -> None:
        gain, side = bisect(vectors, groups[label])
        if gain > 0:
            heapq.heappush(offers, (-gain, label, side))

    for label in list(groups)[: 2 * finer]:
        offer(label)
    while offers and len(splits) < finer:
        _, label, side = heapq.heappop(offers)
        new = len(groups)
        groups[new], groups[label] = groups[label][side], groups[label][~side]
        finest[groups[new]] = new
        splits.append((label, new))
        offer(label)
        offer(new)
    return Levels(finest, np.array([*reversed(splits), *joins], np.int32).reshape(-1, 2))


def _joins(centres: np.ndarray) -> list[tuple[int, int]]:
    if not 1 < len(centres) <= _MAX_JOINED:
        return []
    from scipy.cluster.hierarchy import linkage

    leaders, joins = list(range(len(centres))), []
    for a, b in linkage(centres, "ward")[:, :2].astype(int):
        kept, absorbed = sorted((leaders[a], leaders[b]))
        leaders.append(kept)
        joins.append((kept, absorbed))
    return joins
