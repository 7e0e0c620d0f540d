"""t-SNE on the shared graph."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sigsift.features.graph import NEIGHBOURS, Graph
from sigsift.maps.pca import flatten
from sigsift.methods import Param
from sigsift.progress import Context

_TREE_UP_TO = 1500
"""Barnes-Hut is quicker for few items, and interpolation on a grid for more."""


@dataclass(frozen=True)
class Tsne:
    """t-SNE: keeps neighbours together and spreads groups evenly."""

    perplexity: Annotated[
        float, Param("About how many neighbours each item keeps near", 2, NEIGHBOURS - 5)
    ] = 20
    iterations: Annotated[int, Param("Steps of optimisation", 50, 5000)] = 300

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        from openTSNE import TSNEEmbedding
        from openTSNE.affinity import PerplexityBasedNN
        from openTSNE.nearest_neighbors import PrecomputedNeighbors

        n, k = graph.indices.shape
        distances = graph.distances / (np.median(graph.distances[:, -1]) or 1.0)
        neighbours = PrecomputedNeighbors(graph.indices.astype(np.int64), distances.astype(np.float64))
        affinities = PerplexityBasedNN(
            knn_index=neighbours, perplexity=min(self.perplexity, k / 2), n_jobs=-1
        )
        start = flatten(vectors).astype(np.float64)
        start = (start - start.mean(axis=0)) / (start[:, 0].std() or 1.0)
        start = 1e-4 * (start + np.random.default_rng(context.seed).normal(0, 0.01, start.shape))
        embedding = TSNEEmbedding(
            start,
            affinities,
            negative_gradient_method="bh" if n <= _TREE_UP_TO else "fft",
            min_num_intervals=20,
            ints_in_interval=2,
            n_jobs=1 if n <= _TREE_UP_TO else -1,
            random_state=context.seed,
        )
        early = self.iterations // 4
        # A little exaggeration throughout opens gaps between groups, where thumbnails fit.
        for first, last, exaggeration in ((0, early, 12), (early, self.iterations, 1.5)):
            for done in range(first, last, 25):
                context.progress.step("Drawing the map", done, self.iterations)
                embedding.optimize(min(25, last - done), exaggeration=exaggeration, inplace=True)
        return np.array(embedding)
