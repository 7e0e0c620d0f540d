"""Shrinking the directions in which near neighbours differ, so that those between groups count for more."""

import numpy as np

from sigsift.features.graph import neighbour_graph

_NEIGHBOURS, _ROUNDS, _SAMPLE = 10, 3, 4000
_FEWEST = 10 * _NEIGHBOURS
"""Among fewer items, neighbours are too often of different kinds."""


def whiten_neighbours(vectors: np.ndarray) -> np.ndarray:
    """float32 `vectors` (items, features) after discriminant analysis, with neighbours for classes.

    The mean variance is added in every direction, so that none is magnified.
    """
    if len(vectors) < _FEWEST:
        return vectors
    sample = vectors[:: -(-len(vectors) // _SAMPLE)].astype(np.float64)
    transform = np.eye(vectors.shape[1])
    for _ in range(_ROUNDS):
        nearest = neighbour_graph(sample @ transform, _NEIGHBOURS).indices
        steps = (sample[nearest] - sample[:, None]).reshape(-1, vectors.shape[1])
        variances, axes = np.linalg.eigh(steps.T @ steps)
        transform = axes / np.sqrt(1 + variances / (variances.mean() or 1))
    return vectors @ transform.astype(np.float32)
