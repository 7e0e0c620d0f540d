"""Rows of text cells, as a text file or a sheet holds them before anything is known about the table."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sigsift.readers.limits import MAX_VALUES, check_count

_ROWS = pa.list_(pa.large_string())
_BATCH = 500
"""Rows held as Python objects at once: few enough not to wake the garbage collector."""


@dataclass(frozen=True)
class Cells:
    """Rows of any lengths, none of them blank. The arrays have an entry for each row."""

    text: pa.Array
    """Every cell, trimmed, row after row."""
    starts: np.ndarray
    lengths: np.ndarray
    lines: np.ndarray
    """Where the user finds the row, from 1."""
    filled: np.ndarray
    """How many of its cells are not empty."""
    spaced: bool = False
    """Whether spaces part the cells, so that an empty one cannot be seen."""

    @classmethod
    def of(cls, numbered: Iterable[tuple[int, list[str]]], spaced: bool = False) -> "Cells":
        records, batches, cells = iter(numbered), [pa.array([], _ROWS)], 0
        lines: list[int] = []
        while batch := list(itertools.islice(records, _BATCH)):
            lines += [line for line, _ in batch]
            batches.append(pa.array([row for _, row in batch], _ROWS))
            check_count(cells := cells + len(batches[-1].values), MAX_VALUES, "cells")
        return cls.of_lists(pa.concat_arrays(batches), np.array(lines, np.int64), spaced)

    @classmethod
    def of_lists(cls, rows: pa.ListArray, lines: np.ndarray, spaced: bool) -> "Cells":
        text = pc.utf8_trim_whitespace(pc.ascii_trim(rows.flatten(), "\0\x1a"))
        offsets = rows.offsets.to_numpy().astype(np.int64)
        used = np.concatenate([[0], np.cumsum(pc.binary_length(text).to_numpy() > 0)])
        filled = np.diff(used[offsets])
        return cls(text, offsets[:-1], np.diff(offsets), lines, filled, spaced).select(filled > 0)

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, rows: np.ndarray | slice) -> "Cells":
        return replace(
            self,
            starts=self.starts[rows],
            lengths=self.lengths[rows],
            lines=self.lines[rows],
            filled=self.filled[rows],
        )

    def row(self, at: int) -> list[str]:
        return self.text.slice(self.starts[at], self.lengths[at]).to_pylist()

    def column(self, at: int) -> pa.Array:
        """Empty in the rows that are too short to have it."""
        return self.text.take(pa.array(self.starts + at, mask=self.lengths <= at)).fill_null("")
