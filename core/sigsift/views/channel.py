"""One item's band of an IQ recording, filtered from whatever else was on the air."""

from dataclasses import dataclass

import numpy as np

from sigsift.signals import IQ
from sigsift.views.spectra import finite, frame_power, frames_of, frequencies, noise_level, within

BRIEF = 1 << 14
"""Longer items are decimated towards this length, as far as their band allows."""
MARGIN = 0.15
"""Of the band's width, kept at each side."""


@dataclass(frozen=True)
class Burst(IQ):
    """Complex samples of one band. The rate and centre frequency are those of these samples."""

    low: float = -0.5
    high: float = 0.5
    """The band that was kept, in cycles per sample of `samples`."""
    noise: float = 0.0
    """The power that the noise would have if it filled -0.5..0.5."""
    step: int = 1
    """Samples of the recording to one of these."""
    shift: float = 0.0
    """The frequency in the recording, in its cycles per sample, that is zero here."""
    length: int = 0
    """How many of the recording's samples the whole item spans."""

    def recording_cycles(self, cycles: np.ndarray) -> np.ndarray:
        return self.shift + cycles / self.step


def as_burst(signal: IQ) -> Burst:
    return signal if isinstance(signal, Burst) else isolate(signal)


def isolate(signal: IQ, low: float = -0.5, high: float = 0.5, flanks: tuple[np.ndarray, ...] = ()) -> Burst:
    """The band `low`..`high`. `flanks` are samples from just before and after, which show the noise.

    A real signal gives its positive frequencies.
    """
    samples = finite(signal.samples)
    if not len(samples):
        samples = np.zeros(1, np.complex64)
    bottom = -0.5 if np.iscomplexobj(samples) else 0.0
    if high <= bottom:
        low, high = -high, -low
    margin = max(MARGIN * (high - low), 2 / len(samples))
    low, high = max(low - margin, bottom), min(high + margin, 0.5)
    noise = _noise(samples, flanks, low, high)
    length, step, shift = len(samples), 1, 0.0
    if high - low < 1:
        while length > BRIEF * step and 4 * step * (high - low) <= 1:
            step *= 2
        samples, shift = band_pass(samples, low, high, step)
    rate, centre = signal.sample_rate_hz, signal.centre_freq_hz
    return Burst(
        samples,
        rate and rate / step,
        centre + shift * rate if rate and centre is not None else centre,
        signal.start_s,
        (low - shift) * step,
        (high - shift) * step,
        noise / step,
        step,
        shift,
        length,
    )


def band_pass(samples: np.ndarray, low: float, high: float, step: int = 1) -> tuple[np.ndarray, float]:
    """complex64 samples of the band, and the frequency that was moved to zero in order to decimate them."""
    from scipy import fft

    count = -(-len(samples) // step)
    size = fft.next_fast_len(count + 32)
    spectrum = fft.fft(samples, size * step)
    bins = np.arange(np.floor(low * size * step), np.ceil(high * size * step) + 1, dtype=int)[:size]
    middle = int(bins[len(bins) // 2]) if step > 1 else 0
    kept = np.zeros(size, np.complex64)
    kept[(bins - middle) % size] = spectrum[bins % len(spectrum)] / step
    return fft.ifft(kept, overwrite_x=True)[:count], middle / len(spectrum)


def _noise(samples: np.ndarray, flanks: tuple[np.ndarray, ...], low: float, high: float) -> float:
    """The level in the band before or after the item, unless it is far quieter beside the item's band."""
    reach = max(high - low, 0.1)
    beside = _level(samples, low - reach, high + reach)
    outside = [_level(finite(flank), low, high, 0.5) for flank in flanks if len(flank) >= 256]
    return min(outside) if outside and min(outside) < 3 * beside else beside


def _level(samples: np.ndarray, low: float, high: float, share: float = 0.3) -> float:
    power = frame_power(frames_of(samples, 128, 64)[0])
    return noise_level(power[:, within(frequencies(power.shape[1]), low, high)], share)
