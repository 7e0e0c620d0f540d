"""The map that suits the number of items."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.graph import Graph
from sigsift.maps import MAPS, TSNE_UP_TO
from sigsift.progress import Context


def suited(count: int) -> str:
    return "tsne" if count <= TSNE_UP_TO else "umap"


@dataclass(frozen=True)
class Auto:
    """t-SNE up to 30,000 items and UMAP beyond. A table of two columns is plotted as it is."""

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        return MAPS[suited(len(vectors))]().map(vectors, graph, context)
