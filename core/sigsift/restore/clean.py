"""Hogbom's CLEAN and Cornwell's multi-scale CLEAN, which stop at the noise."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import fft

from sigsift.methods import Param
from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import FWHM_PER_SIGMA, Beam
from sigsift.restore.noise import FLOOR, spread

_CHECK_EVERY = 100
_DIVERGED = 1.5
"""The residual's spread over its lowest so far, past which the beam cannot be the image's."""


@dataclass(frozen=True)
class Hogbom(Restorer):
    title = "Hogbom CLEAN"

    gain: Annotated[float, Param("The share of the peak that each step removes", 0.001, 1)] = 0.1
    threshold: Annotated[float, Param("Stop when the peak is this many times the noise", 0.5, 100)] = 3.0
    iterations: Annotated[int, Param("The most steps", 1, 10_000_000)] = 10_000
    smoothing: Annotated[
        float, Param("Smooth the components by this share of the restoring beam's width", 0, 2)
    ] = 0.5

    def widths(self, beam: Beam) -> list[float]:
        """Of the components, as a Gaussian's sigma in pixels."""
        return [0.0]

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        model = self.components(dirty, beam, progress)
        return smoothed(model, beam, self.smoothing)

    def components(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        """The unsmoothed model. A residual is kept at each scale, so that a step needs no transform."""
        rows, columns = dirty.shape
        blurs = np.stack([_blur(beam, width**2 * np.eye(2)) for width in self.widths(beam)])
        crossed = _shiftable(
            fft.irfft2(blurs[:, None] * blurs * beam.spectrum, beam.kernel.shape), rows, columns
        )
        own = np.diagonal(crossed[:, :, rows - 1, columns - 1])
        # Scaled so, the highest peak is the component that lowers the misfit most, at any scale.
        weights = np.where(own > FLOOR, 1 / np.sqrt(np.maximum(own, FLOOR)), 0).astype(np.float32)
        crossed *= weights[:, None, None]
        spectrum = beam.transform(dirty)
        residuals = np.stack([beam.image(spectrum * blur) for blur in blurs]) * weights[:, None, None]
        residuals *= beam.known
        found, scratch, blanks = np.zeros_like(residuals), np.empty_like(residuals), not beam.known.all()
        lowest, before, best = np.inf, np.inf, found.copy()
        for step in range(self.iterations):
            at = np.unravel_index(np.abs(residuals, out=scratch).argmax(), residuals.shape)
            if step % _CHECK_EVERY == 0:
                progress.step(self.title, step, self.iterations)
                noise = spread(residuals[0][beam.known])
                if noise > _DIVERGED * lowest:
                    found = best
                    break
                if noise < lowest:
                    lowest, best = noise, found.copy()
                # While sidelobes swell the estimate, it falls from one check to the next.
                settled, before = noise > 0.97 * before, noise
                if scratch[at] < FLOOR or (settled and scratch[at] < self.threshold * noise):
                    break
            scale, row, column = at
            flux = self.gain * residuals[at] * weights[scale]
            found[at] += flux
            response = crossed[scale, :, rows - 1 - row :, columns - 1 - column :][:, :rows, :columns]
            residuals -= np.multiply(response, np.float32(flux), out=scratch)
            if blanks:
                residuals *= beam.known
        return beam.image(sum(beam.transform(part) * blur for part, blur in zip(found, blurs, strict=True)))


@dataclass(frozen=True)
class MultiScale(Hogbom):
    title = "Multi-scale CLEAN"

    smoothing: Annotated[
        float, Param("Smooth the components by this share of the restoring beam's width", 0, 2)
    ] = 0.25
    scales: Annotated[int, Param("Points, then Gaussians that double from half the beam's width", 2, 8)] = 5

    def widths(self, beam: Beam) -> list[float]:
        first = max(0.5 * np.linalg.eigvalsh(beam.lobe)[0] ** 0.5, 0.8)
        doubling = [first * 2**step for step in range(self.scales - 1)]
        return [0.0, *(width for width in doubling if FWHM_PER_SIGMA * width < min(beam.known.shape) / 2)]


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
