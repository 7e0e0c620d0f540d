"""Whether an item lies too far from the examples to belong to any of their classes."""

import numpy as np

from sigsift.identify.geometry import distances

_MARGIN = 1.25
"""Beyond the distance within which nearly all held-out examples found another."""
_TOWARDS_NEXT = 0.5
"""Few examples show little of a class's extent, so it also reaches this share of the way to the next."""


def bounds(vectors: np.ndarray, codes: np.ndarray, fold: np.ndarray, classes: int) -> dict[str, np.ndarray]:
    """The examples, how far from them each class reaches, and how mixed the classes are, from 0 to 1.

    Each example is measured against those of the other folds.
    """
    apart = distances(vectors, vectors)
    apart[(fold[:, None] == fold) & (fold >= 0)] = np.inf
    np.fill_diagonal(apart, np.inf)
    nearest, other = apart.min(axis=1), np.where(codes[:, None] == codes, np.inf, apart).min(axis=1)
    checked = (fold >= 0) | (fold < 0).all()
    each = [_quantile(nearest[checked & (codes == code)], 0.95) for code in range(classes)]
    gap, pooled = _quantile(other, 0.5), _quantile(nearest[checked], 0.95)
    radii = np.maximum(_MARGIN * np.maximum(each, pooled), _TOWARDS_NEXT * gap)
    mixed = _quantile(nearest[checked], 0.5) / gap if gap else 1.0
    return {"vectors": vectors, "codes": codes, "radii": radii, "mixed": np.array([mixed])}


def _quantile(values: np.ndarray, share: float) -> float:
    finite = values[np.isfinite(values)]
    return float(np.quantile(finite, share)) if len(finite) else 0.0


def outside(apart: np.ndarray, codes: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Which items no class reaches, from distances (items, examples)."""
    return (apart > radii[codes] + 1e-3).all(axis=1)
