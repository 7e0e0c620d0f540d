"""The Fourier transform of a fold's profiles, from which its pictures and its features both start."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigsift.readers.folding import phasors, to_spectra
from sigsift.signals import Fold


class Spectra(NamedTuple):
    harmonics: np.ndarray
    """complex64 (subints, channels, harmonics): dedispersed, in `unit`s, and without the baseline.
    Zero for a flagged profile."""
    baseline: np.ndarray
    """(subints, channels): each profile's mean, in the cube's units."""
    variance: np.ndarray
    """(subints, channels): of each profile over its bins, in `unit`s."""
    unit: float
    """The size of the data, whose squares float32 might not hold."""
    turn: np.ndarray
    """(channels, harmonics): the `phasors` that dedispersed them."""

    @property
    def parts(self) -> np.ndarray:
        """The harmonics as pairs of reals, which matrix products handle far more quickly."""
        return self.harmonics.view(np.float32)


@dataclass(frozen=True)
class TransformedFold(Fold):
    """A fold that is transformed only once. Its cube must not be changed."""

    @cached_property
    def spectra(self) -> Spectra:
        return _transform(self)


def spectra_of(fold: Fold) -> Spectra:
    """The fold must have a cube."""
    return fold.spectra if isinstance(fold, TransformedFold) else _transform(fold)


def sum_of_channels(spectra: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(subints, harmonics) of complex64 `spectra`, for float32 `weights` (subints, channels)."""
    return (weights[:, None] @ spectra.view(np.float32))[:, 0].view(np.complex64)


def sum_of_subints(spectra: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As `sum_of_channels`, but (channels, harmonics)."""
    return sum_of_channels(spectra.transpose(1, 0, 2), weights.T)


def dispersion_shifts(fold: Fold, channels: int) -> np.ndarray:
    """(channels,): how late dispersion makes the pulse, as a share of the bins; zero where unknown."""
    delay = fold.delay_turns()
    if delay is None or not np.isfinite(delay).all():
        return np.zeros(channels)
    return ((delay + 0.5) % 1 - 0.5) / fold.turns


@np.errstate(all="ignore")
def _transform(fold: Fold) -> Spectra:
    assert fold.cube is not None and fold.weights is not None
    _, channels, bins = fold.cube.shape
    turn = phasors(np.zeros(channels) if fold.dedispersed else dispersion_shifts(fold, channels), bins)
    harmonics = to_spectra(fold.cube)
    baseline = harmonics[..., 0].real / bins**0.5
    harmonics[fold.weights <= 0] = 0
    parts = harmonics.view(np.float32)
    size = max(float(parts.max()), -float(parts.min()))
    unit = size if size > 1e-30 else 1.0
    scaled = turn / np.float32(unit)
    scaled[:, 0] = 0
    harmonics *= scaled
    # Parseval: every harmonic but the one at half the sampling rate stands for two.
    energy = 2 * np.vecdot(parts, parts) - (1 - bins % 2) * parts[..., -2] ** 2
    return Spectra(harmonics, baseline, energy / bins, unit, turn)
