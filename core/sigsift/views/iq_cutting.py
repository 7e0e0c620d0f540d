"""Where an IQ recording's items lie when the file does not say: bursts, or else windows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sigsift.signals import Recording, Span
from sigsift.views.bursts import FEWEST_FRAMES, Detector, Piece, Read, column_edge
from sigsift.views.joining import Joiner

LONGEST = 1 << 20
"""Samples that are read of one item. A longer burst counts as continuous."""
SHORTEST_WINDOW, MOST_WINDOWS = 8192, 1024
"""Windows are this long unless a capture would then have more than this many."""
_STRETCH = 1 << 26
"""Samples that share one measurement of the noise floor."""
_STEADY = 30
"""A steady signal stands this far (15 dB) above the floor around it."""
_SPUR_COLUMNS = 2
"""The most that the window spreads an unmodulated line, 10 dB down."""


@dataclass(frozen=True)
class Survey:
    """What a segment holds."""

    bursts: list[Span]
    continuous: list[Span]
    """Signals that last, to be cut into windows."""
    has_carrier: bool
    """Whether a steady unmodulated line lies away from zero frequency."""


def reader(recording: Recording, part: int) -> Read:
    return lambda start, stop: recording.read(Span(start, stop, part)).samples


def survey(recording: Recording, segment: Span, frame: int, false_alarm: float, gap: int | None) -> Survey:
    length = segment.stop - segment.start
    if length < FEWEST_FRAMES * frame:
        return Survey([], [segment], False)
    read = reader(recording, segment.part)
    detector = Detector(read, frame, false_alarm)
    edges = [*range(segment.start, segment.stop - _STRETCH // 2, _STRETCH)] or [segment.start]
    pieces: list[Piece] = []
    continuous: list[Span] = []
    lines: list[Span] = []
    for start, stop in zip(edges, [*edges[1:], segment.stop], strict=True):
        floor = detector.floor(start, stop)
        pieces += detector.pieces(start, stop, floor)
        for low, high, is_line in _steady_bands(floor, frame):
            (lines if is_line else continuous).append(Span(start, stop, segment.part, low, high))
    bursts = []
    for piece in Joiner(read, segment.start, segment.stop, frame, gap).join(pieces):
        span = Span(piece.start, piece.stop, segment.part, piece.low, piece.high)
        lasts = span.stop - span.start > min(LONGEST, max(0.9 * length, 4 * SHORTEST_WINDOW))
        if not lasts:
            bursts.append(span)
        elif not any(_holds(other, span) for other in continuous):
            continuous.append(_with_carriers(span, lines))
    has_carrier = any(not line.low < 0 < line.high for line in lines)
    return Survey(
        [span for span in bursts if not any(_holds(other, span) for other in continuous)],
        continuous,
        has_carrier,
    )


def default_window(segment: Span) -> int:
    needed = -(-(segment.stop - segment.start) // MOST_WINDOWS)
    return min(max(SHORTEST_WINDOW, 1 << (needed - 1).bit_length()), LONGEST)


def windows(span: Span, size: int, overlap: int) -> Iterator[Span]:
    """Windows that cover the span. The last takes in a remainder of under half a window."""
    starts = range(
        span.start, max(span.stop - overlap - (size - overlap) // 2, span.start + 1), size - overlap
    )
    for start in starts:
        yield span._replace(start=start, stop=span.stop if start == starts[-1] else start + size)


def _steady_bands(floor: np.ndarray, frame: int) -> Iterator[tuple[float, float, bool]]:
    """The edges of each narrow rise in the floor, and whether it is a mere line."""
    from scipy import ndimage

    around = ndimage.grey_opening(floor, len(floor) // 3 | 1, mode="wrap")
    for (columns,) in ndimage.find_objects(ndimage.label(floor > _STEADY * around)[0]):
        width = np.sum(floor[columns] > floor[columns].max() / 10)
        high = min(column_edge(columns.stop + 1, frame), 0.5)
        yield column_edge(columns.start - 1, frame), high, bool(width <= _SPUR_COLUMNS)


def _with_carriers(span: Span, lines: list[Span]) -> Span:
    """The span widened to the steady lines that touch it, whose sidebands it is."""
    touching = [span, *(line for line in lines if line.low <= span.high and span.low <= line.high)]
    return span._replace(low=min(one.low for one in touching), high=max(one.high for one in touching))


def _holds(outer: Span, inner: Span) -> bool:
    in_time = outer.start <= (inner.start + inner.stop) / 2 <= outer.stop
    return in_time and outer.low <= (inner.low + inner.high) / 2 <= outer.high
