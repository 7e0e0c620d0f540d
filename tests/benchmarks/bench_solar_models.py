"""The solar paper's table of depths and activations, beside the default for pictures.

Every row is scored on the same fifth of a set, held out by station where stations are known. The paper's
own size is about --simulated 5211 --draws 150000.
"""

import argparse
import itertools

import numpy as np

from sigsift.features.pretrained import Pretrained
from sigsift.identify.classifier import FeatureClassifier
from sigsift.identify.learners import Examples
from sigsift.identify.published import SolarCnn
from sigsift.identify.scoring import confusion, held_out_folds
from sigsift.progress import Context
from sigsift.simulate.solar import solar_spectrogram
from sigsift.views.preparation import SOLAR_STEPS, Preparation
from tests.benchmarks.bench_image_features import labelled
from tests.conftest import REAL_DATA

SETS = ("simulated", "ecallisto_bursts", "ecallisto_types")
REAL_CLASSES = {"ecallisto_bursts": ("empty", "II", "III"), "ecallisto_types": ("II", "III", "IV", "V")}


def pictures_of(name, count):
    """Pictures, classes, groups and the classes' names. Half of "other" is quiet, and half type II."""
    if name == "simulated":
        rng, codes = np.random.default_rng(500), np.arange(count) % 3
        kinds = [("type III", "type IV", rng.choice(["other", "type II"]))[code] for code in codes]
        pictures = [solar_spectrogram(rng, kind).power[::-1] for kind in kinds]
        return pictures, codes, np.arange(count), ("III", "IV", "other")
    pictures, codes = labelled(name)
    stack = REAL_DATA / "labelled" / name / f"{name}.npz"
    groups = np.load(stack)["stations"] if stack.exists() else np.arange(len(codes))
    return pictures, codes, groups, REAL_CLASSES[name]


def rows_of(pictures, features, preparation):
    described = [features.describe(preparation.apply(picture, seed)) for seed, picture in enumerate(pictures)]
    return features.embed(np.stack(described), Context())


def report(title, learner, examples):
    fitted = learner.fit(examples, Context())
    scored = np.isin(fitted.held, examples.split()[1])
    scores = confusion(examples.codes[fitted.held[scored]], fitted.named[scored], examples.classes)
    rates = zip(scores.true_positive_rate, scores.false_positive_rate, strict=True)
    cells = " | ".join(f"{true:.2f} / {false:.2f}" for true, false in rates)
    print(f"| {title} | {scores.accuracy:.3f} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--simulated", type=int, default=600, help="pictures in the simulated set")
    parser.add_argument(
        "--draws", type=int, default=3600, help="pictures that each network is shown; 0: none"
    )
    args = parser.parse_args()
    for name in args.sets:
        if name != "simulated" and not REAL_DATA.is_dir():
            print(f"\n{name} is absent; SIGSIFT_TEST_DATA names the folder of public files.")
            continue
        pictures, codes, groups, classes = pictures_of(name, args.simulated)
        folds, epochs = held_out_folds(codes, groups), max(round(args.draws / (0.6 * len(codes))), 1)
        print(
            f"\n{name}: {np.sum(folds.fold == 0)} held out, {epochs} epochs. True / false positive rates.\n"
        )
        print("| Model | Accuracy |", " | ".join(classes), "|\n" + "|---" * (len(classes) + 2) + "|")
        rows = rows_of(pictures, Pretrained(), Preparation(SOLAR_STEPS))
        report("Default", FeatureClassifier(), Examples(rows, codes, folds, one_scale=False))
        if not args.draws:
            continue
        examples = Examples(rows_of(pictures, *SolarCnn().front(())), codes, folds)
        for blocks, activation in itertools.product((4, 5, 6), ("relu", "elu")):
            report(
                f"{blocks} blocks, {activation}",
                SolarCnn(epochs, blocks=blocks, activation=activation),
                examples,
            )
        report("4 blocks, elu, flips", SolarCnn(epochs, flips=True), examples)


if __name__ == "__main__":
    main()
