"""Dynamic spectra cut into windows, and shown above each channel's background."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import Param
from sigsift.signals import Item, Recording, Span, Spectrogram
from sigsift.views.background import excess, row_mean
from sigsift.views.base import Axis, Curve, Picture, Viewer, Views
from sigsift.views.resample import resize
from sigsift.views.spectrogram_quantities import DETECTION_SIGMAS, quantities

_USUAL_WINDOW_S = 900
"""The quarter of an hour in which solar spectra are filed and catalogued."""
_USUAL_STEPS = (64, 8192)
"""Fewer show no shape. More would average a pulse of a few steps away."""
_USUAL_MAX_WINDOWS = 2000
MAX_WINDOWS = 1_000_000
_SIDE = 512
_DETAIL_PIECES = 4
_CONTEXT_WINDOWS = 2
"""Shown on each side of a window."""
_READERS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class SpectrogramViewer(Viewer):
    window_s: Annotated[float | None, Param("Length of a window; by default it suits the file", 1e-9)] = None
    overlap_s: Annotated[float, Param("How much of each window the next one repeats", 0)] = 0.0

    pictures = ("Time-frequency",)
    curves = ("Light curve", "Spectrum")

    def __post_init__(self) -> None:
        if self.window_s is not None:
            self._check_overlap(self.window_s)

    def _check_overlap(self, window_s: float) -> None:
        if self.overlap_s >= window_s:
            raise SigSiftError(
                f"'overlap_s' must be less than 'window_s', which is {window_s:g}; got {self.overlap_s:g}."
            )

    def cut(self, recording: Recording) -> Iterator[tuple[Item, Any]]:
        """The file's own items if it has any, else windows, which a few threads read ahead."""
        if recording.items:
            yield from super().cut(recording)
            return
        pending: deque[Future[tuple[Item, Spectrogram]]] = deque()
        with ThreadPoolExecutor(_READERS) as pool:
            for segment in recording.segments:
                for span in self._windows(segment, recording.shape[-1]):
                    pending.append(pool.submit(_window, recording, segment, span))
                    if len(pending) > _READERS:
                        yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _windows(self, segment: Item, total_steps: int) -> list[Span]:
        """Windows of one length, give or take a step, that cover the segment."""
        span, step_s = segment.span, _step_s(segment)
        steps = span.stop - span.start
        if step_s is None and (self.window_s or self.overlap_s):
            raise SigSiftError("The file has no time axis, so leave out 'window_s' and 'overlap_s'.")
        step_s = step_s or 1.0
        if self.window_s is None:
            usual = max(np.clip(_USUAL_WINDOW_S / step_s, *_USUAL_STEPS), total_steps / _USUAL_MAX_WINDOWS)
            count = max(1, round(steps / usual))
            if count == 1 or not self.overlap_s:
                edges = [span.start + at * steps // count for at in range(count + 1)]
                return [span._replace(start=start, stop=stop) for start, stop in pairwise(edges)]
            self._check_overlap(usual * step_s)
        length = usual if self.window_s is None else self.window_s / step_s
        if round(length) < 2 and steps > 1:
            raise SigSiftError(
                f"'window_s' must cover two time steps of {step_s:g} s; got {self.window_s:g}."
            )
        stride, size = max(1.0, length - self.overlap_s / step_s), max(1, min(round(length), steps))
        if steps / stride > MAX_WINDOWS:
            raise SigSiftError(
                f"That makes over {MAX_WINDOWS:,} windows. Raise 'window_s' or lower 'overlap_s'."
            )
        # The last window ends with the segment, and so may overlap the one before by more.
        starts = np.unique(np.rint(np.append(np.arange(0, steps - size, stride), steps - size))).astype(int)
        return [span._replace(start=at, stop=at + size) for at in (span.start + starts).tolist()]

    def views(self, signal: Spectrogram) -> Views:
        return _views(_bounded(signal))

    def detail(self, recording: Recording, span: Span) -> Views:
        """Finer in time than `views`, with the power as stored and the window among its neighbours."""
        signal = self.load(recording, span)
        views = self.views(signal)
        around = next((s.span for s in recording.segments if s.span.start <= span.start < s.span.stop), None)
        if around is None or recording.items:
            signal = _bounded(signal, _DETAIL_PIECES * _SIDE)
        else:
            signal = _finely(recording, span)
        pictures = [_flattened("Time-frequency", signal), _stored("As stored", signal)]
        if signal.freq_mhz is None:
            pictures = [_stored("Time-frequency", signal), _flattened("Above the background", signal)]
        if around is not None and around[:2] != span[:2]:
            reach = _CONTEXT_WINDOWS * (span.stop - span.start)
            wide = span._replace(
                start=max(around.start, span.start - reach), stop=min(around.stop, span.stop + reach)
            )
            x, y = pictures[0].x.values, pictures[0].y.values
            box = (float(x[0]), float(x[-1]), float(y[0]), float(y[-1]))
            pictures.append(replace(_flattened("In the recording", recording.read(wide)), box=box))
        return replace(views, pictures=tuple(pictures))

    def plane(self, signal: Spectrogram) -> np.ndarray:
        return signal.power[::-1]


def _step_s(segment: Item) -> float | None:
    duration_s = segment.facts.get("duration_s")
    return duration_s / (segment.span.stop - segment.span.start) if duration_s else None


def _window(recording: Recording, segment: Item, span: Span) -> tuple[Item, Spectrogram]:
    signal, facts, step_s = recording.read(span), dict(segment.facts), _step_s(segment)
    if signal.time_s is not None and step_s is not None:
        facts |= {"time_s": float(signal.time_s[0]), "duration_s": (span.stop - span.start) * step_s}
        if "date" in recording.facts:
            facts["date"] = recording.facts["date"] + timedelta(seconds=facts["time_s"])
    return replace(segment, span=span, facts=facts), signal


def _finely(recording: Recording, span: Span) -> Spectrogram:
    """The span read in pieces, each of which is averaged less than the whole would be."""
    edges = np.unique(np.linspace(span.start, span.stop, _DETAIL_PIECES + 1).astype(int)).tolist()
    pieces = [recording.read(span._replace(start=start, stop=stop)) for start, stop in pairwise(edges)]
    time_s = None if pieces[0].time_s is None else np.concatenate([piece.time_s for piece in pieces])
    return replace(pieces[0], power=np.hstack([piece.power for piece in pieces]), time_s=time_s)


def _bounded(signal: Spectrogram, side: int = _SIDE) -> Spectrogram:
    """At most `side` each way. Readers of long recordings have seen to that; pictures and arrays vary."""
    if max(signal.power.shape) <= side:
        return signal
    rows, columns = (min(size, side) for size in signal.power.shape)

    def thinned(axis: np.ndarray | None, size: int) -> np.ndarray | None:
        return None if axis is None else axis[0] + resize(axis - axis[0], (size,)).astype(np.float64)

    power = resize(signal.power, (rows, columns))
    return Spectrogram(power, thinned(signal.freq_mhz, rows), thinned(signal.time_s, columns), signal.unit)


def _stored(name: str, signal: Spectrogram) -> Picture:
    channels, times = signal.power.shape
    x = Axis("Time step", np.arange(times)) if signal.time_s is None else Axis("Time (s)", signal.time_s)
    y = Axis("Channel", np.arange(channels))
    if signal.freq_mhz is not None:
        y = Axis("Frequency (MHz)", signal.freq_mhz)
    return Picture(name, signal.power, x, y, signal.unit)


def _flattened(name: str, signal: Spectrogram) -> Picture:
    """The colour scale never shrinks to the noise, so that a quiet window looks quiet."""
    above = excess(signal.power)
    sample = above.ravel()[:: 1 + 2 * (above.size // 32768)]
    sample = np.sort(sample[np.isfinite(sample)])
    top = float(sample[int(0.998 * sample.size)]) if sample.size else 0.0
    limits = (-1.0, max(DETECTION_SIGMAS, top))
    return replace(_stored(name, signal), values=above, unit="S/N", limits=limits)


def _views(signal: Spectrogram) -> Views:
    flat = _flattened("Time-frequency", signal)
    curves = (
        Curve("Light curve", row_mean(flat.values.T), flat.x, "mean S/N"),
        Curve("Spectrum", row_mean(signal.power), flat.y, signal.unit),
    )
    # Without a frequency axis it is someone's finished picture, in which a steady band may be the point.
    picture = _stored(flat.name, signal) if signal.freq_mhz is None else flat
    return Views((picture,), curves, quantities(signal, flat.values))
