"""Whether the demo's clusters follow the sky's shape or the array, before and after restoration.

python -m tests.benchmarks.bench_restore_clusters [FEATURES...]
"""

import sys
import tempfile

from sklearn.metrics import adjusted_rand_score

import sigsift
from sigsift.progress import Context
from sigsift.simulate.interferometer import ARRAYS, write_dirty


def main(workspace, features):
    (folder := workspace.store.root.parent / "images").mkdir()
    shapes = [truth.label for truth in write_dirty(folder, Context())]
    arrays = [number % len(ARRAYS) for number in range(len(shapes))]
    for name in features:
        for steps in ("none", "restore"):
            dataset = workspace.run("demo", folder, features=name, map="pca", settings={"steps": steps})
            clusters = dataset.frame().sort_values("file")["cluster"]
            shape, array = (adjusted_rand_score(truth, clusters) for truth in (shapes, arrays))
            print(f"{name}, {steps}: {clusters.nunique()} groups, ARI {shape:.2f} shape, {array:.2f} array")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        main(sigsift.Workspace(f"{home}/workspace"), sys.argv[1:] or ["pretrained", "texture"])
