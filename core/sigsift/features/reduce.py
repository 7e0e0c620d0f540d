"""Principal components, by the covariance of a sample so that memory stays small."""

import numpy as np

_SAMPLE = 20_000


def principal_components(vectors: np.ndarray, count: int) -> np.ndarray:
    """float32 (items, at most `count`) coordinates. Vectors that are already that short are kept."""
    if vectors.shape[1] <= count:
        return np.asarray(vectors, np.float32)
    sample = np.asarray(vectors[:: max(1, len(vectors) // _SAMPLE)], np.float64)
    mean = sample.mean(axis=0)
    sample = sample - mean
    if len(sample) < sample.shape[1]:
        axes = np.linalg.svd(sample, full_matrices=False)[2][:count].T
    else:
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count]
    blocks = [(vectors[at : at + _SAMPLE] - mean) @ axes for at in range(0, len(vectors), _SAMPLE)]
    return np.concatenate(blocks, dtype=np.float32)
