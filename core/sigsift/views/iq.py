"""IQ recordings: annotated bursts, detected bursts or windows."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated, ClassVar, Literal

import numpy as np

from sigsift.errors import MissingSetting, SigSiftError
from sigsift.methods import Param
from sigsift.signals import IQ, Item, Recording, Span
from sigsift.views import iq_pictures as draw
from sigsift.views.base import Viewer, Views
from sigsift.views.channel import Burst, as_burst, isolate
from sigsift.views.iq_cutting import LONGEST, default_window, survey, windows
from sigsift.views.iq_measures import Spectrum, quantities
from sigsift.views.resample import unit_range

_FLANK = 1024
"""Samples read on each side of an item to measure the noise."""
_FEWEST_SAMPLES = 16


@dataclass(frozen=True)
class IQViewer(Viewer):
    pictures: ClassVar = ("Spectrogram", "Instantaneous frequency", "Constellation")
    curves: ClassVar = ("Envelope", "Spectrum")

    cut_into: Annotated[
        Literal["auto", "bursts", "windows"], Param("auto takes annotations, else bursts, else windows")
    ] = "auto"
    false_alarm: Annotated[
        float, Param("The chance that noise passes one test of the detector", 1e-30, 1e-3)
    ] = 1e-10
    detector_bins: Annotated[
        Literal["32", "64", "128", "256", "512", "1024", "2048", "4096"],
        Param("The detector's frequency bins: more to part close signals, fewer to part close pulses"),
    ] = "128"
    gap_s: Annotated[
        float | None, Param("Join bursts in one band across this silence; unset: automatic", 0)
    ] = None
    window_s: Annotated[float | None, Param("Length of a window; unset: automatic", 1e-12)] = None
    overlap_s: Annotated[float, Param("Overlap of successive windows", 0)] = 0.0

    def cut(self, recording: Recording) -> Iterator[tuple[Item, Burst]]:
        for item in self._items(recording):
            burst = self.load(recording, item.span)
            facts = {} if burst.start_s is None else {"time_s": burst.start_s}
            # An item's centre frequency is measured; what the file states is the receiver's.
            facts |= {name.replace("centre_freq", "tuned_freq"): value for name, value in item.facts.items()}
            yield replace(item, facts=facts), burst

    def load(self, recording: Recording, span: Span) -> Burst:
        """The span's band. Of a very long span, only the first `LONGEST` samples."""
        segment = _segment_of(recording, span)
        if segment is None:  # A row of a stack.
            signal = recording.read(span)
            burst = isolate(replace(signal, samples=signal.samples[:LONGEST]), span.low, span.high)
            return replace(burst, length=len(signal.samples))
        sides = (
            (max(span.start - _FLANK, segment.start), span.start),
            (span.stop, min(span.stop + _FLANK, segment.stop)),
        )
        flanks = tuple(recording.read(Span(*side, span.part)).samples for side in sides if side[1] > side[0])
        signal = recording.read(span._replace(stop=min(span.stop, span.start + LONGEST)))
        return replace(isolate(signal, span.low, span.high, flanks), length=span.stop - span.start)

    def views(self, signal: IQ) -> Views:
        burst = as_burst(signal)
        spectrum = Spectrum.of(burst)
        return Views(
            (
                draw.spectrogram(burst),
                draw.instantaneous_frequency(burst, spectrum),
                draw.constellation(burst, spectrum),
            ),
            (draw.envelope(burst), draw.spectrum_curve(burst, spectrum)),
            quantities(burst, spectrum),
        )

    def detail(self, recording: Recording, span: Span) -> Views:
        views = self.views(self.load(recording, span))
        if (segment := _segment_of(recording, span)) is None:
            return views
        return replace(views, pictures=(*views.pictures, draw.in_the_recording(recording, span, segment)))

    def plane(self, signal: IQ) -> np.ndarray:
        picture = draw.spectrogram(as_burst(signal))
        return unit_range(picture.values, picture.limits)[::-1]

    def _items(self, recording: Recording) -> Iterator[Item]:
        marked = recording.items if self.cut_into == "auto" or not recording.segments else ()
        yield from marked
        parts = {item.span.part for item in marked}
        segments = [segment for segment in recording.segments if segment.span.part not in parts]
        passed_over, found = [], bool(marked)
        for segment in segments:
            spans = self._spans(recording, segment)
            found |= bool(spans)
            passed_over += [] if spans else [segment]
            yield from (_within(segment, span) for span in spans)
        if not found and self.cut_into == "bursts":
            raise SigSiftError("No burst was found. Raise 'false_alarm', or set 'cut_into' to windows.")
        for segment in () if found else passed_over:
            yield from (_within(segment, span) for span in self._windows(segment, segment.span))

    def _spans(self, recording: Recording, segment: Item) -> list[Span]:
        if self.cut_into == "windows":
            return self._windows(segment, segment.span)
        gap = None if self.gap_s is None else _samples(segment, "gap_s", self.gap_s)
        found = survey(recording, segment.span, int(self.detector_bins), self.false_alarm, gap)
        lasting = found.continuous
        if self.cut_into == "auto" and found.has_carrier and not (found.bursts or lasting):
            lasting = [segment.span]
        return sorted(found.bursts + [window for span in lasting for window in self._windows(segment, span)])

    def _windows(self, segment: Item, span: Span) -> list[Span]:
        size = _samples(segment, "window_s", self.window_s) if self.window_s else default_window(segment.span)
        overlap = _samples(segment, "overlap_s", self.overlap_s)
        if size < _FEWEST_SAMPLES:
            raise SigSiftError(f"'window_s' is {size} samples, and must be at least {_FEWEST_SAMPLES}.")
        if overlap >= size:
            raise SigSiftError(
                f"'overlap_s' is {overlap} samples, and must be less than the window's {size}."
            )
        return list(windows(span, size, overlap))


def _samples(segment: Item, setting: str, seconds: float) -> int:
    rate = segment.facts.get("sample_rate_hz", 0)
    if seconds and not rate:
        raise MissingSetting("sample_rate_hz", f"It states no sample rate, which '{setting}' needs.")
    return round(seconds * rate)


def _within(segment: Item, span: Span) -> Item:
    """An item with its segment's facts, and its own date."""
    facts = dict(segment.facts)
    if "date" in facts and "sample_rate_hz" in facts:
        facts["date"] += timedelta(seconds=(span.start - segment.span.start) / facts["sample_rate_hz"])
    return replace(segment, span=span, facts=facts)


def _segment_of(recording: Recording, span: Span) -> Span | None:
    """The segment in which the span starts. Segments are in order of part, then of start."""
    index = bisect_right(
        recording.segments, (span.part, span.start), key=lambda s: (s.span.part, s.span.start)
    )
    return recording.segments[index - 1].span if index else None
