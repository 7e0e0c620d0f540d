"""How unlike each class a pulse is, measured against examples with as much noise as it has."""

import numpy as np

from sigsift.features.emitter import EmitterDescriptors
from sigsift.identify.geometry import distances
from sigsift.identify.learners import Weights
from sigsift.identify.scoring import held_out_folds
from sigsift.identify.windows import fixed_noise, lowered, snr_of, white_noise
from sigsift.progress import Context
from sigsift.signals import IQ

_RUNGS = np.array([230.0, 500.0, 1500.0])
"""Energies, in units of the noise's power, at which examples are kept: from -6.5 dB over 1,024 samples."""
_SLACK = 1.15
_COPIES = 40
"""Noisy examples of each class on each rung."""
_SHRINKAGE = 2.0
_CARRIER_SCALE = 0.1
_FEW = 2
"""A class's own distances count for as much as all classes' once it has this many examples."""


def descriptions(windows: np.ndarray) -> np.ndarray:
    return np.stack([EmitterDescriptors().describe(IQ(window)) for window in windows])


def descriptor_vectors(rows: np.ndarray) -> np.ndarray:
    """Rows of `EmitterDescriptors` as the waveform's sketch and the carrier, in one unit."""
    carriers = rows[:, -3:-1].sum(axis=1, dtype=np.float64) / rows[:, -1]
    return np.column_stack([rows[:, :-3], carriers / _CARRIER_SCALE])


def build_ladder(
    windows: np.ndarray, codes: np.ndarray, groups: np.ndarray, top: float, context: Context
) -> dict[str, np.ndarray]:
    """For each SNR up to `top`: the classes' centres, and how far from them their held-out members lie."""
    rng, size = np.random.default_rng(context.seed), windows.shape[1]
    levels = np.append(_RUNGS[top * size > _RUNGS * 1.5] / size, top)
    members = [rng.permutation(np.flatnonzero(codes == code))[:_COPIES] for code in np.unique(codes)]
    chosen, fold = np.concatenate(members), np.full(len(codes), -1)
    fold[chosen] = held_out_folds(codes[chosen], groups[chosen]).fold
    rows = np.concatenate([np.resize(part, _COPIES) for part in members])
    snr, counts, rungs = snr_of(windows[rows]), np.bincount(codes[fold >= 0], minlength=len(members)), []
    for done, level in enumerate(levels):
        context.progress.step("Measuring the classes", done, len(levels))
        noisy = lowered(windows[rows], snr, level, white_noise((len(rows), size), rng))
        rungs.append(_rung(descriptor_vectors(descriptions(noisy)), codes[rows], fold[rows], counts))
    stacked = {name: np.stack([rung[name] for rung in rungs]).astype(np.float32) for name in rungs[0]}
    return stacked | {"levels": levels}


def _space(vectors: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A transform that shrinks the directions in which classmates differ, and the centres after it."""
    centres = np.stack([vectors[codes == code].mean(axis=0) for code in np.unique(codes)])
    strays = vectors - centres[codes]
    variances, axes = np.linalg.eigh(strays.T @ strays)
    transform = axes / np.sqrt(_SHRINKAGE + variances / (variances.mean() or 1))
    return transform, centres @ transform


def _rung(vectors: np.ndarray, codes: np.ndarray, fold: np.ndarray, counts: np.ndarray) -> Weights:
    own = np.full(len(codes), np.nan)
    for out in (fold == number for number in np.unique(fold[fold >= 0])):
        transform, centres = _space(vectors[~out], codes[~out])
        own[out] = np.linalg.norm(vectors[out] @ transform - centres[codes[out]], axis=1)
    transform, centres = _space(vectors, codes)
    by_class = np.ma.masked_invalid(own.reshape(len(centres), -1))
    # With nothing held out, a class is taken to reach about halfway to the next.
    apart = distances(centres, centres)[~np.eye(len(centres), dtype=bool)]
    guess = float(apart.min(initial=1)) / 3
    trust = counts / (counts + _FEW)
    usual, spread = (
        trust * each.filled(0) + (1 - trust) * (each.mean() if each.count() else otherwise)
        for each, otherwise in ((by_class.mean(axis=1), guess), (by_class.std(axis=1), guess / 4))
    )
    return {"transform": transform, "centres": centres, "usual": usual, "spread": spread + 1e-3}


def strangeness(ladder: Weights, windows: np.ndarray, snr: np.ndarray) -> np.ndarray:
    """(items, classes): distance from each class beyond its members' usual, in their standard deviations.

    It is 0 for a pulse below the lowest rung, of which too little can be seen.
    """
    rungs = np.searchsorted(ladder["levels"], snr * _SLACK) - 1
    found = np.zeros((len(windows), ladder["usual"].shape[1]), np.float32)
    for rung in np.unique(rungs[rungs >= 0]):
        on = rungs == rung
        noisy = lowered(windows[on], snr[on], ladder["levels"][rung], fixed_noise(windows.shape[1], 1))
        vectors = descriptor_vectors(descriptions(noisy)) @ ladder["transform"][rung]
        apart = distances(vectors, ladder["centres"][rung])
        found[on] = np.maximum(apart - ladder["usual"][rung], 0) / ladder["spread"][rung]
    return found
