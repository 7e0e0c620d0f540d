"""The default method: a non-negative fit of Gaussians of many widths, in two stages."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from threadpoolctl import threadpool_limits

from sigsift.methods import Param
from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import Beam
from sigsift.restore.fitting import Fit
from sigsift.restore.pursuit import pursue
from sigsift.restore.relaxing import relax


def _highest_noise(pixels: int) -> float:
    """A larger image gives noise more chances: 3 sigmas at 64 x 64, and half more for each doubling."""
    return float(np.clip(np.log2(pixels) / 4, 3, 5))


@dataclass(frozen=True)
class SparseFit(Restorer):
    title = "Sparse fit"

    threshold: Annotated[
        float | None, Param("The least signal-to-noise ratio of a source. Default: 3 to 5, by size", 2, 100)
    ] = None
    components: Annotated[int, Param("The most Gaussians that are fitted at once", 10, 10_000)] = 2000

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        with threadpool_limits(1):  # NumPy's and SciPy's threads would fight over such small matrices
            fit = Fit(dirty, beam)
            pursue(fit, self.threshold or _highest_noise(dirty.size), self.components, progress)
            relax(fit, self.components, progress)
        return np.maximum(fit.sky, 0)
