"""One image restored by any method, and held against its data."""

import time
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import Param
from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import Beam
from sigsift.restore.edges import Edges, beam_for, rough_residual
from sigsift.restore.noise import Gauge, spread

_SMALLEST, _LARGEST = 16, 4096
_UNCOVERED = 0.01
"""Coverage, as a share of its mean, below which the array has no baseline."""
_FOREIGN = 1e-3
"""The share of an image's power that may lie there."""
_EXCESS, _OUTLIER = 1.5, 7
"""The most that noise shows: its spread over what most spatial frequencies imply, and its peak in sigmas."""
_DIVERGED = 1.2
_NEGLIGIBLE = 3e-3
"""A residual's peak as a share of the dirty image's."""
_SCALED = (
    "The beam peaks at {:.5g}, and is scaled to 1. If the image is the sky convolved with the beam as given, "
    "set normalise_beam=false."
)
_CONTINUED = (
    "The beam is a cut-out, so its outer sidelobes are extrapolated, and faint sources near the edges may be "
    "missed. A PSF of twice the image's size does better."
)
_AMPLITUDES = (
    "Neither the image nor the beam has a negative pixel. If they are amplitudes, the image is not the sky "
    "convolved with the beam, and only bright sources can be trusted."
)


@dataclass(frozen=True)
class Imaging:
    edges: Annotated[Edges | None, Param("What the beam does beyond its edges. Default: what fits best")] = (
        None
    )
    normalise_beam: Annotated[
        bool, Param("The image is in flux per beam, whatever the beam's peak. Off: the beam counts as given")
    ] = True


@dataclass(frozen=True)
class Restoration:
    """Images are float32 and shaped like the dirty one."""

    sky: np.ndarray
    """Flux per pixel."""
    convolved: np.ndarray
    """The sky through the restoring beam, in flux per beam."""
    residual: np.ndarray
    """The dirty image less that of the sky; NaN where it is blank."""
    beam: Beam
    edges: Edges
    is_noise: bool
    """Whether the residual is no more than noise."""
    seconds: float
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Observation:
    """A dirty image with its beam laid out and checked, for any number of methods."""

    dirty: np.ndarray
    """As `Restorer.sky` takes it."""
    peak: float
    beam: Beam
    edges: Edges
    beam_scale: float
    notes: tuple[str, ...]

    def restore(self, method: Restorer, progress: Progress | None = None) -> Restoration:
        started, beam = time.perf_counter(), self.beam
        sky = method.sky(self.dirty, beam, progress or Progress()) if self.dirty.any() else self.dirty
        sky, seconds = sky.astype(np.float32), time.perf_counter() - started
        residual = self.dirty - beam.convolve(sky)
        if not np.linalg.norm(residual) <= _DIVERGED * np.linalg.norm(self.dirty):
            raise SigSiftError(
                f"{method.title} diverged, so the beam does not seem to match the image. Give the PSF that "
                "was made with this dirty image."
            )
        complaints = _complaints(residual, beam)
        return Restoration(
            sky * (self.peak / self.beam_scale),
            beam.smooth(sky) * self.peak,
            np.where(beam.known, residual * self.peak, np.nan),
            beam,
            self.edges,
            not complaints,
            seconds,
            (*method.cautions(beam), *complaints),
        )


def observed(dirty: np.ndarray, psf: np.ndarray, imaging: Imaging | None = None) -> Observation:
    """From two images of any scale, in which whatever is not finite is blank."""
    imaging, known = imaging or Imaging(), np.isfinite(dirty)
    if dirty.ndim != 2 or psf.ndim != 2 or not _SMALLEST <= min(dirty.shape) <= max(dirty.shape) <= _LARGEST:
        raise SigSiftError(
            f"The image and its beam must have two axes, and the image {_SMALLEST} to {_LARGEST} pixels a "
            f"side; got {dirty.shape} and {psf.shape}. Give one plane, or a cut-out."
        )
    if known.sum() < _SMALLEST**2:
        raise SigSiftError("The image is blank, or nearly. Give another image or plane.")
    peak = float(np.abs(dirty[known]).max()) or 1.0
    scaled = np.where(known, dirty / peak, 0).astype(np.float32)
    beam, edges = beam_for(scaled, known, psf, imaging.edges)
    _check_coverage(scaled, beam)
    top = float(psf[np.isfinite(psf)].max())
    notes = []
    if imaging.normalise_beam and abs(top - 1) > 1e-3:
        notes.append(_SCALED.format(top))
    if not known.all():
        notes.append(f"{(~known).sum():,} blank pixels are left out of the fit. The sky there is inferred.")
    if edges == "continue":
        notes.append(_CONTINUED)
    if scaled.min() >= 0 and np.nanmin(psf) >= 0 and np.nanmedian(psf) > top / 200:
        notes.append(_AMPLITUDES)
    return Observation(scaled, peak, beam, edges, 1.0 if imaging.normalise_beam else top, tuple(notes))


def _check_coverage(dirty: np.ndarray, beam: Beam) -> None:
    """An image cannot hold fringes that its array has no baseline for."""
    gauge = Gauge(beam)

    def foreign(image: np.ndarray) -> float:
        above_noise = gauge.power(image)[gauge.coverage < _UNCOVERED] - 3 * gauge.measure(image).white
        return float(np.maximum(above_noise, 0).sum())

    total = float(gauge.power(dirty).sum())
    if foreign(dirty) > _FOREIGN * total and foreign(rough_residual(dirty, beam)) > foreign(dirty) / 3:
        raise SigSiftError(
            f"The beam does not match the image: {foreign(dirty) / total:.1%} of the image's power lies at "
            "spacings that the beam's array lacks. Give the PSF that was made with this dirty image."
        )


def _complaints(residual: np.ndarray, beam: Beam) -> list[str]:
    values = residual[beam.known]
    highest, rms = float(np.abs(values).max()), float(np.sqrt(np.mean(values**2)))
    noise = min(sum(Gauge(beam).measure(residual)) ** 0.5, spread(values))
    if highest < _NEGLIGIBLE or (rms < _EXCESS * noise and highest < _OUTLIER * noise):
        return []
    return [
        f"The residual is not noise: its spread is {rms:.2%} and its peak {highest:.2%} of the dirty image's "
        f"peak, against noise of about {noise:.2%}. This sky does not fully explain the data. Look at the "
        "residual, and check that the beam is this image's."
    ]
