"""Stretches of a line whose values are raised, each too little to show by itself."""

import numpy as np

_LEVELS = np.array([0.5, 1.0, 2.0, 4.0])
_EDGE_COST = 3.5
"""In log likelihood, for starting or stopping within a line."""


def raised_runs(sigmas: np.ndarray, least_gain: float) -> np.ndarray:
    """The likeliest stretches in each row of `sigmas`, which is unit Gaussian noise where nothing is raised.

    A row gets the one level that fits it best, and no stretch unless that raises the log likelihood by
    `least_gain`. NaN says nothing either way. This is the Viterbi path of a two-state chain.
    """
    levels = _LEVELS[:, None]
    gains = np.nan_to_num(levels * np.minimum(sigmas, 5).T[:, None] - levels**2 / 2)
    lead, leads = np.zeros(gains.shape[1:]), np.empty_like(gains)
    for step, gain in enumerate(gains):
        lead = leads[step] = np.clip(lead, -_EDGE_COST, _EDGE_COST) + gain
    total = np.maximum(leads[:-1] - _EDGE_COST, 0).sum(axis=0) + np.maximum(lead, 0)
    rows = np.flatnonzero(total.max(axis=0) > least_gain)
    raised = np.zeros(sigmas.shape, bool)
    if len(rows):
        leads = leads[:, total.argmax(axis=0)[rows], rows]
        state = leads[-1] > 0
        for step in reversed(range(len(leads))):
            state = raised[rows, step] = np.where(np.abs(leads[step]) > _EDGE_COST, leads[step] > 0, state)
    return raised
