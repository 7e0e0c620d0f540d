"""Archives to clusters, as whole processes, beside a script of astropy, ResNet-18, UMAP and HDBSCAN; and
reading alone, beside PSRCHIVE's Python bindings and beside the bare bytes.

The archives are simulated, and lie in the page cache. The script runs twice and its quicker time counts, to
leave out UMAP's compiling. For PSRCHIVE, run `micromamba create -p DIR -c conda-forge psrchive` and add
DIR/bin to the end of PATH: the `python` beside `psredit` is used.
"""

import argparse
import math
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from sigsift import Workspace
from sigsift.progress import Context
from sigsift.simulate.survey import write_survey
from tests.benchmarks import archive_reading
from tests.benchmarks.processes import measure
from tests.benchmarks.rows import Result, Row, print_table

SMALL, LARGE = (32, 64, 128), (64, 512, 512)
MOST_READ = 500


def simulate(folder, count, shape):
    """The kind of each archive written, and words for them all."""
    folder.mkdir()
    truth = [each.label for each in write_survey(folder, Context(seed=907), count, shape)]
    os.sync()  # or writing the files out would slow whichever runs first
    return truth, f"{count:,} archives of {' x '.join(map(str, shape))}"


def clustering(folder, truth, words):
    workspace, out = folder.with_name("workspace"), folder.with_name("plain.csv")

    def result(measured, table):
        ari = adjusted_rand_score(truth, table["cluster"])
        return Result(measured.seconds, measured.megabytes, f"ARI {ari:.2f}")

    ours = measure([sys.executable, "-m", "sigsift", "run", "survey", folder, "-w", workspace])
    script = [sys.executable, "-m", "tests.benchmarks.plain_script", folder, out]
    theirs = min(measure(script) for _ in range(2))
    dataset = Workspace(workspace)["survey"]
    print(f"SigSift's stages: {dataset.stored.run().record['seconds']}", file=sys.stderr)
    return Row(
        "sigsift run", words, result(ours, dataset.frame()), "plain script", result(theirs, pd.read_csv(out))
    )


def reading(folder, words):
    def timed(way, python=sys.executable):
        return map(float, measure([python, "-P", archive_reading.__file__, way, folder]).output.split())

    (ours, our_check), (bare, _) = timed("sigsift"), timed("bytes")
    theirs = Result(quality="not installed")
    if psredit := shutil.which("psredit"):
        seconds, check = timed("psrchive", Path(psredit).with_name("python"))
        same = math.isclose(check, our_check, rel_tol=1e-5)
        theirs = Result(seconds, quality="the same values" if same else "OTHER VALUES")
    result = Result(ours, quality=f"{ours / bare:.1f}x the time to read the bytes alone")
    return Row("Reading to floats and weights", words, result, "PSRCHIVE's bindings", theirs)


def rows(home, options):
    for name, count, shape in (("small", min(options.count, MOST_READ), SMALL), ("large", 3, LARGE)):
        yield reading(home / name, simulate(home / name, count, shape)[1])
    if not options.reading_only:
        yield clustering(home / "survey", *simulate(home / "survey", options.count, SMALL))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--reading-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        print_table("Archives", rows(Path(home), options))


if __name__ == "__main__":
    main()
