"""Whether the labels say anything of an item: they do if they reach it along the graph, or lie close."""

import numpy as np

from sigsift.identify.geometry import Geometry, laplacian

_WELL_REACHED = 0.2
"""Labels scattered at random are met by most walks, and by this many from almost anywhere."""
_LABELS_MET = 3
"""How many labels a walk would meet before it ends, if they were scattered evenly."""
_NEAR, _FAR = 0.4, 0.8
"""Distances from the nearest label, as shares of the distance between classes."""


def reach(geometry: Geometry, rows: np.ndarray) -> np.ndarray:
    """(items) from 0 to 1: how often a walk from the item meets one of the labelled `rows` before it ends.

    The denser the labels, the shorter the walk: among named clusters, an unnamed one is conspicuous.
    """
    volumes = geometry.links.sum(axis=1)
    labelled = geometry.degrees[rows] @ geometry.shares[rows]
    ending = volumes * labelled.sum() / volumes.sum() / _LABELS_MET
    met = np.linalg.solve(laplacian(geometry.links) + np.diag(labelled + ending), labelled)
    return np.clip(geometry.shares @ (met / _WELL_REACHED).astype(np.float32), 0, 1)


def class_spacing(apart: np.ndarray, codes: np.ndarray) -> float:
    """How far from the labels a new class would lie, from the distances among labels of class `codes`.

    That is the usual distance to another class, or more where a class's own labels are far apart.
    """
    same = codes == codes[:, None]
    other = np.where(same, np.inf, apart).min(axis=1)
    np.fill_diagonal(same, False)
    own = np.where(same, apart, np.inf).min(axis=1)
    # With one class, the data's own spread stands in.
    between = np.median(other) if np.isfinite(other).all() else 1.0
    within = np.median(own[np.isfinite(own)]) if same.any() else 0.0
    return float(max(between, 3 * within, 1e-3))


def familiarity(reached: np.ndarray, nearest: np.ndarray, spacing: float) -> np.ndarray:
    """From 1 down to 0 for an item that is neither `reached` nor close to the `nearest` label."""
    return 1 - (1 - reached) * np.clip((nearest / spacing - _NEAR) / (_FAR - _NEAR), 0, 1)
