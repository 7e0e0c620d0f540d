"""A sparse interferometer: its beam, and the noisy dirty images that it makes of a sky."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from sigsift.methods import Param
from sigsift.progress import Context
from sigsift.simulate import Truth
from sigsift.simulate.antennas import VLA_LATITUDE_DEG, baselines, coverage, subset, vla_a
from sigsift.simulate.skies import SHAPES, draw_sky

_FINEST = 0.3
"""Cycles per pixel on the longest baseline of the whole table: a little over three pixels to a fringe."""
_FREQ_HZ = 1.4e9
_WAVELENGTH_M = 299_792_458 / _FREQ_HZ
ARRAYS = (1, 2, 3)
"""The subsets of the antennas that observe each sky of a training set, and that share the demo."""
_DEMO_IMAGES = 120


@dataclass(frozen=True)
class Observing:
    antennas: Annotated[int, Param("How many antennas of the table observe", 2, 128)] = 6
    hours: Annotated[float, Param("Length of the track, centred on transit", 0, 24)] = 6.0
    declination_deg: Annotated[float, Param("Declination of the field", -90, 90)] = 45.0
    latitude_deg: Annotated[float, Param("Latitude of the array", -90, 90)] = VLA_LATITUDE_DEG
    snr: Annotated[float, Param("The dirty image's peak over its noise", 1, 1e6)] = 300.0

    def array(self, size: int, number: int, table: np.ndarray | None = None) -> "Interferometer":
        """The subset of this number from `table`, (antennas, 2) metres east and north, or from the VLA's."""
        table = vla_a() if table is None else table
        chosen = subset(table, self.antennas, np.random.default_rng(number))
        uv_m = coverage(chosen, self.latitude_deg, self.declination_deg, self.hours)
        return Interferometer(table, chosen, uv_m, size, number, self)


@dataclass(frozen=True)
class Interferometer:
    """Natural weighting at 1.4 GHz. Row 0 of its images is the southern edge, and column 0 the eastern."""

    table: np.ndarray
    antennas: np.ndarray
    uv_m: np.ndarray
    size: int
    number: int
    observing: Observing

    @cached_property
    def pixel_rad(self) -> float:
        return _FINEST * _WAVELENGTH_M / float(np.hypot(*baselines(self.table).T).max())

    @cached_property
    def _fringes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's fringe up and across the beam's grid: two of (2 x size, samples)."""
        u, v = self.uv_m.T * self.pixel_rad / _WAVELENGTH_M
        offsets = np.arange(-self.size, self.size)[:, None]
        up, across = (np.exp(2j * np.pi * offsets * cycles).astype(np.complex64) for cycles in (v, -u))
        return up, across

    @cached_property
    def beam(self) -> np.ndarray:
        """float32, twice the image's size, peaking at 1 at (size, size). A direct transform: no gridding."""
        up, across = self._fringes
        return (up @ across.T).real / np.float32(len(self.uv_m))

    def observe(self, sky: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The dirty image, in flux per beam. Noise is added to each sample, so the beam shapes it."""
        from scipy import fft

        spectrum = fft.rfft2(sky, self.beam.shape) * fft.rfft2(self.beam)
        clean = fft.irfft2(spectrum)[self.size :, self.size :]
        up, across = (fringe[: self.size] for fringe in self._fringes)
        errors = rng.standard_normal(2 * len(self.uv_m), np.float32).view(np.complex64)
        noise = ((up * errors) @ across.T).real / len(self.uv_m) ** 0.5
        return (clean + noise * float(np.abs(clean).max()) / self.observing.snr).astype(np.float32)

    def write(self, path: Path, dirty: np.ndarray, sky: np.ndarray | None = None) -> None:
        """FITS: the dirty image, the beam as the extension PSF and, if given, the sky as TRUTH."""
        from astropy.io import fits

        pixel_deg = float(np.degrees(self.pixel_rad))
        units = fits.HDUList([fits.PrimaryHDU(dirty), fits.ImageHDU(self.beam, name="PSF")])
        units[0].header.update(BUNIT="Jy/beam", TELESCOP="simulated", RESTFRQ=_FREQ_HZ)
        if sky is not None:
            units.append(fits.ImageHDU(sky, fits.Header({"BUNIT": "Jy/pixel"}), "TRUTH"))
        for unit in units:
            middle = len(unit.data) // 2 + 1
            unit.header.update(
                CTYPE1="RA---SIN", CRVAL1=180.0, CRPIX1=middle, CDELT1=-pixel_deg, CUNIT1="deg"
            )
            unit.header.update(CTYPE2="DEC--SIN", CRPIX2=middle, CDELT2=pixel_deg, CUNIT2="deg")
            unit.header.update(CRVAL2=self.observing.declination_deg)
        units.writeto(path, overwrite=True)


class Pair(NamedTuple):
    number: int
    """Of the sky, by which a set is split."""
    sky: np.ndarray
    dirty: np.ndarray
    array: Interferometer


def paper_set(
    size: int,
    seed: int = 0,
    observing: Observing | None = None,
    table: np.ndarray | None = None,
    skies: Sequence[np.ndarray] | int = 250,
) -> tuple[list[Pair], list[Pair]]:
    """Skies, or so many drawn ones, through three arrays. One sky in five goes to the second, test list."""
    rng = np.random.default_rng(seed)
    arrays = [(observing or Observing()).array(size, number, table) for number in ARRAYS]
    if isinstance(skies, int):
        skies = [draw_sky(rng, size).pixels for _ in range(skies)]
    made = [Pair(n, sky, array.observe(sky, rng), array) for n, sky in enumerate(skies) for array in arrays]
    return [p for p in made if p.number % 5 != 4], [p for p in made if p.number % 5 == 4]


def write_dirty(folder: Path, context: Context) -> list[Truth]:
    """Dirty images of four shapes of source, each by one of three six-antenna arrays, with its beam."""
    rng, size = np.random.default_rng(context.seed), 64
    arrays = [Observing().array(size, number) for number in ARRAYS]
    planted = []
    for number, shape in enumerate(rng.permutation(np.resize(list(SHAPES), _DEMO_IMAGES))):
        context.progress.step("Simulating dirty images", number, _DEMO_IMAGES)
        array, name = arrays[number % len(arrays)], f"field_{number:03}.fits"
        array.write(folder / name, array.observe(draw_sky(rng, size, str(shape)).pixels, rng))
        planted.append(Truth(name, 0, str(shape)))
    return planted
