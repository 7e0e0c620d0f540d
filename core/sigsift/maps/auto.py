"""The default map."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.graph import Graph
from sigsift.maps.tsne import Tsne
from sigsift.progress import Context


@dataclass(frozen=True)
class Auto:
    """t-SNE. A table of two columns is plotted as it is."""

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        return Tsne().map(vectors, graph, context)
