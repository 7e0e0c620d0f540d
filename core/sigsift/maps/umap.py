"""UMAP on the shared graph."""

import threading
import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sigsift.features.graph import NEIGHBOURS, Graph
from sigsift.methods import Param
from sigsift.progress import Context

_ONE_AT_A_TIME = threading.Lock()
"""Two calls at once can end the process, under numba's default threading layer."""


@dataclass(frozen=True)
class Umap:
    """UMAP: draws groups tighter and further apart. Its first use compiles for a minute or two."""

    neighbours: Annotated[int, Param("How many neighbours each item keeps near", 3, NEIGHBOURS)] = 15
    min_dist: Annotated[float, Param("How tightly points may pack", 0, 1)] = 0.1
    epochs: Annotated[
        int | None, Param("Passes of optimisation; by default fewer for more items", 11, 5000)
    ] = None

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        context.progress.step("Drawing the map (UMAP compiles on its first use)")
        from umap import UMAP

        n = len(vectors)
        k = min(self.neighbours, n - 1)
        graph = graph.widened(k - 1, vectors, context.seed)
        # UMAP counts each item as its own first neighbour.
        indices = np.column_stack([np.arange(n, dtype=np.int32), graph.indices[:, : k - 1]])
        distances = np.column_stack([np.zeros(n, np.float32), graph.distances[:, : k - 1]])
        model = UMAP(
            n_neighbors=k,
            min_dist=self.min_dist,
            n_epochs=self.epochs or int(np.clip(1e7 / n, 50, 200)),
            precomputed_knn=(indices, distances),
            compatibility_layout=False,
            random_state=context.seed,
        )
        with _ONE_AT_A_TIME, warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=UserWarning, module="umap")
            return model.fit_transform(np.array(vectors, np.float32))
