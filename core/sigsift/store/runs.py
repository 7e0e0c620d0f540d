"""A finished analysis: its record, and the cached stages that it points to."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.clusters.levels import members_of
from sigsift.store.files import load_array, load_arrays

_WINDOW_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Windowed:
    """The rows of an array file, mapped a window at a time.

    Pages of a mapping that stays open stay resident, and scattered rows soon touch them all.
    """

    path: Path

    def parts(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each window, the places in `rows` that fall in it, and a copy of those rows."""
        whole, end = load_array(self.path), self.path.stat().st_size
        windows = rows // max(1, _WINDOW_BYTES // max(1, whole[:1].nbytes))
        with self.path.open("rb") as file:
            for places in members_of(windows.astype(np.int16)).values():
                # Mapped by hand, as reading the header anew would take longer than a sample's rows do.
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                    layout = whole.shape, whole.dtype, mapped, end - whole.nbytes, whole.strides
                    yield places, np.ndarray(*layout)[rows[places]]

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        whole = load_array(self.path)
        found = np.empty((len(rows), *whole.shape[1:]), whole.dtype)
        for places, part in self.parts(rows):
            found[places] = part
        return found


@dataclass(frozen=True)
class Run:
    id: int
    created: float
    record: dict[str, Any]
    """`recipe`, `parameters`, `stages` (each one's cache key), `seconds`, `versions`, `notes` and counts."""
    cache: Path

    @cached_property
    def stages(self) -> dict[str, dict[str, np.ndarray]]:
        """Each stage's arrays, whose rows follow `numbers`."""
        return {stage: load_arrays(self.cache / key) for stage, key in self.record["stages"].items()}

    @property
    def numbers(self) -> np.ndarray:
        """The items analysed, ascending."""
        return self.stages["features"]["numbers"]

    @property
    def vectors(self) -> np.ndarray:
        return self.stages["features"]["vectors"]

    @property
    def xy(self) -> np.ndarray:
        return self.stages["map"]["xy"]

    def windowed(self, stage: str = "features", name: str = "vectors") -> Windowed:
        """A stage's array, for a process that lives long and wants only some rows of it."""
        return Windowed(self.cache / self.record["stages"][stage] / f"{name}.npy")

    @cached_property
    def _row_of(self) -> np.ndarray:
        """By item number, with -1 for an item left out, and once more for all that came later."""
        return self.by_number(np.arange(len(self.numbers), dtype=np.int32), int(self.numbers[-1]) + 2, -1)

    def rows(self, numbers: np.ndarray) -> np.ndarray:
        """The rows of those of the items that this run analysed."""
        rows = self._row_of.take(numbers, mode="clip")
        return rows[rows >= 0]

    def by_number(self, values: np.ndarray, count: int, absent: float) -> np.ndarray:
        """Values for this run's rows, spread over all `count` items."""
        if count == len(self.numbers):
            return values.copy()
        spread = np.full((count, *values.shape[1:]), absent, values.dtype)
        spread[self.numbers] = values
        return spread

    @property
    def title(self) -> str:
        recipe = self.record["recipe"]
        return f"Run {self.id}: {recipe['features']}, {self.record['map']}, {recipe['clusters']}"
