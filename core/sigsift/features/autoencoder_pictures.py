"""What an autoencoder is shown of an item: (views, layers, side, side), with row 0 at the top.

A plain picture is uint8 and has one layer. A fold's pictures of significance are float16, in sigmas.
"""

from typing import Any, Literal

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.levels import middle, peaks, quantile
from sigsift.features.pictures import unit_square
from sigsift.features.residual import Residual, residual
from sigsift.features.rfi_cubes import cubes_of
from sigsift.readers.folding import rotate
from sigsift.signals import Fold
from sigsift.views import VIEWERS
from sigsift.views.fold_arrays import collapse, dispersion_shifts
from sigsift.views.resample import resize, unit_range

Views = Literal["together", "phase-time", "phase-frequency"]
VIEW_NAMES = ("phase-time", "phase-frequency", "time-frequency")
LAYER_NAMES = ("level", "power", "tones", "missing")
PUBLISHED_SIDE = 224
_PLAIN_SIDE = 48
_SIDE = 24
_MISSING = 60.0
"""Data that are wholly dead count as this many sigmas."""
_USUALLY_MISSING = 0.05
"""The share that a few dead channels make up."""
_DRIFT = 0.35
"""The sigmas by which a whole line may be off, as the noise is only estimated."""
_LOUDEST = 6e4
"""What float16 holds."""


def pictures_of(signal: Any, views: Views, published: bool) -> np.ndarray:
    """Of a signal or of a bare (rows, columns) picture. `published` asks for the paper's pictures."""
    chosen = slice(None) if views == "together" else [VIEW_NAMES.index(views)]
    if isinstance(signal, Fold):
        return (_published(signal) if published else _significance(signal))[chosen]
    if views != "together":
        raise SigSiftError(f"Only folds have a {views} view. Use --set views=together.")
    plane = _plane(signal)
    return _bytes(_min_max(plane) if published else unit_square(plane, _PLAIN_SIDE))[None, None]


def _plane(signal: Any) -> np.ndarray:
    if (kind := type(signal).__name__.lower()) in VIEWERS.names:
        return VIEWERS[kind]().plane(signal)
    if np.ndim(signal) != 2 or not np.size(signal):
        raise SigSiftError(
            f"Each item must be a picture of rows and columns; got the shape {np.shape(signal)}."
        )
    return np.asarray(signal)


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
    views, *by_band = map(_projections, cubes_of(fold))
    if by_band:  # A candidate file holds two planes, and no cube.
        views[1:] = [by_band[0][1], [np.zeros((1, 1))] * len(LAYER_NAMES)]
    squares = [[_square(layer[::-1]) for layer in view] for view in views]
    return np.nan_to_num(np.clip(squares, 0, _LOUDEST)).astype(np.float16)


def _projections(fold: Fold) -> list[list[np.ndarray]]:
    """For each view its layers, in the cube's own resolution."""
    left = residual(fold)
    values, live, bins = _as_received(fold, left.values), left.live, left.values.shape[2]
    squares, harmonics = values**2, _harmonics(values)
    power = squares.mean(axis=2)
    # Quiet is a variance below 1/e of the noise's by three standard errors.
    missing = (np.asarray(fold.weights) > 0) & (~live | (power < np.exp(-1 - 3 * np.sqrt(2 / bins))))
    views = []
    for axis in (1, 0):
        count = np.maximum(live.sum(axis=axis), 1)[:, None]
        level = values.sum(axis=axis) / np.sqrt(count)
        tones = np.maximum(
            _tones(harmonics.sum(axis=axis) / count, 2 * count), _tones(_harmonics(level), 2) - 0.5
        )
        lost = np.maximum(missing.mean(axis=axis)[:, None] - _USUALLY_MISSING, 0)
        views.append([np.abs(level) - 0.8, _excess(squares.sum(axis=axis) / count, count), tones, lost])
    # One profile is too noisy to search, so it is read at its subint's peak and at the fold's clearest tone.
    at_peak = values[np.arange(len(values)), :, values.sum(axis=1).argmax(axis=1)]
    at_tone = _tones(harmonics, 2)[..., _tones(harmonics.mean(axis=(0, 1)), 1).argmax()]
    lost = missing * (missing.mean() > _USUALLY_MISSING)
    views.append([layer.T for layer in (at_peak + _offsets(left), _excess(power, bins), at_tone, lost)])
    return [[*map(_with_lines, layers), _MISSING * lost] for *layers, lost in views]


def _as_received(fold: Fold, values: np.ndarray) -> np.ndarray:
    """Dedispersion smears interference, which has no delay. It is undone where that sharpens the picture."""
    if not fold.dedispersed or not (shifts := dispersion_shifts(fold, values.shape[1])).any():
        return values
    return max(values, rotate(values, -shifts), key=lambda cube: np.square(cube.sum(axis=1)).sum())


def _harmonics(values: np.ndarray) -> np.ndarray:
    """Fourier power along phase from the first harmonic up, which is 1 for noise."""
    from scipy import fft

    bins = max(values.shape[-1], 4)
    return np.abs(fft.rfft(values, bins)[..., 1 : (bins + 1) // 2]) ** 2 / bins


def _excess(power: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """The sigmas by which a mean of squares exceeds 1, by Fisher's rule. It grows as an amplitude."""
    return np.sqrt(2 * freedom) * (np.sqrt(power) - 1)


def _tones(spectra: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """How far each harmonic stands above those on both sides of it."""
    padded = spectra[..., np.arange(-3, spectra.shape[-1] + 3).clip(0, spectra.shape[-1] - 1)]
    sides = np.maximum(padded[..., :-6] + padded[..., 1:-5], padded[..., 5:-1] + padded[..., 6:]) / 2
    return _excess(spectra / np.maximum(sides, 1), freedom)


def _offsets(left: Residual) -> np.ndarray:
    """(subints, channels): narrow peaks of the baseline, which interference without a pattern leaves."""
    used, offsets = left.live.any(axis=0), np.zeros(left.live.shape)
    if used.any():
        level = quantile(np.where(left.live, left.baseline, np.nan)[:, used]) / middle(left.noise[used])
        offsets[:, used] = peaks(level, 0.1, 0.5)
    return offsets


def _with_lines(sigmas: np.ndarray) -> np.ndarray:
    """A line is as bright as its significance over its whole length. A dot does not count as one."""
    shown, clipped = sigmas, sigmas.clip(-3, 3)
    for axis, length in enumerate(sigmas.shape):
        level = np.maximum(np.median(sigmas, axis, keepdims=True), clipped.mean(axis, keepdims=True))
        shown = np.maximum(shown, 0.9 * np.sqrt(length) * (level - _DRIFT))
    return shown


def _square(layer: np.ndarray) -> np.ndarray:
    """Shrinking keeps the brightest of each cell, and stretching repeats."""
    for axis, size in enumerate(layer.shape):
        layer = np.maximum.reduceat(layer, np.arange(_SIDE) * size // _SIDE, axis)
    return layer
