"""A constant-false-alarm-rate search for energy in time and frequency, a block of samples at a time.

The plane has a row for each frame of `2 * columns` samples and a column for each pair of frequency bins.
Divided by the noise floor, a sum of its cells follows a gamma law, which sets every threshold.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigsift.views.spectra import LARGEST, finite, taper

Read = Callable[[int, int], np.ndarray]
"""The samples from one number up to another."""

BLOCK = 1 << 20
FEWEST_FRAMES = 32
"""A shorter stretch shows too little of its noise to be searched."""
_CACHED = 1 << 16
"""Samples transformed at once: few enough to stay in the processor's cache."""
_FLAT = 0.4
"""Frames do not overlap, so their window is partly flat and loses little between them."""
_GROUP, _PROBES, _QUIET = 4, 768, 0.15
"""The floor is the `_QUIET` quantile over `_PROBES` places of the mean of `_GROUP` frames."""
_BOXES = ((1, 1), (2, 2), (8, 1), (1, 8))
"""Shapes that are tested, in cells of two rows by two columns: any burst, a faint tone, a click."""
_GROWTH = 1e-3
"""The chance that noise continues a detection into a neighbouring cell."""
_TAIL = 0.2
"""Frames at a patch's ends with less than this share of its usual power are noise that clings to it."""
_RANGE, _CLIPPED_RANGE = 10**-2.5, 10**-0.7
"""Cells this far below their frame's strongest are leakage, or harmonics when the receiver clips."""


class Piece(NamedTuple):
    """A connected patch of energy: samples, and cycles per sample."""

    start: int
    stop: int
    low: float
    high: float
    power: float
    """Per sample, above the noise."""


