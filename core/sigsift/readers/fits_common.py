"""FITS headers and binary tables, parsed only as far as they are needed.

A run opens thousands of small files, and astropy takes longer to describe a table's columns than NumPy
takes to read all its rows.
"""

import math
import mmap
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.source import Source

_BLOCK = 2880
_CARD = re.compile(".{1,80}", re.DOTALL)
_MAX_HEADER_BYTES = 4000 * _BLOCK
_SMALL_TABLE_BYTES = 1 << 22
_FORM = re.compile(r"(\d*)([A-Z])")
_TEXT = re.compile(r"\s*'((?:[^']|'')*)")
_CELLS = {"L": "u1", "B": "u1", "I": ">i2", "J": ">i4", "K": ">i8", "E": ">f4", "D": ">f8", "C": ">c8"}
_CELLS |= {"M": ">c16", "P": "V8", "Q": "V16"}
_MJD_ZERO = datetime(1858, 11, 17)


@dataclass(frozen=True)
class Header:
    """Keywords with their unparsed values."""

    cards: dict[str, str]

    def text(self, key: str) -> str:
        """The value without quotes or comment; empty if it is absent or unset (`*`)."""
        return _text(self.cards.get(key, ""))

    def number(self, key: str) -> float | None:
        """None unless the value is a finite number."""
        return _number(self.cards[key]) if key in self.cards else None

    def count(self, key: str, default: int | None = None) -> int:
        """A whole number of at least 0, without which (or a default) the file cannot be read."""
        value = self.number(key)
        if value is None and default is not None:
            return default
        if value is None or value < 0 or value != int(value):
            raise ReadError(
                f"Its header has no usable {key}, so it seems damaged. Check it, or copy it again."
            )
        return int(value)

    @property
    def shape(self) -> tuple[int, ...]:
        """The data's axes in NumPy's order."""
        return tuple(self.count(f"NAXIS{axis}") for axis in range(self.count("NAXIS"), 0, -1))


@dataclass(frozen=True)
class Hdu:
    """A header, and where its data start."""

    header: Header
    path: Path
    offset: int

    @cached_property
    def dtype(self) -> np.dtype:
        """A binary table's row. Names are in upper case, and every numeric cell is a vector."""
        cards, count = self.header.cards, self.header.count("TFIELDS")
        columns = range(1, min(count, len(cards)) + 1)
        dtype = _row_type(tuple((cards.get(f"TTYPE{at}", ""), cards.get(f"TFORM{at}", "")) for at in columns))
        if dtype.itemsize != self.header.count("NAXIS1"):
            raise ReadError("A table's columns do not add up to its rows' width. Check it, or copy it again.")
        return dtype

    def rows(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """A binary table's rows as stored. A large table is mapped for as long as the result is held."""
        count = self.header.count("NAXIS2")
        if count * self.dtype.itemsize <= _SMALL_TABLE_BYTES:
            return self._small_table[start:stop]
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, self.dtype, count, self.offset)[start:stop]

    @cached_property
    def _small_table(self) -> np.ndarray:
        count = self.header.count("NAXIS2")
        if not count * self.dtype.itemsize:
            return np.zeros(0, self.dtype)
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return np.frombuffer(file.read(count * self.dtype.itemsize), self.dtype, count)

    def column(self, rows: np.ndarray, name: str) -> np.ndarray | None:
        """A numeric column as float64 (rows, values), with TSCAL and TZERO applied; None if it is absent."""
        if name not in (self.dtype.names or ()) or not rows[name].size:
            return None
        scale, zero = self.scaling(name)
        values = rows[name].astype(np.float64)
        return values if (scale, zero) == (1, 0) else values * scale + zero

    def scaling(self, name: str) -> tuple[float, float]:
        """A column's TSCAL and TZERO."""
        number = (self.dtype.names or ()).index(name) + 1
        return self.header.number(f"TSCAL{number}") or 1.0, self.header.number(f"TZERO{number}") or 0.0


def primary_header(source: Source) -> Header | None:
    """The cards in the file's first bytes, or None if it is not FITS. Cheap enough to identify by."""
    if not source.head.startswith(b"SIMPLE  ="):
        return None
    cards: dict[str, str] = {}
    for at in range(0, len(source.head), _BLOCK):
        if _add_cards(source.head[at : at + _BLOCK], cards):
            break
    return Header(cards)


