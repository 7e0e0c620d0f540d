"""The automatic mask on two simulators: the planted power that it removes, and the clean cells it loses.

    python -m tests.benchmarks.bench_masks [OBSERVATIONS_OF_EACH_KIND]

Power is the sum of squares of all that was planted, offsets included, in units of the noise. A cell is
clean if nothing was planted in it. The mask was tuned on other seeds.
"""

import sys

import numpy as np
import pandas as pd

from sigsift.masks.cells import find_interference
from sigsift.simulate.survey import observe
from tests.benchmarks.other_survey import Variant

KINDS = ["narrowband", "impulsive", "spots", "strong", "clean"]
SEED = 2000
NOTHING = 1e-6
"""Planted variance below which a cell is clean. The second simulator's blobs have no edge."""


class Remembering(Variant):
    def _add(self, rng, rfi, kind, size):
        super()._add(rng, rfi, kind, size)
        self.planted = rfi


def demo(kind, number):
    """A fold, what was planted in it, and whether its pulsar is bright."""
    made = observe(np.random.default_rng([SEED, number, KINDS.index(kind)]), kind)
    return made.fold, made.rfi, np.linalg.norm(made.profile) > 3


def second(kind, number):
    variant, pulsar = Remembering(SEED + number), number % 5
    fold = variant._observe(np.random.default_rng([SEED, number, KINDS.index(kind)]), kind, pulsar)
    return fold, variant.planted, variant.pulsars[pulsar][3] > 1


def score(simulator, kind, number):
    fold, planted, bright = simulator(kind, number)
    bad, live = find_interference(fold).bad, fold.weights > 0
    power = (planted.astype(np.float64) ** 2).mean(axis=2) * live
    clean = live & (power < NOTHING)
    return {
        "simulator": simulator.__name__,
        "kind": kind,
        "pulsar": "bright" if bright else "faint",
        "planted": power.sum(),
        "removed": power[bad].sum(),
        "clean": clean.sum(),
        "lost": (clean & bad).sum(),
    }


def summary(rows):
    each = (rows["removed"] / rows["planted"]).dropna()
    return pd.Series(
        {
            "power removed": rows["removed"].sum() / rows["planted"].sum() if len(each) else np.nan,
            "median file": each.median(),
            "mean file": each.mean(),
            "clean cells lost": rows["lost"].sum() / rows["clean"].sum(),
        }
    )


def main(count=80):
    rows = pd.DataFrame(
        score(source, kind, n) for source in (demo, second) for kind in KINDS for n in range(count)
    )
    disturbed = rows[rows["kind"] != "clean"]
    for table, by in ((rows, ["simulator", "kind"]), (rows, ["pulsar", "kind"]), (disturbed, ["simulator"])):
        print(
            table.groupby(by, sort=False).apply(summary).to_string(float_format="{:.2%}".format), end="\n\n"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
