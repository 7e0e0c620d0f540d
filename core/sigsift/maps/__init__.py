"""Vectors to a two-dimensional map."""

from typing import Protocol

import numpy as np

from sigsift.features.graph import Graph
from sigsift.methods import Registry
from sigsift.progress import Context

MIN_ITEMS = 10
"""Fewer items than this have no neighbourhoods to keep, and are mapped by principal components."""


class Mapper(Protocol):
    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        """(items, 2) coordinates."""


MAPS: Registry[type[Mapper]] = Registry(
    "map", __name__, {"auto": "auto:Auto", "tsne": "tsne:Tsne", "umap": "umap:Umap", "pca": "pca:Pca"}
)
