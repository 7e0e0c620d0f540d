"""What a table's columns are for, judged by their names and values: features, ids, times, classes, angles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

_ID = {"id", "uid", "uuid", "idx", "rowid", "key", "seq", "serial", "unnamed", "#"}
_COUNTER = {"index", "row", "no", "nr", "num", "number", "n", "item"}
_CLASS = {"label", "labels", "class", "classes", "target", "truth", "emitter", "cluster", "category", "type"}
_CLASS |= {"group", "species", "radar", "source", "sensor", "gt", "predicted"}
_TIME = ("toa", "arrival", "timestamp", "time", "t", "utc", "mjd", "jd", "epoch", "datetime", "date", "unix")
"""Likeliest to be the time of arrival first."""
_NOT_A_MOMENT = {"rise", "fall", "decay", "dwell", "delay", "width", "duration", "interval", "delta", "diff"}
_NOT_A_MOMENT |= {
    "angle",
    "direction",
    "scale",
    "err",
    "error",
    "std",
    "exposure",
    "integration",
    "sys",
    "eff",
}
_ANGLE = {
    "az",
    "azi",
    "azim",
    "azimuth",
    "aoa",
    "doa",
    "bearing",
    "heading",
    "angle",
    "phase",
    "phi",
    "theta",
}
_ANGLE |= {"lon", "longitude", "ra", "direction", "yaw"}
_NOT_AN_ANGLE = {"std", "err", "error", "sigma", "var", "width", "rate", "noise", "spread", "elevation", "el"}
_JOINED_ID = re.compile(rf"({'|'.join(sorted(_CLASS))}|pulse|obj|track|cand)id")
_FEW_CODES = 50
_COORDINATE = re.compile(r"(.*?)[ _]?\d+|[xyzuvw]", re.IGNORECASE)


def _words(name: str) -> list[str]:
    """RadarID, radar_id and 'Radar ID' are all ['radar', 'id']."""
    spaced = re.sub(r"(?<=[a-z])(?<![TAD]o)(?=[A-Z])", " ", name)  # ToA and AoA are single words.
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.lower())


def numbers_of(column: pd.Series) -> np.ndarray:
    """float64, with NaN for what is missing or infinite. Dates are seconds from the earliest."""
    if column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    values = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(endless, np.nan, values) if (endless := np.isinf(values)).any() else values


def reasons_to_leave_out(frame: pd.DataFrame) -> dict[str, str]:
    """For each column that is no feature by default, what it is instead."""
    reasons = {name: _reason(frame, name) for name in frame.columns}
    if all(reasons.values()):
        # A guess from a name or from the order of rows must not leave nothing to cluster.
        reasons = {name: why if why in ("text", "constant", "empty") else "" for name, why in reasons.items()}
    copies = _copies(frame[[name for name, why in reasons.items() if not why]])
    return {name: why for name, why in (reasons | copies).items() if why}


def _copies(features: pd.DataFrame) -> dict[str, str]:
    """Columns that give an earlier one again in another unit, and so would count it twice."""
    if len(features) < 20 or not 2 < features.shape[1] <= _FEW_CODES:
        return {}
    sample = features.iloc[:: 1 + len(features) // 20_000].astype(float)
    same = np.tril(sample.corr(min_periods=20).abs().to_numpy() > 1 - 1e-9, -1)
    return {
        name: f"repeats {features.columns[row.argmax()]}"
        for name, row in zip(features, same, strict=True)
        if row.any()
    }


def _reason(frame: pd.DataFrame, name: str) -> str:
    kind = frame[name].dtype.kind
    if kind not in "biuf":
        return "time" if kind in "mM" else "text"
    values = numbers_of(frame[name])
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return "empty"
    if len(frame) > 1 and values.min() == values.max():
        return "constant"
    words, whole = _words(name), bool((values == np.rint(values)).all())
    if _time_rank(name) is not None or _is_unnamed_clock(frame, name, values):
        return "time"
    if not whole:
        return ""
    ending, distinct = "".join(words[-1:]), len(np.unique(values))
    numbering = _COORDINATE.fullmatch(name) is None or _is_unnamed(name)
    if (
        _ID & set(words)
        or (ending in _COUNTER and distinct == len(values))
        or (numbering and _is_counter(values))
    ):
        return "id"
    if (
        ending in _CLASS
        or (_CLASS & set(words) and ending in _COUNTER | {"code"})
        or _JOINED_ID.fullmatch(ending)
    ):
        return "class"
    unnamed = _is_unnamed(name) or (name == "y" and "x" not in frame)
    last = unnamed and name == frame.columns[-1] and frame.shape[1] > 2
    return "class" if last and distinct <= min(_FEW_CODES, len(values) / 3) else ""


def _is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def _is_counter(values: np.ndarray) -> bool:
    """Whether the values go up by one, except where another file's rows begin."""
    return len(values) > 4 and np.mean(np.diff(values) == 1) > 0.98


