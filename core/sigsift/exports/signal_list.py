"""A row for each emitter: each label, and each cluster that has no name yet."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sigsift.exports.selection import Group, Selection
from sigsift.exports.tables import save_csv
from sigsift.features.column_roles import full_turn, numbers_of, unwrapped
from sigsift.pipeline import bands
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.occurrence import dates_of, signal_frequency
from sigsift.pipeline.timing import arrivals, repetition
from sigsift.progress import Progress

_MEDIANS = ("bandwidth_mhz", "snr_db", "duration_s")
_WHERE_KNOWN = (
    "freq_offset_mhz",
    "centre_freq_cycles",
    "bandwidth_cycles",
    "duration_samples",
    "peak_snr",
    "snr",
)
_MOST_COLUMNS = 50


def _median(column: pd.Series) -> float:
    """Angles are taken round their circle."""
    values = numbers_of(column)
    if np.isnan(values).all():
        return np.nan
    turn = full_turn(column.name, values)
    middle = np.nanmedian(unwrapped(values, turn))
    return float(middle if not turn else (middle - np.nanmin(values)) % turn + np.nanmin(values))


def _seen(selection: Selection, numbers: np.ndarray, facts: pd.DataFrame) -> dict[str, Any]:
    """Dates where the items have them, and else times on their file's own clock."""
    dataset = selection.dataset
    times, unit = arrivals(dataset) or (np.full(dataset.count(), np.nan), "s")
    dates = dates_of(facts)
    moments = pd.Series(times[numbers]) if dates is None else dates
    interval = repetition(dataset, numbers)
    return {
        "first_seen": moments.min(),
        "last_seen": moments.max(),
        "repetition_interval" + {"s": "_s", "samples": "_samples"}.get(unit, ""): interval or np.nan,
    }


def _row(selection: Selection, group: Group) -> dict[str, Any]:
    dataset, numbers = selection.dataset, selection.numbers[group.rows]
    facts = metadata(dataset).iloc[numbers]
    numeric = facts.select_dtypes("number")
    others = (
        numeric.columns[:_MOST_COLUMNS]
        if dataset.kind == "table"
        else numeric.columns.intersection(_WHERE_KNOWN)
    )
    frequency = signal_frequency(facts)
    if frequency.count() < len(frequency) / 2:  # a few members' stray lines are not the group's
        frequency[:] = np.nan
    name = selection.state.names.get(group.label or "")
    notes = [name.note if name else "", *selection.frame["note"].iloc[group.rows].dropna().unique()[:5]]
    return {
        "label": group.label,
        "clusters": " ".join(map(str, np.unique(selection.named["cluster"].iloc[group.rows]))),
        "count": len(numbers),
        "files": len(np.unique(dataset.items.spans["source"][numbers])),
        "freq_mhz": _median(frequency),
        "lowest_freq_mhz": frequency.min(),
        "highest_freq_mhz": frequency.max(),
        **{column: _median(numeric[column]) if column in numeric else np.nan for column in _MEDIANS},
        **_seen(selection, numbers, facts),
        "bands": "; ".join(user for user, _ in bands.occupied(dataset, facts)) or None,
        "notes": "\n".join(filter(None, notes)) or None,
        **{f"median_{column}": _median(numeric[column]) for column in others if column not in _MEDIANS},
    }


def write_signals(selection: Selection, out: Path, progress: Progress) -> None:
    rows = []
    for done, group in enumerate(selection.groups):
        progress.step("Measuring emitters", done, len(selection.groups))
        rows.append(_row(selection, group))
    table = pd.DataFrame(rows).astype(dict.fromkeys(("label", "bands", "notes"), "str"))
    save_csv(table.round(dict.fromkeys(table.select_dtypes("float"), 12)), out)
