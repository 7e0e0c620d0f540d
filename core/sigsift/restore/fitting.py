"""A sky of atoms that is being fitted to a dirty image."""

import numpy as np

from sigsift.restore import nonnegative
from sigsift.restore.atoms import Dictionary
from sigsift.restore.beam import Beam
from sigsift.restore.misfit import of_pixels, of_visibilities
from sigsift.restore.noise import Gauge

_LEAST_DAMPING = 1e-5
"""Above the rounding of float32 overlaps."""
_PARTLY_WHITE = 0.05
_BLIND = 5
"""The `blindness` at which a scale is not used."""


class Fit:
    """Amounts are in units of an atom's norm, in which the noise is `sigma` at any scale."""

    def __init__(self, dirty: np.ndarray, beam: Beam) -> None:
        self.dictionary, self.gauge = Dictionary(dirty.shape), Gauge(beam)
        self.sky, self.residual = np.zeros_like(dirty), dirty.copy()
        self.atoms, self.flux = np.zeros((0, 3), int), np.zeros(0)
        self.damping = _LEAST_DAMPING
        self._weigh(beam.of_visibilities and bool(beam.known.all()))
        self.measure_noise()

    def _weigh(self, shaped: bool) -> None:
        self.misfit = (of_visibilities if shaped else of_pixels)(self.gauge, self.dictionary)
        self.pull = self.misfit.pull(self.residual)

    @property
    def norms(self) -> np.ndarray:
        return self.misfit.overlaps.norms[self.atoms[:, 0]]

    @property
    def amounts(self) -> np.ndarray:
        return self.flux * self.norms

    def measure_noise(self) -> None:
        """Sets `sigma`, and for each scale the `costs` by which its atoms must stand further above it."""
        noise = self.gauge.measure(self.residual)
        # Emission that is not yet fitted passes for shaped noise, so white noise only comes to light.
        if self.misfit.filter is None and noise.white > _PARTLY_WHITE * noise.shaped:
            self._weigh(shaped=False)
        scatter = self.misfit.scatter(noise)
        self.sigma, blindness = float(scatter[0]), self.misfit.blindness
        costs = np.maximum(scatter / self.sigma, 1) * np.maximum(blindness, 1)
        self.costs = np.where(blindness < _BLIND, costs, np.inf)

    def add(self, atoms: np.ndarray) -> np.ndarray:
        """Hold these atoms too, with no flux. Returns the overlaps of all that are held."""
        self.atoms, self.flux = np.concatenate([self.atoms, atoms]), np.r_[self.flux, np.zeros(len(atoms))]
        return self.misfit.overlaps.among(self.atoms)

    def keep(self, which: np.ndarray) -> None:
        self.atoms, self.flux = self.atoms[which], self.flux[which]

    def step(self, overlaps: np.ndarray, toll: np.ndarray | float, ridge: np.ndarray | float) -> None:
        """Lower misfit + toll x amount + ridge x amount^2 / 2, with no amount below 0.

        The overlaps may be inexact, so the step that they suggest is shortened by the true curvature.
        """
        (down, across), norms, amounts = self.dictionary.factors(self.atoms), self.norms, self.amounts
        slope = np.vecdot(down @ self.pull, across) / norms - toll - ridge * amounts
        change = self._newton(overlaps, slope, ridge)
        added = (down.T * (change / norms).astype(np.float32)) @ across
        explained = self.misfit.beam.convolve(added)
        relieved = self.misfit.pull(explained)
        curvature = float(np.vdot(added, relieved)) + (ridge * change) @ change
        share = float(np.clip(slope @ change / curvature, 0, 1)) if curvature > 0 else 0.0
        if share > 0.8:
            share, self.damping = 1.0, max(self.damping / 2, _LEAST_DAMPING)
        elif share < 0.5:
            self.damping = min(4 * self.damping, 1)
        self.flux = np.maximum(self.flux + share * change / norms, 0)
        self.sky += share * added
        self.residual, self.pull = self.residual - share * explained, self.pull - share * relieved

    def _newton(self, overlaps: np.ndarray, slope: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
        amounts = self.amounts
        while True:
            gram = overlaps.astype(np.float64)
            gram.flat[:: len(gram) + 1] += ridge + self.damping
            try:
                return nonnegative.solve(gram, slope + gram @ amounts, (amounts > 0) | (slope > 0)) - amounts
            except np.linalg.LinAlgError:
                self.damping *= 5
