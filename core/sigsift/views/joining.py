"""From the detector's patches to whole transmissions, by looking at their samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sigsift.views.bursts import Piece, Read
from sigsift.views.channel import band_pass
from sigsift.views.spectra import finite, power_of, smooth

_LOOK = 8192
"""The most samples read to settle one question."""
_KEYING_GAP, _LONGEST_GAP_FRAMES = 10, 1024
"""An on-off keyed packet's gaps are at most this many of its pulses long, and never more frames than this."""
_ALIKE = 10
"""Parts of one transmission differ in power by less than this factor."""
_PLAIN = 0.72
"""A plain carrier's coherence is near 1, and the best phase code's (Barker 5) is 0.6."""


class _Tone(NamedTuple):
    frequency: float
    power: float


@dataclass
class _Group:
    whole: Piece
    pieces: list[Piece] = field(default_factory=list)
    longest: int = 0

    def add(self, piece: Piece) -> None:
        self.whole = _union(self.whole, piece)
        self.pieces.append(piece)
        self.longest = max(self.longest, piece.stop - piece.start)


@dataclass(frozen=True)
class Joiner:
    read: Read
    start: int
    stop: int
    """The segment's ends, beyond which nothing is read."""
    frame: int
    gap: int | None = None
    """Samples of silence that a transmission may hold. None: judged from its pulses."""

    def join(self, pieces: list[Piece]) -> list[Piece]:
        """The transmissions, in order, with their ends placed to a few samples."""
        bursts = self._sweep(pieces, self._continues)
        bursts = self._sweep(list(self._without_spurs(bursts)), self._alternates)
        bursts = self._sweep(list(self._without_spurs(bursts)), self._keyed)
        return sorted(self._trimmed(burst) for burst in self._without_spurs(bursts))

    def _sweep(self, pieces: list[Piece], belongs: Callable[[_Group, Piece], bool]) -> list[Piece]:
        """Merge each piece with every earlier group that it `belongs` to."""
        done: list[_Group] = []
        open_: list[_Group] = []
        for piece in sorted(pieces):
            done += [group for group in open_ if piece.start - group.whole.stop > self._reach(group)]
            open_ = [group for group in open_ if piece.start - group.whole.stop <= self._reach(group)]
            joined = [group for group in open_ if belongs(group, piece)] or [_Group(piece)]
            open_ = [group for group in open_ if all(group is not other for other in joined)] + joined[:1]
            for part in [*(part for other in joined[1:] for part in other.pieces), piece]:
                joined[0].add(part)
        return [group.whole for group in done + open_]

    def _reach(self, group: _Group) -> int:
        keying = min(_KEYING_GAP * group.longest, _LONGEST_GAP_FRAMES * self.frame)
        return max(self.frame, keying if self.gap is None else self.gap)

    def _continues(self, group: _Group, piece: Piece) -> bool:
        """The same band, with hardly a break: a fade, a phase step, or the end of a block."""
        pause = self.frame if self.gap is None else min(self.gap, self.frame)
        return (
            piece.start - group.whole.stop <= pause
            and _band_gap(group.whole, piece) <= 0
            and not _dwarfs(group.whole, piece)
        )

    def _alternates(self, group: _Group, piece: Piece) -> bool:
        """Another band that is on only while this one is off: FSK's other tone, or more of a chirp."""
        whole = group.whole
        if piece.start > whole.stop or _dwarfs(whole, piece):
            return False
        if _band_gap(whole, piece) <= 0:
            return True
        start, stop = max(piece.start - self.frame, whole.start), min(piece.stop, whole.stop) + self.frame
        stop = min(stop, max(piece.stop, whole.stop), start + _LOOK)
        samples = finite(self.read(start, stop))
        width = int(min(1 / _band_gap(whole, piece), 15))
        one, other = (smooth(power_of(self._band(samples, band)), width) for band in (whole, piece))
        one, other = (np.maximum(power - np.quantile(power, 0.95) / 5, 0) for power in (one, other))
        alike = one.max() < _ALIKE * other.max() and other.max() < _ALIKE * one.max()
        return bool(alike and np.mean(one * other) < 0.5 * one.mean() * other.mean())

    def _keyed(self, group: _Group, piece: Piece) -> bool:
        """The next pulse of an on-off keyed packet: a plain carrier like the last."""
        last = group.pieces[-1]
        if self.gap is not None:
            return _band_gap(group.whole, piece) <= 0
        if _band_gap(last, piece) >= 0 or not (one := self._tone(last)) or not (other := self._tone(piece)):
            return False
        alike = 1 / _ALIKE < one.power / other.power < _ALIKE
        return alike and abs(one.frequency - other.frequency) < 2 / self.frame

    def _tone(self, piece: Piece) -> _Tone | None:
        """The piece's longest pulse, if that is a plain carrier."""
        from scipy import fft

        start = max(piece.start - self.frame // 2, self.start)
        stop = min(piece.stop + self.frame // 2, start + _LOOK, self.stop)
        samples = self._band(finite(self.read(start, stop)), piece)
        envelope = smooth(np.abs(samples), self.frame // 4)
        edges = np.flatnonzero(np.diff(envelope > envelope.max() * 0.4, prepend=False, append=False))
        if not len(edges):
            return None
        start, stop, lengths = edges[0], edges[-1], np.diff(edges)[::2]
        # The dips at a phase code's steps are brief. Real gaps may each restart the carrier's phase.
        if lengths.sum() < 0.75 * (stop - start):
            start, stop = edges.reshape(-1, 2)[lengths.argmax()]
        spectrum = np.abs(fft.fft(samples[start:stop], fft.next_fast_len(3 * int(stop - start))))
        plain = spectrum.max() > _PLAIN * np.abs(samples[start:stop]).sum()
        frequency = float(fft.fftfreq(len(spectrum))[spectrum.argmax()])
        return _Tone(frequency, float(envelope.max()) ** 2) if plain else None

    def _without_spurs(self, bursts: list[Piece]) -> Iterator[Piece]:
        """Leaves out whatever lies within the time of a far stronger burst."""
        ordered, slack = sorted(bursts), self.frame
        during: list[Piece] = []
        seen = 0
        for burst in ordered:
            while seen < len(ordered) and ordered[seen].start <= burst.start + slack:
                during.append(ordered[seen])
                seen += 1
            during = [other for other in during if other.stop + slack >= burst.start]
            hosts = [other for other in during if burst.stop <= other.stop + slack]
            if not any(host.power > self._spur_ratio(host, burst) * burst.power for host in hosts):
                yield burst

    def _spur_ratio(self, host: Piece, burst: Piece) -> float:
        """Clicks and sidelobes may come within 10 dB of their source, and images within 20 dB."""
        is_click = burst.stop - burst.start <= 3 * self.frame
        return 10 if is_click or _band_gap(host, burst) < host.high - host.low else 100

    def _trimmed(self, burst: Piece) -> Piece:
        """Each end moved to where the power in the band steps, then widened a little, as is the band."""
        spare, reach = 1 / self.frame, 2 * self.frame
        ends = []
        for end, sign in ((burst.start, 1), (burst.stop, -1)):
            inward = min(reach, burst.stop - burst.start)
            start, stop = (end - reach, end + inward) if sign > 0 else (end - inward, end + reach)
            start, stop = max(start, self.start), min(stop, self.stop)
            power = power_of(self._band(finite(self.read(start, stop)), burst, 4))[::sign]
            levels = smooth(power, self.frame // 2, "reflect")
            risen = int(np.argmax(levels >= 0.5 * (levels.min() + levels.max()))) + self.frame // 4
            balance = np.cumsum(power[:risen] - (0.7 * levels.min() + 0.35 * levels.max()))
            before = max(int(np.argmin(balance)) - 4, len(power) - inward - self.frame, 0)
            ends.append(start + before if sign > 0 else stop - before)
        start, stop = ends if ends[1] - ends[0] >= 8 else (burst.start, burst.stop)
        return Piece(start, stop, max(burst.low - spare, -0.5), min(burst.high + spare, 0.5), burst.power)

    def _band(self, samples: np.ndarray, piece: Piece, bins: int = 0) -> np.ndarray:
        return band_pass(samples, piece.low - bins / self.frame, piece.high + bins / self.frame)[0]


def _band_gap(one: Piece, other: Piece) -> float:
    return max(one.low, other.low) - min(one.high, other.high)


def _dwarfs(earlier: Piece, later: Piece) -> bool:
    """Whether the later is 25 dB weaker, as is a receiver's settling after a strong burst."""
    return earlier.power > 300 * later.power


def _union(one: Piece, other: Piece) -> Piece:
    """The box around both. A far weaker piece, such as the click of an edge, does not widen the band."""
    weak, strong = sorted((one, other), key=lambda piece: piece.power)
    band = (strong,) if strong.power > 30 * weak.power else (one, other)
    low, high = min(piece.low for piece in band), max(piece.high for piece in band)
    return Piece(min(one.start, other.start), max(one.stop, other.stop), low, high, strong.power)
