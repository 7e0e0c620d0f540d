"""Extends a map of some items to all of them."""

import numpy as np

from sigsift.features.graph import FEW_NEIGHBOURS, Graph

_HOPS, _PASSES = 3, 4


def placed(vectors: np.ndarray, graph: Graph, rows: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """(items, 2): every item near those of `rows`, mapped at `xy`, that are most like it."""
    from sklearn.metrics import pairwise_distances_argmin

    host = np.full(len(vectors), -1, np.int32)
    host[rows] = np.arange(len(rows))
    for _ in range(_HOPS):
        waiting = np.flatnonzero(host < 0)
        offers = host[graph.indices[waiting]]
        host[waiting] = offers[np.arange(len(waiting)), (offers >= 0).argmax(axis=1)]
    if len(stranded := np.flatnonzero(host < 0)):
        step = 1 + len(rows) // 5000
        host[stranded] = step * pairwise_distances_argmin(vectors[stranded], vectors[rows[::step]])
    # The median draws an item in among its neighbours, where a mean would strand it between groups.
    voters, axes = graph.indices[:, :FEW_NEIGHBOURS], xy.T.astype(np.float32)[:, host]
    for _ in range(_PASSES):
        axes = np.stack([np.sort(axis[voters], axis=1)[:, voters.shape[1] // 2] for axis in axes])
    return axes.T
