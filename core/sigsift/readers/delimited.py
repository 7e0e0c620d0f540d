"""CSV, TSV, and columns between spaces."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import HEAD_BYTES, Source
from sigsift.readers.spellings import is_comment, sort_of
from sigsift.readers.tables import Loaded, Request
from sigsift.signals import Kind, Recording

if TYPE_CHECKING:
    import pyarrow as pa

    from sigsift.readers.cells import Cells

_SEPARATORS = ("\t", ";", "|", ",")
"""Those that are rarest inside a cell come first, and win a tie."""
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 100
_BLOCK = 1 << 18
_DECLARED = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(\{|\[\s*[-\[\]{"\d]|<[?!a-zA-Z]|# Input file +=)')
"""How JSON, XML and PRESTO's .bestprof begin."""
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_OTHER_TEXT = (".md", ".rst", ".log", ".bestprof", ".inf", ".par", ".tim", ".psh", ".py", ".yaml", ".yml")
_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: Save As, 'CSV UTF-8')."


def kinds(source: Source) -> tuple[Kind, ...]:
    text = source.head.decode("utf-8-sig", "replace")
    if _MARKUP.match(text) or source.suffix in _OTHER_TEXT or source.name.startswith("readme"):
        return ()
    if source.suffix in (".csv", ".tsv"):
        return ("table",)
    if _is_binary(text):
        return ()
    separator = _separator(text, Request())
    rows = _sample(text, separator)
    regular, values = _regularity(rows)
    return (
        ("table",)
        if len(rows) > 1 and regular >= 0.6 and values >= (0.5 if separator == " " else 0.2)
        else ()
    )


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    return load(source, Request(options)).recording("csv")


def load(source: Source, request: Request) -> Loaded:
    from sigsift.readers.table_layout import arrange

    check_count(source.size, 4 * MAX_VALUES, "bytes of text")
    try:
        text = source.path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise ReadError(f"It is not UTF-8 text (line {line}). {_SAVE_AS_UTF8}") from None
    head = text[: 16 * HEAD_BYTES]
    if _is_binary(head):
        raise ReadError(f"It is not UTF-8 text, or not a table. {_SAVE_AS_UTF8}")
    if _MARKUP.match(head):
        raise ReadError("It is JSON, XML or a report, not a table. Save it as CSV, xlsx or Parquet.")
    separator = _separator(head, request)
    if declared := _DECLARED.match(head):
        text = text[declared.end() :]
    cells = _split(text, separator)
    del text
    return arrange(cells, request)


def _is_binary(text: str) -> bool:
    return len(_CONTROL.findall(text[:HEAD_BYTES])) > 0.05 * len(text[:HEAD_BYTES])


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts on."""
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # An empty line follows the text. It comes out as an empty row unless a quote has swallowed it.
    reader = csv.reader(itertools.chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    start, following = 1, 1
    try:
        for row in reader:
            start, following = following, reader.line_num + 1
            yield start, row
    except csv.Error:
        start, row = following, [""]
    if row:
        raise ReadError(f"A quotation mark on line {start} is never closed. Close it, or remove it.")


def _sample(text: str, separator: str) -> list[list[str]]:
    """The first rows that are neither empty nor comments."""
    rows: list[list[str]] = []
    try:
        for _, row in _records(text, separator):
            if any(row := [cell.strip() for cell in row]) and not is_comment(row[0]):
                rows.append(row)
            if len(rows) == _SAMPLE_ROWS:
                break
    except ReadError:
        pass  # The sample may end inside a quoted cell.
    return rows


def _regularity(rows: list[list[str]]) -> tuple[float, float]:
    """The share of rows of the usual width (two or more), and of their cells that are values."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    if not widths:
        return 0.0, 0.0
    width, count = widths.most_common(1)[0]
    sorts = Counter(sort_of(cell) for row in rows if len(row) == width for cell in row[:50])
    return count / len(rows), sorts["value"] / max(1, sorts["value"] + sorts["word"])


def _separator(text: str, request: Request) -> str:
    if declared := _DECLARED.match(text):
        return declared[1]
    samples = {mark: _sample(text, mark) for mark in (*_SEPARATORS, " ") if mark in text}
    named = {
        mark: max(
            (len(request.expect & {cell.lower() for cell in row}) for row in rows if row[1:]), default=0
        )
        for mark, rows in samples.items()
    }
    if any(named[mark] for mark in named if mark != " "):
        return max(named, key=lambda mark: (mark != " ", named[mark]))
    scores = {mark: _regularity(rows) for mark, rows in samples.items()}
    best = max(scores.keys() - {" "}, key=lambda m: (sum(scores[m]), -_SEPARATORS.index(m)), default=",")
    regular, values = scores.get(best, (0, 0))
    spaced = scores.get(" ", (0, 0))
    if (
        spaced[0] > 0.5
        and sum(spaced) > regular + values
        and (regular < 0.5 or (spaced[0] >= regular and spaced[1] > values))
    ):
        return " "
    return _NO_SEPARATOR if best == "," and _is_one_column(samples.get(",", []), request) else best


def _is_one_column(rows: list[list[str]], request: Request) -> bool:
    """Whether lines such as 12,5 under a single name hold decimal commas."""
    lines = [",".join(row) for row in rows]
    if len(rows) < 2 or not all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]):
        return False
    if request.options.decimal is None and len(rows[0]) == 1 and any("," in line for line in lines):
        example = next(line for line in lines if "," in line)
        raise MissingSetting(
            "decimal", f"'{example}' under '{lines[0]}' is one number (comma) or two (point)."
        )
    return request.options.decimal == "comma"


def _split(text: str, separator: str) -> Cells:
    from sigsift.readers.cells import Cells

    if '"' in text and _needs_quotes(text, separator):
        return Cells.of(_records(text, separator), spaced=separator == " ")
    return Cells.of_batches(_plain_rows(text, separator), spaced=separator == " ")


def _needs_quotes(text: str, separator: str) -> bool:
    """Most programs that quote only wrap whole cells, in which nothing needs it."""
    import pyarrow as pa
    import pyarrow.compute as pc

    ends = rf"\x{{{ord(separator):x}}}\r\n"
    cell = f'(?:"[^"{ends}]*"|[^"{ends}]*)'
    wrapped = pc.match_substring_regex(pa.scalar(text, pa.large_string()), f"^{cell}(?:[{ends}]{cell})*$")
    return separator == " " or not wrapped.as_py()


def _plain_rows(text: str, separator: str) -> Iterator[tuple[np.ndarray, pa.ListArray]]:
    """Line numbers and rows, a block at a time, for text whose quotes mean nothing."""
    import pyarrow as pa
    import pyarrow.compute as pc

    start, first = 0, 1
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        block = text[start:end].replace('"', "")
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        lines = pc.split_pattern(pa.array([block], pa.large_string()), "\n").values
        if separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, separator)
        yield first + np.arange(len(lines)), rows
        start, first = end, first + len(lines) - 1
