"""Grid clustering beside HDBSCAN: error on shapes, then speed and memory on large tables.

The public sets are read from tables/benchmarks in the folder that SIGSIFT_TEST_DATA names.
Noise counts as a class of its own. Name `quality` or `speed` to run one part.
"""

import sys
import time
import tracemalloc

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.grid import AdaptiveGrid
from tests.benchmarks.shapes import EXPERIMENTS, HELD_OUT, join
from tests.conftest import REAL_DATA

SIZES = (5, 8, 10, 12, 15, 25, 50)


def compare(title, sets):
    def scores(method):
        return np.array([adjusted_rand_score(truth, method.fit_predict(points)) for _, points, truth in sets])

    rivals = {size: scores(HDBSCAN(size, copy=True)) for size in SIZES}
    size = max(SIZES, key=lambda size: rivals[size].mean())
    table = np.c_[scores(AdaptiveGrid()), scores(AdaptiveGrid(rules="paper")), rivals[size]]
    names = np.array([name for name, _, _ in sets])
    print(f"\n{title}: ARI of the default, the paper's rules, and HDBSCAN({size})")
    for name in dict.fromkeys(names):
        print(f"  {name:26}", *(f"{score:.3f}" for score in table[names == name].mean(axis=0)))
    print(f"  {'mean error':26}", *(f"{error:.3f}" for error in 1 - table.mean(axis=0)))


def quality():
    tables = {
        path.stem: np.loadtxt(path, delimiter=",", skiprows=1)
        for path in sorted(REAL_DATA.glob("tables/benchmarks/*.csv"))
    }
    if tables:
        compare("Public sets", [(name, rows[:, :-1], rows[:, -1]) for name, rows in tables.items()])
    else:
        print("The public sets are absent.")
    for title, shapes in (
        ("Simulated, not used in fitting", HELD_OUT),
        ("The paper's experiments", EXPERIMENTS),
    ):
        drawn = [
            (name, *shape(np.random.default_rng(seed))) for name, shape in shapes.items() for seed in (20, 21)
        ]
        compare(title, drawn)


def large(count, dimensions):
    """Twenty clouds of unequal widths, and a tenth of noise."""
    rng = np.random.default_rng(0)
    centres = 10 + 20 * rng.permutation(np.indices([5] * dimensions).reshape(dimensions, -1).T)[:20]
    clouds = [rng.normal(centre, rng.uniform(0.5, 2.5), (count * 9 // 200, dimensions)) for centre in centres]
    return join(*clouds, noise=rng.uniform(0, 100, (count // 10, dimensions)))


def timed(name, method, points, truth):
    method.fit_predict(points[::200])  # Imports, and the rival's compiling, are not counted.
    started, busy = time.perf_counter(), time.process_time()
    labels = method.fit_predict(points)
    seconds, busy = time.perf_counter() - started, time.process_time() - busy
    print(f"  {name:14} {seconds:6.2f} s ({busy:.2f} s of CPU)  ARI {adjusted_rand_score(truth, labels):.3f}")


def speed():
    print("\n1,000,000 points in 2-D")
    points, truth = large(1_000_000, 2)
    timed("grid", AdaptiveGrid(), points, truth)
    try:
        import fast_hdbscan
    except ImportError:
        print("  fast_hdbscan is not installed.")
    else:
        timed("fast_hdbscan", fast_hdbscan.HDBSCAN(min_cluster_size=2000, min_samples=10), points, truth)
    print("100,000 points in 4-D")
    points, truth = large(100_000, 4)
    timed("grid", AdaptiveGrid(), points, truth)
    tracemalloc.start()
    AdaptiveGrid().fit(points)
    print(f"  arrays at their peak: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("quality", "speed"):
        {"quality": quality, "speed": speed}[part]()
