"""Grid clustering beside HDBSCAN: error on shapes.

The public sets are read from tables/benchmarks in the folder that SIGSIFT_TEST_DATA names.
Noise counts as a class of its own.
"""

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.grid import AdaptiveGrid
from tests.benchmarks.shapes import EXPERIMENTS, HELD_OUT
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


def main():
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


if __name__ == "__main__":
    main()
