"""What an autoencoder is shown of an item: (views, layers, side, side), with row 0 at the top.

A plain picture is uint8 and has one layer. A fold's pictures of significance are float16, in sigmas.
"""

from typing import Any, Literal

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.levels import middle, peaks, quantile
from sigsift.features.pictures import unit_square
from sigsift.features.residual import Residual, residual
from sigsift.signals import Fold
from sigsift.views import VIEWERS
from sigsift.views.fold_arrays import collapse
from sigsift.views.resample import resize, unit_range

Views = Literal["together", "phase-time", "phase-frequency"]
VIEW_NAMES = ("phase-time", "phase-frequency", "time-frequency")
LAYER_NAMES = ("level", "power", "tones", "missing")
PUBLISHED_SIDE = 224
_PLAIN_SIDE = 64
_SIDE = 24
_MISSING = 60.0
"""Data that are wholly dead count as this many sigmas."""
_LOUDEST = 6e4
"""What float16 holds."""


def pictures_of(signal: Any, views: Views, published: bool) -> np.ndarray:
    """Of a signal or of a bare (rows, columns) picture. `published` asks for the paper's pictures."""
    chosen = slice(None) if views == "together" else [VIEW_NAMES.index(views)]
    if isinstance(signal, Fold):
        return (_published(signal) if published else _significance(signal))[chosen]
    if views != "together":
        raise SigSiftError(f"Only folds have a {views} view. Use --set views=together.")
    plane = (
        signal if isinstance(signal, np.ndarray) else VIEWERS[type(signal).__name__.lower()]().plane(signal)
    )
    return _bytes(_min_max(plane) if published else unit_square(plane, _PLAIN_SIDE))[None, None]


def _published(fold: Fold) -> np.ndarray:
    collapsed = collapse(fold)
    return _bytes(
        np.array([[_min_max(plane[::-1])] for plane in (collapsed.phase_time, collapsed.phase_freq)])
    )


def _min_max(plane: np.ndarray) -> np.ndarray:
    plane = resize(plane, (PUBLISHED_SIDE, PUBLISHED_SIDE))
    known = plane[np.isfinite(plane)]
    if not known.size or not np.ptp(known):
        return np.zeros_like(plane)
    return unit_range(plane, (known.min(), known.max()))


def _bytes(pictures: np.ndarray) -> np.ndarray:
    return np.rint(255 * pictures).astype(np.uint8)


def _significance(fold: Fold) -> np.ndarray:
    """The cube without its pulse, seen along each of its axes."""
    if fold.planes is None or fold.cube is not None:
        views = _projections(fold)
    else:
        by_time, by_band = fold.planes
        views = [_projections(_as_cube(by_time[:, None]))[0], _projections(_as_cube(by_band[None]))[1]]
        views.append([np.zeros((1, 1))] * len(LAYER_NAMES))
    squares = [[_square(layer[::-1]) for layer in view] for view in views]
    return np.nan_to_num(np.clip(squares, 0, _LOUDEST)).astype(np.float16)


def _projections(fold: Fold) -> list[list[np.ndarray]]:
    from scipy import fft

    left = residual(fold)
    values, live = left.values, left.live
    bins = values.shape[2]
    squares, harmonics = values**2, np.abs(fft.rfft(values)[..., 1 : max(2, (bins + 1) // 2)]) ** 2 / bins
    power = squares.mean(axis=2)
    missing = (np.asarray(fold.weights) > 0) & (~live | (power < np.exp(-1 - 3 * np.sqrt(2 / bins))))
    views = []
    for axis in (1, 0):
        count = np.maximum(live.sum(axis=axis), 1)[:, None]
        share = missing.mean(axis=axis)[:, None]
        views.append(
            [
                np.abs(values.sum(axis=axis)) / np.sqrt(count) - 0.8,
                _excess(squares.sum(axis=axis) / count, count),
                _tones(harmonics.sum(axis=axis) / count, 2 * count),
                _MISSING * np.maximum(share - 0.06, 0),
            ]
        )
    # A tone is faint in one profile, so it is sought at the harmonic where the whole fold has its clearest.
    tone = _tones(harmonics.mean(axis=(0, 1))[None], 1).argmax() if bins > 1 else 0
    tones = (
        _tones(harmonics.reshape(live.size, -1), 2)[:, tone].reshape(live.shape) if bins > 1 else 0 * power
    )
    missing = _MISSING * missing * (missing.mean() > 0.03)
    views.append([layer.T for layer in (_offsets(left), _excess(power, bins), tones, missing)])
    return [[*map(_with_lines, view[:3]), view[3]] for view in views]


def _excess(power: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """The sigmas by which a mean of squares exceeds 1, in Fisher's approximation. It grows as an amplitude."""
    return np.sqrt(2 * freedom) * (np.sqrt(power) - 1)


def _tones(spectra: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """How far each harmonic stands above those on both sides of it."""
    padded = np.pad(spectra, [(0, 0), (3, 3)], mode="edge")
    sides = np.maximum(padded[:, :-6] + padded[:, 1:-5], padded[:, 5:-1] + padded[:, 6:]) / 2
    return _excess(spectra / np.maximum(sides, 1), freedom)


def _offsets(left: Residual) -> np.ndarray:
    """(subints, channels): narrow peaks of the baseline, which interference without a pattern leaves."""
    used, offsets = left.live.any(axis=0), np.zeros(left.live.shape)
    if used.any():
        level = quantile(np.where(left.live, left.baseline, np.nan)[:, used]) / middle(left.noise[used])
        offsets[:, used] = peaks(level, 0.1, 0.5)
    return offsets


def _with_lines(sigmas: np.ndarray) -> np.ndarray:
    """A line is as bright as its significance over its whole length, which its median gives."""
    rows, columns = (
        0.8 * np.sqrt(sigmas.shape[axis]) * (np.median(sigmas, axis=axis, keepdims=True) - 0.3)
        for axis in (1, 0)
    )
    return np.maximum(sigmas, np.maximum(rows, columns))


def _square(layer: np.ndarray) -> np.ndarray:
    """Shrinking keeps the brightest of each cell, and stretching repeats."""
    for axis, size in enumerate(layer.shape):
        layer = np.maximum.reduceat(layer, np.arange(_SIDE) * size // _SIDE, axis)
    return layer


def _as_cube(plane: np.ndarray) -> Fold:
    weights = np.isfinite(plane).all(axis=2).astype(np.float32)
    return Fold(np.nan_to_num(plane).astype(np.float32), weights, dedispersed=True)