def is_psrfits(header: Header) -> bool:
    """Whether a primary header is that of PSRFITS, in any mode."""
    return header.text("FITSTYPE").upper() == "PSRFITS" or {"OBS_MODE", "STT_IMJD"} <= header.cards.keys()


def read_hdus(source: Source) -> list[Hdu]:
    """Every header and data unit in order. A file that ends before its data do is refused."""
    hdus: list[Hdu] = []
    with source.path.open("rb") as file:
        while (block := file.read(_BLOCK)) and (not hdus or b"XTENSION".startswith(block[:8])):
            header = _read_header(file, block)
            offset, size = file.tell(), _data_bytes(header)
            if offset + size > source.size:
                raise ReadError(
                    f"It is cut short: its headers promise {offset + size:,} bytes, and it has "
                    f"{source.size:,}. Copy it again."
                )
            hdus.append(Hdu(header, source.path, offset))
            file.seek(offset + size + -size % _BLOCK)
    return hdus


def by_name(hdus: list[Hdu]) -> dict[str, Hdu]:
    """The extensions by their EXTNAME, in upper case."""
    return {hdu.header.text("EXTNAME").upper(): hdu for hdu in hdus[1:]}


def date_of_mjd(mjd: float | None) -> datetime | None:
    """The date to the millisecond; None for an unset or impossible Modified Julian Date."""
    if mjd is None or not 0 < mjd < 1e6:
        return None
    return _MJD_ZERO + timedelta(milliseconds=round(mjd * 86_400_000))


def _read_header(file: BinaryIO, block: bytes) -> Header:
    cards: dict[str, str] = {}
    start = file.tell()
    while not _add_cards(block, cards):
        block = file.read(_BLOCK)
        if not block or file.tell() - start > _MAX_HEADER_BYTES:
            raise ReadError("It is cut short or damaged: a FITS header has no end. Copy it again.")
    return Header(cards)


def _add_cards(block: bytes, cards: dict[str, str]) -> bool:
    """Add the cards that have values, and say whether END was among them. The first of a keyword counts."""
    found, ended = _parse(block)
    cards |= found | {key: cards[key] for key in found.keys() & cards.keys()}
    return ended


# The files of one survey have most of their headers in common, so the parsers remember their results.
@lru_cache(64)
def _parse(block: bytes) -> tuple[dict[str, str], bool]:
    cards: dict[str, str] = {}
    for card in _CARD.findall(block.decode("latin-1")):
        if card[8:9] == "=":
            cards.setdefault(card[:8].rstrip(), card[9:])
        elif card.startswith("END     "):
            return cards, True
    return cards, False


@lru_cache(1024)
def _text(raw: str) -> str:
    quoted = _TEXT.match(raw)
    value = (quoted[1].replace("''", "'") if quoted else raw.partition("/")[0]).strip()
    return "" if value == "*" else value


@lru_cache(1024)
def _number(raw: str) -> float | None:
    try:
        value = float(_text(raw).upper().replace("D", "E"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


@lru_cache(64)
def _row_type(columns: tuple[tuple[str, str], ...]) -> np.dtype:
    """From each column's TTYPE and TFORM, unparsed."""
    fields: list[tuple[str, str, tuple[int, ...]]] = []
    for number, (title, stated) in enumerate(columns, 1):
        name, form = _text(title).upper() or f"COLUMN{number}", _FORM.match(_text(stated).upper())
        if form is None or form[2] not in {*_CELLS, "A", "X"}:
            raise ReadError(f"Its table column {name} has no valid format. Check it, or copy it again.")
        repeat = int(form[1] or 1)
        if form[2] == "A":
            fields.append((name, f"S{repeat}", ()))
        else:
            fields.append((name, _CELLS.get(form[2], "u1"), (-(-repeat // 8) if form[2] == "X" else repeat,)))
    return np.dtype(fields)


def _data_bytes(header: Header) -> int:
    shape = header.shape
    if not shape:
        return 0
    if header.text("GROUPS") == "T":
        shape = shape[:-1]
    width = abs(int(header.number("BITPIX") or 0)) // 8
    return width * header.count("GCOUNT", 1) * (header.count("PCOUNT", 0) + math.prod(shape))
