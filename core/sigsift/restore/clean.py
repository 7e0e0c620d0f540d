"""Hogbom's CLEAN and Cornwell's multi-scale CLEAN, which stop at the noise."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import fft, ndimage

from sigsift.methods import Param
from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import Beam
from sigsift.restore.noise import Gauge

_CHECK_EVERY = 50
_BLIND = 0.25
_DIVERGED = 2
"""The residual's peak over its lowest so far, past which the beam cannot be the image's."""

Smoothing = Annotated[float, Param("Smooth the components by this share of the restoring beam's width", 0, 2)]


@dataclass(frozen=True)
class Hogbom(Restorer):
    title = "Hogbom CLEAN"

    gain: Annotated[float, Param("The share of the peak that each step removes", 0.001, 1)] = 0.1
    threshold: Annotated[float, Param("Stop when the peak is this many times the noise", 0.5, 100)] = 3.0
    iterations: Annotated[int, Param("The most steps", 1, 10_000_000)] = 10_000
    smoothing: Smoothing = 0.5

    def widths(self, beam: Beam) -> list[float]:
        """Of the components, as a Gaussian's sigma in pixels."""
        return [0.0]

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        model = self.components(dirty, beam, progress)
        return smoothed(model, beam, self.smoothing)

    def components(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        """The unsmoothed model. A residual is kept at each scale, so that a step needs no transform."""
        (rows, columns), widths, gauge = dirty.shape, self.widths(beam), Gauge(beam)
        blurs = np.stack([_blur(beam, width**2 * np.eye(2)) for width in widths])
        crossed = _shiftable(
            fft.irfft2(blurs[:, None] * blurs * beam.spectrum, beam.kernel.shape), rows, columns
        )
        # Scaled so, the highest peak is the component that lowers the misfit most, at any scale.
        weights = 1 / np.sqrt(np.diagonal(crossed[:, :, rows - 1, columns - 1]))
        crossed *= weights[:, None, None]
        allowed = np.stack([_centres(beam, width) for width in widths])
        spectrum = beam.transform(dirty)
        residuals = (
            np.stack([beam.image(spectrum * blur) for blur in blurs]) * weights[:, None, None] * allowed
        )
        found, scratch = np.zeros_like(residuals), np.empty_like(residuals)
        lowest, best = np.inf, found.copy()
        for step in range(self.iterations):
            at = np.unravel_index(np.abs(residuals, out=scratch).argmax(), residuals.shape)
            if step % _CHECK_EVERY == 0:
                progress.step(self.title, step, self.iterations)
                if scratch[at] < lowest:
                    lowest, best = scratch[at], found.copy()
                noise = sum(gauge.measure(residuals[0])) ** 0.5
                if not self.threshold * noise < scratch[at] < _DIVERGED * lowest:
                    break
            scale, row, column = at
            flux = self.gain * residuals[at] * weights[scale]
            found[at] += flux
            response = crossed[scale, :, rows - 1 - row :, columns - 1 - column :][:, :rows, :columns]
            residuals -= np.multiply(response, np.float32(flux), out=scratch)
            residuals *= allowed
        spectra = [beam.transform(part) * blur for part, blur in zip(best, blurs, strict=True)]
        return beam.image(np.sum(spectra, axis=0))


@dataclass(frozen=True)
class MultiScale(Hogbom):
    title = "Multi-scale CLEAN"

    smoothing: Smoothing = 0.25
    scales: Annotated[int, Param("Points, then Gaussians that double from half the beam's width", 2, 8)] = 5

    def widths(self, beam: Beam) -> list[float]:
        first = max(0.5 * np.linalg.eigvalsh(beam.lobe)[0] ** 0.5, 0.8)
        doubling = [first * 2**step for step in range(self.scales - 1)]
        return [
            0.0,
            *(w for w in doubling if 8 * w < min(beam.known.shape) and _visibility(beam, w) > _BLIND),
        ]


def _centres(beam: Beam, width: float) -> np.ndarray:
    """1 where a component of this sigma would lie within the image and clear of blanks, else 0."""
    side = 2 * int(np.ceil(3 * width)) + 1
    return ndimage.minimum_filter(beam.known, side, mode="constant").astype(np.float32)


def _visibility(beam: Beam, width: float) -> float:
    """How well the array covers a Gaussian's spatial frequencies, where a point's are covered at 1."""
    doubled = beam.gaussian(2 * width**2 * np.eye(2))
    return float(np.vdot(doubled, beam.kernel))


def smoothed(model: np.ndarray, beam: Beam, share: float) -> np.ndarray:
    """`model`, with its flux kept, through a restoring beam `share` times as wide as the fitted one."""
    return beam.image(beam.transform(model) * _blur(beam, share**2 * beam.lobe))


def _blur(beam: Beam, covariance: np.ndarray) -> np.ndarray:
    """The spectrum of a Gaussian of unit flux."""
    gaussian = beam.gaussian(covariance + 1e-4 * np.eye(2))
    return fft.rfft2(gaussian / gaussian.sum()).real


def _shiftable(kernels: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Periodic kernels laid out so that the response to any pixel is one slice."""
    return kernels.take(range(1 - rows, rows), -2, mode="wrap").take(
        range(1 - columns, columns), -1, mode="wrap"
    )
