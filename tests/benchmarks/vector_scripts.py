"""What an analyst would write instead: `python -m tests.benchmarks.vector_scripts NAME IN.npy OUT.npz`."""

import sys

import numpy as np


def umap_and_hdbscan(vectors):
    from fast_hdbscan import HDBSCAN
    from umap import UMAP

    xy = UMAP(compatibility_layout=False).fit_transform(vectors)
    return {"xy": xy, "clusters": HDBSCAN(min_samples=10, min_cluster_size=len(xy) // 1000).fit_predict(xy)}


def opentsne(vectors):
    from openTSNE import TSNE

    return {"xy": np.array(TSNE(n_jobs=-1).fit(vectors))}


if __name__ == "__main__":
    name, source, out = sys.argv[1:]
    np.savez(out, **globals()[name](np.load(source)))
