"""Drawing a few labels from known classes, spreading them, and scoring the other items."""

import numpy as np

from sigsift.identify.spreading import Taught, spread


def random_labels(classes, each, rng):
    return np.concatenate([rng.choice(np.flatnonzero(classes == c), each, False) for c in np.unique(classes)])


def predict(geometry, classes, rows):
    """Each item's class, or -1 for unknown, and its probabilities. Every class must be among `rows`."""
    found = spread(geometry, Taught(rows, classes[rows], np.ones(len(rows), bool)))
    return np.where(found.unknown, -1, found.probabilities.argmax(axis=1)), found.probabilities


def balanced_accuracy(classes, predicted, scored):
    return np.mean(
        [np.mean(predicted[scored][classes[scored] == c] == c) for c in np.unique(classes[scored])]
    )
