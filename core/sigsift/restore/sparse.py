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


@dataclass(frozen=True)
class SparseFit(Restorer):
    title = "Sparse fit"

    threshold: Annotated[float, Param("A source must stand this many times above the noise", 2, 100)] = 3.5
    components: Annotated[int, Param("The most Gaussians that are fitted at once", 10, 10_000)] = 2000

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        with threadpool_limits(1):  # NumPy's and SciPy's threads would fight over such small matrices
            fit = Fit(dirty, beam)
            pursue(fit, self.threshold, self.components, progress)
            relax(fit, self.components, progress)
        return np.maximum(fit.sky, 0)
