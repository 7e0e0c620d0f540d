"""What the readers of dynamic spectra share: spans averaged to a bounded size while they stream."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from sigsift.errors import ReadError
from sigsift.signals import Facts, Item, Recording, Span, Spectrogram

MAX_SIDE = 512
"""Channels, and time steps, in what a span is averaged down to."""
TILE_VALUES = 1 << 20
"""Read at once: few enough to be summed while they are still in the processor's cache."""
_STRIP = 16
GAP_STEPS = 2.5
"""A wait this much longer than usual is a gap. A clock that shows whole seconds can double a step."""

Block = Callable[[slice, slice], np.ndarray]
"""Reads (steps, channels) in any real type, with NaN where missing. Called from several threads at once."""
Scale = Callable[[np.ndarray], np.ndarray]
"""Whole-number positions to their float64 coordinates. A billion channels have no room for a table."""


@dataclass(frozen=True)
class Spectra:
    """Spectra as a file stores them, one for each time step."""

    steps: int
    channels: int
    block: Block
    freq_mhz: Scale | None
    """Ascending or descending."""
    time_s: Scale
    """When each step begins, from the start of the recording."""
    step_s: float
    unit: str = "power"
    breaks: Sequence[int] = ()
    """The steps that follow a gap in time."""

    def read(self, span: Span) -> Spectrogram:
        """The span, with neighbours averaged until neither side exceeds `MAX_SIDE`."""
        times, channels = _Groups.of(span.start, min(span.stop, self.steps)), _Groups.of(0, self.channels)
        power = _average(self.block, times, channels)
        freq = None
        if self.freq_mhz is not None:
            freq = (self.freq_mhz(channels.firsts) + self.freq_mhz(channels.firsts + channels.size - 1)) / 2
            if freq[0] > freq[-1]:
                power, freq = power[:, ::-1], freq[::-1]
        return Spectrogram(_transposed(power), freq, self.time_s(times.firsts), self.unit)

    def recording(
        self, format: str, facts: Facts, notes: Sequence[str] = (), stored_channels: int = 0
    ) -> Recording:
        """These spectra with their segments. Facts that are None or empty are left out.

        The shape counts `stored_channels` where the file has more than are used.
        """
        if self.steps < 1 or self.channels < 1:
            raise ReadError("It has a header but not one whole spectrum, so it is cut short. Copy it again.")
        if not 0 < self.step_s < 1e9:
            raise ReadError(f"Its time step is {self.step_s:g} s, so it is damaged. Check how it was made.")
        known = {name: value for name, value in facts.items() if value not in (None, "")}
        segments = [
            self._segment(*ends, known.get("date")) for ends in pairwise([0, *self.breaks, self.steps])
        ]
        known["duration_s"] = sum(segment.facts["duration_s"] for segment in segments)
        known["time_step_s"] = self.step_s
        if self.freq_mhz is not None:
            ends = self.freq_mhz(np.array([0, self.channels - 1]))
            if not np.isfinite(ends).all():
                raise ReadError("Its frequencies are not numbers, so it is damaged. Copy it again.")
            known |= {"freq_min_mhz": float(ends.min()), "freq_max_mhz": float(ends.max())}
        if self.breaks:
            notes = [*notes, f"Gaps in time split it into {len(segments)} stretches; no window spans a gap."]
        shape = (stored_channels or self.channels, self.steps)
        return Recording("spectrogram", format, shape, self.read, known, segments=segments, notes=notes)

    def _segment(self, start: int, stop: int, date: datetime | None) -> Item:
        first, last = self.time_s(np.array([start, stop - 1])).tolist()
        dated = {"date": date + timedelta(seconds=first)} if date else {}
        return Item(Span(start, stop), {"time_s": first, "duration_s": last - first + self.step_s, **dated})


def tabulated(block: Block, freq_mhz: np.ndarray, time_s: np.ndarray, unit: str) -> Spectra:
    """Spectra whose every channel and step is listed. A lone spectrum counts as lasting one second."""
    waits = np.diff(time_s)
    step = float(np.median(waits[waits > 0])) if (waits > 0).any() else 1.0
    breaks = (np.flatnonzero((waits < 0) | (waits > GAP_STEPS * step)) + 1).tolist()
    return Spectra(len(time_s), len(freq_mhz), block, freq_mhz.take, time_s.take, step, unit, breaks)


