"""Least squares with no negative amounts."""

import numpy as np
from scipy.linalg import lapack

_EXCHANGES = 3


def solve(gram: np.ndarray, target: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Nearly the x >= 0 that minimises x.gram.x / 2 - target.x, from a guess at which are not 0.

    Block pivoting. After a few exchanges, amounts may only leave, so that it cannot cycle.
    Raises `LinAlgError` unless `gram` is positive definite on those that it tries.
    """
    exchanges = 0
    while True:
        amounts, chosen = np.zeros(len(target)), np.flatnonzero(free)
        if len(chosen):
            _, amounts[chosen], failed = lapack.dposv(
                gram[chosen].take(chosen, axis=1).T, target[chosen], 1, 1
            )
            if failed:
                raise np.linalg.LinAlgError
        wanted = amounts > 0
        if (exchanges := exchanges + 1) <= _EXCHANGES:
            wanted |= ~free & (target > gram @ amounts)
        if (wanted == free).all():
            return amounts
        free = wanted
