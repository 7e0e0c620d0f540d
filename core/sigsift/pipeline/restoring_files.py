"""Dirty images and beams from FITS files, and restorations to them."""

import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import ReadError, SigSiftError
from sigsift.readers import explained, opened
from sigsift.readers.fits_common import by_name, primary_header, read_hdus
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import plain
from sigsift.restore.beam import FWHM_PER_SIGMA
from sigsift.restore.restoration import Restoration
from sigsift.store.files import replacing

_METHOD = "RSTMETH"
_STALE = re.compile(r"BSCALE|BZERO|BLANK|CHECKSUM|DATASUM|DATAM(IN|AX)|EXT(NAME|VER)|B(MAJ|MIN|PA)|RST.*")
"""Keywords that describe the dirty image's values and not the sky's."""


@dataclass(frozen=True)
class Plane:
    """One image of a file. Row 0 is the first that a FITS file stores, which is drawn at the bottom."""

    path: Path
    pixels: np.ndarray
    header: Any
    """Astropy's, with the reference pixels of a cube's further axes moved to this plane."""
    shape: tuple[int, ...]
    """Of `pixels` with the file's further axes."""

    @property
    def steps(self) -> np.ndarray | None:
        """(2, 2) degrees east and north for one column and one row; None if the header does not say."""
        from astropy.wcs import WCS

        if not {"CDELT1", "CD1_1", "CD1_2"} & set(self.header):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                sky = WCS(self.header).celestial
                return sky.pixel_scale_matrix if sky.naxis == 2 else None
        except (ValueError, MemoryError):  # wcslib's ways to refuse a header
            return None


def read_plane(path: Path, options: ReadOptions | None = None) -> Plane:
    """Any file that holds one image. Only FITS has a header to keep."""
    from astropy.io import fits

    try:
        with opened(path, "image", options) as recording:
            if len(recording.items) != 1:
                raise ReadError(f"It holds {len(recording.items)} images. Choose one with --set plane=N.")
            span = recording.items[0].span
            pixels = np.ascontiguousarray(recording.read(span).pixels[::-1])
            if recording.format != "fits":
                return Plane(path, pixels, fits.Header(), pixels.shape)
            with warnings.catch_warnings(action="ignore"), fits.open(path) as units:
                units.verify("silentfix+ignore")
                header, whole = units[span.part].header.copy(strip=True), units[span.part].shape
                if span.part and not units[0].shape:
                    header.extend(units[0].header, unique=True)
    except ReadError as error:
        raise SigSiftError(f"{path}: {error}") from error
    stacked = [axis for axis, length in enumerate(whole) if length > 1][:-2]
    shape = [1 if axis in stacked else length for axis, length in enumerate(whole)]
    for axis, at in enumerate(np.unravel_index(span.start, np.floor_divide(whole, shape))):
        if at:
            key = f"CRPIX{len(whole) - axis}"
            header[key] = header.get(key, 1) - int(at)
    return Plane(path, pixels, header, tuple(shape))


def extension(path: Path, name: str) -> Plane | None:
    """The image of this name in a FITS file, if it has one."""
    with explained(), plain(path) as source:
        found = primary_header(source) is not None and name in by_name(read_hdus(source))
    return read_plane(path, ReadOptions(array=name)) if found else None


def read_beam(dirty: Path, psf: Path | None, plane: str | None = None) -> Plane:
    """The beam given; or else the image's extension PSF, or the file beside it that is named as its beam."""
    if psf is None and (found := extension(dirty, "PSF")):
        return found
    psf = psf or _beam_beside(dirty)
    if psf is None:
        raise SigSiftError(
            f"{dirty}: Its dirty beam is missing. Give the PSF file (--psf), or put it beside the image with "
            "'psf' or 'beam' in place of 'dirty' or 'image' in the name."
        )
    if psf.is_file() and psf.samefile(dirty):
        if found := extension(dirty, "PSF"):
            return found
        raise SigSiftError(f"{dirty}: It is given as its own beam. Give the PSF that was made with it.")
    return read_plane(psf, ReadOptions(plane=plane))


def _beam_beside(dirty: Path) -> Path | None:
    names = (re.sub("(.*)(dirty|image)", rf"\g<1>{word}", dirty.name) for word in ("psf", "beam"))
    return next((dirty.with_name(n) for n in names if n != dirty.name and dirty.with_name(n).is_file()), None)


def check_pixel_size(dirty: Plane, beam: Plane) -> None:
    if (ours := dirty.steps) is None or (theirs := beam.steps) is None:
        return
    sizes = [3600 * np.hypot(*steps) for steps in (ours, theirs)]
    if not np.allclose(sizes[0], sizes[1], rtol=2e-3, atol=0):
        first, second = ("{:.4g} x {:.4g}".format(*size) for size in sizes)
        raise SigSiftError(
            f"The beam {beam.path} does not match {dirty.path}: the image's pixels are {first} arcsec, and "
            f"the beam's are {second}. Give the PSF that was made with this image."
        )


def check_target(out: Path, inputs: list[Path], overwrite: bool) -> None:
    """An earlier restoration is replaced; any other file only on request, and an input never."""
    if not out.exists():
        return
    if out.is_dir() or any(path.exists() and out.samefile(path) for path in inputs):
        raise SigSiftError(f"{out} is a folder or one of the inputs. Choose another name for the output.")
    with plain(out) as source:
        header = primary_header(source)
        if not (overwrite or not source.size or (header and header.text(_METHOD))):
            raise SigSiftError(f"{out} exists and is not a restoration. Choose another name, or --overwrite.")


def write_restoration(out: Path, result: Restoration, dirty: Plane, record: Mapping[str, Any]) -> None:
    """The sky, then CONVOLVED and RESIDUAL. `record` holds `method`, and whatever else HISTORY should."""
    from astropy.io import fits

    header = dirty.header.copy()
    for key in {key for key in header if _STALE.fullmatch(key)}:
        header.remove(key, remove_all=True)
    header[_METHOD] = (record["method"], "SigSift restoration method")
    for name, value in record.items():
        header.add_history(f"sigsift restore: {name} = {value!a}")
    flux = re.sub(r"(?i)\s*(/\s*beam|[ .]beam\^?-1)", "", str(header.get("BUNIT", ""))).strip() or "flux"
    flux = "Jy" if flux == "JY" else flux
    units = fits.HDUList([fits.PrimaryHDU(result.sky.reshape(dirty.shape), header)])
    units[0].header["BUNIT"] = f"{flux}/pixel"
    header["BUNIT"] = f"{flux}/beam"
    header.update(_restoring_beam(result.beam.lobe, dirty.steps))
    for name, image in (("CONVOLVED", result.convolved), ("RESIDUAL", result.residual)):
        units.append(fits.ImageHDU(image.reshape(dirty.shape), header, name))
    with replacing(out) as partial:
        units.writeto(partial, output_verify="silentfix+ignore")


def _restoring_beam(lobe: np.ndarray, steps: np.ndarray | None) -> dict[str, float]:
    """Full widths in degrees, and the long axis's angle from north through east."""
    if steps is None:
        return {}
    variances, axes = np.linalg.eigh(steps @ lobe[::-1, ::-1] @ steps.T)
    minor, major = FWHM_PER_SIGMA * np.sqrt(variances)
    return {"BMAJ": major, "BMIN": minor, "BPA": (math.degrees(math.atan2(*axes[:, 1])) + 90) % 180 - 90}
