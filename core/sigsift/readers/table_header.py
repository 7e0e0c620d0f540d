"""Which row of a sheet or text file names the columns."""

from collections import Counter
from dataclasses import dataclass

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.cells import Cells
from sigsift.readers.spellings import UNITS, is_comment, sort_of
from sigsift.readers.tables import CLASS_COLUMNS, Request

_SAMPLE_ROWS = 400
_SAMPLE_COLUMNS = 40


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Empty where the table has none."""
    body: int
    """The position of the row that follows the names, or else of the first row of data."""
    valued: frozenset[int]
    """Which of the first columns hold numbers or dates."""


def find_header(cells: Cells, request: Request) -> Header:
    rows = [cells.row(at) for at in range(min(len(cells), _SAMPLE_ROWS))]
    plain = [at for at, row in enumerate(rows) if not is_comment(row[0])] or list(range(len(rows)))
    valued = _valued([rows[at] for at in plain[len(plain) // 2 :]])
    data = next((at for at in plain if _is_data(rows[at], valued)), plain[0] if not valued else plain[-1])
    line = request.options.header_row
    if line == 0:
        return Header([], next(at for at in plain if 2 * len(rows[at]) > len(rows[data])), valued)
    if line is not None:
        if line not in cells.lines:
            raise ReadError(f"Line {line} is empty or past the end, so it cannot be the 'header_row'.")
        found: int | None = int(cells.lines.searchsorted(line))
    elif (found := _expected(rows, request.expect, cells.spaced)) is None:
        if valued:
            found = _above_data(cells, rows[: data + 1], valued)
        else:
            usual = Counter(cells.filled[plain]).most_common(1)[0][0]
            found = next(
                at for at in plain if cells.filled[at] >= min(max(usual, 2), cells.filled[plain].max())
            )
    if found is None:
        return Header([], next(at for at in plain if at == data or _is_sparse_data(rows[at], valued)), valued)
    return Header(_uncommented(cells.row(found), cells.spaced), found + 1, valued)


def is_units(row: list[str], valued: frozenset[int], loosely: bool = False) -> bool:
    """Whether the row has no values and only known units; `loosely`, any two words in place of values."""
    sorts = _sorts(row, valued)
    known = all(UNITS.fullmatch(cell) for cell in row if cell)
    return bool(valued) and not sorts["value"] and (known or (loosely and sorts["word"] > 1))


def _valued(rows: list[list[str]]) -> frozenset[int]:
    counts = Counter((at, sort_of(cell)) for row in rows for at, cell in enumerate(row[:_SAMPLE_COLUMNS]))
    return frozenset(at for at, sort in counts if sort == "value" and counts[at, sort] >= counts[at, "word"])


def _sorts(row: list[str], valued: frozenset[int]) -> Counter[str]:
    return Counter(sort_of(row[at]) for at in valued if at < len(row))


def _is_data(row: list[str], valued: frozenset[int]) -> bool:
    return _is_sparse_data(row, valued) and 2 * _sorts(row, valued)["value"] > len(valued)


def _is_sparse_data(row: list[str], valued: frozenset[int]) -> bool:
    sorts = _sorts(row, valued)
    return sorts["value"] > 0 and not sorts["word"] and len(row) > max(valued)


def _uncommented(row: list[str], spaced: bool) -> list[str]:
    first = row[0].lstrip("#% ") if is_comment(row[0]) else row[0]
    return row[1:] if spaced and not first else [first or row[0], *row[1:]]


def _expected(rows: list[list[str]], expect: frozenset[str], spaced: bool) -> int | None:
    found = [len(expect & {cell.lower() for cell in _uncommented(row, spaced)}) for row in rows]
    return found.index(max(found)) if any(found) else None


def _above_data(cells: Cells, rows: list[list[str]], valued: frozenset[int]) -> int | None:
    """The header among `rows`, the last of which is the first that looks like data."""
    data = len(rows) - 1
    names = {
        at: len({cell for cell in row if sort_of(cell) == "word"})
        for at, row in enumerate(rows[:data])
        if not is_comment(row[0])
        and _sorts(row, valued)["word"]
        and 2 * cells.filled[at] >= cells.filled[data]
        if cells.filled[at] > 1 or cells.filled[data] == 1 or not row[0]
    }
    if not names:
        if _numbers_the_columns(cells, data) or any(cell.lower() in CLASS_COLUMNS for cell in rows[data]):
            return data
        above = _uncommented(rows[data - 1], cells.spaced) if data and is_comment(rows[data - 1][0]) else []
        is_names = len(above) == len(rows[data]) and not any(sort_of(c) == "value" or ":" in c for c in above)
        return data - 1 if is_names else None
    best = [at for at in names if names[at] == max(names.values())]
    best = [at for at in best if at == best[0] or not is_units(rows[at], valued)]
    at, sorts = best[-1], _sorts(rows[best[-1]], valued)
    rivalled = at - 1 in best and cells.lines[at - 1] + 1 == cells.lines[at] and ":" not in rows[at - 1][0]
    if rivalled or (sorts["value"] > sorts["word"] and not _numbers_the_columns(cells, at)):
        raise MissingSetting(
            "header_row",
            f"Line {cells.lines[at]} ('{', '.join(rows[at])[:60]}') may or may not hold the column names. "
            "Say which line does, or 0 for none.",
        )
    return at


def _numbers_the_columns(cells: Cells, at: int) -> bool:
    """Whether the row is 0, 1, 2... above fractions, as pandas names the columns of an array."""
    numbers = [cell for cell in cells.row(at) if sort_of(cell) == "value"]
    below = cells.row(at + 1) if at + 1 < len(cells) else []
    counts = numbers == [str(number) for number in range(max(2, len(numbers)))]
    return counts and sum("." in cell or "," in cell for cell in below) >= len(numbers)
