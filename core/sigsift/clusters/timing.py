"""Repetition intervals, and interleaved pulse trains told apart by their timing alone."""

from itertools import product
from typing import NamedTuple

import numpy as np

_WIDTHS = (0.002, 0.006, 0.02, 0.06, 0.15, 0.3)
"""Jitter that is tried, as a share of the interval."""
_ORDERS = 40
"""Intervals are sought between pulses up to this many places apart."""
_CANDIDATES = 40
_LOST = 6
"""A track ends at its best point once it has fallen this many missing pulses behind."""
_SHORTEST = 8
_ROUNDS = 64
_STAGGER = 8


class _Beat(NamedTuple):
    interval: float
    tolerance: float
    fill: float
    """How often a run of pulses at this interval goes on."""
    starts: np.ndarray


def repetition_interval(times: np.ndarray) -> float | None:
    """The step between sorted times, despite jitter, missing pulses and strays. None if they are irregular.

    For a staggered train it is the time after which the pattern repeats.
    """
    times = np.unique(times)
    if len(times) < 4:
        return None
    return _frame(times) or _common_step(np.diff(times))


def _frame(times: np.ndarray) -> float | None:
    """The span of a few pulses, where that is far steadier than a single step."""
    uneven = np.ptp(np.quantile(np.diff(times), [0.2, 0.8]))
    for order in range(2, min(_STAGGER, len(times) // 4) + 1):
        low, middle, high = np.quantile(times[order:] - times[:-order], [0.2, 0.5, 0.8])
        if uneven > 0.01 * middle / order and high - low < 0.1 * uneven:
            return float(middle)
    return None


def _common_step(steps: np.ndarray) -> float | None:
    """The step of which most others are multiples, by more than luck."""
    from scipy.special import rel_entr

    best, found = np.log(1000 * len(steps)) / len(steps), None
    for guess, width in product(np.quantile(steps, np.linspace(0.04, 0.7, 12), method="nearest"), _WIDTHS):
        step = np.median(steps[abs(steps - guess) <= 2 * width * guess])
        multiples = np.round(steps / step).clip(1)
        slack = width * np.sqrt(multiples)
        fits = (abs(steps / step - multiples) <= slack) & (slack < 0.35)
        share, chance = fits.mean(), np.mean(2 * slack[slack < 0.35]) if fits.any() else 1
        surprise = rel_entr(share, chance) + rel_entr(1 - share, 1 - chance)
        if share > max(0.4, chance) and surprise > best:
            best, found = surprise, float(steps[fits].sum() / multiples[fits].sum())
    return found


def split_by_interval(times: np.ndarray) -> np.ndarray:
    """The regular train that each pulse belongs to, from 0; -1 for none. The times need not be sorted."""
    order = np.argsort(times, kind="stable")
    times = np.asarray(times, np.float64)[order]
    free = np.isfinite(times)
    tracks: list[tuple[float, np.ndarray]] = []
    for _ in range(_ROUNDS):
        places = np.flatnonzero(free)
        beat = _best_beat(times[places])
        if beat is None or not (found := _tracks(times[places], beat)):
            break
        tracks += [(beat.interval, places[track]) for track in found]
        free[places[np.concatenate(found)]] = False
    labels = np.full(len(times), -1)
    if tracks:
        places, trains = _untangled(times, tracks)
        labels[order[places]] = trains
    return labels


def split_groups(labels: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The labels, with a new one for each train in the groups that hold several.

    Where rising times start again, as in the next file, another clock begins.
    """
    back = np.diff(times, prepend=times[0]) < -0.5 * (np.nanmax(times) - np.nanmin(times))
    clocks = back.cumsum() * (back.mean() < 0.01)
    parts = np.where(labels < 0, -1, labels * (clocks[-1] + 1) + clocks)
    labels = labels.astype(np.int64)
    for part in np.unique(parts[parts >= 0]):
        rows = np.flatnonzero(parts == part)
        if (trains := split_by_interval(times[rows])).max() > 0:
            labels[rows[trains >= 0]] = labels.max() + 1 + trains[trains >= 0]
    return labels


def _nearest(times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return ((times[1:] + times[:-1]) / 2).searchsorted(wanted)


def _candidates(times: np.ndarray) -> np.ndarray:
    """Differences between times that are far commoner than those around them."""
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    steps = np.concatenate([times[order:] - times[:-order] for order in range(1, _ORDERS + 1)])
    logs = np.log(steps[steps > 0])
    found: list[float] = []
    for width in (0.004, 0.04) if len(logs) else ():
        bins = ((logs - logs.min()) / width).astype(int)
        counts = np.convolve(np.bincount(bins), [1.0, 1.0, 1.0])
        sums = np.convolve(np.bincount(bins, logs), [1.0, 1.0, 1.0])
        usual = uniform_filter1d(counts, 25, mode="constant")
        peaks = (counts == maximum_filter1d(counts, 5)) & (counts >= _SHORTEST - 1)
        peaks &= counts > usual + 3 * np.sqrt(abs(usual))
        chosen = np.flatnonzero(peaks)[np.argsort(-counts[peaks] / np.arange(8, peaks.sum() + 8))]
        found += list(np.exp(sums[chosen] / counts[chosen])[:_CANDIDATES])
    return np.sort(found)


def _beat(times: np.ndarray, interval: float) -> _Beat | None:
    """The interval with the tolerance that best gives long runs, if chance would not give them."""
    following = _nearest(times, times + interval)
    error = times[following] - times - interval
    rate = np.mean(times.searchsorted(times + 3.5 * interval) - times.searchsorted(times + interval / 2))
    best, found = 0.0, None
    for width in _WIDTHS:
        runs = [abs(error) <= width * interval]
        for _ in range(4):
            runs.append(runs[0] & runs[-1][following])
        chance = -np.expm1(-2 * width * rate / 3)
        merit = runs[-1].sum() * np.sqrt(-np.log(chance + 1e-12).clip(max=0))
        if runs[-1].sum() >= 3 + 10 * len(times) * chance ** len(runs) and merit > best:
            exact = interval + float(np.median(error[runs[-1]]))
            fill = (runs[-1].sum() + 1) / (runs[-2].sum() + 2)
            best, found = merit, _Beat(exact, width * interval, fill, np.flatnonzero(runs[-1]))
    return found


def _best_beat(times: np.ndarray) -> _Beat | None:
    """The shortest interval among the steadiest, as its multiples are steady too."""
    if len(times) < _SHORTEST:
        return None
    beats = [beat for interval in _candidates(times) if (beat := _beat(times, interval))]
    return next((beat for beat in beats if beat.fill >= 0.85 * max(other.fill for other in beats)), None)


def _tracks(times: np.ndarray, beat: _Beat) -> list[np.ndarray]:
    free, untried = np.ones((2, len(times)), bool)
    tracks: list[np.ndarray] = []
    for start in beat.starts:
        if untried[start]:
            earlier, later = (_follow(times, free, start, beat, way) for way in (-1, 1))
            track = np.array([*earlier[::-1], start, *later])
            untried[track] = False
            if len(track) >= max(_SHORTEST, 0.02 * max(map(len, tracks), default=0)):
                free[track] = False
                tracks.append(track)
    return tracks


def _follow(times: np.ndarray, free: np.ndarray, start: int, beat: _Beat, way: int) -> list[int]:
    """The free pulses that continue a train, forwards (1) or backwards (-1)."""
    track: list[int] = []
    due, reach = times[start], min(1.5 * beat.tolerance, 0.4 * beat.interval)
    credit = max(0.25, 2 * (1 - beat.fill) / beat.fill)  # What a pulse makes up for.
    behind, length = 0.0, 0
    while behind < _LOST:
        due += way * beat.interval
        near = [at for at in range(*times.searchsorted((due - reach, due + reach))) if free[at]]
        behind = max(behind - credit, 0) if near else behind + 1
        if near:
            track.append(min(near, key=lambda at: abs(times[at] - due)))
            due += 0.6 * (times[track[-1]] - due)
            length = length if behind else len(track)
    return track[:length]


def _on_schedule(times: np.ndarray, interval: float, close: float) -> np.ndarray:
    """When a track's pulses were due. One that wanders, or is not `close` to time, is taken as it came."""
    slots = np.r_[0, np.cumsum(np.round(np.diff(times) / interval))]
    late = times - np.polynomial.Polynomial.fit(slots, times, 1)(slots)
    return times if late[1:] @ late[:-1] > 0.7 * late @ late or late.std() > close else times - late


def _untangled(times: np.ndarray, tracks: list[tuple[float, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The tracks' pulses, and each one's train. Near neighbours go in the order that they were due.

    Where rounding made times equal, the trains keep the order that they have elsewhere.
    """
    intervals, members = zip(*tracks, strict=True)
    places = np.sort(np.concatenate(members))
    owners = np.repeat(np.arange(len(tracks)), [len(track) for track in members])
    close = 0.1 * min(intervals)
    for _ in range(8):
        due = np.concatenate(
            [_on_schedule(times[m], step, close) for step, m in zip(intervals, members, strict=True)]
        )
        dealt = owners[due.argsort()]
        members = tuple(places[dealt == track] for track in range(len(tracks)))
    dealt, gaps = _trains(times, tracks)[dealt], np.diff(times[places])
    paired = (gaps > 0) & (gaps < close)
    later, earlier = (np.bincount(side[paired], minlength=len(tracks)) for side in (dealt[1:], dealt[:-1]))
    lateness = (later - earlier) / (later + earlier + 1)
    return places, dealt[np.lexsort((lateness[dealt], times[places]))]


def _trains(times: np.ndarray, tracks: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """Tracks of one interval that follow one another are one train, seen again after a pause."""
    trains = np.zeros(len(tracks), int)
    ends: dict[int, tuple[float, float]] = {}
    for at in np.argsort([track[0] for _, track in tracks]):
        interval, (first, last) = tracks[at][0], times[tracks[at][1][[0, -1]]]
        paused = (n for n, (step, end) in ends.items() if end < first and abs(step / interval - 1) < 0.02)
        trains[at] = train = next(paused, len(ends))
        ends[train] = (interval, last)
    return trains
