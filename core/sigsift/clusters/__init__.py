"""Vectors to groups."""

from sigsift.clusters.base import Clusterer
from sigsift.methods import Registry

CLUSTERERS: Registry[type[Clusterer]] = Registry(
    "clusterer",
    __name__,
    {
        "auto": "auto:Auto",
        "kmeans": "classic:KMeans",
        "gmm": "classic:GaussianMixture",
        "dbscan": "density:Dbscan",
        "hdbscan": "density:Hdbscan",
        "spectral": "spectral:Spectral",
        "spectralnet": "spectralnet:SpectralNet",
        "grid": "grid:AdaptiveGrid",
    },
)
