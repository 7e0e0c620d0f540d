"""Clusters as dense regions. Items between them are noise, labelled -1."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np

from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.sampling import SAMPLE, on_sample
from sigsift.features.graph import NEIGHBOURS
from sigsift.methods import Param
from sigsift.progress import Context

Where = Annotated[Literal["map", "features"], Param("Cluster the 2-D map or the feature vectors.")]


@dataclass(frozen=True)
class Dbscan:
    """Regions above one density. It follows the neighbour graph, so memory does not grow with the radius."""

    uses_map: ClassVar[bool] = True
    eps: Annotated[float, Param("Radius of a neighbourhood; 0 chooses it.", 0)] = 0.0
    min_samples: Annotated[int, Param("Items within the radius that make a core.", 2, NEIGHBOURS)] = 10
    on: Where = "map"

    def cluster(self, space: Space, context: Context) -> Clustering:
        from scipy import sparse
        from scipy.sparse.csgraph import connected_components

        points = _chosen(space, self.on)
        graph = points.graph.widened(self.min_samples - 1, points.vectors, context.seed)
        n, k = graph.indices.shape
        if k == 0:
            return Clustering(np.zeros(n, np.int64))
        reach = graph.distances[:, min(self.min_samples - 2, k - 1)]
        eps = self.eps or _knee(reach)
        core = reach <= eps
        near = (graph.distances <= eps) & core[graph.indices]
        rows, places = np.nonzero(near & core[:, None])
        links = sparse.coo_array((np.ones(len(rows), bool), (rows, graph.indices[rows, places])), (n, n))
        island = connected_components(links, directed=False)[1]
        anchor = np.where(core, np.arange(n), graph.indices[np.arange(n), near.argmax(axis=1)])
        inside = core | near.any(axis=1)
        labels = np.full(n, -1)
        labels[inside] = np.unique(island[anchor[inside]], return_inverse=True)[1]
        return Clustering(labels, {"eps": np.array(eps)})


@dataclass(frozen=True)
class Hdbscan:
    """Regions that stay apart over a range of densities."""

    uses_map: ClassVar[bool] = True
    min_cluster_size: Annotated[int, Param("Fewest items in a cluster; 0 takes 1.5% of the set.", 0)] = 0
    min_samples: Annotated[int, Param("Neighbours that measure density; more gives more noise.", 1, 200)] = 10
    on: Where = "map"

    def cluster(self, space: Space, context: Context) -> Clustering:
        n = len(space.vectors)
        least = (self.min_cluster_size or max(min(5, n // 3), 0.015 * n)) * min(1, SAMPLE / n)
        points = _chosen(space, self.on)
        return Clustering(on_sample(points, context.seed, lambda part: self._labels(part.vectors, least)))

    def _labels(self, points: np.ndarray, least: float) -> np.ndarray:
        from sklearn.cluster import HDBSCAN

        if len(points) < 4 or not np.ptp(points, axis=0).any():
            return np.zeros(len(points), np.int64)
        size = int(np.clip(round(least), 2, len(points)))
        return HDBSCAN(size, min(self.min_samples, size), copy=True).fit_predict(points)


def _chosen(space: Space, where: str) -> Space:
    return Space.of(space.xy) if where == "map" and space.xy is not None else space


def _knee(distances: np.ndarray) -> float:
    """Where the sorted distances turn upwards: the point furthest below their chord."""
    ordered = np.sort(distances)
    below = np.linspace(ordered[0], ordered[-1], len(ordered)) - ordered
    return float(max(ordered[below.argmax()], np.quantile(ordered, 0.8)))
