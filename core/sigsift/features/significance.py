"""A fold as small pictures of how far each place departs from noise, in sigmas, with the pulse removed."""

import numpy as np

from sigsift.features.levels import quantile
from sigsift.features.residual import Residual, mean_square, phasors, residual
from sigsift.features.rfi_cubes import cubes_of
from sigsift.features.rfi_offsets import baseline_offsets
from sigsift.signals import Fold

SIDE = 32
LAYERS = {
    "phase-time": ("Phase-time", "Fourier power against time"),
    "phase-frequency": ("Phase-frequency", "Fourier power against frequency"),
    "dynamic": ("Time-frequency, excess", "Time-frequency, loss"),
}
_MOST = 1000.0
_LINE_GAIN = 2.5
"""A line's median is sqrt(length) / 1.25 times as significant as its pixels. Gain errors of a few
per cent are lines too, so no more than this is claimed."""


def significance(fold: Fold) -> np.ndarray:
    """float32 (views, layers, SIDE, SIDE), in the order of `LAYERS`. All grow in step with amplitude."""
    pictures = [_of_cube(cube) for cube in cubes_of(fold)]
    if len(pictures) == 1:
        return pictures[0]
    by_time, by_band = pictures
    return np.stack([by_time[0], by_band[1], np.maximum(by_time[2], by_band[2])])


def _of_cube(fold: Fold) -> np.ndarray:
    from scipy import fft

    assert fold.cube is not None and fold.weights is not None
    left = residual(fold)
    _, channels, bins = left.values.shape
    values, spectra = left.values, fft.rfft(left.values, norm="ortho")
    if fold.dedispersed and fold.dm and (delay := fold.delay_turns()) is not None:
        # Interference is not dispersed, so it is straight only as it was received.
        spectra *= phasors(-delay, fold.turns, channels, bins)
        values = fft.irfft(spectra, bins, norm="ortho")
    power = mean_square(values)
    spectra *= (1 / np.sqrt(np.maximum(power, 1)))[..., None]
    views = [_along_phase(values, spectra, left.live, axis) for axis in (1, 0)]
    views.append(_dynamic(left, power, fold.weights > 0))
    return np.array([[_pooled(layer) for layer in view] for view in views], np.float32).clip(0, _MOST)


def _along_phase(values: np.ndarray, spectra: np.ndarray, live: np.ndarray, axis: int) -> list[np.ndarray]:
    """The cube summed along an axis, as amplitude or as power if that shows more; and its Fourier lines."""
    from scipy import ndimage

    count = np.maximum(live.sum(axis), 1).astype(np.float32)[:, None]
    summed = np.abs(values.sum(axis)) / np.sqrt(count)
    picture = np.maximum(summed, _sigmas(np.square(values).sum(axis) / count, count))
    harmonics = (np.square(spectra.real) + np.square(spectra.imag)).sum(axis)[:, 1:] / count
    if harmonics.shape[1] < 4:
        return [picture, np.zeros((1, 1))]
    floor = np.maximum(ndimage.median_filter(harmonics, (1, 5), mode="nearest"), 1)
    lines = _sigmas(harmonics / floor, 2 * count)
    return [picture, np.maximum(lines, _lasting(lines))]


def _dynamic(left: Residual, power: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Profiles that are too loud, and those that are too quiet or dead without being flagged."""
    bins = left.values.shape[2]
    if left.live.any():
        power = power + np.square(baseline_offsets(left))
    sigmas = np.where(wanted, _sigmas(power, bins), 0)
    excess = np.maximum(sigmas, np.maximum(_lasting(sigmas), _lasting(sigmas.T).T))
    return [excess, -sigmas]


def _sigmas(ratio: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """The signed root of the likelihood ratio of a variance that is `ratio` times the expected one."""
    ratio = np.maximum(ratio, 1e-3)
    return np.sign(ratio - 1) * np.sqrt(freedom * np.maximum(ratio - 1 - np.log(ratio), 0))


def _lasting(sigmas: np.ndarray) -> np.ndarray:
    """(1, columns): what most of a column shares."""
    return quantile(sigmas)[None] * min(max(np.sqrt(len(sigmas)) / 1.25, 1), _LINE_GAIN)


def _pooled(layer: np.ndarray) -> np.ndarray:
    """The greatest value in each cell, so that a line one channel wide keeps its height."""
    for axis, length in enumerate(layer.shape):
        layer = np.maximum.reduceat(layer, np.arange(SIDE) * length // SIDE, axis)
    return layer
