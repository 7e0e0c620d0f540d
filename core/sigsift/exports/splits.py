"""Training, validation and test sets that never share a recording."""

import numpy as np

SPLITS = ("train", "val", "test")
SHARES = np.array([0.7, 0.15, 0.15])


def split(classes: np.ndarray, recordings: np.ndarray, seed: int = 0) -> np.ndarray:
    """An index into `SPLITS` for each item, from its class and recording, both numbered from 0.

    Scarce classes choose first. Each gives a recording to every split that lacks it, in the order of
    `SPLITS`, and the rest to whichever is furthest below its share.
    """
    from scipy import sparse

    counts = sparse.csr_array((np.ones(len(classes)), (recordings, classes)))
    holders, sizes = counts.T.tocsr(), counts.sum(axis=1)
    home, held = np.full(counts.shape[0], -1), np.zeros((counts.shape[1], len(SPLITS)))
    rng = np.random.default_rng(seed)
    for code in np.argsort(np.diff(holders.indptr), kind="stable"):
        own = rng.permutation(holders.indices[holders.indptr[code] : holders.indptr[code + 1]])
        own = own[home[own] < 0]
        for recording in own[np.argsort(-sizes[own], kind="stable")]:
            home[recording] = np.argmin(held[code] / SHARES)
            row = slice(counts.indptr[recording], counts.indptr[recording + 1])
            held[counts.indices[row], home[recording]] += counts.data[row]
    return home[recordings]
