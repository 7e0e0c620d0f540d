"""How much noise a residual holds, and of which kind.

Noise on the visibilities reaches the image shaped by the beam. Noise added to the image is white.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft

from sigsift.restore.beam import Beam
from sigsift.views.medians import SIGMA_PER_MAD

FLOOR = 3e-6
"""The lowest noise that is believed, as a share of the peak: some tens of float32's rounding steps."""
_SAMPLE = 16384
_EMPTIEST = 0.15
"""The share of spatial frequencies, those least covered, at which white noise is measured."""


def spread(values: np.ndarray) -> float:
    """The standard deviation of the bulk of some values, about their median."""
    sample = values.ravel()[:: 1 + 2 * (values.size // (2 * _SAMPLE))]
    return SIGMA_PER_MAD * float(np.median(np.abs(sample - np.median(sample))))


class Noise(NamedTuple):
    """Variances of a pixel."""

    shaped: float
    white: float


@dataclass(frozen=True)
class Gauge:
    """Compares an image's power spectrum, averaged over nine overlapping tiles, with the beam's coverage."""

    beam: Beam

    def _tiles(self, image: np.ndarray) -> np.ndarray:
        size = [length // 2 for length in image.shape]
        return np.lib.stride_tricks.sliding_window_view(image, size)[:: size[0] // 2, :: size[1] // 2]

    @cached_property
    def _windows(self) -> np.ndarray:
        known = self._tiles(self.beam.known)
        windows = known * np.outer(*(np.hanning(n + 2)[1:-1] for n in known.shape[2:]))
        return (windows / np.linalg.norm(windows.ravel())).astype(np.float32)

    def power(self, image: np.ndarray) -> np.ndarray:
        """At each spatial frequency. White noise gives its variance everywhere."""
        return (np.abs(fft.rfft2(self._tiles(image) * self._windows)) ** 2).sum(axis=(0, 1))

    def _blurred(self, grid: tuple[int, ...]) -> np.ndarray:
        """The beam's spectrum on a grid, as the windows blur it. Only its middle counts."""
        sizes = self._windows.shape[2:]
        doubled = [2 * n for n in sizes]
        overlap = fft.irfft2((np.abs(fft.rfft2(self._windows, doubled)) ** 2).sum(axis=(0, 1)), doubled)
        lags, tapered = np.ix_(*(np.arange(1 - n, n) for n in sizes)), np.zeros(grid, np.float32)
        tapered[lags] = self.beam.kernel[lags] * overlap[lags]
        return np.abs(fft.rfft2(tapered))

    @cached_property
    def coverage(self) -> np.ndarray:
        """The `power` of shaped noise of variance 1."""
        return self._blurred(tuple(2 * n for n in self._windows.shape[2:]))[::2, ::2]

    @cached_property
    def fine_coverage(self) -> np.ndarray:
        """The same on the beam's grid, where a periodic beam needs no blurring."""
        return np.abs(self.beam.spectrum) if self.beam.circular else self._blurred(self.beam.kernel.shape)

    @cached_property
    def _zones(self) -> tuple[np.ndarray, np.ndarray]:
        covered = self.coverage >= 0.5 * self.coverage.mean()
        return covered, self.coverage <= np.quantile(self.coverage, _EMPTIEST)

    def measure(self, residual: np.ndarray) -> Noise:
        """Medians, so that emission left at a few spatial frequencies does not count."""
        power, (covered, empty), shaped = self.power(residual), self._zones, 0.0
        for _ in range(2):
            white = max(float(np.median(power[empty] - shaped * self.coverage[empty])), 0)
            shaped = max(float(np.median((power[covered] - white) / self.coverage[covered])), 0)
        return Noise(max(shaped, FLOOR**2), white)
