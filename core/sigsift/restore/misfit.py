"""How a residual is weighed, which depends on whether its noise is white or shaped by the beam."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from sigsift.restore.beam import Beam


@dataclass(frozen=True)
class Misfit:
    """A quadratic measure of how badly a sky explains a dirty image."""

    beam: Beam
    filter: np.ndarray | None
    """Takes a residual's spectrum to that of the pull on the sky. None: the residual is the pull."""
    power: np.ndarray
    """The spectrum of the measure's curvature: exact, or as it is in the middle of the image."""

    def pull(self, residual: np.ndarray) -> np.ndarray:
        """How fast the misfit falls as each pixel of the sky brightens."""
        if self.filter is None:
            return residual
        return self.beam.image(self.beam.transform(residual) * self.filter) * self.beam.known


def of_visibilities(beam: Beam) -> Misfit:
    """The misfit to the visibilities, which the dirty image and beam determine. Best for shaped noise."""
    return Misfit(beam, None, beam.spectrum.real)


def of_pixels(beam: Beam, noise: np.ndarray | float = 1.0) -> Misfit:
    """Least squares on the dirty image, for any beam, given the noise's power at each spatial frequency."""
    rows, columns = beam.known.shape
    middle = np.roll(beam.kernel, (rows // 2, columns // 2), (0, 1))[:rows, :columns]
    return Misfit(beam, beam.spectrum.conj() / noise, np.abs(beam.transform(middle)) ** 2 / noise)
