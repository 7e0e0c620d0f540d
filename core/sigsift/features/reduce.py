"""Principal components, by the covariance of a sample so that memory stays small."""

import numpy as np

_SAMPLE, _BLOCK = 20_000, 2048


def principal_components(vectors: np.ndarray, count: int, unit: float = 1.0) -> np.ndarray:
    """float32 (items, at most `count`) coordinates in `unit`s. Vectors that short already are not turned."""
    if vectors.shape[1] <= count:
        return np.asarray(vectors / unit, np.float32)
    sample = np.asarray(vectors[:: max(1, len(vectors) // _SAMPLE)], np.float64)
    mean = sample.mean(axis=0)
    sample = (sample - mean) / unit
    if len(sample) < sample.shape[1]:
        axes = np.linalg.svd(sample, full_matrices=False)[2][:count].T
    else:
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count]
    precision = np.result_type(vectors, np.float32)
    mean, axes = mean.astype(precision), axes.astype(precision)
    coordinates = np.empty((len(vectors), axes.shape[1]), np.float32)
    for at in range(0, len(vectors), _BLOCK):
        coordinates[at : at + _BLOCK] = (vectors[at : at + _BLOCK] - mean) @ axes / unit
    return coordinates
