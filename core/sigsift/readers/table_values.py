"""Columns of text to numbers and dates. What is ambiguous is asked about, and an odd cell is named."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.options import ReadOptions
from sigsift.readers.spellings import (
    DATE,
    GROUP_MARKS,
    MISSING,
    NUMBER,
    RESPELLINGS,
    WITH_UNIT,
    YEAR_LAST,
    sort_of,
)
from sigsift.readers.tables import CLASS_COLUMNS, plain_text

_SAMPLE = 200
_ODD_SHARE = 0.1
"""Up to this share of words among numbers or dates are mistakes; with more, the column is text."""
_SERIAL_DAYS = (36526, 50000)
"""A spreadsheet's days from 2000 to 2036. As Modified Julian Dates they would all be before 1996."""
_POINTED = re.compile(r"-?(\d+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)([eE].*)?")
"""A number whose point cannot be one between thousands."""
_NAMING = re.compile(r"(?i:name|file|source|comment|note|class|tag|type|code|\bid\b|_id)s?$|[a-z]I[Dd]$")
"""Columns in which words and numbers may mix."""


@dataclass(frozen=True)
class _Column:
    name: str
    cells: pa.Array
    """Null where the value is missing."""
    lines: np.ndarray

    def matches(self, pattern: str) -> np.ndarray:
        """True also for missing cells."""
        found = pc.match_substring_regex(self.cells, f"^(?:{pattern})$")
        return found.fill_null(True).to_numpy(zero_copy_only=False)

    def cite(self, where: np.ndarray) -> str:
        at = int(where.argmax())
        return f"Line {self.lines[at]} has '{self.cells[at].as_py()[:40]}' in the column '{self.name}'"


def typed_columns(
    columns: dict[str, pa.Array], lines: np.ndarray, options: ReadOptions, notes: list[str]
) -> dict[str, Any]:
    """Each column as int64, float64, datetimes in UTC or text. Choices are added to `notes`."""
    columns = dict(_without_unit(name, text, columns) for name, text in columns.items())
    typed: dict[str, Any] = {}
    numeric: dict[str, tuple[_Column, set[str]]] = {}
    for name, text in columns.items():
        if name in CLASS_COLUMNS:
            continue
        column = _Column(name, _without_missing(text), lines)
        present = column.cells.drop_null()
        sample = present[:: max(1, len(present) // _SAMPLE)].to_pylist()
        if 2 * sum(sort_of(cell) == "word" for cell in sample) > len(sample):
            continue
        if 2 * sum(bool(re.fullmatch(DATE, cell)) for cell in sample) >= max(1, len(sample)):
            if _holds(column, column.matches(DATE), "date", notes):
                typed[name] = _dates(column, options.date_order)
        elif found := _decimal_marks(column, sample, notes):
            numeric[name] = found
    certain = {mark for _, marks in numeric.values() if len(marks) == 1 for mark in marks}
    for name, (column, marks) in numeric.items():
        typed[name] = _numbers(column, _choose_mark(column, marks, certain, options.decimal))
        if name.lower() == "date" and pd.Series(typed[name]).between(*_SERIAL_DAYS).all():
            typed[name] = pd.to_datetime(typed[name], unit="D", origin="1899-12-30").round("ms")
            notes.append(
                f"The numbers in '{name}' are read as spreadsheet dates. Rename it if they are MJDs."
            )
    return {
        name: typed[name] if name in typed else plain_text(pd.Series(text, dtype="str")).array
        for name, text in columns.items()
    }


def _without_unit(name: str, text: pa.Array, taken: Collection[str]) -> tuple[str, pa.Array]:
    """A unit that is typed beside every number moves to the name, unless that gives it already."""
    if name in CLASS_COLUMNS or _NAMING.search(name):
        return name, text
    sample = _without_missing(text[:_SAMPLE]).drop_null().to_pylist()
    found = [WITH_UNIT.fullmatch(cell) for cell in sample[:5]]
    if not (found and found[0] and all(found)):
        return name, text
    unit = found[0][1]
    numbers = pc.replace_substring_regex(text, rf"(\d)[ {GROUP_MARKS}]?\Q{unit}\E$", r"\1")
    if pc.any(pc.equal(_without_missing(text), numbers)).as_py():
        return name, text
    named = unit.lower() in re.split(r"[\s_()\[\]/]", name.lower()) or f"{name} ({unit})" in taken
    return name if named else f"{name} ({unit})", numbers


def _without_missing(text: pa.Array) -> pa.Array:
    missing = pc.is_in(pc.ascii_lower(text), pa.array(sorted(MISSING)))
    return pc.if_else(missing, pa.scalar(None, text.type), text) if pc.any(missing).as_py() else text


def _holds(column: _Column, good: np.ndarray, what: str, notes: list[str]) -> bool:
    """Whether every cell is good. A few bad ones are refused, and many make the column text."""
    odd, present = int((~good).sum()), len(good) - column.cells.null_count
    if odd and odd < present and not _NAMING.search(column.name):
        if odd <= max(1, _ODD_SHARE * present):
            raise ReadError(f"{column.cite(~good)}, which is not a {what}. Correct that cell, or empty it.")
        notes.append(f"{column.cite(~good)}. With {odd:,} cells that are not {what}s, it is read as text.")
    return not odd


def _decimal_marks(column: _Column, sample: list[str], notes: list[str]) -> tuple[_Column, set[str]] | None:
    """The column in plain spelling or as numbers, and the decimal marks that it may use. None for text."""
    with suppress(pa.ArrowInvalid):
        if any(_POINTED.fullmatch(cell) for cell in sample):
            return replace(column, cells=pc.cast(column.cells, pa.float64())), {"point"}
        if pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(column.cells, "-"))).as_py():
            return replace(column, cells=pc.cast(column.cells, pa.int64())), set()
    fits = {mark: column.matches(pattern) for mark, pattern in NUMBER.items()}
    if not (fits["point"] | fits["comma"]).all():
        cells = pc.utf8_normalize(column.cells, "NFKC")
        for pattern, plain in RESPELLINGS:
            cells = pc.replace_substring_regex(cells, pattern, plain)
        column = replace(column, cells=cells)
        fits = {mark: column.matches(pattern) for mark, pattern in NUMBER.items()}
    if not _holds(column, fits["point"] | fits["comma"], "number", notes):
        return None
    if marks := {mark for mark in fits if fits[mark].all()}:
        return column, marks
    rarer = ~max(fits.values(), key=np.count_nonzero)
    raise ReadError(f"{column.cite(rarer)}, whose other cells use another decimal mark. Use one throughout.")


