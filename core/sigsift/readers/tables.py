"""Tables in any format, as recordings or as plain frames."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers import READERS, explained
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import plain
from sigsift.signals import Recording, Table

if TYPE_CHECKING:
    import pandas as pd

CLASS_COLUMNS = ("label", "truth")
"""Always text, and always spelled like this."""
_FORMATS = ("hdf5-table", "parquet", "xlsx")


@dataclass(frozen=True)
class Request:
    """How a table is wanted."""

    options: ReadOptions = field(default_factory=ReadOptions)
    as_text: bool = False
    expect: frozenset[str] = frozenset()
    """Names in lower case, by which the header row is known."""


@dataclass(frozen=True)
class Loaded:
    """What each table format's `load(source, request)` gives."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    vectors: np.ndarray | None = None

    def recording(self, format_name: str) -> Recording:
        if len(self.frame) == 0:
            raise ReadError("It has column names but no rows. Export it again, with its data.")
        table = Table(self.frame, self.vectors)
        columns = self.frame.shape[1] + (0 if self.vectors is None else self.vectors.shape[1])
        return Recording("table", format_name, (len(self.frame), columns), lambda _: table, notes=self.notes)


def read_table(
    path: Path | str,
    options: ReadOptions | None = None,
    *,
    as_text: bool = False,
    expect: Collection[str] = (),
) -> pd.DataFrame:
    """A CSV, workbook, Parquet or HDF5 table, gzipped or not. It may have no rows.

    With `as_text` every cell is the text it was, less the space around it, and an empty one is "".
    The header is the first row that has the most of the names in `expect`, in any case. Names keep
    the file's spelling, apart from `CLASS_COLUMNS`; whether the needed ones exist is the caller's to check.
    """
    request = Request(options or ReadOptions(), as_text, frozenset(name.strip().lower() for name in expect))
    with explained(), plain(Path(path)) as source:
        if source.size == 0:
            raise ReadError("It is empty. Export or copy it again.")
        reader: Any = READERS[next((name for name in _FORMATS if READERS[name].kinds(source)), "csv")]
        return reader.load(source, request).frame


def column_names(given: list[str]) -> list[str]:
    """Names on one line, `column_N` where there is none, and numbered where they repeat in any case."""
    names: dict[str, str] = {}
    for position, text in enumerate(given, 1):
        stem = " ".join(text.split()) or f"column_{position}"
        name = stem = stem.lower() if stem.lower() in CLASS_COLUMNS else stem
        copies = 1
        while name.lower() in names:
            copies += 1
            name = f"{stem}_{copies}"
        names[name.lower()] = name
    return list(names.values())


def cell_text(value: Any) -> str:
    """A stored value as a spreadsheet shows it: 1, not 1.0."""
    if isinstance(value, bytes):
        return value.decode().strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def plain_text(texts: pd.Series) -> pd.Series:
    """So that texts which look equal are equal: accents joined to their letters, and ordinary spaces."""
    return texts if texts.str.isascii().all() else texts.str.normalize("NFC").str.replace("\u00a0", " ")


def from_typed(frame: pd.DataFrame, request: Request) -> pd.DataFrame:
    """A frame from a format that stores types, with names and text as the other formats give them."""
    import pandas as pd

    frame = frame.set_axis(column_names([str(name) for name in frame.columns]), axis=1)
    for name, column in frame.items():
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            frame[name] = column = column.dt.tz_convert(None)
        if request.as_text or name in CLASS_COLUMNS or column.dtype.kind not in "biufmM":
            codes, values = pd.factorize(column)
            frame[name] = pd.array([*map(cell_text, values), ""], dtype="str").take(codes)
    return frame
