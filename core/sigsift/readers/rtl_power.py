"""Sweep logs of rtl_power, hackrf_sweep and soapy_power: a line for each hop of each sweep.

Opening indexes the lines; levels are parsed only when their sweeps are read.
"""

from array import array
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.rtl_rows import Hop, Row, calendar, parse
from sigsift.readers.source import Source
from sigsift.readers.spectra import in_order, tabulated
from sigsift.signals import Kind, Recording

_TITLE_LINES = 20
_DAY_S = 86400


@dataclass(frozen=True)
class _Index:
    """An entry for each line of levels."""

    offset: np.ndarray
    length: np.ndarray
    hop: np.ndarray
    time_s: np.ndarray
    """From the start of the calendar's first day."""
    bins: dict[Hop, int]
    """In the order that `hop` counts."""
    notes: list[str]


def kinds(source: Source) -> tuple[Kind, ...]:
    rows = (parse(line.decode("latin-1")) for line in source.head.splitlines()[:_TITLE_LINES])
    row = next(filter(None, rows), None)
    # A long row of levels at a radio frequency is claimed even if it is damaged, so as to say how.
    ours = row and row.hop.high_hz >= 1e4 and (row.hop.fits(row.size) or row.size >= 16)
    return ("spectrogram",) if ours else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    index = _index(source, options)
    lines, firsts = _sweeps(index)
    edges = np.cumsum([0, *index.bins.values()])
    check_count(edges[-1], MAX_VALUES // 10, "frequencies")

    def levels(steps: slice, band: slice) -> np.ndarray:
        power = np.full((steps.stop - steps.start, edges[-1]), np.nan, np.float32)
        with source.path.open("rb") as file:
            for sweep, step in zip(power, range(steps.start, steps.stop), strict=True):
                for line in lines[firsts[step] : firsts[step + 1]]:
                    low, high = edges[index.hop[line] : index.hop[line] + 2]
                    file.seek(index.offset[line])
                    if low < band.stop and high > band.start:
                        row = parse(file.read(index.length[line]).decode("latin-1"))
                        values = row.decibels()[: high - low] if row else np.empty(0)
                        sweep[low : low + len(values)] = values
        return power[:, band]

    hz = [np.linspace(hop.low_hz, hop.high_hz, 2 * bins + 1)[1::2] for hop, bins in index.bins.items()]
    clock = index.time_s[lines[firsts[:-1]]]
    spectra = tabulated(*in_order(levels, np.concatenate(hz) / 1e6), _spread(clock - clock[0]), "dB")
    day, second = divmod(float(clock[0]), _DAY_S)
    facts = {"date": datetime.fromordinal(int(day)) + timedelta(seconds=round(second, 4))}
    notes = [*index.notes, "Its times are the logging computer's local time, and are shown unchanged."]
    return spectra.recording("rtl-power", facts, notes)


def _index(source: Source, options: ReadOptions) -> _Index:
    entries, end = array("d"), 0
    days: dict[str, int] = {}
    hops: dict[Hop, int] = {}
    bins: dict[Hop, int] = {}
    faults: Counter[bool] = Counter()
    first_fault = 0
    # In Latin-1 a character is a byte, so the lengths of lines add up to their offsets.
    with source.path.open(encoding="latin-1", newline="") as file:
        for number, line in enumerate(file, 1):
            end += len(line)
            row = parse(line)
            if row and row.hop.fits(row.size):
                if row.hop not in hops:
                    hops[row.hop], bins[row.hop] = len(hops), _bins(row)
                day = days.setdefault(row.day, len(days))
                entries.extend((end - len(line), len(line), hops[row.hop], day, row.second))
            elif row or (entries and any(map(str.isdecimal, line))):
                faults[row is not None] += 1
                first_fault = first_fault or number
    if faults[True] > max(1, len(entries) // 50) or not entries:
        raise ReadError(
            f"On line {first_fault} the number of levels does not match the band and step. It is cut short, "
            "or a spreadsheet rounded its frequencies. Open the original log."
        )
    table = np.frombuffer(entries).reshape(-1, 5)
    offset, length, hop, day_numbers = table[:, :4].T.astype(np.int64)
    ordinals = np.array([date.toordinal() for date in calendar(days, options.date_order).values()])
    note = f"Damaged or incomplete lines are left out: {faults.total()}, starting with line {first_fault}."
    time_s = ordinals[day_numbers] * _DAY_S + table[:, 4]
    return _Index(offset, length, hop, time_s, bins, [note] if faults else [])


def _bins(row: Row) -> int:
    """How many of a row's levels are bins. A step of a few hertz is printed too coarsely to tell."""
    if row.hop.bins * 0.005 / row.hop.step_hz < 0.5:
        return max(1, round(row.hop.bins))
    return row.size - (len(set(row.decibels()[-2:])) == 1)


def _sweeps(index: _Index) -> tuple[np.ndarray, np.ndarray]:
    """The lines in order of time, and where in them each sweep starts, with the end last."""
    lines = np.arange(len(index.hop))
    # One step back is a change of clock, and becomes a gap. More mean that the lines were sorted.
    if (np.diff(index.time_s) < -1).sum() > 1:
        lines = np.argsort(index.time_s, kind="stable")
    hops = index.hop[lines].tolist()
    firsts, seen = [], set[int]()
    for at, hop in enumerate(hops):
        if hop == hops[0] or hop in seen:
            firsts.append(at)
            seen.clear()
        seen.add(hop)
    return lines, np.array([*firsts, len(lines)])


def _spread(time_s: np.ndarray) -> np.ndarray:
    """Sweeps that share a time stamp, spaced evenly up to the next stamp or through one second."""
    firsts = np.flatnonzero(np.diff(time_s, prepend=np.nan))
    counts = np.diff(firsts, append=len(time_s))
    waits = np.diff(time_s[firsts], append=np.inf)
    steps = np.where(waits > 0, np.minimum(waits, 1), 1) / counts
    return time_s + (np.arange(len(time_s)) - firsts.repeat(counts)) * steps.repeat(counts)
