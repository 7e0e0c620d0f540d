"""What a beam does beyond its own edges, which files never state and the data decide.

A source near one edge of an image casts sidelobes to the other, so only a beam of twice the image's size is
whole. A smaller one may `wrap` (an image made by one FFT), `end` (a convolution with that picture), or
`continue` unseen (a cut-out, as imagers write).
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import fft
from threadpoolctl import threadpool_limits

from sigsift.errors import SigSiftError
from sigsift.progress import Progress
from sigsift.restore.beam import Beam
from sigsift.restore.fitting import Fit
from sigsift.restore.pursuit import pursue

Edges = Literal["whole", "wrap", "end", "continue"]
_OFF_CENTRE = 1.5
"""Pixels by which conventions for the middle of an even-sized image differ."""
_FADED = 1e-3
_CONTINUING_STEPS = 150
_TRIAL_ROUNDS = 8


@dataclass(frozen=True)
class _Picture:
    """A beam as it was given, with a peak of 1."""

    values: np.ndarray
    peak: np.ndarray

    def on(self, grid: tuple[int, ...]) -> np.ndarray:
        """With its peak at (0, 0) of a periodic grid. What it does not reach is NaN."""
        if grid == self.values.shape:
            return np.roll(self.values, -self.peak, (0, 1))
        kernel = np.full(grid, np.nan, np.float32)
        down, right = (
            np.arange(max(-at, -(size // 2)), min(length - at, size - size // 2))
            for at, length, size in zip(self.peak, self.values.shape, grid, strict=True)
        )
        kernel[np.ix_(down, right)] = self.values[np.ix_(down + self.peak[0], right + self.peak[1])]
        return kernel

    @property
    def faded(self) -> bool:
        return max(np.abs(self.values[[0, -1]]).max(), np.abs(self.values[:, [0, -1]]).max()) < _FADED

    @property
    def symmetric(self) -> bool:
        reach = np.minimum(self.peak, self.values.shape - self.peak - 1)
        middle = self.values[tuple(map(slice, self.peak - reach, self.peak + reach + 1))]
        return bool(np.abs(middle - middle[::-1, ::-1]).max() < _FADED)


def _picture(psf: np.ndarray, shape: tuple[int, ...]) -> _Picture:
    psf = np.where(np.isfinite(psf), psf, 0)
    if psf.max() <= max(0, psf.min()):
        raise SigSiftError("The beam has no peak: it is blank or flat. Give the image's dirty beam (PSF).")
    middle = np.array(psf.shape) // 2
    peaks = np.argwhere(psf >= psf.max() * (1 - 1e-6))
    peak = peaks[np.abs(peaks - middle).sum(axis=1).argmin()]
    if not peak.any():  # as an inverse FFT leaves it
        psf, peak = fft.fftshift(psf), middle
    if np.abs(peak - (np.array(psf.shape) - 1) / 2).max() > _OFF_CENTRE:
        raise SigSiftError(
            f"The beam peaks at row {peak[0]}, column {peak[1]} of {psf.shape[0]} x {psf.shape[1]}, and not "
            "in the middle. Check that it is this image's PSF, and that the two are not swapped."
        )
    corner = np.maximum(peak - np.array(shape) // 2, 0)
    inner = psf[tuple(map(slice, corner, corner + shape))]
    if np.count_nonzero(inner) == np.count_nonzero(psf):  # padded with zeros
        psf, peak = inner, peak - corner
    return _Picture((psf / psf.max()).astype(np.float32), peak)


def beam_for(
    dirty: np.ndarray, known: np.ndarray, psf: np.ndarray, edges: Edges | None = None
) -> tuple[Beam, Edges]:
    """A beam of any size and peak, laid out for this image. Blanks in the beam count as 0."""
    picture = _picture(psf, dirty.shape)
    size = np.array(picture.values.shape)
    if (size < np.array(dirty.shape) - 1).any() and not (picture.faded or edges):
        raise SigSiftError(
            "The beam does not match the image: it is {} x {} pixels, the image is {} x {}, and its "
            "sidelobes run off its edge. Give a PSF of its size or larger.".format(*size, *dirty.shape)
        )
    possible: dict[Edges, bool] = {"whole": (size >= 2 * np.array(dirty.shape) - 1).all()}
    possible["wrap"] = picture.values.shape == dirty.shape
    possible["end"] = not possible["whole"]
    possible["continue"] = possible["end"] and picture.symmetric and not picture.faded
    choices = [name for name, can in possible.items() if can]
    if edges and edges not in choices:
        raise SigSiftError(f"With this beam, 'edges' must be one of {', '.join(choices)}; got '{edges}'.")
    if edges or (possible["wrap"] and known.all() and _is_periodic(dirty, picture)):
        choices = [edges or "wrap"]
    beams = [(_laid_out(picture, known, name), name) for name in choices]
    return (
        beams[0]
        if len(beams) == 1
        else min(beams, key=lambda pair: np.abs(rough_residual(dirty, pair[0])).mean())
    )


def _laid_out(picture: _Picture, known: np.ndarray, edges: Edges) -> Beam:
    if edges == "wrap":
        kernel = picture.on(known.shape)
        weights = fft.rfft2(kernel).real
        return Beam(kernel, known, picture.symmetric and bool(weights.min() > -1e-5 * weights.max()))
    kernel = picture.on(tuple(fft.next_fast_len(2 * length - 1, True) for length in known.shape))
    if edges == "continue":
        whole = _continued(kernel)
        return Beam(whole, known, guessed=whole * np.isnan(kernel))
    return Beam(np.nan_to_num(kernel), known, edges == "whole" and picture.symmetric)


def _continued(kernel: np.ndarray) -> np.ndarray:
    """The NaNs filled so that no visibility has a negative weight, by accelerated alternating projections."""
    unseen, filled = np.isnan(kernel), np.nan_to_num(kernel)
    ahead = filled
    for step in range(_CONTINUING_STEPS):
        possible = fft.irfft2(np.maximum(fft.rfft2(ahead).real, 0), kernel.shape)
        before, filled = filled, np.where(unseen, possible, kernel)
        ahead = filled + step / (step + 3) * (filled - before)
    return filled


def _is_periodic(dirty: np.ndarray, picture: _Picture) -> bool:
    """Whether the image has nothing at all at the spatial frequencies that a wrapping beam lacks."""
    weights, power = (np.abs(fft.rfft2(image)) ** 2 for image in (picture.values, dirty))
    lacking = weights < 1e-10 * weights.max()
    return bool(lacking.mean() > 0.1 and power[lacking].mean() < 1e-9 * power.mean())


def rough_residual(dirty: np.ndarray, beam: Beam) -> np.ndarray:
    """What a short fit with this beam cannot explain, by the one misfit that suits any beam."""
    fit = Fit(dirty, replace(beam, of_visibilities=False, guessed=None))
    with threadpool_limits(1):
        pursue(fit, 4, 500, Progress(), _TRIAL_ROUNDS)
    return fit.residual
