"""One SigMF recording: its metadata applied to its samples."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from typing import Any

from sigsift.errors import ReadError
from sigsift.readers.limits import check_count
from sigsift.readers.samples import Datatype, SampleFile, Tuning, whole_samples
from sigsift.readers.sigmf_archive import Member
from sigsift.signals import IQ, Item, Span

Fields = Mapping[str, Any]
MAX_CHANNELS = 4096


@dataclass(frozen=True)
class Dataset:
    """Sample numbers here count from the start of the data file."""

    file: SampleFile
    tunings: list[Tuning]
    """One for each of the file's runs, which are the captures."""
    annotations: list[Fields]
    origin: int
    """The number that the metadata gives to the file's first sample."""

    def read(self, span: Span, channel: int) -> IQ:
        tuning = self.tunings[bisect_right(self.file.starts, span.start) - 1]
        return tuning.signal(self.file.read(span.start, span.stop, channel), span.start)

    def captures(self) -> Iterator[Item]:
        for (start, stop), tuning in zip(
            pairwise([*self.file.starts, self.file.length]), self.tunings, strict=True
        ):
            if stop > start:
                yield Item(Span(start, stop), tuning.facts())

    def marked(self, notes: list[str]) -> list[Item]:
        """An item for each annotation. Those with the same span become one."""
        items: dict[Span, Item] = {}
        for fields in self.annotations:
            item = self._item(fields, notes)
            if item.span.stop <= item.span.start:
                notes.append("Annotations that cover no samples were left out.")
            elif other := items.get(item.span):
                notes.append("Annotations with the same time and band were merged; the first label holds.")
                items[item.span] = Item(item.span, {**item.facts, **other.facts}, other.label or item.label)
            else:
                items[item.span] = item
        return sorted(items.values(), key=lambda item: item.span)

    def _item(self, fields: Fields, notes: list[str]) -> Item:
        start = _count(fields, "core:sample_start") - self.origin
        if not 0 <= start <= self.file.length:
            raise _beyond("An annotation", start, self.file.length)
        starts = self.file.starts
        index = bisect_right(starts, start) - 1
        tuning = self.tunings[index]
        end = starts[index + 1] if index + 1 < len(starts) else self.file.length
        stop = start + _count(fields, "core:sample_count", end - start)
        crossed = range(index + 1, bisect_right(starts, stop - 1))
        retunes = (starts[i] for i in crossed if self.tunings[i].centre_freq_hz != tuning.centre_freq_hz)
        end = next(retunes, self.file.length)
        if stop > end:
            notes.append("Annotations that run past a retune or the end of the data were shortened.")
        if tuning.date and tuning.sample_rate_hz:
            later = timedelta(seconds=(start - starts[index]) / tuning.sample_rate_hz)
            tuning = replace(tuning, date=tuning.date + later)
        comment = fields.get("core:comment") or fields.get("core:description")
        facts = tuning.facts() | ({"comment": str(comment)} if comment else {})
        label = fields.get("core:label")
        span = Span(start, min(stop, end), 0, *_band(fields, tuning, notes))
        return Item(span, facts, None if label is None else str(label).strip() or None)


def dataset(meta: Fields, data: Member, given: Tuning, notes: list[str]) -> Dataset:
    """Lay the metadata's captures over the data."""
    head = meta["global"]
    datatype = Datatype.parse(head.get("core:datatype"))
    channels = max(_count(head, "core:num_channels", 1), 1)
    check_count(channels, MAX_CHANNELS, "channels")
    frame = datatype.size * channels
    captures = sorted(meta.get("captures") or [], key=lambda capture: _count(capture, "core:sample_start", 0))
    annotations = meta.get("annotations") or []
    origin = _count(head, "core:offset", 0)
    if any(_count(fields, "core:sample_start", origin) < origin for fields in annotations or captures):
        notes.append("Its sample numbers are below core:offset, so they were counted from the file's start.")
        origin = 0
    starts = [max(_count(capture, "core:sample_start", 0) - origin, 0) for capture in captures]
    if not starts or starts[0]:
        starts, captures = [0, *starts], [{}, *captures]
    headers = list(accumulate(_count(capture, "core:header_bytes", 0) for capture in captures))
    length = whole_samples(data.size - headers[-1] - _count(head, "core:trailing_bytes", 0), frame)
    if starts[-1] > length:
        raise _beyond("A capture", starts[-1], length)
    offsets = [data.offset + header + start * frame for header, start in zip(headers, starts, strict=True)]
    rate = _number(head, "core:sample_rate")
    if rate is not None and rate < 0:
        raise ReadError(f"Its core:sample_rate is {rate:g}, and must be positive. Correct the metadata.")
    tunings = [
        Tuning(rate, _number(capture, "core:frequency"), _date(capture, notes)).filled(given)
        for capture in captures
    ]
    return Dataset(
        SampleFile(data.path, datatype, length, starts, offsets, channels), tunings, annotations, origin
    )


def _band(fields: Fields, tuning: Tuning, notes: list[str]) -> tuple[float, float]:
    """An annotation's edges in cycles per sample. They are at RF, or else relative to the centre."""
    lower, upper = _number(fields, "core:freq_lower_edge"), _number(fields, "core:freq_upper_edge")
    if lower is None or upper is None:
        return -0.5, 0.5
    if rate := tuning.sample_rate_hz:
        for centre in (tuning.centre_freq_hz or 0.0, 0.0):
            low, high = sorted(((lower - centre) / rate, (upper - centre) / rate))
            if low < 0.5 and high > -0.5:
                return max(low, -0.5), min(high, 0.5)
    notes.append("Annotations whose frequencies cannot be placed in the recorded band take the whole of it.")
    return -0.5, 0.5


def _number(fields: Fields, key: str) -> float | None:
    if (value := fields.get(key)) is None:
        return None
    with suppress(TypeError, ValueError):
        if math.isfinite(float(value)):
            return float(value)
    raise ReadError(f"Its {key} is {value!r}, and must be a number. Correct the metadata.")


def _count(fields: Fields, key: str, default: int | None = None) -> int:
    value = _number(fields, key)
    if value is None and default is not None:
        return default
    if value is None or value < 0:
        raise ReadError(f"Its {key} is missing or negative. Correct the metadata.")
    return fields[key] if isinstance(fields[key], int) else round(value)


def _date(capture: Fields, notes: list[str]) -> datetime | None:
    if (text := capture.get("core:datetime")) is None:
        return None
    try:
        date = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        notes.append("Its core:datetime is not an ISO 8601 time, and was left out.")
        return None
    return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date


def _beyond(what: str, start: int, length: int) -> ReadError:
    return ReadError(
        f"{what} starts at sample {start:,}, but the data has {length:,}: it is cut short. Copy it again."
    )
