"""How a residual is weighed, which depends on whether its noise is white or shaped by the beam."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigsift.restore.atoms import Dictionary, Overlaps
from sigsift.restore.beam import Beam
from sigsift.restore.noise import Gauge, Noise


@dataclass(frozen=True)
class Misfit:
    """A quadratic measure of how badly a sky explains a dirty image."""

    gauge: Gauge
    filter: np.ndarray | None
    """Takes a residual's spectrum to that of the pull on the sky. None: the residual is the pull."""
    overlaps: Overlaps
    """The measure's curvature: exact, or as it is in the middle of the image."""

    @property
    def beam(self) -> Beam:
        return self.gauge.beam

    def pull(self, residual: np.ndarray) -> np.ndarray:
        """How fast the misfit falls as each pixel of the sky brightens."""
        if self.filter is None:
            return residual
        return self.beam.image(self.beam.transform(residual) * self.filter)

    @cached_property
    def _gains(self) -> np.ndarray:
        """(2, scales): the spread of the pull on an atom of norm 1, under shaped and under white noise."""
        gain = 1.0 if self.filter is None else np.abs(self.filter) ** 2
        shaped = self.overlaps.power if self.filter is None else gain * self.gauge.fine_coverage
        return np.stack([self.overlaps.norms_under(power) for power in (shaped, gain)]) / self.overlaps.norms

    def scatter(self, noise: Noise) -> np.ndarray:
        """For each scale, the spread of the pull that this noise puts on an atom of norm 1."""
        return np.sqrt(np.array(noise) @ self._gains**2)

    @cached_property
    def blindness(self) -> np.ndarray:
        """For each scale, how much more an atom changes the sky than a point that is seen as well."""
        ratio = self.overlaps.norms_under(1.0) / self.overlaps.norms
        return ratio / ratio[0]


def of_visibilities(gauge: Gauge, dictionary: Dictionary) -> Misfit:
    """The misfit to the visibilities, which the dirty image and beam determine. Best for shaped noise."""
    beam = gauge.beam
    return Misfit(gauge, None, Overlaps(dictionary, beam.spectrum.real, beam.kernel.shape))


def of_pixels(gauge: Gauge, dictionary: Dictionary) -> Misfit:
    """Least squares on the dirty image, for any beam, as if its noise were half shaped and half white."""
    beam, (rows, columns), noise = gauge.beam, dictionary.shape, gauge.fine_coverage + 1
    middle = np.roll(beam.kernel, (rows // 2, columns // 2), (0, 1))[:rows, :columns]
    power = np.abs(beam.transform(middle)) ** 2 / noise
    return Misfit(gauge, beam.spectrum.conj() / noise, Overlaps(dictionary, power, beam.kernel.shape))
