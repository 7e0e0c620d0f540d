"""A finished analysis: its record, and the cached stages that it points to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.store.files import load_arrays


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

    def rows(self, numbers: np.ndarray) -> np.ndarray:
        """The rows of those of the items that this run analysed."""
        rows = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        return rows[self.numbers[rows] == numbers]

    def by_number(self, values: np.ndarray, count: int, absent: float) -> np.ndarray:
        """Values for this run's rows, spread over all `count` items."""
        spread = np.full((count, *values.shape[1:]), absent, values.dtype)
        spread[self.numbers] = values
        return spread

    @property
    def title(self) -> str:
        recipe = self.record["recipe"]
        return f"Run {self.id}: {recipe['features']}, {self.record['map']}, {recipe['clusters']}"
