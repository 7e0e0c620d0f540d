"""Samples stored as plain binary numbers, read a span at a time so that memory stays small."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.options import ReadOptions
from sigsift.signals import IQ, Item, Recording, Span

NO_RATE = (
    "The file states no sample rate, so axes are in samples and cycles per sample. "
    "Give it with --set sample_rate_hz=..."
)
_DATATYPE = re.compile(r"([cr])(f32|f64|[iu]32|i24|[iu]16|[iu]8)(?:_([lb])e)?")


@dataclass(frozen=True)
class Datatype:
    """A SigMF sample type, or the 24-bit integers of WAV."""

    is_complex: bool
    number: str
    """f, i or u."""
    width: int
    """Bytes in each of I and Q."""
    order: str = "<"

    @classmethod
    def parse(cls, text: object) -> "Datatype":
        match = _DATATYPE.fullmatch(str(text).strip().lower().replace("cs", "ci"))
        if not match:
            raise ReadError(
                f"The sample type {text!r} is not known. It is c (complex) or r (real), then f32, f64, i32, "
                "i16, i8, u32, u16 or u8, then _le or _be: for example cu8, ci16_le or cf32_le."
            )
        return cls(match[1] == "c", match[2][0], int(match[2][1:]) // 8, ">" if match[3] == "b" else "<")

    @property
    def size(self) -> int:
        """Bytes in one sample."""
        return self.width * (1 + self.is_complex)

    def decode(self, raw: np.ndarray) -> np.ndarray:
        """Contiguous uint8 bytes as samples."""
        if self.width == 3:
            wide = np.zeros((raw.size // 3, 4), np.uint8)
            wide[:, 1:] = raw.reshape(-1, 3)[:, :: 1 if self.order == "<" else -1]
            values = scaled(wide.ravel().view("<i4"))
        else:
            values = scaled(raw.view(f"{self.order}{self.number}{self.width}"))
        return values.view(np.complex64) if self.is_complex else values


def scaled(numbers: np.ndarray) -> np.ndarray:
    """float32, with integers brought to -1..1. Unsigned ones are centred on the middle of their range."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = numbers.astype(np.float32, copy=False)
    if numbers.dtype.kind in "iu":
        half = 2.0 ** (8 * numbers.dtype.itemsize - 1)
        if numbers.dtype.kind == "u":
            values -= half - 0.5
        values *= 1 / half
    return values


@dataclass(frozen=True)
class SampleFile:
    """Where the samples lie in a file: in runs of interleaved channels, with anything between the runs."""

    path: PathLike[str]
    datatype: Datatype
    length: int
    """Samples in each channel."""
    starts: Sequence[int] = (0,)
    """The first sample of each run."""
    offsets: Sequence[int] = (0,)
    """The first byte of each run."""
    channels: int = 1

    def read(self, start: int, stop: int, channel: int = 0) -> np.ndarray:
        stop = min(stop, self.length)
        frame = self.datatype.size * self.channels
        raw = np.empty((max(stop - start, 0), frame), np.uint8)
        with open(self.path, "rb") as file:  # noqa: PTH123
            at = start
            while at < stop:
                run = bisect_right(self.starts, at) - 1
                end = min(stop, self.starts[run + 1]) if run + 1 < len(self.starts) else stop
                file.seek(self.offsets[run] + (at - self.starts[run]) * frame)
                if file.readinto(raw[at - start : end - start].data) != (end - at) * frame:
                    raise ReadError("Its samples end sooner than they should. Copy it again.")
                at = end
        return self.datatype.decode(raw.reshape(-1, self.channels, self.datatype.size)[:, channel].ravel())


def whole_samples(size: int, frame: int) -> int:
    """How many samples of `frame` bytes fill `size` bytes."""
    if size <= 0:
        raise ReadError("It holds no samples. Record or copy it again.")
    if size % frame:
        raise ReadError(
            f"Its {size:,} bytes of samples are not a whole number of {frame}-byte samples: it is cut short, "
            "or the sample type is wrong. Check the type, or copy it again."
        )
    return size // frame


@dataclass(frozen=True)
class Tuning:
    """How the receiver was set, as far as that is known."""

    sample_rate_hz: float | None = None
    centre_freq_hz: float | None = None
    date: datetime | None = None

    @classmethod
    def given(cls, options: ReadOptions) -> "Tuning":
        centre = options.centre_freq_mhz
        return cls(options.sample_rate_hz, None if centre is None else centre * 1e6)

    def filled(self, other: "Tuning") -> "Tuning":
        """This, with what it lacks taken from `other`."""
        centre = other.centre_freq_hz if self.centre_freq_hz is None else self.centre_freq_hz
        return Tuning(self.sample_rate_hz or other.sample_rate_hz, centre, self.date or other.date)

    def facts(self) -> dict[str, Any]:
        centre = None if self.centre_freq_hz is None else self.centre_freq_hz / 1e6
        facts = {"sample_rate_hz": self.sample_rate_hz, "centre_freq_mhz": centre, "date": self.date}
        return {name: value for name, value in facts.items() if value is not None}

    def signal(self, samples: np.ndarray, start: int) -> IQ:
        rate = self.sample_rate_hz
        return IQ(samples, rate, self.centre_freq_hz, start / rate if rate else None)


def one_capture(format_: str, file: SampleFile, tuning: Tuning, notes: Sequence[str] = ()) -> Recording:
    """The recording in a file that never retunes: a segment for each channel."""
    facts, rate = tuning.facts(), tuning.sample_rate_hz
    return Recording(
        "iq",
        format_,
        (file.length,),
        lambda span: tuning.signal(file.read(span.start, span.stop, span.part), span.start),
        facts | ({"duration_s": file.length / rate} if rate else {}),
        segments=[
            Item(Span(0, file.length, part), facts | ({"channel": part} if file.channels > 1 else {}))
            for part in range(file.channels)
        ],
        notes=[*notes, *([] if rate else [NO_RATE])],
    )
