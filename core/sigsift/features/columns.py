"""A table's own columns as features.

A column picker starts from `default_columns(frame)`, and gives its choice to the setting
`features.columns` as names between commas.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.base import Features, FeatureSet
from sigsift.features.column_roles import (
    are_one_space,
    full_turn,
    numbers_of,
    reasons_to_leave_out,
    spans_of,
    time_column,
    unwrapped,
)
from sigsift.features.reduce import principal_components
from sigsift.methods import Param
from sigsift.progress import Context
from sigsift.signals import Kind, Table

if TYPE_CHECKING:
    import pandas as pd

COMPONENTS = 64
_SPAN_IN_SIGMAS = 4.65
"""From the 1st to the 99th percentile of a normal distribution."""
_LINEAR_SIGMAS = 4.0
"""Values further than this from the median are drawn in logarithmically."""


def default_columns(frame: pd.DataFrame) -> list[str]:
    """The numeric columns, less ids, row counters, times, classes, constants and copies."""
    left_out = reasons_to_leave_out(frame)
    return [name for name in frame.columns if name not in left_out]


@dataclass(frozen=True)
class Columns(Features):
    """Chosen columns, with angles on a circle, or else the user's own vectors."""

    kinds: ClassVar[tuple[Kind, ...]] = ("table",)

    columns: Annotated[
        str | None,
        Param("Feature columns, between commas; by default numbers other than ids, times and classes"),
    ] = None
    angles: Annotated[
        str,
        Param("Columns that wrap around, between commas (add :deg or :rad to fix the unit); auto; or off"),
    ] = "auto"
    scaling: Annotated[
        Literal["auto", "each", "shared"],
        Param("Scale each column by its own spread, or all by one; auto shares where the ranges are alike"),
    ] = "auto"

    def combine(self, rows: Table, context: Context) -> FeatureSet:
        if rows.vectors is not None and not self.columns:
            return _own_vectors(rows.vectors, context)
        names = self._names(rows.frame, context)
        values = np.array([numbers_of(rows.frame[name]) for name in names]).T  # Each column lies together.
        turns = self._turns(names, values)
        values = _filled(values, turns, context)
        spans = spans_of(values, turns)
        shared = self.scaling == "shared" or (self.scaling == "auto" and are_one_space(names, spans))
        sigmas = (np.full_like(spans, spans.max()) if shared else spans) / _SPAN_IN_SIGMAS
        placed = np.vstack([_placed(*column) for column in zip(values.T, sigmas, turns, strict=True)]).T
        extras = {"columns": values, "column_names": np.array(names), "column_periods": turns}
        if (clock := time_column(rows.frame)) is not None:
            extras["times"] = numbers_of(rows.frame[clock])
        for name, turn in zip(names, turns, strict=True):
            if turn:
                context.progress.note(f"'{name}' wraps around, in {'degrees' if turn == 360 else 'radians'}.")
        vectors = np.ascontiguousarray(principal_components(placed, COMPONENTS))
        return FeatureSet(vectors, extras | {"column_scales": sigmas})

    def _names(self, frame: pd.DataFrame, context: Context) -> list[str]:
        if self.columns:
            names = list(
                dict.fromkeys(
                    _find(name, list(frame.columns), "columns") for name in _listed(self.columns, frame)
                )
            )
            for name in names:
                if frame[name].dtype.kind not in "biufmM" or np.isnan(numbers_of(frame[name])).all():
                    raise SigSiftError(f"The column '{name}' holds no numbers. Leave it out of 'columns'.")
            return names
        left_out = reasons_to_leave_out(frame)
        names = [name for name in frame.columns if name not in left_out]
        reasons = _some([f"{name} ({why})" for name, why in left_out.items()])
        if not names:
            # Rows that are all the same are one cluster, not a fault.
            names = [name for name, why in left_out.items() if why == "constant"]
        if not names:
            raise SigSiftError(
                f"The table has no column of numbers to cluster. It has: {reasons or 'only labels'}."
            )
        others = f" Left out: {reasons}. The setting 'columns' chooses others." if left_out else ""
        context.progress.note(f"Features: {_some(names)}.{others}")
        return names

    def _turns(self, names: list[str], values: np.ndarray) -> np.ndarray:
        if self.angles.lower() == "auto":
            return np.array([full_turn(name, column) for name, column in zip(names, values.T, strict=True)])
        turns = np.zeros(len(names))
        for entry in self.angles.split(",") if self.angles.lower() not in ("", "off", "none") else ():
            name, _, unit = entry.strip().rpartition(":")
            turn = {"deg": 360.0, "rad": 2 * np.pi}.get(unit.lower())
            at = names.index(_find(name if turn else entry, names, "angles"))
            turns[at] = turn or full_turn(names[at], values[:, at], declared=True)
        return turns


