"""One image restored by any method, and held against its data."""

import time
from dataclasses import dataclass

import numpy as np

from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import Beam, beam_for


@dataclass(frozen=True)
class Restoration:
    """Images are float32 and shaped like the dirty one. They are NaN where it is blank."""

    sky: np.ndarray
    """Flux per pixel."""
    convolved: np.ndarray
    """The sky through the restoring beam, in flux per beam."""
    residual: np.ndarray
    """The dirty image less that of the sky."""
    beam: Beam
    seconds: float
    notes: tuple[str, ...] = ()


def restore(dirty: np.ndarray, psf: np.ndarray, method: Restorer, progress: Progress) -> Restoration:
    started, known = time.perf_counter(), np.isfinite(dirty)
    beam, peak = beam_for(psf, known), float(np.nanmax(np.abs(dirty)))
    sky = peak * method.sky(np.where(known, dirty / peak, 0).astype(np.float32), beam, progress)
    return Restoration(sky, beam.smooth(sky), dirty - beam.convolve(sky), beam, time.perf_counter() - started)
