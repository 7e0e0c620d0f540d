"""The automatic mask: every profile that holds more than noise and the pulse."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.residual import mean_square
from sigsift.masks.evidence import calibrated, likeness, loudness, structure
from sigsift.masks.fitting import Cube
from sigsift.masks.residue import Residue, residue
from sigsift.masks.runs import raised_runs
from sigsift.masks.skirts import with_skirts
from sigsift.readers.folding import rotate
from sigsift.signals import Fold

_ALONE = 4.0
_IN_SUM = 5.0
"""The sigmas that condemn a profile by itself, and a whole row by its sum."""
_RUN_GAIN = 11.0
_LEAST_BINS = 4
_LEAST_KEPT = 0.02


@dataclass(frozen=True)
class Findings:
    """Both are (subints, channels), and empty where the file's weight is zero already."""

    bad: np.ndarray
    power: np.ndarray
    """What interference adds to each bad profile's variance, in units of the noise's."""


def find_interference(fold: Fold) -> Findings:
    """The fold must have a cube. A constant profile is bad: it is a dropout, and only dilutes the rest."""
    assert fold.cube is not None and fold.weights is not None
    if fold.cube.shape[2] < _LEAST_BINS:
        return Findings(np.zeros(fold.weights.shape, bool), np.zeros(fold.weights.shape))
    cube = Cube.of(fold)
    bad, power = fold.weights > 0, np.zeros(fold.weights.shape)
    if cube.live.any() and _photon_counts(cube):
        bad[:] = False
    elif cube.live.any():
        left = residue(cube, cube.live, first=True)
        found = _disturbed(cube, left, faint=False)
        if (cube.live & ~found).any():
            left = residue(cube, cube.live & ~found)
            found = _disturbed(cube, left, faint=True)
        found = _sparing_the_quietest(found, left.variance, cube.live)
        bad[cube.index] &= found | ~cube.live
        power[cube.index] = np.maximum(left.variance - 1, 0.01) * found
    return Findings(bad, power + 0.01 * (bad & (power == 0)))


def _photon_counts(cube: Cube) -> bool:
    """Whether most bins are empty. Every photon would then look like interference."""
    sample = cube.values[cube.live][:: cube.live.sum() // 256 + 1]
    above = sample - sample.min(axis=1, keepdims=True)
    return bool(np.median(np.mean(above < 1e-5 * above.max(axis=1, keepdims=True), axis=1)) > 0.5)


def _disturbed(cube: Cube, left: Residue, faint: bool) -> np.ndarray:
    """With `faint`, also what shows only in many profiles together, which needs the pulse well removed."""
    live = cube.live
    loud = loudness(left.variance, left.count)
    quiet = live & (loud < 3)
    loud = calibrated(loud, quiet)
    bad = live & (np.maximum(loud, calibrated(structure(left.values), quiet)) > _ALONE)
    if faint:
        bad |= live & left.raised
        for _ in range(2):
            rest = np.where(live & ~bad, loud, np.nan)
            bad |= (raised_runs(rest.T, _RUN_GAIN).T | raised_runs(rest, _RUN_GAIN)) & (rest > -1)
        bad |= _shared(left.faint, live & ~bad)
        if cube.dedispersed and cube.delays.any():
            bad |= _shared(rotate(left.faint, -cube.delays), live & ~bad)
        bad |= _shared(left.faint.transpose(1, 0, 2), (live & ~bad).T).T
    return with_skirts(bad, live, left, loud)


def _shared(values: np.ndarray, open_: np.ndarray) -> np.ndarray:
    """The `open_` profiles that share a waveform with others in their row, which shows in the row's sum."""
    values, count = values * open_[..., None], open_.sum(axis=1)
    sums = values.sum(axis=1) / np.sqrt(np.maximum(count, 1), dtype=np.float32)[:, None]
    tests = loudness(mean_square(sums), sums.shape[1] - 1), structure(sums)
    suspect = (np.maximum(*(calibrated(test, count > 0) for test in tests)) > _IN_SUM) & (count > 1)
    found = np.zeros_like(open_)
    for row in np.flatnonzero(suspect):
        others = sums[row] - values[row] / np.sqrt(count[row])
        match = np.where(open_[row], likeness(values[row], others), np.nan)
        found[row] = raised_runs(match[None], _RUN_GAIN)[0]
    return found & open_


def _sparing_the_quietest(bad: np.ndarray, variance: np.ndarray, live: np.ndarray) -> np.ndarray:
    """Where nearly everything is disturbed, the least disturbed profiles are the best there is."""
    if (live & ~bad).sum() > _LEAST_KEPT * live.sum():
        return bad
    return bad & (variance > 2 * np.quantile(variance[live], 0.1))