def _listed(text: str, frame: pd.DataFrame) -> list[str]:
    """The names between commas, of which some may hold commas themselves."""
    known = {name.lower() for name in frame.columns}
    parts, names = text.split(","), []
    while parts:
        count = next((n for n in range(len(parts), 1, -1) if ",".join(parts[:n]).strip().lower() in known), 1)
        names.append(",".join(parts[:count]))
        del parts[:count]
    return [name for name in names if name.strip()] or [text]


def _find(wanted: str, names: list[str], setting: str) -> str:
    for name in names:
        if name.lower() == wanted.strip().lower():
            return name
    raise SigSiftError(
        f"'{setting}' names '{wanted.strip()}', which is not among the columns: {_some(names, 40)}."
    )


def _some(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _filled(values: np.ndarray, turns: np.ndarray, context: Context) -> np.ndarray:
    """With each missing value replaced by the median of its column."""
    if np.isfinite([values.min(), values.max()]).all():
        return values
    values, missing = values.copy("K"), ~np.isfinite(values)
    for at in np.flatnonzero(missing.any(axis=0)):
        known = values[~missing[:, at], at]
        middle = np.argsort(unwrapped(known, turns[at]))[len(known) // 2 :][:1]
        values[missing[:, at], at] = known[middle].sum()
    context.progress.note(
        f"{missing.any(axis=1).sum():,} rows lack a value, and take the column's median for it."
    )
    return values


def _placed(values: np.ndarray, sigma: float, turn: float) -> np.ndarray:
    """(1, items) in sigmas from the median; for an angle (2, items), on a circle whose arcs are in sigmas."""
    if turn:
        phase = values * (2 * np.pi / turn)
        points = np.array([np.cos(phase), np.sin(phase)])
        return (points - points.mean(axis=1, keepdims=True)) * (turn / (2 * np.pi) / sigma)
    offset = (values - np.median(values)) / sigma
    far = np.flatnonzero(abs(offset) > _LINEAR_SIGMAS)
    offset[far] = np.sign(offset[far]) * (_LINEAR_SIGMAS + np.log1p(abs(offset[far]) - _LINEAR_SIGMAS))
    return offset[None]


def _own_vectors(vectors: np.ndarray, context: Context) -> FeatureSet:
    """Centred and scaled as a whole, so that their distances keep their proportions."""
    width = vectors.shape[1]
    values = _filled(np.asarray(vectors, np.result_type(vectors, np.float32)), np.zeros(width), context)
    mean = values.mean(axis=0, dtype=np.float64)
    extent = float(np.abs([values.min(axis=0) - mean, values.max(axis=0) - mean]).max()) or 1.0
    # Wide vectors may not fit in memory twice, and are centred as they are reduced.
    centred = values if width > COMPONENTS else values - mean.astype(values.dtype)
    names = np.array([f"feature_{at + 1}" for at in range(width)])
    extras = {
        "columns": values,
        "column_names": names,
        "column_periods": np.zeros(width),
        "column_scales": np.ones(width),
    }
    return FeatureSet(principal_components(centred, COMPONENTS, extent), extras if width <= 4 else {})
