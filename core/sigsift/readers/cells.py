"""Rows of text cells, as a text file or a sheet holds them before anything is known about the table."""

import itertools
from collections.abc import Iterable, Iterator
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
        def batches(records: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
            while batch := list(itertools.islice(records, _BATCH)):
                lines, rows = zip(*batch, strict=True)
                yield np.array(lines), pa.array(rows, _ROWS)

        return cls.of_batches(batches(iter(numbered)), spaced)

    @classmethod
    def of_batches(cls, batches: Iterable[tuple[np.ndarray, pa.ListArray]], spaced: bool) -> "Cells":
        """From line numbers and their rows, a few at a time, so that untrimmed text is never held whole."""
        texts, counts, cells = [pa.array([], _ROWS.value_type)], [np.empty((3, 0), np.int64)], 0
        for lines, rows in batches:
            check_count(cells := cells + len(rows.values), MAX_VALUES, "cells")
            texts.append(pc.utf8_trim_whitespace(pc.ascii_trim(rows.values, "\0\x1a")))
            offsets = rows.offsets.to_numpy()
            empty = np.flatnonzero(pc.binary_length(texts[-1]).to_numpy() == 0)
            counts.append(np.array([lines, np.diff(offsets), np.diff(offsets - empty.searchsorted(offsets))]))
        lines, lengths, filled = np.hstack(counts)
        whole = cls(pa.concat_arrays(texts), lengths.cumsum() - lengths, lengths, lines, filled, spaced)
        return whole.select(filled > 0)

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
