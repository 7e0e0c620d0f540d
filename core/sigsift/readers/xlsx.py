"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sigsift.errors import ReadError
from sigsift.readers.limits import check_expansion
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.readers.tables import Loaded, Request, cell_text
from sigsift.signals import Kind, Recording

_SAMPLE_ROWS = 200
_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def kinds(source: Source) -> tuple[Kind, ...]:
    if _is_other_spreadsheet(source):
        return ("table",)
    if not source.head.startswith(b"PK\x03\x04"):
        return ()
    try:
        with zipfile.ZipFile(source.path) as archive:
            return ("table",) if "xl/workbook.xml" in archive.namelist() else ()
    except zipfile.BadZipFile:
        return ("table",) if source.suffix == ".xlsx" else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    return load(source, Request(options)).recording("xlsx")


def load(source: Source, request: Request) -> Loaded:
    import openpyxl

    from sigsift.readers.cells import Cells
    from sigsift.readers.table_layout import arrange

    if _is_other_spreadsheet(source):
        raise ReadError(
            "It is an .xls, .ods or password-protected workbook. Save it as plain .xlsx or as CSV."
        )
    with zipfile.ZipFile(source.path) as archive:
        check_expansion(sum(member.file_size for member in archive.infolist()), source.size)
    with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
        sheet = _choose(sheets, request)
        rows = list(_rows(sheet, request))
    width = max((len(row) for _, row in rows), default=0)
    loaded = arrange(Cells.of((line, row + [""] * (width - len(row))) for line, row in rows), request)
    if len(sheets) > 1 and request.options.array is None:
        note = f"The sheet '{sheet.title}' was read, of {len(sheets)}. The setting 'array' picks another."
        return replace(loaded, notes=(note, *loaded.notes))
    return loaded


def _is_other_spreadsheet(source: Source) -> bool:
    compound = source.head.startswith(b"\xd0\xcf\x11\xe0") and source.suffix in (".xls", ".xlsx")
    return compound or (source.head.startswith(b"PK") and b"opendocument.spreadsheet" in source.head[:100])


def _rows(sheet: Any, request: Request, last: int | None = None) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some writers state a wrong size.
    for line, values in enumerate(sheet.iter_rows(max_row=last, values_only=True), 1):
        row = [_text(value, request.as_text) for value in values]
        while row and not row[-1]:
            row.pop()
        yield line, row


def _text(value: Any, as_text: bool) -> str:
    """A stored 1.234 gains a zero, so that it cannot be taken for a thousand."""
    text = cell_text(value)
    return (
        text + "0" if isinstance(value, float) and not as_text and _LIKE_THOUSANDS.fullmatch(text) else text
    )


def _choose(sheets: list[Any], request: Request) -> Any:
    """The sheet asked for, or else the visible one with the expected names or the most cells at its top."""
    if (wanted := request.options.array) is not None:
        for sheet in sheets:
            if sheet.title.strip().lower() == wanted.lower():
                return sheet
        titles = ", ".join(sheet.title for sheet in sheets)
        raise ReadError(f"It has no sheet '{wanted}'. Set 'array' to one of: {titles}.")

    def merit(sheet: Any) -> tuple[bool, int, int]:
        cells = [cell.lower() for _, row in _rows(sheet, request, _SAMPLE_ROWS) for cell in row if cell]
        return sheet.sheet_state == "visible", len(request.expect.intersection(cells)), len(cells)

    return max(sheets, key=merit)
