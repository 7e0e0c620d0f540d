"""Frequency ranges that are zapped in observation after observation."""

from collections.abc import Iterable, Sequence

import numpy as np

_LEAST_SHARE = 0.5
_LEAST_COUNT = 2
_DIGITS = 6
"""Edges in MHz that agree to 1 Hz are the same edge."""


def stretches(chosen: np.ndarray) -> list[list[int]]:
    """The first and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return (edges.reshape(-1, 2) - [0, 1]).tolist()


def persistent_bands(groups: Iterable[Sequence[np.ndarray]]) -> list[tuple[float, float]]:
    """The ranges zapped in half of the observations of some group that cover them, and in more than one.

    An observation is (3, channels): each channel's lower edge, its upper edge, and 1 if it is zapped.
    A lone observation in all has only itself to go by.
    """
    sized = [(np.hstack(group).round(_DIGITS), len(group)) for group in groups]
    if not sized:
        return []
    least = min(_LEAST_COUNT, sum(count for _, count in sized))
    edges = np.unique(np.concatenate([channels[:2].ravel() for channels, _ in sized]))
    persistent = np.zeros(len(edges), bool)
    for (low, high, zapped), _ in sized:
        covered, hit = (_depth(edges, low[chosen], high[chosen]) for chosen in (zapped >= 0, zapped > 0))
        persistent |= hit >= np.maximum(_LEAST_SHARE * covered, least)
    return [(float(edges[first]), float(edges[last + 1])) for first, last in stretches(persistent)]


def _depth(edges: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """How many of the ranges cover the gap that follows each edge."""
    return np.sort(low).searchsorted(edges, "right") - np.sort(high).searchsorted(edges, "right")
