"""FITS images and the planes of cubes, wherever in the file they are and however they are packed."""

import functools
import math
import warnings
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.cropping import crop_box
from sigsift.readers.fits_common import Hdu, Header, is_psrfits, primary_header, read_hdus
from sigsift.readers.limits import MAX_MEMBERS, MAX_PIXELS, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.planes import as_intensity, picture_recording
from sigsift.readers.source import Source
from sigsift.signals import Image, Item, Kind, Recording, Span

_TYPES = {8: "u1", 16: ">i2", 32: ">i4", 64: ">i8", -32: ">f4", -64: ">f8"}
_PER_MHZ = {"": 1e6, "HZ": 1e6, "KHZ": 1e3, "MHZ": 1.0, "GHZ": 1e-3}


def kinds(source: Source) -> tuple[Kind, ...]:
    header = primary_header(source)
    if header is None or is_psrfits(header) or "E-CALLISTO" in header.text("CONTENT").upper():
        return ()
    return ("image", "spectrogram")


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    hdus, notes = read_hdus(source), list[str]()
    number = _choose_hdu(hdus, options.array, notes)
    hdu = hdus[number]
    shape = _image_shape(hdu.header)
    header = Header(hdus[0].header.cards | hdu.header.cards)
    # Axes of length one, such as Stokes and frequency, may come before the sky's or between them.
    long = tuple(length for length in shape if length > 1)
    *stack, height, width = long if len(long) >= 2 else shape
    check_count(height * width, MAX_PIXELS, "pixels")
    planes = _choose_planes(math.prod(stack), options.plane)

    @functools.lru_cache(1)
    def plane(index: int) -> np.ndarray:
        if hdu.header.text("ZIMAGE") == "T":
            return _unpacked_plane(source.path, number, shape, index, (height, width))[::-1]
        return _stored_plane(hdu, index, (height, width))[::-1]

    filled = [index for index in planes if not np.isnan(plane(index)).all()]
    if not filled:
        raise ReadError("Every pixel is blank. Choose another plane or file.")
    if len(filled) < len(planes):
        notes.append(f"{len(planes) - len(filled)} of its planes are blank, and are left out.")
    box = crop_box(plane(filled[0]), options.crop, notes)
    items = [
        Item(Span(i, i + 1, number), _plane_facts(header, shape, i) | ({"plane": i} if stack else {}))
        for i in filled
    ]
    unit = header.text("BUNIT") or "intensity"
    return picture_recording(
        kind,
        "fits",
        plane(filled[0])[box].shape,
        lambda index: Image(plane(index)[box], bottom_up=True, unit=unit),
        items,
        _facts(header) | (dict(items[0].facts) if len(items) == 1 else {}),
        notes,
    )


def _image_shape(header: Header) -> tuple[int, ...]:
    """Empty unless the unit is an image of two axes or more."""
    if header.text("ZIMAGE") == "T":
        shape = tuple(header.count(f"ZNAXIS{axis}") for axis in range(header.count("ZNAXIS"), 0, -1))
    else:
        shape = header.shape if header.text("XTENSION") in ("", "IMAGE") else ()
    return shape if len(shape) >= 2 and all(shape) else ()


def _choose_hdu(hdus: list[Hdu], wanted: str | None, notes: list[str]) -> int:
    names = {
        n: hdu.header.text("EXTNAME") or str(n) for n, hdu in enumerate(hdus) if _image_shape(hdu.header)
    }
    if not names:
        raise ReadError(
            "It is FITS without an image: a table, a spectrum, visibilities, or a file cut short. "
            "Save a table as CSV or Parquet, and image visibilities first."
        )
    choices = ", ".join(names.values())
    if wanted is None:
        if len(names) > 1:
            notes.append(f"The first of its images ({choices}) is used. Choose another with --set array=...")
        return min(names)
    for number, name in names.items():
        if wanted.upper() in (str(number), name.upper()):
            return number
    raise ReadError(f"It has no image '{wanted}'. Set 'array' to one of: {choices}.")


def _choose_planes(count: int, wanted: str | None) -> range:
    if count == 1 or (wanted or "").lower() == "all":
        check_count(count, MAX_MEMBERS, "planes")
        return range(count)
    if wanted is None:
        raise MissingSetting("plane", f"It is a cube of {count} planes: choose one from 0, or 'all'.")
    if not (wanted.isdecimal() and int(wanted) < count):
        raise ReadError(f"'plane' must be 'all' or a number from 0 to {count - 1}; got {wanted!r}.")
    return range(int(wanted), int(wanted) + 1)


def pixel_type(header: Header) -> np.dtype:
    if (bitpix := int(header.number("BITPIX") or 0)) not in _TYPES:
        raise ReadError("Its header has no usable BITPIX, so it seems damaged. Copy it again.")
    return np.dtype(_TYPES[bitpix])


def _stored_plane(hdu: Hdu, index: int, shape: tuple[int, int]) -> np.ndarray:
    header, size = hdu.header, math.prod(shape)
    dtype = pixel_type(header)
    stored = np.fromfile(hdu.path, dtype, size, offset=hdu.offset + index * size * dtype.itemsize).reshape(
        shape
    )
    scale, zero = header.number("BSCALE") or 1.0, header.number("BZERO") or 0.0
    plane = as_intensity(stored if (scale, zero) == (1, 0) else stored * scale + zero)
    if dtype.kind != "f" and (blank := header.number("BLANK")) is not None:
        plane[stored == blank] = np.nan
    return plane


def _unpacked_plane(
    path: Path, number: int, whole: tuple[int, ...], index: int, shape: tuple[int, int]
) -> np.ndarray:
    """One plane of a tile-compressed image."""
    from astropy.io import fits

    leading = next(n for n in range(len(whole)) if math.prod(whole[n:]) == math.prod(shape))
    place = tuple(map(int, np.unravel_index(index, whole[:leading]))) if leading else ()
    with warnings.catch_warnings(action="ignore"), fits.open(path, memmap=False) as file:
        return as_intensity(file[number].section[(*place, ...)].reshape(shape))


def _plane_facts(header: Header, shape: tuple[int, ...], index: int) -> dict[str, Any]:
    """The plane's frequency, from whichever further axis is one, even if it is only in the header."""
    further = shape[:-2][::-1]
    for axis in range(3, 3 + max(2, len(further))):
        value, per_mhz = header.number(f"CRVAL{axis}"), _PER_MHZ.get(header.text(f"CUNIT{axis}").upper())
        if header.text(f"CTYPE{axis}").upper().startswith("FREQ") and value and per_mhz:
            pixel = 1 + index // math.prod(further[: axis - 3]) % (*further, 1, 1)[axis - 3]
            origin = header.number(f"CRPIX{axis}")
            offset = (pixel - (1 if origin is None else origin)) * (header.number(f"CDELT{axis}") or 0)
            return {"centre_freq_mhz": (value + offset) / per_mhz}
    return {}


def _facts(header: Header) -> dict[str, Any]:
    facts: dict[str, Any] = {"source": header.text("OBJECT"), "telescope": header.text("TELESCOP")}
    try:
        facts["date"] = datetime.fromisoformat(header.text("DATE-OBS")).replace(tzinfo=None)
    except ValueError:
        facts["date"] = None
    if header.text("CTYPE2").upper().startswith(("DEC", "GLAT")) and header.text("CUNIT2").lower() in (
        "",
        "deg",
    ):
        facts["pixel_arcsec"] = abs(header.number("CDELT2") or 0) * 3600
    return {name: value for name, value in facts.items() if value}