def _choose_mark(column: _Column, marks: set[str], certain: set[str], setting: str | None) -> str:
    """1,234 follows the setting, or else the table's other columns. With neither, only 1.234 is taken."""
    if len(marks) < 2:
        return next(iter(marks), "point")
    if setting or len(certain) == 1:
        return setting or next(iter(certain))
    doubtful = ~column.matches("[^,.]*" if certain else "[^,]*")
    if doubtful.any():
        raise MissingSetting(
            "decimal", f"{column.cite(doubtful)}: the decimal mark may be a point or a comma."
        )
    return "point"


def _numbers(column: _Column, mark: str) -> np.ndarray:
    cells = column.cells
    if pa.types.is_large_string(cells.type):
        cells = pc.replace_substring_regex(
            cells, f"^\\+|[{'.' if mark == 'comma' else ','}{GROUP_MARKS}]", ""
        )
        cells = pc.replace_substring(cells, ",", ".") if mark == "comma" else cells
        whole = pc.all(pc.match_substring_regex(cells, r"^-?(\d{1,18}|[1-8]\d{18})$")).as_py()
        cells = pc.cast(cells, pa.int64() if whole else pa.float64())
    return cells.to_numpy(zero_copy_only=False)


def _dates(column: _Column, order: str | None) -> pd.Series:
    cells = pc.replace_substring_regex(column.cells, r"(:\d\d),(\d)", r"\1.\2")
    year_last = column.matches(YEAR_LAST) & cells.is_valid().to_numpy(zero_copy_only=False)
    if year_last.any():
        swap = r"\2-\1" if (order or _date_order(column, year_last)) == "dmy" else r"\1-\2"
        for year, century in ((r"\d{4}", ""), (r"[7-9]\d", "19"), (r"\d\d", "20")):
            pattern = rf"^(\d\d?)[-/.](\d\d?)[-/.]({year})($|\D)"
            cells = pc.replace_substring_regex(cells, pattern, rf"{century}\3-{swap}\4")
    text = pd.Series(pd.array(cells, dtype="str"))
    dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    if (worded := dates.isna() & text.str.contains("[A-SU-Ya-z,]")).any():
        dates = dates.where(~worded, pd.to_datetime(text[worded], format="mixed", utc=True, errors="coerce"))
    if (bad := (dates.isna() & text.notna()).to_numpy()).any():
        raise ReadError(f"{column.cite(bad)}, which is not a date. Correct it, or check 'date_order'.")
    return pd.to_datetime(dates, utc=True).dt.tz_convert(None)


def _date_order(column: _Column, year_last: np.ndarray) -> str:
    """From a day past the 12th. Dates with dots always have the day first."""
    past_12 = r"(?:1[3-9]|[23]\d)[-/.].*"
    for order, pattern in (("dmy", past_12), ("mdy", rf"\d\d?[-/.]{past_12}"), ("dmy", r"\d+\..*")):
        if (column.matches(pattern) & year_last).any():
            return order
    raise MissingSetting("date_order", f"{column.cite(year_last)}: day first (dmy) or month first (mdy)?")
