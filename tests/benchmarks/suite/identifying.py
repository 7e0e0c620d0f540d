"""Spreading five labels a class; and training on half of the items, then judging the other half."""

from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from sigsift.features.graph import neighbour_graph
from sigsift.identify.geometry import geometry_of
from sigsift.identify.learners import LEARNERS, Examples
from sigsift.identify.scoring import held_out_folds
from sigsift.pipeline.lessons import thinned
from sigsift.progress import Context
from tests.benchmarks.few_labels import predict
from tests.benchmarks.suite import items
from tests.benchmarks.suite.features import embedded
from tests.benchmarks.suite.harness import Case, main


def linked(order):
    given = items.digits(order)
    rows = np.concatenate([np.flatnonzero(given.classes == code)[:5] for code in np.unique(given.classes)])
    return given, neighbour_graph(given.vectors, 15), rows


def spread(linked):
    given, graph, rows = linked
    return predict(geometry_of(given.vectors, graph), given.classes, rows)[0]


def label_spreading(linked):
    given, graph, rows = linked
    labels = np.where(np.isin(np.arange(len(given.classes)), rows), given.classes, -1)
    model = LabelSpreading(lambda *_: graph.affinity(10), alpha=0.99, max_iter=1000)
    return model.fit(given.vectors, labels).transduction_


def spread_score(linked, named):
    given, _, rows = linked
    return f"accuracy {np.delete(named == given.classes, rows).mean():.2f}"


def learn(name, settings, given):
    learner, half, rows = LEARNERS[name](**settings), len(given.classes) // 2, given.vectors
    if rows is None:
        features, preparation = learner.front(given.signals[:half])
        rows = embedded(features, given, preparation)
    chosen = thinned(given.classes[:half], learner.most)
    classes, codes = np.unique(given.classes[chosen], return_inverse=True)
    fitted = learner.fit(Examples(rows[chosen], codes, held_out_folds(codes, chosen)), Context())
    verdicts = [learner.judge(fitted.weights, rows[at : at + 1024]) for at in range(half, len(rows), 1024)]
    return np.append(classes, -1)[np.concatenate([each.named for each in verdicts])]


def stock(estimator, given):
    """On as many examples as SigSift takes. It neither scores itself nor looks for unknowns."""
    half = len(given.classes) // 2
    chosen = thinned(given.classes[:half], LEARNERS["features"].most)
    return estimator.fit(given.vectors[chosen], given.classes[chosen]).predict(given.vectors[half:])


def case(name, count, unit, make, rivals=None, **settings):
    def command(given):
        root = given.analysed().stored.root
        return ["train", "set", "model", "--method", name, "-w", root] + [
            f"--set={key}={value}" for key, value in settings.items()
        ]

    def score(given, named):
        return f"accuracy {np.mean(named == given.classes[-len(named) :]):.2f}"

    return Case(count, unit, make, partial(learn, name, settings), score, rivals or {}, command, 20)


STOCK = {"SVC with probabilities": SVC(probability=True), "LogisticRegression": LogisticRegression()}
CASES = {
    "spreading": Case(
        50_000, "vectors", linked, spread, spread_score, {"LabelSpreading": label_spreading}, least=500
    ),
    "features": case(
        "features", 20_000, "vectors", items.digits, {k: partial(stock, v) for k, v in STOCK.items()}
    ),
    "emitter": case("emitter", 1000, "bursts", items.bursts, draws=5000),
    "emitter-cnn": case("emitter-cnn", 500, "bursts, 2 epochs", items.bursts, epochs=2),
    "solar-cnn": case("solar-cnn", 200, "spectrograms, 2 epochs", items.spectrograms, epochs=2),
}

if __name__ == "__main__":
    main("Identification", CASES)
