"""The rate, frequency and time that recorders put in their files' names."""

import re
from datetime import datetime

from sigsift.readers.samples import Tuning

GQRX = re.compile(r"gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc")
_KIWI = re.compile(r"\d{8}t\d{6}z_(\d+)_")
_RTL_433 = re.compile(r"_(\d+(?:\.\d+)?)m_(\d+(?:\.\d+)?)k[._]")
_QUANTITY = r"(?<![a-z\d.,])(\d+(?:[._]\d{1,3})?)([kmg]?)"
_UTC = re.compile(r"gqrx_(\d{8})_(\d{6})|(\d{8})[t_](\d{6})z")
_PREFIX = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}


def tuning_in_name(name: str) -> Tuning:
    """What a lower-case name states, in the style of Gqrx, KiwiSDR, rtl_433, URH, SDR#, SDR++ or HDSDR."""
    date = _date(name)
    if match := GQRX.search(name):
        return Tuning(float(match[2]) or None, float(match[1]), date)
    if match := _KIWI.match(name):
        return Tuning(None, float(match[1]), date)
    if match := _RTL_433.search(name):
        return Tuning(float(match[2]) * 1e3 or None, float(match[1]) * 1e6, date)
    return Tuning(_quantity(name, "sps") or None, _quantity(name, "hz"), date)


def name_notes(named: Tuning, stated: Tuning) -> list[str]:
    """Says which values come from the name, because nothing else states them."""
    values = {
        "sample rate": (named.sample_rate_hz, stated.sample_rate_hz),
        "centre frequency": (named.centre_freq_hz, stated.centre_freq_hz),
    }
    taken = [f"{what} {own:,.0f} Hz" for what, (own, other) in values.items() if own and other is None]
    return [f"Taken from the file's name: {', '.join(taken)}."] if taken else []


def _quantity(name: str, unit: str) -> float | None:
    """The first number with this unit. URH writes a decimal point as `_`, between fields parted by `-`."""
    match = re.search(rf"{_QUANTITY}{unit}(?![a-z])", name)
    if not match:
        return None
    number = match[1]
    if "_" in number and name[match.start() - 1] != "-":
        number = number.partition("_")[2]
    return float(number.replace("_", ".")) * _PREFIX[match[2]]


def _date(name: str) -> datetime | None:
    match = _UTC.search(name)
    try:
        return datetime.strptime("".join(match.groups("")), "%Y%m%d%H%M%S") if match else None
    except ValueError:
        return None
