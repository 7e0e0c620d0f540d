"""The two directions of greatest spread."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.graph import Graph
from sigsift.features.reduce import principal_components
from sigsift.progress import Context


def flatten(vectors: np.ndarray) -> np.ndarray:
    """(items, 2), with zeros for a direction that the vectors lack."""
    plane = principal_components(vectors, 2)
    return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))


@dataclass(frozen=True)
class Pca:
    """Principal components: instant, and true to large distances."""

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        return flatten(vectors)
