"""Vectors to a map. Both sides find their own neighbours."""

from functools import partial

from sigsift.features.graph import neighbour_graph
from sigsift.maps import MAPS
from sigsift.progress import Context
from tests.benchmarks.suite import items
from tests.benchmarks.suite.harness import Case, main


def ours(name, given):
    graph = None if name == "pca" else neighbour_graph(given.vectors)
    return MAPS[name]().map(given.vectors, graph, Context())


def open_tsne(given):
    from openTSNE import TSNE

    return TSNE(n_jobs=-1).fit(given.vectors)


def umap(given):
    from umap import UMAP

    return UMAP(compatibility_layout=False).fit_transform(given.vectors)


def pca(given):
    from sklearn.decomposition import PCA

    return PCA(2).fit_transform(given.vectors)


def case(name, count, rivals):
    def command(given):
        return given.run("--map", name, "--clusters=kmeans")

    unit = "vectors of 32"
    return Case(
        count, unit, items.digits, partial(ours, name), items.neighbour_agreement, rivals, command, 100
    )


CASES = {
    "pca": case("pca", 300_000, {"scikit-learn": pca}),
    "tsne": case("tsne", 5000, {"openTSNE": open_tsne}),
    "umap": case("umap", 10_000, {"umap-learn, new layout": umap}),
    "auto": case("auto", 10_000, {"umap-learn, new layout": umap}),
}

if __name__ == "__main__":
    main("Maps", CASES)
