"""Feature vectors to a map and clusters, as whole processes, beside scripts of umap-learn and openTSNE."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from sigsift import Workspace
from tests.benchmarks.processes import measure
from tests.benchmarks.rows import Result, Row, print_table
from tests.benchmarks.vector_sets import digits, map_quality, sheets

SEED = 4127
RIVALS = {
    "umap_and_hdbscan": "umap-learn and fast_hdbscan, already compiled",
    "opentsne": "openTSNE's defaults",
}


class Trial:
    def __init__(self, folder, make, count):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.vectors, self.truth = make(count, SEED)
        self.title = f"{count:,} {make.__name__} of {self.vectors.shape[1]} values"
        np.save(self.folder / "vectors.npy", self.vectors)

    def _result(self, measured, xy, clusters=None):
        kept, pure = map_quality(self.vectors, self.truth, xy)
        ari = "" if clusters is None else f", ARI {adjusted_rand_score(self.truth, clusters):.2f}"
        return Result(measured.seconds, measured.megabytes, f"kept {kept:.2f}, pure {pure:.3f}{ari}")

    def ours(self):
        """The result, and each stage's seconds."""
        measured = measure(
            [sys.executable, "-m", "sigsift", "run", "set", "vectors.npy", "-w", "workspace"],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        )
        run = Workspace(self.folder / "workspace")["set"].stored.run()
        return self._result(measured, run.xy, run.stages["clusters"]["labels"]), run.record["seconds"]

    def theirs(self, name, tries):
        """The quickest try counts, which leaves out compiling."""
        files = [self.folder / "vectors.npy", self.folder / "theirs.npz"]
        command = [sys.executable, "-m", "tests.benchmarks.vector_scripts", name, *files]
        try:
            measured = min(measure(command) for _ in range(tries))
        except subprocess.CalledProcessError:
            return Result(quality="failed")
        return self._result(measured, **np.load(files[1]))


def races(folder):
    for name, count, tries in (("umap_and_hdbscan", 100_000, 2), ("opentsne", 20_000, 1)):
        for make in (sheets, digits):
            trial = Trial(folder, make, count)
            yield Row("`sigsift run`", trial.title, trial.ours()[0], RIVALS[name], trial.theirs(name, tries))


def growth(folder, largest):
    before = {}
    for count in (largest // 100, largest // 10, largest):
        trial = Trial(folder, sheets, count)
        result, stages = trial.ours()
        yield Row("`sigsift run`", trial.title, result, tenth_seconds=before.get("all"))
        for stage, seconds in stages.items() if before else ():
            yield Row(f"Its stage: {stage}", trial.title, Result(seconds), tenth_seconds=before[stage])
        before = stages | {"all": result.seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["races", "growth"])
    parser.add_argument("--largest", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "growth":
            print_table("Vectors to a map and clusters", races(folder))
        if arguments.only != "races":
            print_table("From ten thousand to a million vectors", growth(folder, arguments.largest))


if __name__ == "__main__":
    main()
