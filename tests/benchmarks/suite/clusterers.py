"""Vectors to clusters. Both sides find their own neighbours, and are told K where the method takes one."""

from functools import partial

from sklearn import cluster, datasets, mixture
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.progress import Context
from tests.benchmarks.bench_spectralnet import theirs as spectralnet
from tests.benchmarks.suite import items
from tests.benchmarks.suite.harness import Case, main

K = 8
WITHOUT_GRAPH = ("kmeans", "gmm", "grid")


def blobs(order):
    seed = order.rng.integers(2**31)
    return items.tabled(
        order, *datasets.make_blobs(order.count, 16, centers=K, cluster_std=3, random_state=seed)
    )


def ours(name, settings, given):
    space = Space(given.vectors, None) if name in WITHOUT_GRAPH else Space.of(given.vectors)
    return CLUSTERERS[name](**settings).cluster(space, Context()).labels


def fitting(estimator):
    return lambda given: estimator.fit_predict(given.vectors)


def dbscan(given):
    """With a radius that holds about 30 points at the density of the clouds' edges."""
    return cluster.DBSCAN(140 / len(given.vectors) ** 0.5, min_samples=10, n_jobs=-1).fit_predict(
        given.vectors
    )


def hdbscan(given):
    from fast_hdbscan import HDBSCAN

    return HDBSCAN(min_cluster_size=max(len(given.vectors) // 100, 5), min_samples=10).fit_predict(
        given.vectors
    )


def case(name, count, make, rivals, **settings):
    def command(given):
        chosen = [f"--set=clusters.{key}={value}" for key, value in settings.items()]
        return given.run("--clusters", name, "--map=pca", *chosen)

    def score(given, labels):
        return f"ARI {adjusted_rand_score(given.classes, labels):.2f}"

    unit = "vectors of 16" if make is blobs else "points in 2-D"
    return Case(count, unit, make, partial(ours, name, settings), score, rivals, command, 100)


SPECTRAL = cluster.SpectralClustering(K, affinity="nearest_neighbors", eigen_solver="lobpcg", n_jobs=-1)
CASES = {
    "auto": case("auto", 20_000, blobs, {"fast_hdbscan": hdbscan}),
    "kmeans": case("kmeans", 200_000, blobs, {"scikit-learn": fitting(cluster.KMeans(K))}, k=K),
    "gmm": case("gmm", 200_000, blobs, {"scikit-learn": fitting(mixture.GaussianMixture(K))}, k=K),
    "dbscan": case("dbscan", 100_000, items.clouds, {"scikit-learn": dbscan}),
    "hdbscan": case("hdbscan", 100_000, items.clouds, {"fast_hdbscan": hdbscan}),
    "spectral": case("spectral", 20_000, blobs, {"scikit-learn": fitting(SPECTRAL)}, k=K),
    "spectralnet": case(
        "spectralnet", 2000, blobs, {"spectralnet": lambda given: spectralnet(given.vectors, K)}, k=K
    ),
    "grid": case("grid", 500_000, items.clouds, {"fast_hdbscan": hdbscan}),
}

if __name__ == "__main__":
    main("Clusterers", CASES)
