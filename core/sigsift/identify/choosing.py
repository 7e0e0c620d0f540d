"""Which items to show a person: the most instructive, the probably mislabelled, and the most unusual."""

import numpy as np

from sigsift.clusters.levels import members_of
from sigsift.clusters.sampling import thinned
from sigsift.features.graph import Graph
from sigsift.identify.geometry import Geometry, distances
from sigsift.identify.spreading import Taught

_POOL, _KNOWN = 700, 1000
"""The most candidates that are weighed against each other, and the most labels that count as known."""
_NOISE = 0.4
_ODDS_AGAINST = 3
"""A label is probably wrong when another class is this many times likelier."""
_NEIGHBOURS = 10


def doubts(probabilities: np.ndarray) -> np.ndarray:
    """(items) from 0 to 1: one less the likeliest class's lead over the next."""
    ranked = np.sort(probabilities, axis=1)
    return 1 - ranked[:, -1] + ranked[:, -2:-1].sum(axis=1)


def worth_a_look(
    geometry: Geometry, doubt: np.ndarray, free: np.ndarray, known: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` of the `free` rows, best first, given that the `known` rows are or will be labelled.

    Each is the doubtful item whose label would remove most variance from the other doubtful items, in a
    Gaussian process. So it stands for many, and is unlike the labels and the items chosen before it.
    """
    pool, stands_for = _candidates(free, doubt[free].astype(np.float64) ** 2 + 1e-9)
    known = thinned(known, _KNOWN)
    size, kernel = len(pool), _kernel(geometry, np.concatenate([pool, known]))
    across = kernel[size:, :size]
    left = kernel[:size, :size] - across.T @ np.linalg.solve(
        kernel[size:, size:] + _NOISE * np.eye(len(known), dtype=np.float32), across
    )
    appeal = doubt[pool] + 1e-6
    chosen: list[int] = []
    for _ in range(min(count, size)):
        gain = appeal * (np.square(left) @ stands_for) / (left.diagonal() + _NOISE)
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        left -= np.outer(left[best], left[best] / (left[best, best] + _NOISE))
    return pool[chosen]


def _candidates(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sample that favours heavy rows, and the weight that each stands for (priority sampling)."""
    if len(rows) > _POOL:
        priority = weights / (1 - np.random.default_rng(0).random(len(rows)))
        order = np.argpartition(-priority, _POOL)
        rows, weights = rows[order[:_POOL]], np.maximum(weights[order[:_POOL]], priority[order[_POOL]])
    return rows, weights.astype(np.float32)


def _kernel(geometry: Geometry, rows: np.ndarray) -> np.ndarray:
    """The mean of a linear, a local and the graph's kernel, like the predictors that spreading blends."""
    vectors, shares = geometry.smooth[rows], geometry.shares[rows]
    graph = (shares @ (shares @ geometry.green).T).astype(np.float32)
    return (vectors @ vectors.T + np.exp(-distances(vectors, vectors)) + graph / graph.diagonal().mean()) / 3


def probably_wrong(probabilities: np.ndarray, taught: Taught) -> np.ndarray:
    """The labelled rows that the other labels contradict, the most firmly first."""
    chances = probabilities[taught.rows]
    given, best = chances[np.arange(len(chances)), taught.codes], chances.max(axis=1)
    suspect = np.flatnonzero(best > _ODDS_AGAINST * given)
    return taught.rows[suspect[np.argsort((given - best)[suspect], kind="stable")]]


def most_unusual(graph: Graph) -> np.ndarray:
    """Every row, those furthest from their nearest neighbours first."""
    return np.argsort(-graph.distances[:, :_NEIGHBOURS].sum(axis=1), kind="stable")


def nearest_examples(
    geometry: Geometry, taught: Taught, rows: np.ndarray, count: int
) -> dict[int, list[np.ndarray]]:
    """For each class and each of `rows`, the nearest other rows with that label. Own labels come first."""
    found = {}
    for code, members in members_of(taught.codes).items():
        own = taught.own[members]
        members = np.concatenate([thinned(members[own]), thinned(members[~own])])
        examples = taught.rows[members]
        apart = distances(geometry.vectors[rows], geometry.vectors[examples])
        order = np.lexsort((apart, np.broadcast_to(~taught.own[members], apart.shape)))[:, : count + 1]
        found[code] = [near[near != row][:count] for row, near in zip(rows, examples[order], strict=True)]
    return found
