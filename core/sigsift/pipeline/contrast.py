"""What sets a group of items apart from the rest, in plain words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

_UNITS = {
    "mhz_per_s": "MHz/s", "mhz": "MHz", "khz": "kHz", "hz": "Hz",
    "s": "s", "db": "dB", "deg": "°", "turns": "turns",
}  # fmt: skip
_WORDS = {
    "snr": "S/N",
    "dm": "DM",
    "rfi": "RFI",
    "freq": "frequency",
    "subint": "sub-integration",
    "rms": "RMS",
    "psf": "PSF",
}
_SMALLER = {"s": "ms", "MHz": "kHz"}
_FAMILIES = dict.fromkeys(["freq_min_mhz", "freq_max_mhz"], "centre_freq_mhz")
_ENOUGH = 0.3
"""On a scale from 0 (like the rest) to 1 (no overlap with the rest)."""


def titled(column: str) -> tuple[str, str]:
    """A column's name as words, and its unit: `rfi_freq_mhz` is ("RFI frequency", "MHz")."""
    if not re.fullmatch(r"[a-z_]+", column):
        return column, ""
    unit = next((suffix for suffix in _UNITS if column.endswith(f"_{suffix}")), "")
    words = " ".join(_WORDS.get(word, word) for word in column.removesuffix(f"_{unit}").split("_"))
    return words[:1].upper() + words[1:], _UNITS.get(unit, "")


def number(value: float, digits: int = 3) -> str:
    """Short, and never in powers of ten where thousands separators will do."""
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"


def _telling_digits(first: float, second: float) -> int:
    """Enough to give the difference between the two to about two digits."""
    size, gap = max(abs(first), abs(second)), abs(first - second)
    return int(np.clip(np.log10(size / gap) + 2.5, 3, 12)) if gap else 6


def span_of(low: float, high: float) -> str:
    ends = [number(end, _telling_digits(low, high)) for end in (low, high)]
    return " to ".join(dict.fromkeys(ends))


def _numeric(name: str, ours: np.ndarray, others: np.ndarray) -> tuple[float, str]:
    title, unit = titled(name)
    known, rest = ours[np.isfinite(ours)], np.sort(others[np.isfinite(others)])
    if len(known) < len(ours) / 2:
        return 0, ""
    if unit in _SMALLER and 0 < np.median(np.abs(known)) < 0.5:
        unit, known, rest = _SMALLER[unit], known * 1e3, rest * 1e3

    def amount(value: float, other: float) -> str:
        digits = _telling_digits(value, other)
        return f"{value:.0%}" if name.endswith("_share") else f"{number(value, digits)} {unit}".strip()

    low, middle, high = np.quantile(known, [0.1, 0.5, 0.9])
    presence = len(known) / len(ours) - len(rest) / len(others)
    findings = [
        (presence, f"{title} is found in {len(known) / len(ours):.0%} (others {len(rest) / len(others):.0%})")
    ]
    if len(rest):
        below = (
            (np.searchsorted(rest, known, "left") + np.searchsorted(rest, known, "right")).mean()
            / 2
            / len(rest)
        )
        if amount(middle, usual := np.median(rest)) != amount(usual, middle):
            word = "higher" if middle > usual else "lower"
            findings.append(
                (
                    abs(2 * below - 1),
                    f"{title} is {word}: about {amount(middle, usual)} (others {amount(usual, middle)})",
                )
            )
        if len(known) > 4:
            shared = ((rest >= low) & (rest <= high)).mean()
            findings.append((0.85 - 2 * shared, f"{title} is mostly {span_of(low, high)} {unit}".strip()))
    return max(findings)


def _dates(name: str, ours: pd.Series, others: pd.Series) -> tuple[float, str]:
    if ours.count() < 5 or not others.count():
        return 0, ""
    low, high = ours.quantile([0.1, 0.9])
    return 0.85 - 2 * others.between(low, high).mean(), f"{titled(name)[0]} is mostly {period(low, high)}"


def period(first: pd.Timestamp, last: pd.Timestamp) -> str:
    if first.date() != last.date():
        return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
    return f"{first:%Y-%m-%d %H:%M:%S}" + (
        f" to {last:%H:%M:%S}" if last.floor("s") != first.floor("s") else ""
    )


def _category(name: str, ours: pd.Series, others: pd.Series) -> tuple[float, str]:
    counts = ours.value_counts()
    if not len(counts) or counts.iloc[0] < 2:
        return 0, ""
    share, usual = counts.iloc[0] / len(ours), (others == counts.index[0]).mean()
    return share - usual, f"{titled(name)[0]} is {counts.index[0]} in {share:.0%} (others {usual:.0%})"


def _finding(name: str, ours: pd.Series, others: pd.Series) -> tuple[float, str]:
    if ours.dtype.kind in "iuf":
        return _numeric(name, *(each.to_numpy(float, na_value=np.nan) for each in (ours, others)))
    return (_dates if ours.dtype.kind == "M" else _category)(name, ours, others)


def contrasts(ours: pd.DataFrame, others: pd.DataFrame, most: int = 4) -> list[str]:
    """The strongest differences first, and one of each family of columns; none if it is like the rest."""
    names = ours.columns[:200] if len(others) else []
    findings = sorted(((*_finding(name, ours[name], others[name]), name) for name in names), reverse=True)
    chosen: dict[str, str] = {}
    for strength, text, name in findings:
        if strength >= _ENOUGH:
            chosen.setdefault(_FAMILIES.get(name, name), text)
    return list(chosen.values())[:most]
