"""The arrays in an .npy or .npz file, listed without loading them. Nothing is unpickled."""

import math
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from sigsift.errors import ReadError
from sigsift.readers.limits import MAX_VALUES, check_count, check_expansion
from sigsift.readers.source import Source


@dataclass(frozen=True)
class Stored:
    """One array. Its `name` is empty in an .npy."""

    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    offset: int | None
    """Where the values begin in the file, if they lie there row after row."""

    def values(self) -> np.ndarray:
        """All of it. An .npy is mapped anew each time, so that what was read does not stay in memory."""
        if self.dtype.hasobject:
            raise ReadError(
                "It holds pickled Python objects, which are never loaded. Save plain numbers or text."
            )
        return self._unpacked if self.name else np.load(self.path, mmap_mode="r", allow_pickle=False)

    def row(self, index: int) -> np.ndarray:
        """One position along the first axis, read directly where that can be done: mapping takes longer."""
        if self.offset is None:
            return self.values()[index]
        count = math.prod(self.shape[1:])
        start = self.offset + index * count * self.dtype.itemsize
        return np.fromfile(self.path, self.dtype, count, offset=start).reshape(self.shape[1:])

    @cached_property
    def _unpacked(self) -> np.ndarray:
        check_count(math.prod(self.shape), MAX_VALUES, "values")
        check_expansion(math.prod(self.shape) * self.dtype.itemsize, self.path.stat().st_size)
        with np.load(self.path, allow_pickle=False) as archive:
            return archive[self.name]


def stored_arrays(source: Source) -> list[Stored]:
    """Empty for a file of another format."""
    if source.head.startswith(npy.MAGIC_PREFIX):
        with source.path.open("rb") as file:
            return [_described(source.path, "", file, source.size)]
    first_name = source.head[30 : 30 + int.from_bytes(source.head[26:28], "little")]
    if not (source.head.startswith(b"PK\x03\x04") and first_name.endswith(b".npy")):
        return []
    with zipfile.ZipFile(source.path) as archive:
        arrays = []
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with archive.open(member) as file:
                    name = member.filename.removesuffix(".npy")
                    arrays.append(_described(source.path, name, file, member.file_size))
        return arrays


def _described(path: Path, name: str, file: IO[bytes], size: int) -> Stored:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    if not dtype.hasobject and file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise ReadError(
            f"It is cut short: it has too few bytes for an array of shape {shape}. Copy it again."
        )
    return Stored(path, name, shape, dtype, None if name or by_column or dtype.hasobject else file.tell())
