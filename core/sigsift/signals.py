"""The five kinds of item, and the recordings that hold them.

Frequency axes ascend, time runs left to right, and row 0 of an image is its top. A missing or zapped
value is NaN. An axis or quantity that the file does not state is None.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["fold", "spectrogram", "iq", "image", "table"]
KINDS: tuple[Kind, ...] = get_args(Kind)

Facts = Mapping[str, Any]
"""Metadata: text, numbers, and `datetime`s in UTC without a zone. Units go in the name.

These names mean the same everywhere: `source`, `telescope`, `date` (when the item starts), `time_s`
(its start within the recording), `duration_s`, `freq_min_mhz` and `freq_max_mhz` (channel centres, or a
burst's edges), `centre_freq_mhz`, `bandwidth_mhz`, `dm`, `period_s`, `sample_rate_hz` and `snr_db`.
"""

DISPERSION_S_MHZ2 = 1 / 2.41e-4
"""Delay in seconds = this x DM x (frequency in MHz)^-2, by pulsar astronomy's convention."""


@dataclass(frozen=True)
class Fold:
    """A folded observation. It has a `cube`, or else only its two dedispersed `planes`."""

    cube: np.ndarray | None
    """Total intensity, float32 (subints, channels, bins), finite, with its baseline still in."""
    weights: np.ndarray | None = None
    """(subints, channels); zero marks a flagged profile. Given whenever `cube` is."""
    freq_mhz: np.ndarray | None = None
    period_s: float | None = None
    dm: float = 0.0
    ref_freq_mhz: float | None = None
    dedispersed: bool = False
    duration_s: float | None = None
    turns: float = 1.0
    """The part of a turn that the bins cover; below 1 for gated data."""
    descending: bool = False
    """Whether the file stores its channels in the reverse of this order."""
    planes: tuple[np.ndarray, np.ndarray] | None = None
    """Phase-time (subints, bins) and phase-frequency (channels, bins), for files without a cube."""
    polarisations: Mapping[str, Callable[[], np.ndarray]] = field(default_factory=dict)
    """Each stored product by name, read on demand, shaped like `cube`."""

    def delay_turns(self) -> np.ndarray | None:
        """How late the pulse is in each channel when dispersed; None where that cannot be known."""
        if self.freq_mhz is None or not self.period_s or not self.ref_freq_mhz or self.freq_mhz.min() <= 0:
            return None
        delay_s = DISPERSION_S_MHZ2 * self.dm * (self.freq_mhz**-2.0 - self.ref_freq_mhz**-2.0)
        return delay_s / self.period_s


@dataclass(frozen=True)
class Spectrogram:
    """A time window of a dynamic spectrum."""

    power: np.ndarray
    """float32 (channels, times)."""
    freq_mhz: np.ndarray | None = None
    """float64 channel centres, possibly uneven."""
    time_s: np.ndarray | None = None
    """float64 time of each column from the start of the recording."""
    unit: str = "power"


@dataclass(frozen=True)
class IQ:
    """A run of samples."""

    samples: np.ndarray
    """complex64, or float32 for a real signal, with integers scaled to about -1..1."""
    sample_rate_hz: float | None = None
    centre_freq_hz: float | None = None
    start_s: float | None = None


@dataclass(frozen=True)
class Image:
    """A picture as intensities."""

    pixels: np.ndarray
    """float32 (rows, columns)."""
    colour: np.ndarray | None = None
    """uint8 (rows, columns, 3), for a colour picture that is not a colour-mapped intensity."""
    bottom_up: bool = False
    """Whether the file counts rows from the bottom, as FITS does."""
    unit: str = "intensity"


@dataclass(frozen=True)
class Table:
    """Rows, each of which is an item. A column called `label` holds labels, and `truth` hidden truth."""

    frame: pd.DataFrame
    vectors: np.ndarray | None = None
    """(rows, features): the user's own feature vectors, which have no column names."""


Signal = Fold | Spectrogram | IQ | Image | Table


class Span(NamedTuple):
    """Where an item lies in its file. The default is the whole of a file that is one item."""

    start: int = 0
    """First sample, time step or row; in a stack, the position."""
    stop: int = 1
    part: int = 0
    """Which channel, array or recording of a file that holds several."""
    low: float = -0.5
    high: float = 0.5
    """The band of an IQ burst, in cycles per sample."""


@dataclass(frozen=True)
class Item:
    """A span with what is known about it."""

    span: Span = field(default_factory=Span)
    facts: Facts = field(default_factory=dict)
    label: str | None = None
    """A name given to it in a field meant for labels, which is imported."""
    truth: str | None = None
    """A class stored beside it, which by default only scores runs."""


@dataclass(frozen=True)
class Recording:
    """An opened file. Samples are read on demand, so that it may be larger than memory."""

    kind: Kind
    format: str
    shape: tuple[int, ...]
    read: Callable[[Span], Any]
    """The signal in a span. A table gives all its rows whatever the span."""
    facts: Facts = field(default_factory=dict)
    """Shown by `inspect`, and inherited by every item."""
    items: Sequence[Item] = ()
    """The items that the file itself marks out."""
    segments: Sequence[Item] = ()
    """Unbroken stretches, to be cut into items where the file marks none."""
    notes: Sequence[str] = ()
    """Choices and omissions that the user should hear of."""
