"""How well clusters agree with known classes."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike


def naming_accuracy(truth: ArrayLike, labels: ArrayLike, at_most: int = 15) -> float:
    """The share of items rightly named by naming each of the largest clusters after its majority.

    Noise (-1) and the items of smaller clusters stay unnamed, and count as wrong.
    """
    truth, labels = np.asarray(truth), np.asarray(labels)
    largest = Counter(labels[labels >= 0].tolist()).most_common(at_most)
    right = sum(max(Counter(truth[labels == cluster].tolist()).values()) for cluster, _ in largest)
    return right / max(len(labels), 1)
