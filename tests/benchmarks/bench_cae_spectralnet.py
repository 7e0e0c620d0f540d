"""How well the recipe cae-spectralnet recovers the kinds of interference in simulated surveys.

    python -m tests.benchmarks.bench_cae_spectralnet [--count N] [--seeds 200] [--variants 200 201]

Seeds and variants below 200 were used for tuning. The last two columns show what training adds: k-means, told
the true number of kinds, on the network's input pixels and on the codes of the network before training.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import torch
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.base import Space
from sigsift.clusters.classic import k_means
from sigsift.features import autoencoder_training as training
from sigsift.features.reduce import principal_components
from sigsift.pipeline.recipe import RECIPES
from sigsift.progress import Context
from tests.benchmarks.bench_survey_quality import demo_survey
from tests.benchmarks.other_survey import Variant


def untrained(features, rows, kinds):
    """One item is too few to train on, so this network keeps its random weights."""
    model = training.fitted(features, rows[:1], Context())[0]
    pixels = model.shown(torch.tensor(rows).float()).flatten(1).numpy()
    spaces = principal_components(pixels, 50), training.encode(model, rows, Context())
    return [adjusted_rand_score(kinds, k_means(space, len(set(kinds)), 0)) for space in spaces]


def report(name, observations, views):
    recipe, rows, known, seconds = RECIPES["cae-spectralnet"], [], [], 0.0
    features = replace(recipe.built("features", "fold"), views=views)
    for fold, *truth in observations:
        started = time.perf_counter()
        rows.append(features.describe(fold))
        seconds += time.perf_counter() - started
        known.append(truth)
    rows, (kinds, pulsars), started = np.array(rows), zip(*known, strict=True), time.perf_counter()
    space = Space.of(features.combine(rows, Context()).vectors)
    labels = recipe.built("clusters", "fold").cluster(space, Context()).labels
    seconds += time.perf_counter() - started
    scores = [adjusted_rand_score(truth, labels) for truth in (kinds, pulsars)]
    cells = " | ".join(f"{score:.2f}" for score in [*scores, *untrained(features, rows, kinds)])
    print(f"| {name} | {seconds:.0f} | {labels.max() + 1} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="*", default=[200])
    parser.add_argument("--variants", type=int, nargs="*", default=[200])
    parser.add_argument("--views", default="together")
    options = parser.parse_args()
    print("| Survey | Seconds | Clusters | ARI, kinds | ARI, pulsars | Pixels | Untrained |")
    print("|---|---|---|---|---|---|---|")
    for seed in options.seeds:
        report(f"demo, seed {seed}", demo_survey(seed, options.count), options.views)
    for number in options.variants:
        report(f"other, variant {number}", Variant(number).observations(options.count), options.views)


if __name__ == "__main__":
    main()
