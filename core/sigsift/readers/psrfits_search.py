"""Search-mode PSRFITS: table rows of (NSBLK, NPOL, NCHAN) samples, each with its own scales and weights."""

from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.fits_common import (
    Hdu,
    Header,
    by_name,
    date_of_mjd,
    is_psrfits,
    primary_header,
    read_hdus,
)
from sigsift.readers.options import ReadOptions
from sigsift.readers.packed import Packing, summed
from sigsift.readers.predictors import DAY_S
from sigsift.readers.psrfits_fold import product_names
from sigsift.readers.source import Source
from sigsift.readers.spectra import Spectra, in_order
from sigsift.signals import Kind, Recording

_PADDED_BITS = 256
"""Noise never makes a spectrum of this many bits all zero; a writer that fills its last row does."""


def kinds(source: Source) -> tuple[Kind, ...]:
    header = primary_header(source)
    search = header and is_psrfits(header) and header.text("OBS_MODE").upper().startswith(("SEARCH", "SRCH"))
    return ("spectrogram",) if search else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    hdus = read_hdus(source)
    main, table, notes = hdus[0].header, by_name(hdus).get("SUBINT"), list[str]()
    if table is None or not table.header.count("NAXIS2"):
        raise ReadError("It is search-mode PSRFITS without data, so it is cut short. Copy it again.")
    header, names = table.header, product_names(table.header, notes)
    shape = (header.count("NSBLK"), len(names), header.count("NCHAN"))
    rows = _Rows(table, _packing(header), shape, (0,) if names[0] == "I" else (0, 1))
    stored_bits = 8 * table.dtype["DATA"].itemsize if "DATA" in (table.dtype.names or ()) else 0
    if not 0 < np.prod(shape, dtype=float) * rows.packing.bits == stored_bits:
        raise ReadError("Its DATA column does not match NSBLK, NPOL, NCHAN and NBITS. Copy it again.")
    count, step_s = header.count("NAXIS2"), header.number("TBIN") or 0.0
    steps = min(count * shape[0], header.count("NSTOT", 0) or count * shape[0])
    with source.path.open("rb") as file:
        freq = rows.cell(file, 0, "DAT_FREQ", 0, shape[2])
        middles = np.array([rows.cell(file, row, "OFFS_SUB", 0, 1)[0] for row in range(count)])
        if not any(rows.cell(file, row, "DAT_WTS", 1, shape[2]).any() for row in range(count)):
            rows = replace(rows, weighted=False)
            notes.append("All its weights are zero, so they are taken to be unset.")
    if np.isnan(rows.block(slice(steps - 1, steps), slice(0, shape[2]))).all():
        notes.append("It ends in spectra that are zero padding or flagged. They count as missing.")
    starts, breaks = _row_starts(middles, shape[0] * step_s, header.number("NSUBOFFS") or 0)

    def time_s(positions: np.ndarray) -> np.ndarray:
        return starts[positions // shape[0]] + positions % shape[0] * step_s

    spectra = Spectra(steps, shape[2], rows.block, None, time_s, step_s)
    spectra = replace(spectra, breaks=[row * shape[0] for row in breaks if row * shape[0] < steps])
    if (freq > 0).all():
        block, freq = in_order(rows.block, freq)
        spectra = replace(spectra, channels=len(freq), block=block, freq_mhz=freq.take)
    day, second, fraction = (main.number(key) or 0 for key in ("STT_IMJD", "STT_SMJD", "STT_OFFS"))
    date = date_of_mjd(day + (second + fraction) / DAY_S) if day else None
    facts = {"source": main.text("SRC_NAME"), "telescope": main.text("TELESCOP"), "date": date}
    return spectra.recording("psrfits-search", facts | {"bits": rows.packing.bits}, notes, shape[2])


def _packing(header: Header) -> Packing:
    bits, byte = header.count("NBITS"), "i1" if header.number("SIGNINT") == 1 else "u1"
    types = {1: byte, 2: byte, 4: byte, 8: byte, 16: ">i2", 32: ">f4"}
    if bits not in types:
        raise ReadError(f"Its header gives {bits} bits a sample. Convert it to 8, 16 or 32 bits.")
    return Packing(np.dtype(types[bits]), bits, high_first=True)


def _row_starts(middles: np.ndarray, row_s: float, rows_before: float) -> tuple[np.ndarray, list[int]]:
    """When each row begins, and the rows after dropped ones. Unset OFFS_SUB means that none were dropped."""
    waits = np.diff(middles)
    if not (middles[0] > 0 and np.isfinite(middles).all() and (waits > row_s / 2).all()):
        return (rows_before + np.arange(len(middles))) * row_s, []
    return np.maximum(middles - row_s / 2, 0), (np.flatnonzero(waits > 1.5 * row_s) + 1).tolist()


@dataclass(frozen=True)
class _Rows:
    """The SUBINT table, read a cell at a time: a single row can hold hundreds of megabytes."""

    table: Hdu
    packing: Packing
    shape: tuple[int, int, int]
    products: tuple[int, ...]
    """Those that add up to total intensity."""
    weighted: bool = True

    def _offset(self, row: int, name: str) -> int:
        assert self.table.dtype.fields
        return self.table.offset + row * self.table.dtype.itemsize + self.table.dtype.fields[name][1]

    def cell(self, file: BinaryIO, row: int, name: str, unset: float, count: int) -> np.ndarray:
        """`count` values, repeated for each product where they are given only once."""
        if name not in (self.table.dtype.names or ()) or not self.table.dtype[name].itemsize:
            return np.full(count, float(unset))
        dtype = self.table.dtype[name]
        values = Packing(dtype.base, 8 * dtype.base.itemsize).read(
            file, self._offset(row, name), 0, dtype.shape[0]
        )
        if count % len(values) and len(values) % count:
            raise ReadError(f"Its {name} column does not match NCHAN and NPOL. Check it, or copy it again.")
        return np.resize(values.astype(np.float64), count)

    def block(self, steps: slice, band: slice) -> np.ndarray:
        size = self.shape[0]
        with self.table.path.open("rb") as file, np.errstate(invalid="ignore", over="ignore"):
            parts = [
                self._intensity(
                    file, at // size, slice(max(steps.start - at, 0), min(steps.stop - at, size)), band
                )
                for at in range(steps.start // size * size, steps.stop, size)
            ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _intensity(self, file: BinaryIO, row: int, steps: slice, band: slice) -> np.ndarray:
        """(sample - ZERO_OFF) x DAT_SCL + DAT_OFFS, times DAT_WTS. Flagged channels and padding are NaN."""
        _, count, channels = self.shape
        scales, offsets = (
            self.cell(file, row, name, unset, count * channels).reshape(count, channels)[:, band]
            for name, unset in (("DAT_SCL", 1), ("DAT_OFFS", 0))
        )
        weights = self.cell(file, row, "DAT_WTS", 1, channels)[band] if self.weighted else np.ones(1)
        weights, zero = np.where(weights > 0, weights, np.nan), self.table.header.number("ZERO_OFF") or 0.0
        parts, recorded = [], np.zeros(steps.stop - steps.start, bool)
        for product in self.products:
            columns = slice(product * channels + band.start, product * channels + band.stop)
            raw = self.packing.rectangle(
                self.table.path, self._offset(row, "DATA"), count * channels, steps, columns
            )
            recorded |= raw.any(axis=1)
            part = raw.astype(np.float32)
            part *= (scales[product] * weights).astype(np.float32)
            part += ((offsets[product] - zero * scales[product]) * weights).astype(np.float32)
            parts.append(part)
        power = summed(parts)
        if power.shape[1] * self.packing.bits >= _PADDED_BITS:
            power[~recorded] = np.nan
        return power
