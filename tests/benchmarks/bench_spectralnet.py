"""SpectralNet against the `spectralnet` package, each with its defaults and told the number of clusters.

Times cover the graph, training and labelling. docs/benchmarks.md says how to install the package.
"""

import argparse
import contextlib
import importlib.util
import io
import itertools
import tempfile

import torch
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.spectralnet_estimator import SpectralNetClustering
from tests.benchmarks.rows import Result, Row, print_table
from tests.benchmarks.suite.harness import timed

SETS = {
    "moons": lambda n: datasets.make_moons(n, noise=0.06, random_state=200),
    "rings": lambda n: datasets.make_circles(n, noise=0.04, factor=0.5, random_state=200),
    "blobs": lambda n: datasets.make_blobs(n, 32, centers=7, cluster_std=4, random_state=200),
}


def ours(points, k):
    return SpectralNetClustering(k).fit_predict(points)


def theirs(points, k):
    from spectralnet import SpectralNet

    torch.manual_seed(0)
    model, points = SpectralNet(k, spectral_hiddens=[1024, 1024, 512, k]), torch.tensor(points).float()
    with contextlib.ExitStack() as stack:  # It prints, and may write weights where it runs.
        stack.enter_context(contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        model.fit(points)
        return model.predict(points)


def result(method, points, truth):
    seconds, megabytes, labels = timed(lambda: method(points, len(set(truth))))
    return Result(seconds, megabytes, f"ARI {adjusted_rand_score(truth, labels):.3f}")


def rows(sets, sizes):
    if installed := importlib.util.find_spec("spectralnet"):
        importlib.import_module("spectralnet")
    ours(SETS["moons"](300)[0], 2)  # Loads what torch loads on first use, for both.
    for name, size in itertools.product(sets, sizes):
        given = SETS[name](size)
        rival = result(theirs, *given) if installed else Result(quality="spectralnet is not installed")
        yield Row(name, f"{size:,} points", result(ours, *given), "spectralnet", rival)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2000, 20_000])
    parser.add_argument("--sets", nargs="*", choices=SETS, default=["moons"])
    print_table("SpectralNet", rows(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
