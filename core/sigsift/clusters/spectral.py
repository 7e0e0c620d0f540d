"""Spectral clustering (Ng, Jordan and Weiss, 2002) on the shared neighbour graph."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from sigsift.clusters.auto import Auto
from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.classic import Count, k_means
from sigsift.clusters.embedding import directions, spectral_embedding
from sigsift.clusters.sampling import on_sample
from sigsift.features.graph import NEIGHBOURS
from sigsift.methods import Param
from sigsift.progress import Context


@dataclass(frozen=True)
class Spectral:
    """Clusters of any shape. Unless given, their number is the one that the automatic clusterer finds."""

    uses_map: ClassVar[bool] = False
    k: Count = 0
    neighbours: Annotated[int, Param("Neighbours that each item is linked to.", 2, NEIGHBOURS)] = 15

    def cluster(self, space: Space, context: Context) -> Clustering:
        k = self.k or automatic_count(space, context)
        return Clustering(on_sample(space, context.seed, lambda part: self._labels(part, k, context.seed)))

    def _labels(self, space: Space, k: int, seed: int) -> np.ndarray:
        n = len(space.vectors)
        if n < 3 or not np.ptp(space.vectors, axis=0).any():
            return k_means(space.vectors, k, seed)
        affinity = space.graph.affinity(min(self.neighbours, max(2, n // 5)))
        return k_means(directions(spectral_embedding(affinity, k, seed)[1], 5), k, seed)


def automatic_count(space: Space, context: Context) -> int:
    return int(Auto().cluster(space, context).labels.max()) + 1
