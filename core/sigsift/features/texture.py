"""Texture and shape of a picture, from a bank of oriented filters. Nothing is learned or downloaded."""

import functools
from dataclasses import dataclass

import numpy as np

from sigsift.features.base import Features, FeatureSet
from sigsift.features.pictures import standardised, unit_square
from sigsift.features.reduce import principal_components
from sigsift.progress import Context

_SIZE = 64
_SCALES, _ANGLES = 5, 6
_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.995])
_LAGS = [1, 2, 4, 8, 16, 32]
_COMPONENTS = 32
_WHITENING = 0.3
"""Components are divided by this power of their spread, so that overall contrast does not drown the rest."""


@dataclass(frozen=True)
class TextureDescriptors(Features):
    """Quick measures of a picture's texture and layout. Needs no download."""

    kinds = ("image", "spectrogram", "fold", "iq")
    on_pictures = True

    def describe(self, signal: np.ndarray) -> np.ndarray:
        return np.concatenate(_groups(signal), dtype=np.float32)

    def combine(self, rows: np.ndarray, context: Context) -> FeatureSet:
        """Each group of descriptors counts equally, however many it has."""
        sizes = [len(group) for group in _groups(np.zeros((1, 1)))]
        weights = np.repeat(np.power(sizes, -0.5), sizes).astype(np.float32)
        vectors = principal_components(standardised(rows, 1e-3) * weights, _COMPONENTS)
        return FeatureSet(vectors / (vectors.std(axis=0) + np.float32(1e-3)) ** _WHITENING)


def _groups(picture: np.ndarray) -> list[np.ndarray]:
    fine = unit_square(picture, 2 * _SIZE)
    coarse = _halved(fine)
    transient = fine - np.median(fine, axis=1, keepdims=True)
    groups = [
        np.sqrt(_quantiles(coarse)),
        np.arcsinh(20 * _quantiles(_halved(transient))),
        *_filtered(coarse),
        np.concatenate([_profile(fine.mean(axis=1)), _profile(fine.mean(axis=0))]),
        _extent(fine),
        _correlation(coarse),
    ]
    return [group.ravel() for group in groups]


def _halved(values: np.ndarray) -> np.ndarray:
    return (values[::2, ::2] + values[1::2, ::2] + values[::2, 1::2] + values[1::2, 1::2]) / 4


def _quantiles(values: np.ndarray) -> np.ndarray:
    return np.sort(values, axis=None)[(_QUANTILES * values.size).astype(int)]


@functools.cache
def _filters() -> tuple[np.ndarray, np.ndarray]:
    """Log-Gabor filters (scales, angles, size, size) and rings (scales, size x size), an octave apart."""
    up, across = np.meshgrid(np.fft.fftfreq(_SIZE), np.fft.fftfreq(_SIZE), indexing="ij")
    octaves = np.log2(np.hypot(up, across) + 1e-9) + np.arange(_SCALES)[:, None, None]
    turned = np.angle((across + 1j * up) * np.exp(-1j * np.pi * np.arange(_ANGLES) / _ANGLES)[:, None, None])
    oriented = np.exp(-(((octaves[:, None] + 1.5) / 0.55) ** 2) / 2 - (turned / 0.35) ** 2 / 2)
    rings = np.exp(-(((octaves + 2) / 0.6) ** 2))
    return oriented.astype(np.float32), rings.reshape(_SCALES, -1).astype(np.float32)


def _filtered(values: np.ndarray) -> list[np.ndarray]:
    """Strength by scale; its share by angle; how sparse it is; its peak; and on what scales it varies."""
    from scipy import fft

    oriented, rings = _filters()
    response = np.abs(fft.ifft2(fft.fft2(values) * oriented, overwrite_x=True))
    flat = response.reshape(_SCALES, _ANGLES, -1)
    strength = np.log(flat.mean(axis=2) + 3e-4)
    by_scale = np.log(flat.mean(axis=(1, 2)) + 3e-4)
    rms = np.sqrt(np.vecdot(flat, flat) / _SIZE**2)
    envelope = response.sum(axis=1)
    power = np.abs(fft.fft2(envelope)).reshape(_SCALES, -1) ** 2
    varying = np.sqrt(power @ rings.T) / _SIZE**2 / (envelope.mean(axis=(1, 2))[:, None] + 1e-3)
    return [
        by_scale,
        strength - by_scale[:, None],
        np.log(rms + 3e-4) - strength,
        np.log(flat.max(axis=2) + 1e-3),
        np.log(varying[np.triu_indices(_SCALES)] + 1e-2),
    ]


def _profile(means: np.ndarray) -> np.ndarray:
    """How far row or column means stray, and how rough they are at each lag."""
    roughness = np.array([np.abs(means[lag:] - means[:-lag]).mean() for lag in _LAGS])
    return np.concatenate([np.arcsinh(50 * _quantiles(means - np.median(means))), np.log(roughness + 1e-3)])


def _extent(values: np.ndarray) -> np.ndarray:
    """Area, length and width of what stands above each of four levels, whichever way it points."""
    above = values - np.median(values)
    place = np.linspace(-1, 1, len(values), dtype=np.float32)
    found = []
    for level in (0.05, 0.25, 0.5, 0.8):
        mass = np.maximum(above - level * above.max(), 0)
        mass /= mass.sum() + 1e-6
        by_row, by_column = mass.sum(axis=1), mass.sum(axis=0)
        y, x = place - by_row @ place, place - by_column @ place
        yy, xx, xy = by_row @ y**2, by_column @ x**2, y @ mass @ x
        mean, split = (yy + xx) / 2, np.hypot((yy - xx) / 2, xy)
        found += [np.mean(mass > 0), mean + split, max(mean - split, 0)]
    return np.log(np.array(found) + 1e-4)


def _correlation(values: np.ndarray) -> np.ndarray:
    """The picture's likeness to itself when moved along each axis."""
    from scipy import fft

    likeness = fft.irfft2(np.abs(fft.rfft2(values - values.mean())) ** 2)
    return np.concatenate([likeness[0, _LAGS], likeness[_LAGS, 0]]) / (likeness[0, 0] + 1e-6)
