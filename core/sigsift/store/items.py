"""A dataset's items. Each has a permanent number: its place in the order of loading."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigsift.signals import Span
from sigsift.store.files import load_array
from sigsift.store.sources import SourceFile

if TYPE_CHECKING:
    import pandas as pd

SPAN = np.dtype(
    [("start", "<i8"), ("stop", "<i8"), ("part", "<i4"), ("low", "<f8"), ("high", "<f8"),
     ("source", "<i4"), ("fingerprint", "<u8")]
)  # fmt: skip
"""A `Span`, the id of its source, and a digest of the item's own content."""


def as_span(row: np.void) -> Span:
    return Span(*row.item()[: len(Span._fields)])


@dataclass(frozen=True)
class Batch:
    """Items that were loaded together. Their metadata, thumbnails and features share a folder."""

    folder: Path
    first: int
    count: int

    @property
    def numbers(self) -> np.ndarray:
        return np.arange(self.first, self.first + self.count)

    def facts(self) -> pd.DataFrame:
        import pandas as pd

        return pd.read_parquet(self.folder / "facts.parquet").reindex(pd.RangeIndex(self.count))


def uniform(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows together. A column that mixes types becomes text."""
    import pandas as pd

    frame = pd.concat([*frames] or [pd.DataFrame()], ignore_index=True)
    for name in frame.columns[frame.dtypes == np.dtype(object)]:
        known = frame[name].dropna().infer_objects()
        frame[name] = known.astype("str") if known.dtype in (object, bool) else known
    return frame


@dataclass(frozen=True)
class Items:
    """Everything ever loaded, by number. The ledger knows which items have since been replaced."""

    spans: np.ndarray
    batches: Sequence[Batch]
    sources: Mapping[int, SourceFile]

    def __len__(self) -> int:
        return len(self.spans)

    def source(self, number: int) -> SourceFile:
        return self.sources[int(self.spans["source"][number])]

    def of_source(self, field: str, numbers: np.ndarray) -> pd.Series:
        """A field of each item's `SourceFile`, as text."""
        import pandas as pd

        ids = np.fromiter(self.sources, int)
        values = pd.array([str(getattr(source, field)) for source in self.sources.values()], dtype="str")
        return pd.Series(values.take(np.searchsorted(ids, self.spans["source"][numbers])))

    def ids(self, numbers: np.ndarray) -> pd.Series:
        """Public ids, from the source's content and the span. The letter keeps spreadsheets off them."""
        import pandas as pd
        import pyarrow as pa

        def text(values: np.ndarray) -> pd.Series:
            return pd.Series(pa.array(values).cast(pa.string()), dtype="str")

        spans = self.spans[numbers]
        ids = "i" + self.of_source("digest", numbers).str[:16] + "-" + text(spans["start"])
        band = np.round((np.stack([spans["low"], spans["high"]]) + 0.5) * 1e6).astype(np.int64)
        usual = {
            "n": (spans["stop"] - spans["start"], 1),
            "p": (spans["part"], 0),
            "f": (band[0], 0),
            "t": (band[1], 10**6),
        }
        for letter, (values, default) in usual.items():
            if (values != default).any():
                ids += (letter + text(values)).where(values != default, "")
        return ids

    @cached_property
    def facts(self) -> pd.DataFrame:
        """What was read and measured, a row for each item. It includes the hidden `truth`, if any."""
        import pyarrow as pa

        facts = uniform(batch.facts() for batch in self.batches)
        pa.default_memory_pool().release_unused()  # reading takes as much again, which Arrow would keep
        return facts

    @cached_property
    def whole_files(self) -> bool:
        """Whether every item starts where its file does, so that the file's name is enough to tell it."""
        return not self.spans["start"].any()

    def gather(self, name: str, numbers: np.ndarray) -> np.ndarray:
        """Rows of a per-item array (`pictures`, `curves`, `vectors`), for at least one item."""
        homes = np.searchsorted([batch.first for batch in self.batches], numbers, side="right") - 1
        order = np.argsort(homes, kind="stable")
        parts = [
            load_array(self.batches[home].folder / f"{name}.npy")[
                numbers[homes == home] - self.batches[home].first
            ]
            for home in np.unique(homes)
        ]
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return rows if (np.diff(homes) >= 0).all() else rows[np.argsort(order)]

    def has(self, name: str) -> bool:
        return any((batch.folder / f"{name}.npy").exists() for batch in self.batches)
