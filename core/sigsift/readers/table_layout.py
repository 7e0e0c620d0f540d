"""Rows of text to a frame: the table is parted from the titles, units, comments and totals around it."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sigsift.errors import ReadError
from sigsift.readers.cells import Cells
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.spellings import is_comment, sort_of
from sigsift.readers.table_header import Header, find_header, is_units
from sigsift.readers.table_values import typed_columns
from sigsift.readers.tables import CLASS_COLUMNS, Loaded, Request, column_names

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totale|summe|gesamt|somme|итого|合计|合計)(:| \D{0,12})?", re.IGNORECASE
)
_SUMMARY = re.compile(r"(sum|mean|average|avg|median|count|min|max|std|stdev):?", re.IGNORECASE)


def arrange(cells: Cells, request: Request) -> Loaded:
    if len(cells) == 0:
        raise ReadError("It holds no cells with anything in them. Export it again.")
    header = find_header(cells, request)
    keep = np.arange(len(cells)) >= header.body
    keep[_asides(cells, header)] = False
    for at in np.flatnonzero(keep)[:2] if header.names else ():
        if not is_units(cells.row(at), header.valued, loosely=not request.as_text):
            break
        keep[at] = False
    for at in np.flatnonzero(keep)[:0:-1]:
        if not _is_footer(cells, at, header):
            break
        keep[at] = False
    notes = _passed_over(cells, keep, header)
    body = cells.select(keep)
    names = _fitted_names(body, header, request, notes)
    check_count(len(body) * len(names), MAX_VALUES, "cells")
    found = [(name, body.column(at)) for at, name in enumerate(names)]
    found = [(name, column) for name, column in found if name or pc.any(pc.not_equal(column, "")).as_py()]
    columns = dict(zip(column_names([name for name, _ in found]), (c for _, c in found), strict=True))
    if request.as_text:
        return Loaded(
            pd.DataFrame({name: pd.array(c, dtype="str") for name, c in columns.items()}), tuple(notes)
        )
    frame = pd.DataFrame(typed_columns(columns, body.lines, request.options, notes), copy=False)
    return Loaded(frame, tuple(notes))


def _asides(cells: Cells, header: Header) -> list[int]:
    """Comments, and the names again where files were joined. A name such as #12 starts a row of data."""
    first = cells.column(0)
    marked = pc.is_in(pc.utf8_slice_codeunits(first, 0, 1), pa.array([*"#%/`"]))
    if header.names and header.names[0]:
        marked = pc.or_(marked, pc.equal(first, header.names[0]))
    width = len(header.names) or np.median(cells.lengths)
    labelled = "".join(header.names[:1]).lower() in CLASS_COLUMNS

    def is_aside(row: list[str]) -> bool:
        named = labelled or (0 not in header.valued and row[0][1:2].strip())
        as_data = named and len(row) == width and any(row[1:])
        return row == header.names or (is_comment(row[0]) and not as_data)

    candidates = np.flatnonzero(marked.to_numpy(zero_copy_only=False))
    return [at for at in candidates.tolist() if is_aside(cells.row(at))]


def _is_footer(cells: Cells, at: int, header: Header) -> bool:
    """Whether a last row is a total, or a remark under the table."""
    row = cells.row(at)
    column = next(position for position, cell in enumerate(row) if cell)
    word, rest = row[column], row[column + 1 :]
    if sort_of(word) != "word" or "".join(header.names[column : column + 1]).lower() in CLASS_COLUMNS:
        return False
    if not any(rest):
        apart = cells.lines[at] > cells.lines[at - 1] + 1 and " " in word
        return (
            bool(len(header.valued) > 1 and column in header.valued) or apart or bool(_TOTAL.fullmatch(word))
        )
    summary = _TOTAL.fullmatch(word) or (column in header.valued and _SUMMARY.fullmatch(word))
    return bool(summary) and all(sort_of(cell) != "word" for cell in rest)


def _passed_over(cells: Cells, keep: np.ndarray, header: Header) -> list[str]:
    notes = [] if header.names else ["It has no column names, so they are column_1, column_2 and so on."]
    lines = [cells.lines[at] for at in np.flatnonzero(~keep) if not header.names or at != header.body - 1]
    if lines:
        listed = ", ".join(map(str, lines[:8])) + (f" and {len(lines) - 8:,} more" if len(lines) > 8 else "")
        notes.append(f"Passed over as titles, comments, units or totals: line {listed}.")
    return notes


def _fitted_names(body: Cells, header: Header, request: Request, notes: list[str]) -> list[str]:
    """A name, perhaps empty, for each column. Rows whose cells may have slipped are refused."""
    names = header.names or [""] * int(np.bincount(body.lengths, minlength=1).argmax())
    if len(body) and (body.lengths == len(names) + 1).all() and _counts_rows(body):
        names = ["row", *names]  # R leaves the column of row numbers out of the header.
    for at in np.flatnonzero(body.lengths > len(names)).tolist():
        if extra := [cell for cell in body.row(at)[len(names) :] if cell]:
            raise ReadError(
                f"Line {body.lines[at]} has {body.lengths[at]} cells for {len(names)} columns "
                f"('{extra[0][:40]}' is left over). Put quotes around cells that hold the separator, "
                "or set 'header_row'."
            )
    needed = max((at + 1 for at, name in enumerate(names) if name), default=len(names))
    short = np.flatnonzero(body.lengths < needed)
    if len(short) and not request.as_text:
        line = f"Line {body.lines[short[0]]} has only {body.lengths[short[0]]} of {needed} cells"
        if short[0] == len(body) - 1:
            raise ReadError(f"{line}, so the file seems cut short. Copy it again, or remove that line.")
        if body.spaced:
            raise ReadError(f"{line}. Write NaN for a missing value, or set 'header_row'.")
        notes.append(f"{line}. The last cells of {len(short):,} such rows are taken as empty.")
    return names


def _counts_rows(body: Cells) -> bool:
    first = body.select(slice(100))
    return len(first) > 1 and first.column(0).to_pylist() == [str(n + 1) for n in range(len(first))]
