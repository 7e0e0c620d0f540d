"""Curves for choosing a number of clusters, each with its own suggestion."""

from dataclasses import dataclass

import numpy as np

from sigsift.clusters.embedding import spectral_embedding
from sigsift.clusters.sampling import thinned
from sigsift.features.graph import neighbour_graph

_MOST = 15
_SAMPLE = 2000
_REFERENCES = 5
_NO_COST = 1e-9


@dataclass(frozen=True)
class Curve:
    ks: np.ndarray
    values: np.ndarray
    suggested: int
    errors: np.ndarray | None = None


def elbow(vectors: np.ndarray, seed: int = 0) -> Curve:
    """The k-means cost. The suggestion lies furthest below the chord of its logarithm."""
    points = sample(vectors, _SAMPLE, seed)
    ks = candidates(points)
    costs = _costs(points, ks, seed)
    if costs[-1] <= 2 * _NO_COST * costs[0]:
        return Curve(ks, costs, int(ks[costs.argmin()]))
    logs = np.log(costs)
    return Curve(ks, costs, int(ks[(np.linspace(logs[0], logs[-1], len(ks)) - logs).argmax()]))


def gap_statistic(vectors: np.ndarray, seed: int = 0) -> Curve:
    """How far the log cost lies below that of uniform points in the principal box (Tibshirani et al., 2001).

    The suggestion is the least k within one error of the largest gap.
    """
    points = sample(vectors, _SAMPLE // 2, seed)
    ks = candidates(points)
    left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    sides, rng = np.ptp(left * singular, axis=0), np.random.default_rng(seed)
    uniform = np.log([_costs(rng.random(left.shape) * sides, ks, seed) for _ in range(_REFERENCES)])
    gaps = uniform.mean(axis=0) - np.log(_costs(points, ks, seed))
    errors = uniform.std(axis=0) * np.sqrt(1 + 1 / _REFERENCES)
    return Curve(ks, gaps, int(ks[(gaps >= gaps.max() - errors[gaps.argmax()]).argmax()]), errors)


def eigengap(vectors: np.ndarray, seed: int = 0) -> Curve:
    """The step from each eigenvalue of the graph's Laplacian to the next. The suggestion is the largest."""
    points = sample(vectors, _SAMPLE, seed)
    ks = candidates(points)
    if len(points) < 3:
        return Curve(ks[:1], np.zeros(1), 1)
    affinity = neighbour_graph(points, 15).affinity(int(np.clip(np.sqrt(len(points)), 2, 15)))
    eigenvalues = spectral_embedding(affinity, len(ks) + 1, seed)[0]
    # Steps are taken between square roots, which a line of points spaces evenly.
    steps = np.diff(np.sqrt(np.maximum(eigenvalues, 0)))
    # No step at all means more islands than eigenvalues.
    return Curve(ks, steps, int(ks[steps.argmax()] if steps.max() > 1e-6 else ks[-1]))


def silhouette(vectors: np.ndarray, seed: int = 0) -> Curve:
    """The mean silhouette of k-means, taken as 0 for one cluster. The suggestion is the highest."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    points = sample(vectors, _SAMPLE // 2, seed)
    ks, distances = candidates(points), pairwise_distances(points)
    found = (KMeans(k, n_init=3, random_state=seed).fit_predict(points) for k in ks[1:])
    scores = np.array([0, *(silhouette_score(distances, labels, metric="precomputed") for labels in found)])
    return Curve(ks, scores, int(ks[scores.argmax()]))


CURVES = {"elbow": elbow, "gap": gap_statistic, "eigengap": eigengap, "silhouette": silhouette}


def sample(vectors: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` rows, as float64."""
    return np.asarray(thinned(vectors, size, seed), np.float64)


def candidates(points: np.ndarray) -> np.ndarray:
    """1, 2, ... up to `_MOST`, the number of distinct points, and half the number of points."""
    return np.arange(1, max(1, min(_MOST, len(np.unique(points, axis=0)), len(points) // 2)) + 1)


def _costs(points: np.ndarray, ks: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    costs = np.array([KMeans(k, n_init=2, random_state=seed).fit(points).inertia_ for k in ks])
    return np.maximum(np.minimum.accumulate(costs), _NO_COST * costs[0] + 1e-300)
