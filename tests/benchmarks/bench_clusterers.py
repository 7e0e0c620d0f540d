"""Every classic clusterer with no options, on the feature vectors of generic sets: ARI (clusters).

python -m tests.benchmarks.bench_clusterers [FOLDER of CSV files with a label column] [--large N]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.progress import Context

NAMES = ["auto", "kmeans", "gmm", "dbscan", "hdbscan", "spectral"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--large", type=int, default=0, help="also time auto on this many points")
    options = parser.parse_args()
    sets = {
        "digits": datasets.load_digits(return_X_y=True),
        "unequal blobs": datasets.make_blobs([1500, 500, 200, 60, 25], 10, random_state=100),
        "30 blobs": datasets.make_blobs(1500, 16, centers=30, random_state=100),
        "moons": datasets.make_moons(1000, noise=0.07, random_state=100),
    }
    for path in sorted(options.folder.glob("*.csv")) if options.folder else []:
        frame = pd.read_csv(path)
        sets[path.stem] = frame.drop(columns="label").to_numpy(), frame["label"]
    print(f"| Set | Classes | {' | '.join(NAMES)} |\n{'|---' * (len(NAMES) + 2)}|")
    for name, (points, truth) in sets.items():
        space = Space.of(np.float32(points))
        results = [CLUSTERERS[method]().cluster(space, Context()).labels for method in NAMES]
        cells = [f"{adjusted_rand_score(truth, labels):.2f} ({labels.max() + 1})" for labels in results]
        print(f"| {name} | {len(set(truth))} | {' | '.join(cells)} |", flush=True)
    if options.large:
        points, truth = datasets.make_blobs(options.large, 4, centers=8, cluster_std=0.6, random_state=100)
        space = Space.of(np.float32(points))
        start = time.perf_counter()
        labels = CLUSTERERS["auto"]().cluster(space, Context()).labels
        seconds, score = time.perf_counter() - start, adjusted_rand_score(truth, labels)
        print(f"\nauto on {options.large:,} points: {seconds:.1f} s, ARI {score:.2f} ({labels.max() + 1})")


if __name__ == "__main__":
    main()
