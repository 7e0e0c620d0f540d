"""Band plans: who uses which frequencies."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.metadata import about
from sigsift.readers.options import ReadOptions
from sigsift.readers.tables import read_table
from sigsift.store.dataset import StoredDataset
from sigsift.views.base import Axis

if TYPE_CHECKING:
    import pandas as pd

_TO_MHZ = {"hz": 1e-6, "khz": 1e-3, "mhz": 1.0, "ghz": 1e3}
_LOW, _HIGH = r"low|start|min|from|begin", r"high|upper|stop|end|max|\bto\b|^to_"
_USER = r"user|service|name|alloc|use|descr|band"
_FREQUENCY = re.compile(r"(?:rf|freq|frequency|carrier)[\s_(\[]*([kmg]?hz)[)\]]?", re.I)
_NARROW = ("rfi_freq_mhz", "peak_freq_mhz")
"""Measured frequencies that place an item better than the edges of its whole band."""


def _edge(frame: pd.DataFrame, pattern: str, what: str) -> pd.Series:
    names = [name for name in frame.select_dtypes("number") if re.search(pattern, name, re.I)]
    if len(names) != 1:
        raise SigSiftError(
            f"It needs one numeric column for each band's {what} edge, such as '{what}_mhz'. "
            f"It has: {', '.join(frame.columns)}."
        )
    units = re.findall(r"[kmg]?hz", names[0], re.I)
    if not units:
        raise SigSiftError(
            f"The column '{names[0]}' does not give its unit. Call it '{names[0]} (MHz)', or Hz, kHz or GHz."
        )
    return frame[names[0]] * _TO_MHZ[units[-1].lower()]


def attach_plan(dataset: StoredDataset, path: Path, options: ReadOptions | None = None) -> int:
    import pandas as pd

    with about(path):
        frame = read_table(path, options)
        low, high = _edge(frame, _LOW, "low"), _edge(frame, _HIGH, "high")
        texts = list(frame.select_dtypes("str"))
        if not texts:
            raise SigSiftError("It needs a column of text that names each band's user.")
        user = next((name for word in _USER.split("|") for name in texts if word in name.lower()), texts[0])
        plan = pd.DataFrame({"low": low, "high": high, "user": frame[user].fillna("unnamed band")})
        for band in plan[~(plan["low"] <= plan["high"])].itertuples():
            raise SigSiftError(
                f"The band '{band.user}' lacks an edge, or its low edge is above its high one. Correct it."
            )
    dataset.attach("bands", "plan", plan)
    return len(plan)


def bands_between(
    dataset: StoredDataset, low_mhz: float = -np.inf, high_mhz: float = np.inf
) -> list[tuple[float, float, str]]:
    plan = dataset.attached("bands").get("plan")
    if plan is None:
        return []
    return list(
        plan[(plan["high"] >= low_mhz) & (plan["low"] <= high_mhz)].itertuples(index=False, name=None)
    )


def bands_on_axis(dataset: StoredDataset, axis: Axis) -> list[tuple[float, float, str]]:
    """The bands that cross an axis, in its own unit; none unless it is one of radio frequency."""
    if not (unit := _FREQUENCY.fullmatch(axis.title)):
        return []
    mhz = _TO_MHZ[unit[1].lower()]
    crossing = bands_between(dataset, np.min(axis.values) * mhz, np.max(axis.values) * mhz)
    return [(low / mhz, high / mhz, user) for low, high, user in crossing[:50]]


def frequency_ranges(facts: pd.DataFrame) -> np.ndarray:
    """(2, items): where in MHz each item's signal lies; NaN where unknown."""
    ranges = facts.reindex(columns=["freq_min_mhz", "freq_max_mhz"])
    for name in facts.select_dtypes("number"):
        unit = _FREQUENCY.fullmatch(name)
        if name in _NARROW or unit:
            return np.tile(facts[name].to_numpy(float) * (_TO_MHZ[unit[1].lower()] if unit else 1), (2, 1))
    return ranges.to_numpy(float).T


def occupied(dataset: StoredDataset, facts: pd.DataFrame) -> list[tuple[str, float]]:
    """The users whose bands at least a tenth of these items fall in, with the share that does."""
    if not (bands := bands_between(dataset)):
        return []
    low, high = frequency_ranges(facts)
    inside: dict[str, np.ndarray] = {}
    for start, stop, user in bands:
        inside[user] = inside.get(user, False) | ((high >= start) & (low <= stop))
    shares = {user: float(mask.mean()) for user, mask in inside.items() if mask.mean() >= 0.1}
    return sorted(shares.items(), key=lambda pair: -pair[1])