def _time_rank(name: str) -> int | None:
    words = _words(name)
    if _NOT_A_MOMENT & set(words) or (
        "t" in words and not set(words) <= {"t", "s", "ms", "us", "ns", "start"}
    ):
        return None
    return next((rank for rank, word in enumerate(_TIME) if word in words), None)


def _is_unnamed_clock(frame: pd.DataFrame, name: str, values: np.ndarray) -> bool:
    """Whether a column without a name rises at an even pace. A feature that sorts the rows bunches."""
    if not _is_unnamed(name) or frame.shape[1] < 3 or len(values) < 30:
        return False
    if np.mean(np.diff(values) < -np.ptp(values) / len(values)) > 0.01:  # Near neighbours may be swapped.
        return False
    even = (np.sort(values) - values.min()) / np.ptp(values)
    return bool(abs(even - np.linspace(0, 1, len(values))).max() < max(0.03, 1.2 / np.sqrt(len(values))))


def time_column(frame: pd.DataFrame) -> str | None:
    """The best time of arrival, numeric or datetime: one that rises with the rows, and is finest."""
    merits = {}
    for name, column in frame.items():
        possible = column.dtype.kind in "mM" or _time_rank(name) is not None or _is_unnamed(name)
        if possible and column.dtype.kind != "b" and _reason(frame, name) == "time":
            values = numbers_of(column)
            values = values[~np.isnan(values)]
            if len(values) > 1 and values.min() < values.max():
                rank, rising = _time_rank(name), np.mean(np.diff(values) >= 0) > 0.9
                distinct = round(len(np.unique(values)) / len(values), 1)
                merits[name] = (distinct > 0.5, rank == 0, rising, distinct, -(rank or 0))
    return max(merits, key=merits.__getitem__, default=None)


def full_turn(name: str, values: np.ndarray, declared: bool = False) -> float:
    """360 or 2 pi for an angle, else 0. Unless `declared` to be one, it is named and bounded like one."""
    words, low, high = set(_words(name)), np.nanmin(values), np.nanmax(values)
    reach, span = max(high, -low), high - low
    degrees = bool(words & {"deg", "degree", "degrees"}) or "°" in name
    radians = bool(words & {"rad", "radian", "radians"}) or (not degrees and reach <= 2 * np.pi + 0.01)
    turn = 2 * np.pi if radians else 360.0
    named = bool(words & _ANGLE) and not words & _NOT_AN_ANGLE
    return turn if declared or (named and max(reach, span) <= 1.02 * turn) else 0.0


def unwrapped(values: np.ndarray, turn: float) -> np.ndarray:
    """Angles on a line, cut opposite their mean direction."""
    if not turn:
        return values
    phase = values[:: 1 + len(values) // 20_000] * (2 * np.pi / turn)
    cut = np.arctan2(np.nansum(np.sin(phase)), np.nansum(np.cos(phase))) * turn / (2 * np.pi) - turn / 2
    return (values - cut) % turn + cut


def spans_of(columns: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """The range of each finite column (items, columns), less its outer hundredths; 1 where it is constant."""
    sample = columns[:: 1 + len(columns) // 20_000]
    lines = np.column_stack([unwrapped(values, turn) for values, turn in zip(sample.T, turns, strict=True)])
    inner, whole = np.ptp(np.quantile(lines, [0.01, 0.99], axis=0), axis=0), np.ptp(columns, axis=0)
    return np.where(inner > 0, inner, np.where(whole > 0, whole, 1.0))


def are_one_space(names: Sequence[str], spans: np.ndarray) -> bool:
    """Whether columns share a unit: their ranges are alike, or roughly so and they are named like x1, x2."""
    matches = [_COORDINATE.fullmatch(name) for name in names]
    stems = {(match[1] or "").lower() if match else None for match in matches}
    if stems == {"column"}:
        allowed = 8 if len(names) <= 3 else 3
    else:
        allowed = 50 if len(stems) == 1 and None not in stems else 3
    return bool(spans.max() <= allowed * spans.min())