@dataclass(frozen=True)
class Detector:
    read: Read
    frame: int = 128
    false_alarm: float = 1e-9
    """The chance that noise passes any one test."""

    def floor(self, start: int, stop: int) -> np.ndarray:
        """The noise power in each column. Steady carriers and a spike at zero frequency are part of it."""
        size = _GROUP * self.frame
        count = min(_PROBES, (stop - start) // size)
        # Uneven places, so that no repetition interval can fall in step with them.
        groups = np.random.default_rng(0).choice((stop - start) // size, count, replace=False)
        samples = np.concatenate(
            [self.read(at, at + size) for at in (start + np.sort(groups) * size).tolist()]
        )
        plane = self._plane(samples).reshape(count, _GROUP, -1)
        # Where a recorder wrote zeros there is no noise to measure, unless it squelched every pause.
        live = plane.any(axis=(1, 2))
        plane = plane[live] if live.mean() > 0.7 else plane
        steady = np.quantile(plane.mean(axis=1), _QUIET, axis=0) / _threshold(
            _GROUP, 1, 1 - _QUIET, self.frame
        )
        # Single frames give a rougher figure, but one that sees into a busy channel's short pauses.
        brief = np.quantile(plane, _QUIET, axis=(0, 1)) / _threshold(1, 1, 1 - _QUIET, self.frame)
        floor = np.minimum(steady, 2 * brief) * (1 + 1.5 / np.sqrt(count))
        return np.maximum(floor, max(float(plane.max()) * 1e-7, 1e-30)).astype(np.float32)

    def pieces(self, start: int, stop: int, floor: np.ndarray) -> list[Piece]:
        blocks = range(start, stop, BLOCK)
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            found = pool.map(lambda at: self._search(at, min(at + BLOCK, stop), floor), blocks)
            return [piece for block in found for piece in block]

    def _frames(self, samples: np.ndarray) -> np.ndarray:
        return samples[: len(samples) // self.frame * self.frame].reshape(-1, self.frame)

    def _plane(self, samples: np.ndarray) -> np.ndarray:
        """float32 (frames, columns) of power, from -0.5 cycles per sample upwards."""
        with np.errstate(over="ignore", invalid="ignore"):
            plane = self._transformed(self._frames(samples))
            if not plane.max(initial=0) < LARGEST**2:
                plane = self._transformed(self._frames(finite(samples)))
        if not np.iscomplexobj(samples):
            plane[:, : self.frame // 4] = 0
        return plane

    def _transformed(self, frames: np.ndarray) -> np.ndarray:
        from scipy import fft

        # Alternating signs move zero frequency to the middle.
        window = taper(self.frame, _FLAT) * np.resize([0.5**0.5, -(0.5**0.5)], self.frame)
        window = window.astype(np.complex64)
        plane = np.empty((len(frames), self.frame // 2), np.float32)
        rows = max(_CACHED // self.frame, 1)
        for at in range(0, len(frames), rows):
            parts = fft.fft(frames[at : at + rows] * window, overwrite_x=True).view(np.float32)
            parts = np.square(parts, out=parts).ravel().view(np.complex64)
            pairs = parts[0::2] + parts[1::2]
            np.add(pairs.real, pairs.imag, out=plane[at : at + rows].ravel())
        return plane

    def _search(self, start: int, stop: int, floor: np.ndarray) -> list[Piece]:
        from scipy import ndimage

        samples = self.read(start, stop)
        plane = self._plane(samples)
        if len(plane) < 2:
            return []
        plane *= 1 / floor
        if (gain := _gain(plane, self.frame)) > 1.1:
            plane /= gain
            floor = floor * gain
        seeds = self._seeds(plane)
        busy = np.zeros(len(seeds), bool)
        busy[np.flatnonzero(seeds) // seeds.shape[1]] = True
        if not len(rows := np.flatnonzero(ndimage.maximum_filter1d(busy, 7).repeat(2))):
            return []
        plane, seeds = plane[rows], seeds[rows // 2].repeat(2, axis=1)
        excess = (plane - 1) * floor
        mask = self._grown(plane) & (excess > self._leakage(excess, self._frames(samples)[rows])[:, None])
        labels = ndimage.label(mask, np.ones((3, 3)))[0]
        boxes = ndimage.find_objects(labels)
        pieces = []
        for label in np.unique(labels[seeds & mask]):
            times, columns = box = boxes[label - 1]
            own = labels[box] == label
            if plane[box][own].mean() > _threshold(min(int(own.sum()), 256), 1, self.false_alarm, self.frame):
                power = excess[box] * own
                level = power.sum(axis=1)
                strong = np.flatnonzero(level >= max(_RANGE * level.max(), _TAIL * np.median(level)))
                first, last = start + self.frame * rows[times.start + strong[[0, -1]]]
                spectrum = power[strong[0] : strong[-1] + 1].mean(axis=0)
                low, high = _occupied(spectrum, columns.start, self.frame)
                pieces.append(
                    Piece(int(first), int(last) + self.frame, low, high, float(spectrum.sum()) / len(floor))
                )
        return pieces

    def _seeds(self, plane: np.ndarray) -> np.ndarray:
        """Where any box passes its test, at half the resolution."""
        pooled = plane[0:-1:2] + plane[1::2]
        pooled = pooled[:, 0::2] + pooled[:, 1::2]
        seeds = np.zeros(pooled.shape, bool)
        for rows, columns in _BOXES:
            level = 4 * rows * columns * _threshold(2 * rows, 2 * columns, self.false_alarm, self.frame)
            passed = _box_sums(pooled, rows, columns) > level
            if len(places := np.flatnonzero(passed)):
                first, last = places[[0, -1]] // passed.shape[1]
                passed = passed[first : last + 1]
                for row, column in np.ndindex(rows, columns):
                    seeds[first + row :, column:][: len(passed), : passed.shape[1]] |= passed
        return seeds

    def _grown(self, plane: np.ndarray) -> np.ndarray:
        """Cells that stand out somewhat, within a two-by-two box that stands out more."""
        passed = _box_sums(plane, 2, 2) > 4 * _threshold(2, 2, _GROWTH, self.frame)
        near = _box_sums(np.pad(passed, 1), 2, 2)
        return near & (plane > _threshold(1, 1, 0.05, self.frame))

    def _leakage(self, excess: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """For each frame, the power below which a cell may come from a stronger one in or next to it."""
        from scipy import ndimage

        loud = excess.mean(axis=1) > 0.3
        sizes = np.abs(finite(frames[loud]).view(np.float32))
        clips = sizes.size > 0 and sizes.max() <= 1 and np.mean(sizes > 0.99) > 0.1
        share = np.where(loud & clips, _CLIPPED_RANGE, _RANGE)
        return ndimage.maximum_filter1d(excess.max(axis=1) * share, 3)


def _gain(plane: np.ndarray, frame: int) -> float:
    """How far the whole floor has risen in this block, as when the receiver's gain is turned up."""
    rows = plane[:: max(len(plane) // 256, 1)]
    columns = rows[:, rows.any(axis=0)]
    if not columns.size:
        return 1.0
    return float(np.quantile(columns.mean(axis=1), 0.1) * _threshold(1, columns.shape[1], 0.1, frame))


def _box_sums(values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Sums over every box that fits. Its sides are powers of two."""
    for reach in 2 ** np.arange(rows.bit_length() - 1):
        values = values[:-reach] + values[reach:]
    for reach in 2 ** np.arange(columns.bit_length() - 1):
        values = values[:, :-reach] + values[:, reach:]
    return values


@functools.lru_cache(4096)
def _threshold(rows: int, columns: int, chance: float, frame: int) -> float:
    """The level that the mean of a box of noise cells exceeds with this chance, the floor being 1.

    The window correlates neighbouring bins, which lowers the gamma law's shape.
    """
    from scipy import special

    bins = 2 * columns
    lags = np.arange(1, min(bins, frame))
    correlation = np.abs(np.fft.fft(taper(frame, _FLAT) ** 2))[lags] ** 2
    shape = rows * bins / (1 + 2 * np.sum((1 - lags / bins) * correlation))
    return float(special.gammainccinv(shape, chance) / shape)


def _occupied(spectrum: np.ndarray, first: int, frame: int) -> tuple[float, float]:
    """The band that holds 99% of the power in the columns from `first` on."""
    total = np.cumsum(spectrum)
    low, high = first + np.searchsorted(total, total[-1] * np.array([0.005, 0.995]))
    return column_edge(low, frame), column_edge(high + 1, frame)


def column_edge(column: int, frame: int) -> float:
    """The frequency at which a column begins."""
    return max((2 * int(column) - 0.5) / frame - 0.5, -0.5)
