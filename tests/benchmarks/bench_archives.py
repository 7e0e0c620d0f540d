"""Archives to clusters, as whole processes, beside a script of astropy, ResNet-18, UMAP and HDBSCAN.

The archives are simulated. The script runs twice and its quicker time counts, to leave out UMAP's compiling.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from sigsift import Workspace
from sigsift.progress import Context
from sigsift.simulate.survey import write_survey
from tests.benchmarks.processes import measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as name:
        folder, workspace, out = (Path(name, part) for part in ("archives", "workspace", "plain.csv"))
        folder.mkdir()
        truth = [each.label for each in write_survey(folder, Context(seed=907), count, (32, 64, 128))]
        os.sync()  # or writing the files out would slow whichever runs first
        ours = measure([sys.executable, "-m", "sigsift", "run", "survey", folder, "-w", workspace])
        theirs = min(
            measure([sys.executable, "-m", "tests.benchmarks.plain_script", folder, out]) for _ in range(2)
        )
        dataset = Workspace(workspace)["survey"]
        print(f"{count} archives. SigSift's stages: {dataset.stored.run().record['seconds']}")
        for title, (seconds, peak, _), table in (
            ("SigSift", ours, dataset.frame()),
            ("Script", theirs, pd.read_csv(out)),
        ):
            ari = adjusted_rand_score(truth, table["cluster"])
            print(f"{title}: {seconds:.1f} s, {peak:.0f} MB, ARI {ari:.2f}")
        print(f"Ratio: {theirs[0] / ours[0]:.1f}")


if __name__ == "__main__":
    main()
