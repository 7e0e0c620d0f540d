"""When and where groups of items occur: against date, hour of day, frequency and source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.pipeline.bands import frequency_ranges
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.timing import arrivals
from sigsift.store.dataset import StoredDataset

if TYPE_CHECKING:
    import pandas as pd

_BINS, _MOST_NAMES, _FEW_VALUES = 48, 20, 8
_STEPS = "1ms 10ms 100ms 1s 10s 1min 10min 1h 6h 1D 7D MS QS YS".split()  # noqa: SIM905
_UNTUNED = {
    "freq_offset_mhz": "Frequency offset (MHz)",
    "centre_freq_cycles": "Frequency (cycles per sample)",
}


@dataclass(frozen=True)
class Occurrence:
    """Items counted in the bins of one quantity."""

    title: str
    bins: np.ndarray
    """The edges, as numbers or dates; or else a name for each bin."""
    counts: np.ndarray
    """(groups, bins)."""
    totals: np.ndarray
    """Of all the dataset's items, which shows how much was observed there."""

    @property
    def named(self) -> bool:
        return len(self.bins) == len(self.totals)

    @property
    def shares(self) -> np.ndarray:
        """Each group's share of the items in each bin; NaN where nothing was observed."""
        return self.counts / np.where(self.totals > 0, self.totals, np.nan)


Binned = tuple[str, np.ndarray, np.ndarray]
"""A title, the bins, and each item's bin or -1."""


def dates_of(facts: pd.DataFrame) -> pd.Series | None:
    """In UTC."""
    names = [name for name in facts if facts[name].dtype.kind == "M"]
    if not names:
        return None
    dates = facts["date" if "date" in names else names[0]]
    return dates.dt.tz_convert(None) if dates.dt.tz else dates


def signal_frequency(facts: pd.DataFrame) -> pd.Series:
    """Where in MHz each item's signal lies; NaN where that is not known."""
    import pandas as pd

    return pd.Series(frequency_ranges(facts).mean(axis=0), facts.index, name="freq_mhz")


def _between(title: str, edges: np.ndarray, values: pd.Series) -> Binned:
    places = (np.searchsorted(edges, values.to_numpy(), "right") - 1).clip(0, len(edges) - 2)
    return title, edges, np.where(values.notna(), places, -1)


def _by_number(title: str, values: pd.Series) -> Iterator[Binned]:
    values = values.where(np.isfinite(values))
    if 0 < len(few := np.sort(values.dropna().unique())) <= _FEW_VALUES:  # such as a telescope's receivers
        places = np.where(values.notna(), np.searchsorted(few, values), -1)
        yield title, np.array([f"{value:.10g}" for value in few], object), places
    elif values.count():
        yield _between(title, np.histogram_bin_edges(values.dropna(), 2 * _BINS), values)


def _by_date(dates: pd.Series) -> Iterator[Binned]:
    """In the finest round steps that give few enough bins."""
    import pandas as pd
    from pandas.tseries.frequencies import to_offset

    first, last = dates.min(), dates.max()
    step = next((to_offset(s) for s in _STEPS if first + to_offset(s) * _BINS > last), to_offset(_STEPS[-1]))
    start = first.floor(step) if isinstance(step, pd.offsets.Tick) else step.rollback(first.normalize())
    yield _between("Date (UTC)", pd.date_range(start, last + step, freq=step).to_numpy(), dates)
    yield _between("Hour of day (UTC)", np.arange(25.0), dates.dt.hour)


def _by_name(title: str, values: pd.Series) -> Binned:
    """The commonest values, and one bin for all the others."""
    values = values.astype("str")
    common = values.value_counts().index
    names = common[:_MOST_NAMES].sort_values()
    rest = [f"{len(common) - len(names):,} others"] * (len(common) > len(names))
    places = names.get_indexer(values) % (len(names) + 1)
    return title, np.array([*names, *rest], object), np.where(values.notna(), places, -1)


def _binnings(dataset: StoredDataset, current: np.ndarray) -> Iterator[Binned]:
    import pandas as pd

    facts = metadata(dataset).iloc[current]
    numeric: dict[Any, pd.Series] = dict(facts.select_dtypes("number").items())
    if (dates := dates_of(facts)) is not None and dates.count():
        yield from _by_date(dates)
    elif timed := arrivals(dataset):
        yield from _by_number(f"Time in the recording ({timed[1].strip('()')})", pd.Series(timed[0][current]))
    elif "time_s" in numeric:
        yield from _by_number("Time in the recording (s)", numeric["time_s"])
    if "rfi_freq_mhz" in numeric:
        yield from _by_number("Most disturbed channel (MHz)", numeric["rfi_freq_mhz"])
        yield from _by_number(
            "Observing frequency (MHz)", signal_frequency(facts.drop(columns="rfi_freq_mhz"))
        )
    else:
        yield from _by_number("Frequency (MHz)", signal_frequency(facts))
    for name in filter(numeric.__contains__, _UNTUNED):
        yield from _by_number(_UNTUNED[name], numeric[name])
    places = [
        name for name in ("source", "telescope", "folder") if name in facts and facts[name].nunique() > 1
    ]
    yield from (_by_name(name.capitalize(), facts[name]) for name in places)
    if not places and 1 < (files := dataset.items.of_source("name", current)).nunique() <= len(current) / 2:
        yield _by_name("File", files)


def occurrences(dataset: StoredDataset, groups: Sequence[np.ndarray]) -> list[Occurrence]:
    """For groups of item numbers, against each quantity that the items have."""
    current = np.flatnonzero(dataset.ledger.labels.current)
    found = []
    for title, bins, places in _binnings(dataset, current):
        count = len(bins) - (bins.dtype != object)
        parts = [places, *(places[np.searchsorted(current, numbers)] for numbers in groups)]
        tallies = np.stack([np.bincount(part[part >= 0], minlength=count) for part in parts])
        found.append(Occurrence(title, bins, tallies[1:], tallies[0]))
    return found
