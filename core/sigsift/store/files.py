"""Array files and folders that appear whole or not at all."""

import json
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import xxhash
from numpy.lib import format as npy

from sigsift.errors import Damaged, StorageError
from sigsift.store.scratch import scratch

_FLUSHED_AT_ONCE = 16
"""A file system commits flushes that wait together in one go."""


def content_key(*parts: Any) -> str:
    """A digest of JSON values and arrays, which names whatever is computed from them."""
    text = json.dumps(
        parts, sort_keys=True, default=lambda a: xxhash.xxh3_128_hexdigest(np.ascontiguousarray(a).data)
    )
    return xxhash.xxh3_128_hexdigest(text.encode())[:24]


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """For a block that does nothing but write to `path`, so that any failure is the disk's."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"{path} cannot be written: {error.strerror or error}. Check that its disk has room "
            "and that you may write there, then try again. Labels and finished stages are kept."
        ) from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make a file or folder, which becomes `target` only if the block succeeds.

    It is on the disk before it gets that name. A folder that appears at `target` meanwhile is kept.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch(target.parent, target.name) as partial:
        yield partial
        if not (partial.is_dir() and target.is_dir()):
            flush(partial)
            partial.replace(target)
            flush_names(target.parent)


def flush(path: Path) -> None:
    """Wait until the file, or the folder and all below it, would survive a power cut."""
    if not path.is_dir():
        with path.open("rb+" if os.name == "nt" else "rb") as file:
            os.fsync(file.fileno())
        return
    below = [each for each in path.rglob("*") if not each.is_symlink()]
    with ThreadPoolExecutor(_FLUSHED_AT_ONCE) as pool:
        list(pool.map(lambda each: (flush_names if each.is_dir() else flush)(each), [*below, path]))


def flush_names(folder: Path) -> None:
    """Wait until the folder's list of names is on the disk. Windows and some file servers offer no way."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def save_array(path: Path, array: np.ndarray) -> None:
    # Given a real file, NumPy writes through C, whose failure does not say that the disk is full.
    with path.open("wb") as file:
        np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with storing(folder), replacing(folder) as partial:
        partial.mkdir()
        for name, array in arrays.items():
            array = np.asarray(array)
            save_array(partial / f"{name}.npy", array.astype(str) if array.dtype == object else array)


def load_array(path: Path) -> np.ndarray:
    """Memory-mapped and read-only."""
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError) as error:
        raise Damaged(
            f"{path} is damaged. Analyse the dataset again, or if that does not mend it, recover a backup. "
            "Labels are unchanged."
        ) from error


def whole(path: Path) -> bool:
    """Whether an array file has all that its header promises."""
    try:
        load_array(path)
    except Damaged:
        return False
    return True


def load_arrays(folder: Path) -> dict[str, np.ndarray]:
    return {path.stem: load_array(path) for path in sorted(folder.glob("*.npy"))}


class RowWriter:
    """Writes an .npy file a row at a time, so that its rows are never all in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._count = 0
        self._row: np.ndarray | None = None

    def append(self, row: np.ndarray) -> None:
        if self._row is None:
            self._row = np.asarray(row)
            self._file = self.path.open("wb")
            self._write_header(self._row)
            self._start = self._file.tell()
        self._file.write(np.ascontiguousarray(row, self._row.dtype).reshape(self._row.shape).data)
        self._count += 1

    def keep(self, count: int) -> None:
        """Drop the rows after the first `count`."""
        if self._row is not None:
            self._count = count
            self._file.seek(self._start + count * self._row.nbytes)
            self._file.truncate()

    def close(self) -> None:
        if self._row is not None:
            self._file.seek(0)
            self._write_header(self._row)
            self._file.close()

    def _write_header(self, row: np.ndarray) -> None:
        # NumPy pads the header so that the first axis can grow without moving the data.
        header = {"descr": npy.dtype_to_descr(row.dtype), "fortran_order": False}
        npy.write_array_header_1_0(self._file, {**header, "shape": (self._count, *row.shape)})
