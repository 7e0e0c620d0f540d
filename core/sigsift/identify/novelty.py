"""Whether an item lies too far from the examples to belong to any of their classes."""

import numpy as np

from sigsift.identify.geometry import distances

_MARGIN = 1.25
"""Beyond the distance within which nearly all held-out examples found their own class."""
_TOWARDS_NEXT = 0.6
"""Few examples show little of a class's extent, so it also reaches this share of the way to the next."""


def nearest_by_class(apart: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """(items, classes) from distances (items, examples)."""
    return np.column_stack([apart[:, codes == code].min(axis=1, initial=np.inf) for code in range(classes)])


def class_radii(nearest: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """How far from its examples each class reaches, from held-out examples' `nearest_by_class`."""
    mine = np.arange(nearest.shape[1]) == codes[:, None]
    own, other = nearest[mine], np.where(mine, np.inf, nearest).min(axis=1)
    gap = _TOWARDS_NEXT * _quantile(other, 0.5)
    pooled = _quantile(own, 0.95)
    each = np.array([_quantile(own[codes == code], 0.99) for code in range(nearest.shape[1])])
    return np.maximum(_MARGIN * np.maximum(each, pooled), gap).astype(np.float32)


def _quantile(values: np.ndarray, share: float) -> float:
    finite = values[np.isfinite(values)]
    return float(np.quantile(finite, share)) if len(finite) else 0.0


def bounds(vectors: np.ndarray, codes: np.ndarray, fold: np.ndarray, classes: int) -> dict[str, np.ndarray]:
    """The examples with their classes' radii, each example measured against the other folds."""
    apart = distances(vectors, vectors)
    apart[fold[:, None] == fold] = np.inf
    radii = class_radii(nearest_by_class(apart, codes, classes), codes)
    return {"vectors": vectors, "codes": codes, "radii": radii}


def outside(apart: np.ndarray, codes: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Which items no class reaches, from distances (items, examples)."""
    return (apart > radii[codes] + 1e-3).all(axis=1)
