"""The table of items for TOPCAT, as FITS or VOTable."""

import re
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from sigsift.errors import SigSiftError
from sigsift.exports.selection import Selection
from sigsift.progress import Progress

_NOT_FITS = r"[^ -~]"
_NOT_XML = "[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_UNITS = {"mhz_per_s": "MHz/s", "mhz": "MHz", "hz": "Hz", "s": "s", "deg": "deg"}
_VO_TYPES = {"b": "boolean", "i": "long", "f": "double"}
_MOST_FITS_COLUMNS, _LONGEST_FITS_NAME = 999, 60
_FITS_BLOCK = 2880
_BLOCK = 50_000


def _escaped(text: str, forbidden: str) -> str:
    """With each character that the format cannot hold written as in Python, such as \\xe9."""
    return re.sub(forbidden, lambda found: found[0].encode("unicode_escape").decode(), text)


def _plain(column: pd.Series, forbidden: str) -> pd.Series:
    """Truth values, numbers with NaN for none, or text that the format can hold."""
    kind = column.dtype.kind
    if kind in "biuf":
        whole = not column.hasnans and kind != "f" and int(column.max()) < 2**63
        return column.astype((bool if kind == "b" else np.int64) if whole else np.float64)
    text = column.astype("str") if kind != "M" else _iso(column)
    if (odd := text.str.contains(forbidden, na=False)).any():
        text = text.mask(odd, text.map({each: _escaped(each, forbidden) for each in text[odd].unique()}))
    return text.fillna("")


def _iso(dates: pd.Series) -> pd.Series:
    return pd.Series(pa.array(dates).cast(pa.string()), dtype="str").str.replace(" ", "T")


def _unit(name: str) -> str | None:
    return next((unit for suffix, unit in _UNITS.items() if name.endswith(f"_{suffix}")), None)


def _as_bytes(text: pd.Series) -> np.ndarray:
    """ASCII text as an array of fixed width."""
    width = max(int(text.str.len().max()), 1)
    padded = pc.ascii_rpad(pa.chunked_array(pa.array(text)).combine_chunks(), width, "\0")
    return np.frombuffer(padded.buffers()[2], f"S{width}", len(text))


def write_fits(selection: Selection, out: Path, progress: Progress) -> None:
    from astropy.io import fits

    frame = selection.frame
    names = [_escaped(name, _NOT_FITS)[:_LONGEST_FITS_NAME] for name in frame]
    if len(names) > _MOST_FITS_COLUMNS or len(set(names)) < len(names):
        raise SigSiftError(
            f"A FITS table holds at most {_MOST_FITS_COLUMNS} columns, whose names must differ within "
            f"{_LONGEST_FITS_NAME} characters. Export this one as a VOTable instead."
        )
    if any(frame[name].str.contains(_NOT_FITS).any() for name in frame.select_dtypes("str")):
        progress.note(
            "FITS holds only ASCII, so other characters are written like \\xe9. A VOTable keeps them."
        )
    columns = (_plain(frame[name], _NOT_FITS) for name in frame)
    arrays = [_as_bytes(column) if column.dtype == "str" else column.to_numpy() for column in columns]
    row = np.zeros(1, [(name, array.dtype) for name, array in zip(names, arrays, strict=True)])
    described = fits.BinTableHDU(row, name="LABELS")
    for column in described.columns:
        column.unit = _unit(column.name)
    described.header["NAXIS2"] = len(frame)
    with out.open("wb") as file:
        file.write((fits.PrimaryHDU().header.tostring() + described.header.tostring()).encode())
        for start in range(0, len(frame), _BLOCK):
            progress.step("Writing", start, len(frame))
            file.write(np.rec.fromarrays([_stored(a[start : start + _BLOCK]) for a in arrays]).data)
        file.write(bytes(-file.tell() % _FITS_BLOCK))


def _stored(values: np.ndarray) -> np.ndarray:
    """As FITS holds them. Astropy's own writer copies all the text several times."""
    return (
        np.where(values, b"T", b"F")
        if values.dtype == bool
        else values.astype(values.dtype.newbyteorder(">"))
    )


def _field(name: str, column: pd.Series) -> str:
    kind = column.dtype.kind
    kind = _plain(column, _NOT_XML).dtype.kind if kind in "biu" else kind
    about = {"name": _escaped(name, _NOT_XML), "datatype": _VO_TYPES.get(kind), "unit": _unit(name)}
    if kind not in _VO_TYPES:
        about |= {"datatype": "char" if kind == "M" else "unicodeChar", "arraysize": "*"}
        about |= {"xtype": "timestamp" if kind == "M" else None}
    return f"<FIELD {' '.join(f'{key}={quoteattr(value)}' for key, value in about.items() if value)}/>\n"


def _cells(column: pd.Series) -> pa.Array:
    column = _plain(column, _NOT_XML)
    if column.dtype == "str" and (odd := column.str.contains("[&<>\r]")).any():
        column = column.mask(odd, column.map({t: escape(t, {"\r": "&#13;"}) for t in column[odd].unique()}))
    cells = pa.array(column).cast(pa.string()).fill_null("")
    return pc.replace_substring(cells, "inf", "Inf") if column.dtype.kind == "f" else cells


def write_votable(selection: Selection, out: Path, progress: Progress) -> None:
    """Astropy's writer goes cell by cell, which takes minutes for a million rows."""
    frame = selection.frame
    with out.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n')
        file.write('<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">\n')
        file.write('<RESOURCE>\n<TABLE name="labels">\n')
        file.writelines(_field(name, frame[name]) for name in frame)
        file.write("<DATA><TABLEDATA>\n")
        for start in range(0, len(frame), _BLOCK):
            progress.step("Writing", start, len(frame))
            block = frame.iloc[start : start + _BLOCK].reset_index(drop=True)
            rows = pc.binary_join_element_wise(*(_cells(block[name]) for name in block), "</TD><TD>")
            file.writelines(f"<TR><TD>{row}</TD></TR>\n" for row in rows.to_pylist())
        file.write("</TABLEDATA></DATA>\n</TABLE>\n</RESOURCE>\n</VOTABLE>\n")
