"""How people and spreadsheets write numbers, dates, units and nothing. The patterns suit `re` and RE2."""

import re
from typing import Literal

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "missing", "\\n"}
    | {"-", "--", "---", "–", "—", "?", ".", "..", "...", "nan(ind)", "-nan(ind)", "1.#qnan", "-1.#ind"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
"""In lower case."""

GROUP_MARKS = " '’\u00a0\u202f\u2009"


def _number(decimal: str, group: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{GROUP_MARKS}]\d{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


NUMBER = {"point": _number(".", ","), "comma": _number(",", ".")}
"""For each decimal mark, with the other one allowed between thousands."""

RESPELLINGS = (
    ("[−–]", "-"),
    ("∞", "inf"),
    (r"^\(([\d., ]+)\)$", r"-\1"),
    (r"^([\d., ]+)-$", r"-\1"),
    (r"^([-+]?\d*\.\d*)[dD]([-+]?\d+)$", r"\1e\2"),
)
"""Typographers', accountants' and Fortran's numbers, to plain ones."""

_CLOCK = r"(?:(?:T|,? +)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_LAST = rf"(?:\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d){_CLOCK}"
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}){_CLOCK}"
    rf"|{YEAR_LAST}"
)

_UNIT = (
    r"(?:[kmgnuµμpc]?(?:hz|s|sec|m|w|v|jy|k|rad|pc)|db[a-z]{0,2}|deg(?:rees?)?|°[cf]?|%|radians?|seconds?"
    r"|min|h|d|days?|arcsec|arcmin|mas|mag|utc|mjd|counts?|samples?|px|beam|units?:?|a\.u\.|n/a)(?:\^?-?\d)?"
)
UNITS = re.compile(rf"\[.*\]|\(\D*\)|[-–—=:]+|{_UNIT}(?:[ /*.]{_UNIT})*", re.IGNORECASE)
"""A cell of the row of units, or of a rule, that may follow the column names."""

WITH_UNIT = re.compile(rf"[-+−]?[\d.,]*\d(?:e[-+]?\d+)?\s?({_UNIT})", re.IGNORECASE)
"""A number with its unit typed beside it."""

_VALUE = re.compile("|".join([*NUMBER.values(), DATE, r"\d\d?:\d\d(?::[\d.]+)?", r"[−(][\d.,]+\)?|[\d.,]+-"]))


def sort_of(cell: str) -> Literal["missing", "value", "word"]:
    """A number, date or time is a value."""
    if cell.lower() in MISSING:
        return "missing"
    return "value" if _VALUE.fullmatch(cell) else "word"


def is_comment(cell: str) -> bool:
    """Whether a row that starts with this cell is marked as a remark."""
    return cell.startswith(("#", "%", "//", "```")) and cell.lower() not in MISSING
