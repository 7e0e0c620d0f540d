"""Array files and folders that appear whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.lib import format as npy


def content_key(*parts: Any) -> str:
    """A digest of JSON values and arrays, which names whatever is computed from them."""
    text = json.dumps(
        parts, sort_keys=True, default=lambda a: xxhash.xxh3_128_hexdigest(np.ascontiguousarray(a).data)
    )
    return xxhash.xxh3_128_hexdigest(text.encode())[:24]


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make a file or folder, which becomes `target` only if the block succeeds.

    A folder that appears at `target` meanwhile is kept.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(4)}.partial.{target.name[-100:]}")
    try:
        yield partial
        if not (partial.is_dir() and target.is_dir()):
            partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        else:
            partial.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Wait until the file would survive a power cut."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(folder) as partial:
        partial.mkdir()
        for name, array in arrays.items():
            array = np.asarray(array)
            np.save(
                partial / f"{name}.npy",
                array.astype(str) if array.dtype == object else array,
                allow_pickle=False,
            )


def load_array(path: Path) -> np.ndarray:
    """Memory-mapped and read-only."""
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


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
