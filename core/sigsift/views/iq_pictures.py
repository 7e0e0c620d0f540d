"""Pictures of a burst, each of bounded size however long the burst is."""

import numpy as np

from sigsift.signals import Recording, Span
from sigsift.views.base import Axis, Curve, Picture
from sigsift.views.channel import Burst, band_pass
from sigsift.views.iq_measures import Spectrum, frequency_axis, time_axis
from sigsift.views.resample import bulk, resize
from sigsift.views.spectra import (
    decibels,
    finite,
    frame_power,
    frames_of,
    frequencies,
    power_of,
    smooth,
    within,
)

_SIDE = 128
_POINTS = 1 << 15
"""The most samples that go into a picture made of points."""
_RANGE_DB = 40


def spectrogram(burst: Burst) -> Picture:
    # The frame at which the band's cells and the burst's frames are about equal in number.
    balanced = np.sqrt(len(burst.samples) / (burst.high - burst.low))
    size = int(2 ** np.clip(np.round(np.log2(balanced)), 4, 10))
    frames, middles = frames_of(burst.samples, size, 4 * _SIDE, 8)
    cycles = frequencies(4 * size if len(frames) <= _SIDE else 2 * size)
    band = within(cycles, burst.low, burst.high)
    power = frame_power(frames, len(cycles))[:, band].T
    shape = (min(len(power), _SIDE), min(len(frames), 2 * _SIDE))
    values = decibels(resize(power, shape))
    top = float(values.max())
    bottom = np.clip(10 * np.log10(max(burst.noise, 1e-30)) - 2, top - _RANGE_DB, top - 10)
    x, y = (
        time_axis(burst, _evenly(middles, shape[1])),
        frequency_axis(burst, _evenly(cycles[band], shape[0])),
    )
    return Picture("Spectrogram", values, x, y, "dB", (float(bottom), top))


def instantaneous_frequency(burst: Burst, spectrum: Spectrum) -> Picture:
    """The power at each frequency and time, where a sample's frequency is its turn from the one before."""
    samples = burst.samples[: 8 * _POINTS]
    centre = (burst.low + burst.high) / 2
    turns = np.append(samples[1:] * samples[:-1].conj(), 0) * np.exp(-2j * np.pi * centre)
    width = np.ptp(spectrum.cycles[spectrum.occupied()])
    turns = smooth(turns, int(np.clip(1 / max(width, 0.01), 5, 15)))
    places = np.arange(0, len(turns), -(-len(turns) // _POINTS))
    heights = np.angle(turns[places]) / (2 * np.pi * (burst.high - burst.low)) + 0.5
    shape = (_SIDE // 2, min(_SIDE, len(places)))
    values = _density(places / len(turns), heights, shape, np.abs(turns[places]))
    x = time_axis(burst, _cells(0, len(turns), shape[1]))
    y = frequency_axis(burst, _cells(burst.low, burst.high, shape[0]))
    return Picture("Instantaneous frequency", values, x, y, "density")


def constellation(burst: Burst, spectrum: Spectrum) -> Picture:
    """I against Q in the measured band, with the carrier's rotation taken out."""
    from scipy import fft

    low, high = spectrum.cycles[spectrum.occupied()][[0, -1]]
    samples = band_pass(burst.samples[: _POINTS // 4], low, high)[0].astype(np.complex128)
    samples /= np.sqrt(power_of(samples).mean()) or 1
    ticks = -2j * np.pi * np.arange(len(samples))
    samples *= np.exp(ticks * spectrum.centroid)
    # Squaring removes BPSK's data, and the fourth power QPSK's, leaving a line at a multiple of the carrier.
    raised = np.stack([samples, samples**2, (samples**2) ** 2]).astype(np.complex64)
    lines = fft.fft(raised, fft.next_fast_len(4 * len(samples))) / (
        np.abs(raised).sum(1, keepdims=True) + 1e-30
    )
    row, line = np.unravel_index(np.abs(lines).argmax(), lines.shape)
    samples *= np.exp((ticks * fft.fftfreq(lines.shape[1])[line] - 1j * np.angle(lines[row, line])) / 2**row)
    reach = max(2.0, float(np.abs(samples).max()) * 0.9)
    side = _SIDE // 2
    values = _density(samples.real / reach / 2 + 0.5, samples.imag / reach / 2 + 0.5, (side, side))
    cells = _cells(-reach, reach, side)
    return Picture("Constellation", values, Axis("I (rms)", cells), Axis("Q (rms)", cells), "density")


def envelope(burst: Burst) -> Curve:
    count = min(len(burst.samples), 2 * _SIDE)
    values = np.sqrt(resize(power_of(burst.samples), (count,)))
    return Curve("Envelope", values, time_axis(burst, _cells(0, len(burst.samples), count)), "amplitude")


def spectrum_curve(burst: Burst, spectrum: Spectrum) -> Curve:
    count = min(len(spectrum.power), 2 * _SIDE)
    axis = frequency_axis(burst, _evenly(spectrum.cycles, count))
    return Curve("Spectrum", decibels(resize(spectrum.power, (count,))), axis, "dB")


def in_the_recording(recording: Recording, span: Span, segment: Span) -> Picture:
    """The whole band, from five times the item's length before it to as long after."""
    reach = max(5 * (span.stop - span.start), 8192)
    start, stop = (
        max(span.start - reach, min(segment.start, span.start)),
        min(span.stop + reach, max(segment.stop, span.stop)),
    )
    size = min(128 if stop - start < 1 << 16 else 512, stop - start)
    starts = np.linspace(start, stop - size, min(2048, 4 * (stop - start - size) // size + 1)).astype(int)
    signals = [recording.read(Span(at, at + size, span.part)) for at in starts.tolist()]
    power = frame_power(finite(np.stack([signal.samples for signal in signals]))).T
    bottom = -0.5 if np.iscomplexobj(signals[0].samples) else 0.0
    band = within(frequencies(size), bottom, 0.5)
    values = decibels(resize(power[band], (min(len(power[band]), 2 * _SIDE), min(len(starts), 4 * _SIDE))))
    rate = signals[0].sample_rate_hz
    x = Axis("Time (s)" if rate else "Sample", _evenly(starts + size / 2, values.shape[1]) / (rate or 1))
    y = frequency_axis(signals[0], _evenly(frequencies(size)[band], len(values)))
    low, high = frequency_axis(signals[0], np.array([max(span.low, bottom), span.high])).values.tolist()
    box = (span.start / (rate or 1), span.stop / (rate or 1), low, high)
    limits = bulk(np.maximum(values, np.quantile(values, 0.3)), 0.0002)
    return Picture("In the recording", values, x, y, "dB", limits, box)


def _density(
    x: np.ndarray, y: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """The square root of a histogram of points in the unit square, scaled to at most 1."""
    inside = (x >= 0) & (x < 1) & (y >= 0) & (y < 1)
    cells = (y[inside] * shape[0]).astype(int) * shape[1] + (x[inside] * shape[1]).astype(int)
    counts = np.bincount(cells, None if weights is None else weights[inside], shape[0] * shape[1])
    return np.sqrt(counts / (counts.max() or 1), dtype=np.float32).reshape(shape)


def _cells(low: float, high: float, count: int) -> np.ndarray:
    return low + (np.arange(count) + 0.5) * (high - low) / count


def _evenly(centres: np.ndarray, count: int) -> np.ndarray:
    """The centres of `count` cells that cover the same range as these evenly spaced ones."""
    half = (centres[-1] - centres[0]) / max(len(centres) - 1, 1) / 2
    return _cells(centres[0] - half, centres[-1] + half, count)
