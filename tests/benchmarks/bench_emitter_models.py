"""Simulated emitters: the default model beside the published network, against SNR and on unseen classes.

The paper's own size is --paper-pulses 1000 --paper-epochs 200 --trials 100.
"""

import argparse
import time
from dataclasses import dataclass

import numpy as np

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.identify.emitter import EmitterModel
from sigsift.identify.learners import Examples, Learner, Weights
from sigsift.identify.published import EmitterCnn
from sigsift.identify.scoring import held_out_folds
from sigsift.identify.windows import Windows
from sigsift.maps import MAPS
from sigsift.pipeline.suggesting import PURE
from sigsift.progress import Context
from sigsift.signals import IQ
from sigsift.simulate.emitters import EMITTERS, pulses
from tests.benchmarks.emitter_tables import STYLES, random_table

TRAINING_SNR_DB, TESTED = 10, 30


def drawn(per_class, snr_db, rng, table):
    stack, classes = pulses(per_class, snr_db, rng, table, 0.003 if table[0] in EMITTERS else 0.007)
    return np.stack([Windows().describe(IQ(row)) for row in stack]), classes


def cluster_score(classes, clusters):
    """The paper's: the members of a cluster's main class are right, if they are at least 80% of it."""
    tallies = [np.bincount(classes[clusters == cluster]) for cluster in np.unique(clusters[clusters >= 0])]
    return sum(tally.max() for tally in tallies if tally.max() >= PURE * tally.sum()) / len(classes)


@dataclass
class Trained:
    learner: Learner
    weights: Weights
    seconds: float

    @classmethod
    def on(cls, learner, per_class, rng, table):
        rows, codes = drawn(per_class, TRAINING_SNR_DB, rng, table)
        started = time.perf_counter()
        fitted = learner.fit(Examples(rows, codes, held_out_folds(codes, 0 * codes)), Context())
        return cls(learner, fitted.weights, time.perf_counter() - started)

    def applied(self, rows):
        """Verdicts and clusters, as `sigsift apply` gives them."""
        verdicts, stages = self.learner.judge(self.weights, rows), self.learner.analysis
        space = Space.of(self.learner.represent(verdicts, Context()))
        if "map" in stages:
            space = Space(
                space.vectors, space.graph, MAPS[stages["map"]]().map(space.vectors, space.graph, Context())
            )
        clusterer = CLUSTERERS[stages["clusters"]](**self.learner.clustering)
        return verdicts, clusterer.cluster(space, Context()).labels


def against_snr(name, learner, per_class, tables, args):
    rng, cells, sure, seconds = np.random.default_rng(args.seed), {snr: [] for snr in args.snrs}, [], []
    for table in tables:
        model = Trained.on(learner, per_class, rng, table)
        seconds.append(model.seconds)
        for snr in args.snrs * max(args.trials // len(tables), 1):
            rows, classes = drawn(TESTED, snr, rng, table)
            verdicts, clusters = model.applied(rows)
            right = verdicts.named == classes
            cells[snr].append([right.mean(), cluster_score(classes, clusters)])
            sure += right[(verdicts.probabilities.max(axis=1) >= 0.9) & ~verdicts.unknown].tolist()
    scores = " | ".join("{:.3f} / {:.3f}".format(*np.mean(cell, axis=0)) for cell in cells.values())
    print(f"| {name} | {scores} | {np.mean(sure):.3f} | {np.mean(seconds):.0f} |", flush=True)


def unseen(name, learner, per_class, tables, args):
    """One emitter of each family is left out of training, a different one in each table."""
    rng, found = np.random.default_rng(args.seed + 1), []
    for turn, table in enumerate(tables):
        known = np.flatnonzero(np.arange(9) % 3 != (turn + 1) % 3)
        model = Trained.on(learner, per_class, rng, [table[at] for at in known])
        rows, classes = drawn(TESTED, 0, rng, table)
        verdicts, clusters = model.applied(rows)
        seen, right = np.isin(classes, known), np.append(known, -1)[verdicts.named] == classes
        mostly = [
            verdicts.unknown[clusters == cluster].mean() > 0.5
            for cluster in np.unique(clusters[clusters >= 0])
        ]
        found.append(
            [
                verdicts.unknown[~seen].mean(),
                right[seen].mean(),
                cluster_score(classes, clusters),
                sum(mostly),
            ]
        )
    *shares, counts = np.transpose(found)
    cells = [*(f"{share.mean():.3f}" for share in shares), ", ".join(f"{count:.0f}" for count in counts)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", nargs="+", type=int, default=[0, 4], help="0 ours; 1-3 ours on random tables; 4 paper"
    )
    parser.add_argument("--snrs", nargs="*", type=int, default=[0, -4, -8, -10, -12])
    parser.add_argument(
        "--trials", type=int, default=1, help="test sets for each SNR, shared among the tables"
    )
    parser.add_argument("--tables", type=int, default=1, help="trainings of each of our rows")
    parser.add_argument("--paper-pulses", type=int, default=500)
    parser.add_argument("--paper-epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=7000)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    rows = [("Default, 10 a class: the demo's emitters", EmitterModel(), 10, [EMITTERS] * args.tables)]
    for style in STYLES:
        tables = [random_table(style, rng) for _ in range(args.tables)]
        rows.append((f"Default, 10 a class: random tables, {style}", EmitterModel(), 10, tables))
    paper = f"emitter-cnn, {args.paper_pulses:,} a class, {args.paper_epochs} epochs: the demo's emitters"
    rows.append((paper, EmitterCnn(args.paper_epochs), args.paper_pulses, [EMITTERS]))
    columns = [*(f"{snr} dB" for snr in args.snrs), "Right at confidence 0.9", "Seconds to train"]
    print(
        "Direct prediction / cluster score\n\n| Model |",
        " | ".join(columns),
        "|\n" + "|---" * (len(columns) + 1) + "|",
    )
    for row in args.rows if args.snrs else ():
        against_snr(*rows[row], args)
    print("\n| Six classes | Unseen called unknown | Known right | Cluster score | Clusters of unknowns |")
    print("|---" * 5 + "|")
    for row in args.rows:
        unseen(*rows[row], args)


if __name__ == "__main__":
    main()
