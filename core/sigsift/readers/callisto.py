"""e-Callisto FITS: an image (frequency, time) whose true axes are in a one-row table."""

import re
from datetime import datetime, timedelta

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.fits_common import Hdu, Header, primary_header, read_hdus
from sigsift.readers.fits_image import pixel_type
from sigsift.readers.limits import MAX_PIXELS, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.packed import Packing
from sigsift.readers.source import Source
from sigsift.readers.spectra import in_order, tabulated
from sigsift.signals import Kind, Recording

_RAMP_STEPS = 64
"""A row that counts up by one digit for this long, but for wrapping, is the receiver's test pattern."""


def kinds(source: Source) -> tuple[Kind, ...]:
    """Early files name the instrument in OBJECT, and later ones in CONTENT."""
    header = primary_header(source)
    if header is None or header.number("NAXIS") != 2:
        return ()
    named = "CALLISTO" in " ".join(map(header.text, ("CONTENT", "OBJECT", "INSTRUME", "TELESCOP"))).upper()
    return ("spectrogram",) if named or header.text("TELESCOP").lower() == "radio spectrometer" else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    image, *tables = read_hdus(source)
    header, (channels, steps) = image.header, image.header.shape
    check_count(channels * steps, MAX_PIXELS, "values")
    freq, time_s = _axis(tables, "FREQUENCY", channels), _axis(tables, "TIME", steps)
    dtype = pixel_type(header)
    packing = Packing(dtype, 8 * dtype.itemsize)
    scale, zero, blank = header.number("BSCALE") or 1.0, header.number("BZERO") or 0.0, header.number("BLANK")

    def stored(times: slice) -> np.ndarray:
        return packing.rectangle(source.path, image.offset, steps, slice(0, channels), times)

    sky = np.flatnonzero((freq > 0) & ~_ramps(stored(slice(0, min(steps, _RAMP_STEPS)))))

    def digits(times: slice, band: slice) -> np.ndarray:
        values = stored(times)[sky[band]].T
        if (scale, zero, blank) == (1, 0, None):
            return values
        return np.where(values == blank, np.nan, values * scale + zero)

    block, kept = in_order(digits, freq[sky])
    notes = []
    if len(kept) < channels:
        notes.append("Rows that repeat a frequency, have none or hold a test ramp are left out.")
    facts = {"source": "Sun", "telescope": header.text("INSTRUME"), "date": _start(header)}
    spectra = tabulated(block, kept, time_s, header.text("BUNIT") or "digits")
    return spectra.recording("e-callisto", facts, notes, stored_channels=channels)


def _axis(tables: list[Hdu], name: str, size: int) -> np.ndarray:
    """The header's own frequency axis only numbers the rows, so there is no doing without the table."""
    for table in tables:
        values = table.column(table.rows(), name) if table.header.text("XTENSION") == "BINTABLE" else None
        if values is not None and values.size == size and np.isfinite(values).all():
            return values.ravel()
    raise ReadError(
        f"It has no table with a {name} for each of its {size} positions, so it is cut short or was "
        "trimmed without its axes. Download it again."
    )


def _ramps(rows: np.ndarray) -> np.ndarray:
    if rows.shape[1] < _RAMP_STEPS:
        return np.zeros(len(rows), bool)
    with np.errstate(invalid="ignore"):
        return (np.diff(rows.astype(np.float64), axis=1) != 1).sum(axis=1) <= 1


def _start(header: Header) -> datetime | None:
    """Dates have slashes or dashes. A clock can read 24:00:06 or 07:14:60, so its fields are durations."""
    numbers = re.findall(r"\d+(?:\.\d+)?", f"{header.text('DATE-OBS')} {header.text('TIME-OBS')}")
    try:
        year, month, day, hours, minutes, seconds = map(float, numbers[:6])
        midnight = datetime(int(year), int(month), int(day))
        return midnight + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    except (ValueError, OverflowError):
        return None
