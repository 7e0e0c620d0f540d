"""Approximate nearest neighbours: the items form cells by k-means, and each searches the cells near it.

The libraries for this compile for a minute on first use, or have no builds for macOS or Python 3.13.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

_CELL, _LARGEST_CELL = 256, 2048
"""Items in a cell, usually and at most. Duplicates would make one of any size."""
_NEARBY = 128
"""The cells around its own among which an item picks those to search."""
_ROWS = 512
_THREADS = min(8, os.cpu_count() or 1)
_NONE = np.int64(np.float32(np.inf).view(np.int32)) << 32


def nearest(vectors: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices, (items, k), of each item's nearest, itself included, nearest first."""
    vectors = np.asarray(vectors, np.float32)
    # A squared distance's bits above an index: such numbers sort as the distances do.
    best = np.full((len(vectors), k), _NONE)
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as pool:
        cells, probes = _cells(vectors, 5 + k // 4, np.random.default_rng(seed), pool)
        shares = np.array_split(np.concatenate(cells), _THREADS)
        list(pool.map(lambda rows: _search(vectors, rows, cells, probes, best), shares))
    best.sort(axis=1)
    return np.sqrt((best >> 32).astype(np.int32).view(np.float32)), best.astype(np.int32)


def _squared(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Squared distances (queries, points), taken about one of the points so that little cancels."""
    queries, points = queries - points[0], points - points[0]
    squared = queries @ (-2 * points.T)
    squared += np.einsum("ij,ij->i", points, points)
    squared += np.einsum("ij,ij->i", queries, queries)[:, None]
    return squared


def _closest(vectors: np.ndarray, centres: np.ndarray, pool: ThreadPoolExecutor) -> np.ndarray:
    middle = centres.mean(axis=0)
    axes, offsets = (centres - middle).T.copy(), ((centres - middle) ** 2).sum(axis=1) / 2

    def within(at: int) -> np.ndarray:
        scores = (vectors[at : at + _ROWS] - middle) @ axes
        return np.subtract(scores, offsets, out=scores).argmax(axis=1)

    return np.concatenate(list(pool.map(within, range(0, len(vectors), _ROWS))))


def _grouped(keys: np.ndarray, count: int) -> list[np.ndarray]:
    """For each key from 0 to `count`, where it occurs."""
    order = np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(keys, minlength=count))[:-1])


def _cells(
    vectors: np.ndarray, count: int, rng: np.random.Generator, pool: ThreadPoolExecutor
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each cell's items, and the `count` cells that each item is to search, its own first."""
    sample = vectors[np.sort(rng.choice(len(vectors), len(vectors) // 12, replace=False))]
    centres = rng.permutation(sample)[: len(vectors) // _CELL]
    for _ in range(3):
        groups = _grouped(_closest(sample, centres, pool), len(centres))
        centres = np.array([sample[rows].mean(axis=0) for rows in groups if len(rows)])
    groups = _grouped(_closest(vectors, centres, pool), len(centres))
    cells = [part for rows in groups if len(rows) for part in _halved(vectors, rows)]
    centres = np.array([vectors[rows].mean(axis=0) for rows in cells])
    probes = np.empty((len(vectors), min(count, len(cells))), np.int32)

    def choose(first: int) -> None:
        others = probes.shape[1] - 1
        for own, apart in enumerate(_squared(centres[first : first + _NEARBY], centres), first):
            apart[own] = np.inf
            nearby = np.argpartition(apart, reach := min(_NEARBY, len(cells) - 1))[:reach]
            ranks = np.argpartition(_squared(vectors[cells[own]], centres[nearby]), others - 1)
            probes[cells[own], 0], probes[cells[own], 1:] = own, nearby[ranks[:, :others]]

    list(pool.map(choose, range(0, len(cells), _NEARBY)))
    return cells, probes


def _halved(vectors: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """The rows in parts that are small enough, cut across their widest axis."""
    if len(rows) <= _LARGEST_CELL:
        return [rows]
    along = vectors[rows, vectors[rows[:: len(rows) // _CELL]].std(axis=0).argmax()]
    halves = np.array_split(rows[np.argsort(along, kind="stable")], 2)
    return [part for half in halves for part in _halved(vectors, half)]


def _search(
    vectors: np.ndarray, rows: np.ndarray, cells: list[np.ndarray], probes: np.ndarray, best: np.ndarray
) -> None:
    """Fill `best` for these rows. Own cells come first, as they leave least to keep from the others."""
    for asked in (probes[rows, :1], probes[rows, 1:]):
        for members, places in zip(cells, _grouped(asked.ravel(), len(cells)), strict=True):
            _offer(vectors, rows[places // asked.shape[1]], members, best)
    if len(lonely := rows[best[rows, -1] == _NONE]):
        best[lonely] = _NONE
        for members in cells:
            _offer(vectors, lonely, members, best)


def _offer(vectors: np.ndarray, rows: np.ndarray, members: np.ndarray, best: np.ndarray) -> None:
    """Keep for each row the nearest of its best so far and the members, with the furthest of them last."""
    k = best.shape[1]
    for at in range(0, len(rows), 2 * _ROWS):
        block = rows[at : at + 2 * _ROWS]
        squared = _squared(vectors[block], vectors[members])
        gains = squared.min(axis=1) < (best[block, -1] >> 32).astype(np.int32).view(np.float32)
        block, offers = block[gains], np.abs(squared[gains]).view(np.int32).astype(np.int64)
        offers <<= 32
        offers |= members
        offers = np.concatenate([best[block], offers], axis=1)
        offers.partition(k - 1)
        best[block] = offers[:, :k]
