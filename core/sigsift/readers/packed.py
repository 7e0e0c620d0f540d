"""Rectangles of samples read straight from a file, at any bit depth."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sigsift.errors import ReadError

_SKIP_VALUES = 1 << 15
"""Unwanted samples in a row from which seeking past them is quicker than reading them."""


@dataclass(frozen=True)
class Packing:
    """How samples are stored. Below 8 `bits`, `dtype` is the byte type that they unpack to."""

    dtype: np.dtype
    bits: int
    high_first: bool = False

    def read(self, file: BinaryIO, offset: int, first: int, count: int) -> np.ndarray:
        """`count` samples from sample `first` of the data that begin at byte `offset`."""
        start, stop = first * self.bits // 8, -(-(first + count) * self.bits // 8)
        raw = np.empty(stop - start, np.uint8)
        file.seek(offset + start)
        if file.readinto(raw.data) < raw.size:  # type: ignore[attr-defined]
            raise ReadError("It ends before its data do, so it is cut short. Copy it again.")
        if self.bits >= 8:
            return raw.view(self.dtype)
        return _unpacked(self).take(raw).view(self.dtype)[first % (8 // self.bits) :][:count]

    def rectangle(self, path: Path, offset: int, width: int, rows: slice, columns: slice) -> np.ndarray:
        """Those rows and columns of a matrix that is `width` samples wide."""
        count = columns.stop - columns.start
        with path.open("rb") as file:
            if width - count < _SKIP_VALUES:
                whole = self.read(file, offset, rows.start * width, (rows.stop - rows.start) * width)
                return whole.reshape(-1, width)[:, columns]
            firsts = range(rows.start * width + columns.start, rows.stop * width, width)
            return np.stack([self.read(file, offset, first, count) for first in firsts])


@functools.cache
def _unpacked(packing: Packing) -> np.ndarray:
    """For each byte, its samples as one wide integer, so that unpacking is a single look-up."""
    shifts = np.arange(0, 8, packing.bits)[:: -1 if packing.high_first else 1]
    samples = (np.arange(256)[:, None] >> shifts) % (1 << packing.bits)
    if packing.dtype.kind == "i":
        samples -= (samples >> (packing.bits - 1)) << packing.bits
    return samples.astype(packing.dtype).view(f"u{len(shifts)}").ravel()


def summed(parts: list[np.ndarray]) -> np.ndarray:
    """The float32 sum of several products; a single one keeps its type."""
    return parts[0] if len(parts) == 1 else sum(parts[1:], parts[0].astype(np.float32, copy=False))
