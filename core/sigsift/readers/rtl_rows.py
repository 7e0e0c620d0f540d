"""One line of an rtl_power log, as the program or a spreadsheet wrote it."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from sigsift.errors import MissingSetting, ReadError

_LEAD = re.compile(
    r"""^(?:\xef\xbb\xbf)?[\s,;|"]*
    (?P<day>\d{1,4}[-/. ]+\w{1,9}[-/. ]+\d{1,4} | [A-Z]{3,9}\ \d\d?,?\ \d{4} | [45]\d{4}) [\s,;|"]+
    (?P<hour>\d\d?):(?P<minute>\d\d):(?P<second>\d\d(?:\.\d+)?) (?:\s?(?P<half>[AP])M)?
    [ "]*(?P<mark>[,;|\t])""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_A_NUMBER = re.compile(r"|[-+=]*(1\.#\w+|nan.*|inf|#.+|n/?a)", re.IGNORECASE)
"""What C libraries print for the logarithm of zero, and what spreadsheets then make of that."""
_SERIAL_ZERO = date(1899, 12, 30)
"""From which spreadsheets count days."""


class Hop(NamedTuple):
    low_hz: float
    high_hz: float
    step_hz: float

    @property
    def bins(self) -> float:
        return (self.high_hz - self.low_hz) / self.step_hz

    def fits(self, count: int) -> bool:
        """Steps are printed to 0.01 Hz; rtl_power repeats its last level, and adds up to two if it crops."""
        slack = self.bins * 0.005 / self.step_hz + 0.5
        return self.bins - slack <= count <= self.bins + slack + 3


class Row(NamedTuple):
    day: str
    second: float
    """Of the day."""
    hop: Hop
    levels: str
    """Separated by commas, with decimal points."""

    @property
    def size(self) -> int:
        return self.levels.count(",") + 1

    def decibels(self) -> np.ndarray:
        cells = self.levels.split(",")
        try:
            return np.array(cells, np.float32)
        except ValueError:
            return np.array([_level(cell.strip()) for cell in cells], np.float32)


def parse(line: str) -> Row | None:
    """Date, time, low Hz, high Hz, step Hz, sample count and levels; None for any other line."""
    if not (lead := _LEAD.match(line)):
        return None
    rest, mark = line[lead.end() :], lead["mark"]
    if mark != ",":
        rest = rest.replace(",", ".").replace(mark, ",")
    elif '"' in rest:
        rest = re.sub(r'"([^"]*)"', lambda quoted: quoted[1].replace(",", "."), rest)
    try:
        low, high, step, _, levels = rest.replace('"', "").rstrip(", \r\n\x1a").split(",", 4)
        hop = Hop(float(low), float(high), float(step))
    except ValueError:
        return None
    hour = int(lead["hour"])
    if lead["half"]:
        hour = hour % 12 + 12 * (lead["half"] in "Pp")
    second = 3600 * hour + 60 * int(lead["minute"]) + float(lead["second"])
    return Row(lead["day"], second, hop, levels) if hop.step_hz > 0 and 0 <= hop.bins < 1e9 else None


def _level(cell: str) -> float:
    try:
        return np.nan if _NOT_A_NUMBER.fullmatch(cell) else float(cell)
    except ValueError:
        raise ReadError(
            f"It has {cell[:20]!r} where a level in dB should be. Mend or remove that line."
        ) from None


def calendar(days: Iterable[str], order: str | None) -> dict[str, date]:
    """The date that each text means. Where day and month could be swapped, `order` must say."""
    from dateutil.parser import parse as parse_date

    def reading(text: str, day_first: bool) -> date:
        if text.isdecimal():
            return _SERIAL_ZERO + timedelta(days=int(text))
        return parse_date(text, dayfirst=day_first and not text[:4].isdecimal()).date()

    readings = {text: (reading(text, True), reading(text, False)) for text in days}
    if order is None:
        # A number above 12 can only be a day, and dates with points always start with the day.
        for text in readings:
            if numbers := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2\d+", text):
                if int(numbers[1]) > 12 or numbers[2] == ".":
                    order = "dmy"
                elif int(numbers[3]) > 12:
                    order = "mdy"
        for text, (one, other) in readings.items():
            if order is None and one != other:
                raise MissingSetting("date_order", f"Its date {text} could be {one} (dmy) or {other} (mdy).")
    return {text: both[order == "mdy"] for text, both in readings.items()}
