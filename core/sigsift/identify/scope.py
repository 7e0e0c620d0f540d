"""The bands and time scales that a model has seen, and whether new items lie within them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.signals import Kind

if TYPE_CHECKING:
    import pandas as pd

Ranges = Sequence[Sequence[float]]
_TIME_FACTOR = 2.0
"""Spectrograms are resized to one shape, so a window this much longer or shorter shows another drift."""
_SLOWEST = 0.5
"""IQ sampled at less than this share of the model's rate has lost too much of its band."""


@dataclass(frozen=True)
class Scope:
    """Each is a list of ranges, and empty where the examples did not state it."""

    bands_mhz: Ranges = ()
    durations_s: Ranges = ()
    rates_hz: Ranges = ()

    @classmethod
    def of(cls, kind: Kind, facts: pd.DataFrame) -> Scope:
        low, high, duration, rate = _stated(kind, facts)
        margin = np.nan_to_num(rate) / 2e6
        return cls(_merged(low - margin, high + margin), _merged(duration, duration), _merged(rate, rate))

    def joined(self, other: Scope) -> Scope:
        both = (
            [*mine, *theirs] for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )
        return Scope(*(_merged(*np.reshape(ranges, (-1, 2)).T) for ranges in both))

    def objections(self, kind: Kind, facts: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each reason against judging items, with a mask of those that it concerns."""
        low, high, duration, rate = _stated(kind, facts)
        found = {}
        if self.bands_mhz:
            starts, stops = np.transpose(self.bands_mhz)[..., None]
            overlaps = np.minimum(stops, high) - np.maximum(starts, low)
            # A burst's measured band is rough, and what lies outside the model's is filtered away.
            narrow = np.maximum(overlaps, 0).sum(axis=0) < (high - low) * (0 if kind == "iq" else 0.5)
            apart = (overlaps < 0).all(axis=0) | narrow
            where = _span(low[apart], high[apart], "MHz")
            found[f"lie at {where}, and the model knows {_listed(self.bands_mhz, 'MHz')}"] = apart
        if self.durations_s:
            least, most = np.min(self.durations_s), np.max(self.durations_s)
            apart = (duration * _TIME_FACTOR < least) | (duration > most * _TIME_FACTOR)
            lasting = _span(duration[apart], duration[apart], "s")
            found[f"last {lasting}, and the model knows {_listed([(least, most)], 's')}"] = apart
        if self.rates_hz:
            apart = rate < _SLOWEST * np.min(self.rates_hz)
            sampled = _span(rate[apart], rate[apart], "Hz")
            found[f"have a sample rate of {sampled}, too far below {_listed(self.rates_hz, 'Hz')}"] = apart
        return {reason: apart for reason, apart in found.items() if apart.any()}

    def other_rates(self, kind: Kind, facts: pd.DataFrame) -> np.ndarray:
        """Which items state a sample rate that the model has not seen."""
        rate = _stated(kind, facts)[3]
        seen = np.isclose(rate[:, None], np.ravel(self.rates_hz), rtol=1e-3).any(axis=1)
        return np.isfinite(rate) & ~seen & bool(self.rates_hz)

    def assumptions(self, kind: Kind, facts: pd.DataFrame) -> list[str]:
        """What could not be checked, because only one of the model and the data states it."""
        low, _, _, rate = _stated(kind, facts)
        checks = (("sample rate", rate, self.rates_hz, "Hz"), ("band", low, self.bands_mhz, "MHz"))
        return [
            f"The data state no {what}, and are taken to have the model's: {_listed(ranges, unit)}."
            if ranges
            else f"The model's examples stated no {what}, and are taken to have had this data's."
            for what, values, ranges, unit in checks
            if (np.isnan(values) if ranges else np.isfinite(values)).any()
        ]


def _stated(kind: Kind, facts: pd.DataFrame) -> list[np.ndarray]:
    """Each item's band edges, duration and sample rate; NaN where unstated or of no account."""
    banded = kind in ("fold", "spectrogram", "iq")
    counts = {
        "freq_min_mhz": banded,
        "freq_max_mhz": banded,
        "duration_s": kind == "spectrogram",
        "sample_rate_hz": kind == "iq",
    }
    return [
        facts[name].to_numpy(float, na_value=np.nan)
        if wanted and name in facts
        else np.full(len(facts), np.nan)
        for name, wanted in counts.items()
    ]


def _merged(low: np.ndarray, high: np.ndarray) -> Ranges:
    ranges: list[list[float]] = []
    known = np.isfinite(low + high)
    for start, stop in sorted(zip(low[known].tolist(), high[known].tolist(), strict=True)):
        if ranges and start <= ranges[-1][1]:
            ranges[-1][1] = max(ranges[-1][1], stop)
        else:
            ranges.append([start, stop])
    return ranges


def _span(low: np.ndarray, high: np.ndarray, unit: str) -> str:
    return _listed([(low.min(initial=np.inf), high.max(initial=0))], unit)


def _listed(ranges: Ranges, unit: str) -> str:
    texts = (" to ".join(dict.fromkeys(f"{edge:,.7g}" for edge in edges)) for edges in ranges)
    return f"{', '.join(texts)} {unit}"
