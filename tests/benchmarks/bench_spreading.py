"""Spreading over 100,000 items, beside scikit-learn's LabelSpreading on the same graph.

    python -m tests.benchmarks.bench_spreading [--count N] [--draws N] [--seed N]

The items are scikit-learn's digits in unequal classes, enlarged by warping. Seeds below 200 were used for
tuning. The neighbour search is shared and not timed. Everything else is, for every draw.
"""

import argparse
import warnings
from functools import partial

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.semi_supervised import LabelSpreading

from sigsift.features.graph import neighbour_graph
from sigsift.features.reduce import principal_components
from sigsift.identify.geometry import geometry_of
from tests.benchmarks.few_labels import predict, random_labels
from tests.benchmarks.rows import Result, Row, print_table
from tests.benchmarks.suite.harness import timed

RIVALS = {"as it comes": {}, "alpha 0.99, to convergence": {"alpha": 0.99, "max_iter": 1000}}


def warped_digits(count, rng):
    digits = load_digits()
    odds = 0.8**digits.target
    chosen = rng.choice(len(odds), count, p=odds / odds.sum())
    grid = np.mgrid[:8, :8].reshape(2, -1) - 3.5
    places = (np.eye(2) + rng.normal(0, 0.1, (count, 2, 2))) @ grid + rng.normal(7.5, 0.3, (count, 2, 1))
    rows, columns = places.clip(1, 14).transpose(1, 0, 2)
    strip = np.pad(digits.images, ((0, 0), (4, 4), (4, 4))).reshape(-1, 16)
    pixels = ndimage.map_coordinates(strip, [rows + 16 * chosen[:, None], columns], order=1)
    return principal_components(pixels + rng.normal(0, 1, pixels.shape), 32), digits.target[chosen]


def table(count, draws, seed):
    rng = np.random.default_rng(seed)
    vectors, classes = warped_digits(count, rng)
    graph = neighbour_graph(vectors, 15)
    geometry = geometry_of(vectors, graph)

    def rival(settings, rows):
        given = np.full(len(classes), -1)
        given[rows] = classes[rows]
        return LabelSpreading(lambda *_: graph.affinity(10), **settings).fit(vectors, given).transduction_

    def result(method, drawn):
        seconds, megabytes, named = timed(lambda: [method(rows) for rows in drawn])
        return Result(seconds / draws, megabytes, f"accuracy {np.mean(named == classes):.3f}")

    for each, task in ((1, "One label a class"), (5, "Five labels a class")):
        drawn, size = [random_labels(classes, each, rng) for _ in range(draws)], f"{count:,} items"
        ours = result(lambda rows: predict(geometry_of(vectors, graph), classes, rows)[0], drawn)
        for name, settings in RIVALS.items():
            yield Row(task, size, ours, f"LabelSpreading, {name}", result(partial(rival, settings), drawn))
        yield Row(f"{task}, again", size, result(lambda rows: predict(geometry, classes, rows)[0], drawn), "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--seed", type=int, default=200)
    warnings.simplefilter("ignore")
    print_table("Spreading", table(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
