"""RSTN solar spectrographs (.srs): fixed records of a time, two band headers and two sweeps."""

from datetime import datetime

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.packed import Packing
from sigsift.readers.source import Source
from sigsift.readers.spectra import in_order, tabulated
from sigsift.signals import Kind, Recording

_BAND = [("start_mhz", ">u2"), ("end_mhz", ">u2"), ("count", ">u2"), ("reference", "u1"), ("loss", "u1")]
_HEADER = np.dtype([("clock", "u1", 6), ("site", "u1"), ("band_count", "u1"), ("bands", _BAND, 2)])
_LEVELS = 401
_RECORD_BYTES = _HEADER.itemsize + 2 * _LEVELS
_SITES = {1: "Palehua", 2: "Holloman", 3: "Learmonth", 4: "San Vito", 5: "Sagamore Hill"}
_BYTES = Packing(np.dtype("u1"), 8)
_RECORDS_AT_ONCE = 4096


def kinds(source: Source) -> tuple[Kind, ...]:
    """The format has no signature: one of the first records must have a date and two bands of 401 levels."""
    starts = range(0, min(8 * _RECORD_BYTES, len(source.head) - _HEADER.itemsize + 1), _RECORD_BYTES)
    headers = np.frombuffer(b"".join(source.head[at : at + _HEADER.itemsize] for at in starts), _HEADER)
    return ("spectrogram",) if any(_dates(headers)) else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    check_count(source.size, MAX_VALUES, "values")
    count, spare = divmod(source.size, _RECORD_BYTES)
    if not count:
        raise ReadError("It ends inside its first record, so it is cut short. Copy it again.")

    def stored(records: np.ndarray, first: int, stop: int) -> np.ndarray:
        rows = slice(int(records[0]), int(records[-1]) + 1)
        return _BYTES.rectangle(source.path, 0, _RECORD_BYTES, rows, slice(first, stop))[records - rows.start]

    runs = np.split(np.arange(count), range(_RECORDS_AT_ONCE, count, _RECORDS_AT_ONCE))
    headers = np.frombuffer(b"".join(stored(run, 0, _HEADER.itemsize).tobytes() for run in runs), _HEADER)
    dates = np.array(_dates(headers), "datetime64[s]")
    edges = np.hstack([headers["bands"]["start_mhz"], headers["bands"]["end_mhz"]])
    usual = np.median(edges, axis=0)
    good = np.flatnonzero(~np.isnat(dates) & (edges == usual).all(axis=1))
    if not good.size:
        raise ReadError("Its records do not agree on their bands, so it is damaged. Copy it again.")

    def levels(steps: slice, band: slice) -> np.ndarray:
        return stored(good[steps], _HEADER.itemsize + band.start, _HEADER.itemsize + band.stop)

    notes = ["It ends inside a record, which is left out."] if spare else []
    if good.size < count:
        notes.append(f"{count - good.size} of its {count} records have damaged headers, and are left out.")
    freq = np.linspace(usual[:2], usual[2:], _LEVELS, axis=1).ravel()
    time_s = (dates[good] - dates[good[0]]).astype(np.float64)
    facts = {
        "source": "Sun",
        "telescope": _SITES.get(headers["site"][good[0]]),
        "date": dates[good[0]].item(),
    }
    return tabulated(*in_order(levels, freq), time_s, "digits").recording("srs", facts, notes, len(freq))


def _dates(headers: np.ndarray) -> list[datetime | None]:
    """Each record's time, or None where its header is not sound."""
    bands = headers["bands"]
    sound = ((bands["count"] == _LEVELS) & (bands["start_mhz"] < bands["end_mhz"])).all(axis=1)
    return [_date(*clock) if ok else None for clock, ok in zip(headers["clock"].tolist(), sound, strict=True)]


def _date(year: int, month: int, day: int, hour: int, minute: int, second: int) -> datetime | None:
    """Years have two digits; some count on from 1900 instead."""
    try:
        return datetime(year + (2000 if year < 70 else 1900), month, day, hour, minute, second)
    except ValueError:
        return None
