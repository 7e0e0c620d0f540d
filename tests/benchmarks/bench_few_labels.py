"""Accuracy and calibration from a few labels, and what the review queue saves.

    python -m tests.benchmarks.bench_few_labels [--parts surveys pictures queue]

Seeds below 500 were used for tuning, and so were the picture sets. The first run embeds the pictures, which
takes minutes, and keeps the result in the user's cache folder.
"""

import argparse
import functools

import numpy as np
import platformdirs
from sklearn.linear_model import LogisticRegression

from sigsift.features.graph import neighbour_graph
from sigsift.features.pretrained import Pretrained
from sigsift.features.reduce import principal_components
from sigsift.features.rfi import RfiDescriptors
from sigsift.identify.choosing import doubts, worth_a_look
from sigsift.identify.geometry import geometry_of
from sigsift.methods import values_of
from sigsift.progress import Context
from sigsift.store.files import content_key
from tests.benchmarks.bench_image_features import SETS, labelled
from tests.benchmarks.bench_survey_quality import demo_survey
from tests.benchmarks.few_labels import balanced_accuracy, predict, random_labels
from tests.benchmarks.other_survey import Variant
from tests.conftest import REAL_DATA

SEED, DRAWS, QUEUE_DRAWS = 500, 20, 8
DINO_WIDTH = 384
BUDGETS = (5, 10, 20)
"""Labels for each class, on average."""


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    return lambda *cells: print(
        "|", " | ".join(f"{c:.3f}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def from_random(geometry, classes, each):
    """Each draw's plain and balanced accuracy on the other items, and how the sure predictions did."""
    rng, scores, sure = np.random.default_rng(SEED), [], []
    for _ in range(DRAWS):
        rows = random_labels(classes, each, rng)
        rest = np.setdiff1d(np.arange(len(classes)), rows)
        predicted, chances = predict(geometry, classes, rows)
        right = (predicted == classes)[rest]
        scores.append([right.mean(), balanced_accuracy(classes, predicted, rest)])
        sure += right[chances[rest].max(axis=1) >= 0.9].tolist()
    said = f"{np.mean(sure):.1%} of {len(sure) / DRAWS / len(rest):.1%}" if sure else "none"
    return *np.transpose(scores), said


def surveys():
    row, features = (
        table("Survey", "Right from 3 a class", "Worst draw", "Right of those at 0.9"),
        RfiDescriptors(),
    )
    sets = {f"demo, seed {seed}": demo_survey(seed, 1000) for seed in (SEED, SEED + 1)}
    sets |= {f"other, variant {n}": Variant(n).observations(500) for n in range(SEED, SEED + 4)}
    for name, observations in sets.items():
        rows, kinds = zip(*[(features.describe(fold), kind) for fold, kind, _ in observations], strict=True)
        vectors = features.combine(np.array(rows), Context()).vectors
        classes = np.unique(kinds, return_inverse=True)[1]
        plain, _, sure = from_random(geometry_of(vectors, neighbour_graph(vectors)), classes, 3)
        row(name, plain.mean(), plain.min(), sure)


def cache_file(name, method):
    key = content_key(name, type(method).__name__, method.version, values_of(method))
    return platformdirs.user_cache_path("sigsift", ensure_exists=True) / f"benchmark-{key}.npz"


def embedded(name, method):
    if not (path := cache_file(name, method)).exists():
        pictures, classes = labelled(name)
        rows = method.embed(np.stack([method.describe(picture) for picture in pictures]), Context())
        np.savez(path, rows=rows, classes=classes)
    with np.load(path) as saved:
        return saved["rows"], saved["classes"]


@functools.cache
def picture_set(name):
    rows, classes = embedded(name, Pretrained())
    vectors = Pretrained().combine(rows, Context()).vectors
    return geometry_of(vectors, neighbour_graph(vectors)), classes


def logistic_regression(name):
    """The baseline, on 64 principal components of the network's usual output and with the same labels."""
    (rows, classes), rng, scores = embedded(name, Pretrained()), np.random.default_rng(SEED), []
    vectors = principal_components(rows[:, -2 * DINO_WIDTH : -DINO_WIDTH], 64)
    for _ in range(DRAWS):
        given = random_labels(classes, 5, rng)
        predicted = LogisticRegression(max_iter=1000).fit(vectors[given], classes[given]).predict(vectors)
        scores.append(balanced_accuracy(classes, predicted, np.setdiff1d(np.arange(len(classes)), given)))
    return np.mean(scores)


def pictures():
    row = table(
        "Set", "Logistic regression", "5 a class", "Right of those at 0.9", "10", "At 0.9", "20", "At 0.9"
    )
    for name in SETS:
        found = [from_random(*picture_set(name), each) for each in BUDGETS]
        row(
            name,
            logistic_regression(name),
            *(cell for _, scores, sure in found for cell in (scores.mean(), sure)),
        )


def race(geometry, classes, rng):
    """Accuracy at each budget with the queue choosing, and at the same and twice that with random labels.

    Both start from the same one label a class, and are scored on a third of the items that neither may label.
    """
    count = classes.max() + 1
    first = random_labels(classes, 1, rng)
    test, free = np.split(rng.permutation(np.setdiff1d(np.arange(len(classes)), first)), [len(classes) // 3])
    chosen, accuracies = first, []

    def accuracy(rows):
        return balanced_accuracy(classes, predict(geometry, classes, rows)[0], test)

    for budget in BUDGETS:
        while len(chosen) < budget * count:
            doubt = doubts(predict(geometry, classes, chosen)[1])
            batch = min(4, budget * count - len(chosen))
            chosen = np.append(
                chosen, worth_a_look(geometry, doubt, np.setdiff1d(free, chosen), chosen, batch)
            )
        by_chance = [np.append(first, free)[: times * budget * count] for times in (1, 2)]
        enough = len(by_chance[1]) == 2 * budget * count
        accuracies.append(
            [accuracy(chosen), accuracy(by_chance[0]), accuracy(by_chance[1]) if enough else np.nan]
        )
    return accuracies


def queue():
    row = table("Set", "Labels a class", "Queue", "Random", "Random, twice as many")
    for name in SETS:
        rng = np.random.default_rng(SEED)
        means = np.mean([race(*picture_set(name), rng) for _ in range(QUEUE_DRAWS)], axis=0)
        for budget, accuracies in zip(BUDGETS, means, strict=True):
            row(name, str(budget), *accuracies)


def main():
    parts = ("surveys", "pictures", "queue")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "surveys" in options.parts:
        surveys()
    if not REAL_DATA.is_dir():
        print("\nThe public picture sets are absent; SIGSIFT_TEST_DATA names their folder.")
        return
    for part in (pictures, queue):
        if part.__name__ in options.parts:
            part()


if __name__ == "__main__":
    main()
