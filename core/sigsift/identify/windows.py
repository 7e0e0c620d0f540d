"""IQ items as a model sees them: at one sample rate, tuning and length, in white noise of unit power."""

import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np

from sigsift.features.base import Features
from sigsift.methods import Param
from sigsift.signals import IQ
from sigsift.views.channel import BRIEF, Burst, as_burst
from sigsift.views.spectra import power_of, smooth

_SHORTEST = 256
_MOST_SNR = 1e6
_CLEAR = 1.7
"""Noise averaged over `_CELLS` cells passes this level about once in a thousand."""
_CELLS = 33


@dataclass(frozen=True)
class Windows(Features):
    """Any band or time that an item lacks is filled with noise, so its cut says nothing of its class."""

    length: Annotated[int, Param("Samples in a window", _SHORTEST, BRIEF)] = 1024
    sample_rate_hz: Annotated[float | None, Param("Items that state another rate are resampled")] = None
    centre_freq_hz: Annotated[float | None, Param("Items that state another tuning are retuned")] = None

    @classmethod
    def suited(cls, signals: Iterable[IQ]) -> "Windows":
        """At the commonest rate, and at the middle tuning unless the tunings lie far apart."""
        bursts = [as_burst(signal) for signal in signals]
        rates = Counter(b.sample_rate_hz * b.step for b in bursts if b.sample_rate_hz)
        rate = max(rates, key=rates.__getitem__, default=None)
        tunings = [b.centre_freq_hz - b.shift * b.step * b.sample_rate_hz for b in bursts if _is_tuned(b)]  # type: ignore[operator]
        centre = float(np.median(tunings)) if rate and tunings and np.ptp(tunings) < rate / 4 else None
        lengths = [len(b.samples) * cls(sample_rate_hz=rate)._stretch(b) for b in bursts]
        length = 2 ** np.ceil(np.log2(np.quantile(lengths, 0.9)))
        return cls(int(np.clip(length, _SHORTEST, BRIEF)), rate, centre)

    def _stretch(self, burst: Burst) -> float:
        """Samples of a window to one of the burst."""
        known = self.sample_rate_hz and burst.sample_rate_hz
        return self.sample_rate_hz / burst.sample_rate_hz if known else burst.step  # type: ignore[operator]

    def _offset(self, burst: Burst) -> float:
        """Where the burst's zero frequency lies in a window, in cycles per sample."""
        if self.centre_freq_hz is not None and _is_tuned(burst):
            return (burst.centre_freq_hz - self.centre_freq_hz) / self.sample_rate_hz  # type: ignore[operator]
        return burst.shift * burst.step / self._stretch(burst)

    def describe(self, signal: IQ) -> np.ndarray:
        """float32 (2 x length): the real and imaginary parts in turn."""
        from scipy import fft

        burst = as_burst(signal)
        stretch, offset = self._stretch(burst), self._offset(burst)
        samples = _strongest(burst.samples, max(round(self.length / stretch), 1))
        level = max(burst.noise, float(power_of(samples).mean()) / _MOST_SNR, 1e-30) * stretch
        samples = (samples / np.sqrt(level)).astype(np.complex64)
        low, high = burst.low / stretch + offset, burst.high / stretch + offset
        if stretch != 1 or offset:
            samples = _retuned(samples, stretch, offset)[: self.length]
        window, noise = fixed_noise(self.length).copy(), fixed_noise(self.length)
        cycles, start = fft.fftfreq(self.length), (self.length - len(samples)) // 2
        missing = fft.ifft(fft.fft(noise) * ((cycles < low) | (cycles > high)))
        window[start : start + len(samples)] = samples + missing[start : start + len(samples)]
        return window.view(np.float32)


def _is_tuned(burst: Burst) -> bool:
    return bool(burst.sample_rate_hz) and burst.centre_freq_hz is not None


def _strongest(samples: np.ndarray, count: int) -> np.ndarray:
    if len(samples) <= count:
        return samples
    energy = np.cumsum(power_of(samples), dtype=np.float64)
    return samples[np.argmax(energy[count:] - energy[:-count]) :][:count]


def _retuned(samples: np.ndarray, stretch: float, offset: float) -> np.ndarray:
    """Resampled by `stretch` and moved by `offset`. What falls outside the new band is dropped."""
    from scipy import fft

    ratio = Fraction(stretch).limit_denominator(1000)
    blocks = -(-(len(samples) + 32) // ratio.denominator)
    before, after = blocks * ratio.denominator, blocks * ratio.numerator
    bins = np.rint(fft.fftfreq(before) * before).astype(int)
    inside = np.abs(bins / after + offset) < 0.5
    spectrum = np.zeros(after, np.complex64)
    spectrum[bins[inside] % after] = fft.fft(samples, before)[inside] * float(ratio)
    moved = fft.ifft(spectrum)[: max(round(len(samples) * stretch), 1)]
    return moved * turning(offset, len(moved))


def turning(cycles: float, length: int) -> np.ndarray:
    """A complex64 tone."""
    return np.exp(2j * np.pi * cycles * np.arange(length)).astype(np.complex64)


def white_noise(shape: tuple[int, ...], rng: np.random.Generator | np.random.RandomState) -> np.ndarray:
    """complex64 of unit power."""
    return (rng.standard_normal((*shape, 2)) / np.sqrt(2)).astype(np.float32).view(np.complex64)[..., 0]


@functools.cache
def fixed_noise(length: int, seed: int = 0) -> np.ndarray:
    # RandomState's stream is frozen, so a saved model outlives an upgrade of NumPy.
    return white_noise((length,), np.random.RandomState(seed))


def as_windows(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows).view(np.complex64)


def smoothed_spectrum(window: np.ndarray) -> tuple[np.ndarray, float]:
    """Power in each cell, and the level of the noise among them."""
    from scipy import fft

    power = smooth(power_of(fft.fft(window)) / len(window), _CELLS, "wrap")
    return power, float(np.median(power)) + 1e-12


def strength(window: np.ndarray) -> float:
    """The energy that stands clear of the window's noise. Noise alone has almost none."""
    power, level = smoothed_spectrum(window)
    return float((power[power > _CLEAR * level] - level).sum())


def snr_of(windows: np.ndarray) -> np.ndarray:
    """Each window's signal power over its noise's, in the whole band."""
    return np.array([max(strength(window), 1) / len(window) for window in windows], np.float32)


def lowered(
    windows: np.ndarray, snr: np.ndarray, target: np.ndarray | float, noise: np.ndarray
) -> np.ndarray:
    """The windows with enough of the `noise` added to bring their `snr` down to the `target`."""
    ratio = np.maximum(snr / target, 1).astype(np.float32)[:, None]
    return (windows + np.sqrt(ratio - 1) * noise) / np.sqrt(ratio)
