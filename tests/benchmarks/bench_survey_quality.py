"""How well the default features and clusterer recover the kinds of interference in simulated surveys.

    python -m tests.benchmarks.bench_survey_quality [--count N] [--seeds 300 301] [--variants 300 301]

Seeds and variants below 300 were used for tuning.
"""

import argparse

import numpy as np
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.clusters.scores import naming_accuracy
from sigsift.features.rfi import RfiDescriptors
from sigsift.progress import Context
from sigsift.simulate.survey import observe, survey_labels
from tests.benchmarks.other_survey import Variant


def demo_survey(seed, count):
    for number, label in enumerate(survey_labels(count, seed)):
        observation = observe(np.random.default_rng([seed, number, 1]), label)
        yield observation.fold, label, observation.facts["source"]


def report(name, observations):
    features = RfiDescriptors()
    described = [(features.describe(fold), kind, pulsar) for fold, kind, pulsar in observations]
    rows, kinds, pulsars = zip(*described, strict=True)
    space = Space.of(features.combine(np.array(rows), Context()).vectors)
    labels = CLUSTERERS["auto"]().cluster(space, Context()).labels
    given_k = CLUSTERERS["kmeans"](k=7).cluster(space, Context()).labels
    print(
        f"| {name} | {labels.max() + 1} | {adjusted_rand_score(kinds, labels):.2f} "
        f"| {naming_accuracy(kinds, labels):.1%} | {adjusted_rand_score(pulsars, labels):.3f} "
        f"| {adjusted_rand_score(kinds, given_k):.2f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="*", default=[300, 301])
    parser.add_argument("--variants", type=int, nargs="*", default=list(range(300, 308)))
    options = parser.parse_args()
    print("| Survey | Clusters | ARI, kinds | Rightly named | ARI, pulsars | ARI of k-means told k = 7 |")
    print("|---|---|---|---|---|---|")
    for seed in options.seeds:
        report(f"demo, seed {seed}", demo_survey(seed, options.count))
    for number in options.variants:
        report(f"other, variant {number}", Variant(number).observations(options.count))


if __name__ == "__main__":
    main()