def in_order(block: Block, freq_mhz: np.ndarray) -> tuple[Block, np.ndarray]:
    """The channels arranged so that frequency only rises or only falls. Of repeats, the first is kept."""
    freq_mhz = freq_mhz.astype(np.float64)
    if (np.diff(freq_mhz) > 0).all() or (np.diff(freq_mhz) < 0).all():
        return block, freq_mhz
    ascending, order = np.unique(freq_mhz, return_index=True)

    def ordered(steps: slice, band: slice) -> np.ndarray:
        low, high = int(order[band].min()), int(order[band].max())
        return block(steps, slice(low, high + 1)).take(order[band] - low, axis=1)

    return ordered, ascending


def evenly(first: float, step: float) -> Scale:
    return lambda positions: first + step * positions.astype(np.float64)


class _Groups(NamedTuple):
    """Runs of `size` neighbours. The last overlaps the one before it, so that all have the same noise."""

    firsts: np.ndarray
    size: int

    @classmethod
    def of(cls, start: int, stop: int) -> "_Groups":
        size = -(-(stop - start) // MAX_SIDE)
        return cls(np.minimum(np.arange(start, stop, size), stop - size), size)

    def tiles(self, most: int) -> Iterator[tuple[slice, slice]]:
        """Up to `most` positions, and the groups they add to: several whole ones, or a part of one."""
        firsts, size = self.firsts.tolist(), self.size
        regular = (firsts[-1] - firsts[0]) // size + 1
        edges = sorted({*range(0, regular, max(1, most // size)), regular, len(firsts)})
        for low, high in pairwise(edges):
            stop = firsts[high - 1] + size
            for start in range(firsts[low], stop, most):
                yield slice(start, min(start + most, stop)), slice(low, high)


def _transposed(values: np.ndarray) -> np.ndarray:
    """A copy, made in strips: whole columns of a plane 512 wide evict each other from the cache."""
    turned = np.empty(values.shape[::-1], values.dtype)
    for at in range(0, len(values), _STRIP):
        turned[:, at : at + _STRIP] = values[at : at + _STRIP].T
    return turned


def _average(block: Block, times: _Groups, channels: _Groups) -> np.ndarray:
    """float32 (time groups, channel groups) means of the finite values."""
    total = np.zeros((len(times.firsts), len(channels.firsts)), np.float32)
    count: np.ndarray = np.array(times.size * channels.size, np.float32)
    width = int(channels.firsts[-1]) + channels.size
    time_tiles, channel_tiles = times.tiles(max(1, TILE_VALUES // width)), channels.tiles(TILE_VALUES)
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        for (steps, rows), (band, columns) in product(time_tiles, channel_tiles):
            values, cells = block(steps, band), total[rows, columns]
            sums = _sum(values, cells.shape)
            if values.dtype.kind == "f" and not np.isfinite(sums).all():
                missing = ~np.isfinite(values)
                sums = _sum(np.where(missing, 0, values), cells.shape)
                count = count if count.ndim else np.full_like(total, count)
                count[rows, columns] -= _sum(missing.view(np.uint8), cells.shape)
            cells += sums
        total /= count
    return total


def _sum(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """(steps, channels) summed over equal groups to `shape`, in the narrowest type that is exact."""
    if values.shape == shape:
        return values.astype(np.float32, copy=False)
    narrow = values.dtype.itemsize == 1 and values.size // (shape[0] * shape[1]) <= 256
    kind = np.dtype(f"{values.dtype.kind}2") if narrow else np.dtype(np.float32)
    sums = values.reshape(shape[0], -1, values.shape[1]).sum(axis=1, dtype=kind).reshape(*shape, -1)
    if sums.shape[2] > 8:
        return sums.sum(axis=2, dtype=kind)
    # NumPy is slow to reduce a short last axis.
    return sum((sums[..., at] for at in range(1, sums.shape[2])), sums[..., 0])
