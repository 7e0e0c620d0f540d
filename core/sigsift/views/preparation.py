"""Steps that prepare a picture for a network, applied in any order."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import Param
from sigsift.views.background import excess, row_mean, row_quantile
from sigsift.views.resample import bulk

STEPS = {
    "restore": "First only: the sky behind a dirty interferometer image, given its beam",
    "normalise": "Channel normalisation: subtract each row's mean and add the picture's mean",
    "subtract": "Subtract each row's median, which a burst does not shift",
    "flatten": "Subtract each row's quiet level and divide by its noise",
    "gamma": "Scale to 0..1 and raise to 'gamma_exponent'",
    "noise": "Add seeded Gaussian noise of 'noise_level' times the range",
    "stretch": "Contrast stretch: clip 'stretch_percent' of the values at each end",
    "minmax": "Scale to 0..1",
    "median": "3 x 3 median filter",
}
PAPER_STEPS = "normalise,gamma,noise,stretch,minmax,median"
"""The order of Wu Youteng et al., after greyscale and cropping."""
SOLAR_STEPS = "flatten,median,stretch,minmax"
"""The steps of the `solar` recipe."""


@dataclass(frozen=True)
class Preparation:
    steps: Annotated[str, Param(f"Steps in order, separated by commas: {', '.join(STEPS)}")] = ""
    gamma_exponent: Annotated[float, Param("Gamma: below 1 brightens faint emission", 0.05, 20)] = 0.8
    noise_level: Annotated[float, Param("Added noise, as a fraction of the picture's range", 0, 1)] = 0.01
    stretch_percent: Annotated[float, Param("Percentage that the stretch clips at each end", 0, 49)] = 1.0
    psf: Annotated[str | None, Param("For 'restore': one beam file for all. Default: each image's own")] = (
        None
    )

    def __post_init__(self) -> None:
        for name in self.names:
            if name not in STEPS:
                raise SigSiftError(f"There is no preparation step '{name}'. Choose from: {', '.join(STEPS)}.")
        if "restore" in self.names[1:]:
            raise SigSiftError("'restore' needs the image as it was observed. Make it the first step.")

    @property
    def restores(self) -> bool:
        """That step needs the image's file, so whoever reads that takes it, and then applies `rest`."""
        return self.names[:1] == ["restore"]

    @property
    def rest(self) -> "Preparation":
        return replace(self, steps=",".join(self.names[self.restores :]))

    @property
    def names(self) -> list[str]:
        """The steps in order. Empty text and "none" both mean no steps."""
        return [name for name in self.steps.lower().replace(",", " ").split() if name != "none"]

    def apply(self, plane: np.ndarray, seed: int = 0) -> np.ndarray:
        """A float32 (rows, columns) picture after each step. Missing values are NaN, and stay so."""
        if self.restores:
            raise SigSiftError(
                "The step 'restore' needs each image's beam, so it is taken only in a run. To see it on one "
                "image, use the Restore page."
            )
        plane = np.where(np.isfinite(plane), plane, np.nan).astype(np.float32, copy=False)
        if np.isnan(plane).all():
            return plane
        rng = np.random.default_rng(seed)
        for name in self.names:
            plane = self._step(name, plane, rng)
        return plane

    def _step(self, name: str, plane: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        match name:
            case "normalise":
                return plane - row_mean(plane)[:, None] + np.nanmean(plane)
            case "subtract":
                return plane - row_quantile(plane, 0.5)[:, None]
            case "flatten":
                return excess(plane)
            case "gamma":
                return _min_max(plane) ** self.gamma_exponent
            case "noise":
                sigma = self.noise_level * (np.nanmax(plane) - np.nanmin(plane))
                return plane + sigma * rng.standard_normal(plane.shape, np.float32)
            case "stretch":
                return np.clip(plane, *bulk(plane, self.stretch_percent / 100))
            case "median":
                return _median(plane)
        return _min_max(plane)


def _min_max(plane: np.ndarray) -> np.ndarray:
    """0..1; a constant picture becomes 0."""
    low, high = np.nanmin(plane), np.nanmax(plane)
    return (plane - low) / ((high - low) or 1)


def _median(plane: np.ndarray) -> np.ndarray:
    """A missing neighbour counts as the nearest known value."""
    from scipy import ndimage

    missing = np.isnan(plane)
    if missing.any():
        nearest = ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True)
        plane = plane[tuple(nearest)]
    return np.where(missing, np.nan, ndimage.median_filter(plane, 3))
