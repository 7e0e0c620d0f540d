"""From vectors to a SpectralNet that places any item. Importing this module imports torch."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin

from sigsift.clusters.base import Space
from sigsift.clusters.choose_k import CURVES, sample
from sigsift.clusters.embedding import directions
from sigsift.clusters.sampling import SAMPLE
from sigsift.clusters.spectral import automatic_count
from sigsift.clusters.spectralnet import SpectralNet
from sigsift.clusters.spectralnet_nets import Network, fit_network, siamese_embedding
from sigsift.features.graph import neighbour_graph
from sigsift.features.training import Plan
from sigsift.progress import Context, Progress

_LANDMARKS = 256
_ITEMS_PER_LANDMARK = 16
_SIAMESE_STEPS = 400
_DIGITS = 4


@dataclass(frozen=True)
class Model:
    mean: np.ndarray
    scale: float
    network: Network
    centres: np.ndarray
    """Of the clusters, among the outputs' directions."""
    losses: np.ndarray

    def outputs(self, vectors: np.ndarray) -> np.ndarray:
        return self.network.place((vectors - self.mean) / self.scale)

    def labels(self, outputs: np.ndarray) -> np.ndarray:
        return pairwise_distances_argmin(directions(outputs, _DIGITS), self.centres)


class _WithoutCurve(Progress):
    def __init__(self, inner: Progress) -> None:
        self.step, self.note = inner.step, inner.note  # type: ignore[method-assign]


def fit(settings: SpectralNet, space: Space, context: Context) -> Model:
    """A large set is fitted on a sample."""
    # Its losses stay off the live curve, where they would run on from an autoencoder's.
    context = replace(context, progress=_WithoutCurve(context.progress))
    seed, points = context.seed, sample(space.vectors, SAMPLE, context.seed)
    mean = points.mean(axis=0)
    scale = math.sqrt(points.var(axis=0).sum()) or 1.0
    points = ((points - mean) / scale).astype(np.float32)
    distinct = np.unique(points, axis=0)
    k = min(settings.k or _chosen(settings, space, context), len(distinct))
    affinity = _affinity(settings, space, points, scale, context)
    plan = _plan("Training SpectralNet", settings.steps, settings.batch, len(points))
    network, losses = fit_network(points, _landmarks(distinct, k, seed), affinity, k, plan, context)
    placed = directions(network.place(points), _DIGITS)
    k = min(k, len(np.unique(placed, axis=0)))
    return Model(
        mean, scale, network, KMeans(k, n_init=5, random_state=seed).fit(placed).cluster_centers_, losses
    )


def _affinity(
    settings: SpectralNet, space: Space, points: np.ndarray, scale: float, context: Context
) -> sparse.csr_array:
    """Between the `points`, which are the space's vectors or a sample of them, divided by `scale`."""
    count, graph = len(points), space.graph
    links = min(settings.neighbours, max(2, count // 5))
    if count < len(space.vectors) or graph.indices.shape[1] < links:
        graph = neighbour_graph(points * scale, links, context.seed)
    if settings.siamese and count > 1:
        plan = _plan("Learning affinities", _SIAMESE_STEPS, 256, count)
        learnt = siamese_embedding(points, graph, plan, replace(context, folder=None))
        graph = neighbour_graph(learnt, links, context.seed)
    if settings.width is None or count == 1:
        return graph.affinity(links)
    weights = np.exp(-0.5 * (graph.distances[:, :links].astype(np.float64) / settings.width) ** 2) + 1e-6
    ends = (np.arange(count).repeat(weights.shape[1]), graph.indices[:, :links].ravel())
    directed = sparse.csr_array((weights.ravel(), ends), shape=(count, count))
    return ((directed + directed.T) / 2).tocsr()


def _chosen(settings: SpectralNet, space: Space, context: Context) -> int:
    if settings.choose == "auto":
        return automatic_count(space, context)
    return CURVES[settings.choose](space.vectors, seed=context.seed).suggested


def _plan(title: str, steps: int, batch: int, items: int) -> Plan:
    return Plan(math.ceil(steps / math.ceil(items / batch)), batch, title, mixed=False)


def _landmarks(distinct: np.ndarray, k: int, seed: int) -> np.ndarray:
    count = max(_LANDMARKS, 4 * k)
    if len(distinct) <= count:
        return distinct
    points = sample(distinct, _ITEMS_PER_LANDMARK * count, seed).astype(np.float32)
    start = kmeans_plusplus(points, count, random_state=seed, n_local_trials=1)[0]
    return KMeans(count, init=start, n_init=1, max_iter=3).fit(points).cluster_centers_
