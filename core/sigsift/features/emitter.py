"""Descriptors of an IQ burst that need no labels.

They rest on the magnitude of the ambiguity function, which a burst's phase, start and carrier leave
unchanged. Delays and frequencies are on logarithmic grids, in the recording's own samples.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from sigsift.features.base import Features, FeatureSet
from sigsift.features.reduce import principal_components
from sigsift.features.whitening import whiten_neighbours
from sigsift.methods import Param
from sigsift.progress import Context
from sigsift.signals import IQ
from sigsift.views.channel import BRIEF, Burst, as_burst
from sigsift.views.spectra import power_of, smooth

_DELAYS = np.unique(np.round([0, *2 ** np.arange(0, 10, 0.5), *2 ** np.arange(10, 15)]))
_LINEAR_BELOW, _HIGHEST = 2.0**-11, 0.25
"""The frequency grids, in cycles per sample."""
_RANGE = 0.003
"""Skirts this far (25 dB) below the spectrum's peak go with the noise, so that the SNR matters less."""
_RHYTHM_DELAYS = (0.07, 0.17)
"""Over the rms bandwidth: for steps of phase, and of frequency."""
_RHYTHM_WEIGHT, _LENGTH_WEIGHT = 0.55, 0.4
"""Beside the ambiguity function's 1."""
_NO_LINE = 10_000
"""Lines count in full once they stand about ten times over their surroundings: this is 10 ** 4."""
_SKETCH = 384
"""A random projection to this length keeps distances to about 4%, and descriptions small."""
_COMPONENTS = 32
_CODE_RATES = np.sqrt([1, 2, 3, 5, 7, 11]) / 2.2
"""No two share a period, so distant values never look alike."""


class _Clean(NamedTuple):
    samples: np.ndarray
    """complex64 of unit energy."""
    centre: float
    spread: float
    """The spectrum's mean and rms width, in cycles per sample."""


@dataclass(frozen=True)
class EmitterDescriptors(Features):
    """A burst's modulation, timing and carrier. Needs no download."""

    kinds: ClassVar = ("iq",)

    carrier_weight: Annotated[
        float, Param("How much the carrier counts beside the waveform; 0 for frequency hoppers", 0, 10)
    ] = 0.5
    carrier_scale: Annotated[
        float, Param("Carriers closer than this share of the sample rate count as alike", 1e-6, 10)
    ] = 0.1

    def describe(self, signal: IQ) -> np.ndarray:
        """The waveform's sketch, then the carrier and the sample rate (1 where unknown) in the same unit."""
        burst = as_burst(signal)
        clean = _denoised(burst)
        rhythms = [_RHYTHM_WEIGHT * _rhythm(changes, clean, burst.step) for changes in _changes(clean)]
        length = _LENGTH_WEIGHT * _code(np.log2(1 + _on_air(clean.samples, 63).sum() * burst.step))
        shape = np.concatenate([_ambiguity(clean.samples, burst.step), *rhythms, length], dtype=np.float32)
        rate = (burst.sample_rate_hz or 0) * burst.step
        carrier = float(burst.recording_cycles(np.array(clean.centre))) * (rate or 1)
        if rate and burst.centre_freq_hz is not None:
            carrier = burst.centre_freq_hz + clean.centre * rate / burst.step
        coarse = float(np.float32(carrier))  # With its remainder, this keeps hertz at gigahertz.
        return np.append(
            shape @ _projection(len(shape)), np.array([coarse, carrier - coarse, rate or 1], np.float32)
        )

    def combine(self, rows: np.ndarray, context: Context) -> FeatureSet:
        carriers = rows[:, -3:-1].sum(axis=1, dtype=np.float64) / np.median(rows[:, -1])
        code = self.carrier_weight * _code(carriers / self.carrier_scale)
        vectors = np.hstack([rows[:, :-3], code], dtype=np.float32)
        return FeatureSet(whiten_neighbours(principal_components(vectors, _COMPONENTS)))

    def describing_values(self) -> Mapping[str, Any]:
        return {}


def _denoised(burst: Burst) -> _Clean:
    """The burst's strongest `BRIEF` samples through a Wiener filter made from their own smoothed spectrum."""
    from scipy import fft

    samples = burst.samples
    if len(samples) > BRIEF:
        energy = np.cumsum(power_of(samples), dtype=np.float64)
        samples = samples[np.argmax(energy[BRIEF:] - energy[:-BRIEF]) :][:BRIEF]
    scale = max(float(np.abs(samples).max()), 1e-30)
    size = fft.next_fast_len(len(samples) + 64)
    spectrum = fft.fft(samples / scale, size)
    width = int(np.sqrt(size) / 2)
    power = smooth(smooth(power_of(spectrum) / len(samples), width, "wrap"), width, "wrap")
    peak = float(power.max())
    floor = min(max(1.5 * burst.noise / scale**2, _RANGE * peak), 0.7 * peak)
    gain = 1 - floor / np.maximum(power, max(floor, 1e-30))
    weights, cycles = gain * power + 1e-30, fft.fftfreq(size)
    centre = float(np.angle(np.sum(weights * np.exp(2j * np.pi * cycles))) / (2 * np.pi))
    spread = float(np.sqrt(np.average(((cycles - centre + 0.5) % 1 - 0.5) ** 2, weights=weights)))
    return _Clean(_unit(fft.ifft(spectrum * gain)[: len(samples)]), centre, max(spread, 1 / size))


def _ambiguity(samples: np.ndarray, step: int) -> np.ndarray:
    """How like itself the burst is at each delay and frequency shift: a ridge for a chirp."""
    from scipy import fft

    delays, rows = np.unique(np.round(_DELAYS / step).astype(int).clip(max=len(samples)), return_inverse=True)
    size = _padded(len(samples))
    products = np.zeros((len(delays), size), np.complex64)
    for row, delay in zip(products, delays, strict=True):
        row[: len(samples) - delay] = samples[delay:] * samples[: len(samples) - delay].conj()
    power = power_of(fft.fft(products, overwrite_x=True))
    sides = np.stack([power[:, : size // 2], power[:, -np.arange(size // 2)]])
    return _unit(np.sqrt(_log_bins(sides, size * step, 3)[:, rows]).ravel())


def _changes(clean: _Clean) -> tuple[np.ndarray, np.ndarray]:
    """How fast the phase, and the frequency, change at each sample."""
    count = len(clean.samples)
    samples = clean.samples * np.exp(-2j * np.pi * clean.centre * np.arange(count)).astype(np.complex64)

    def across(values: np.ndarray, back: int, ahead: int) -> tuple[np.ndarray, np.ndarray]:
        padded = np.pad(values, (back, ahead))
        return padded[:count], padded[-count:]

    short, long = (int(np.clip(round(share / clean.spread), 1, count)) for share in _RHYTHM_DELAYS)
    before, after = across(smooth(samples, short), short, short)
    phase = power_of(after - before)
    before, after = across(samples, long // 2, long - long // 2)
    before, after = across(smooth(after * before.conj(), long), long // 2, long - long // 2)
    return phase, power_of(after - before)


def _rhythm(changes: np.ndarray, clean: _Clean, step: int) -> np.ndarray:
    """The lines in the spectrum of a burst's changes: its symbol rate, whatever data it carries."""
    from scipy import fft

    on = _on_air(clean.samples, int(min(0.5 / clean.spread, 31)))
    size = _padded(len(on))
    power = power_of(fft.rfft(_unit(changes - on * changes.sum() / (on.sum() + 1e-9)), size))
    power = power * np.arange(len(power))
    around = smooth(power, int(3 * clean.spread * size), "reflect") + power.mean() + 1e-30
    lines = _log_bins((power / around) ** 4, size * step, 8)
    return np.sqrt(lines / (lines.sum() + _NO_LINE))


def _on_air(samples: np.ndarray, width: int) -> np.ndarray:
    """1 where the smoothed envelope is well over half its usual level, and 0 where it is well under."""
    envelope = smooth(np.abs(samples), width)
    level = np.average(envelope, weights=envelope**2 + 1e-30) + 1e-30
    return np.clip((envelope / level - 0.35) / 0.3, 0, 1)


def _code(values: np.ndarray) -> np.ndarray:
    """Unit vectors (..., 12) that part as the values do, but no further past a gap of 2."""
    angles = values[..., None] * _CODE_RATES
    return np.concatenate([np.cos(angles), np.sin(angles)], -1) / np.sqrt(len(_CODE_RATES))


def _log_bins(power: np.ndarray, cells_per_cycle: int, per_octave: int) -> np.ndarray:
    """Sums along the last axis, which starts at zero frequency, in bins that widen with frequency."""
    edges = _LINEAR_BELOW * np.sinh(
        np.arange(0, np.arcsinh(_HIGHEST / _LINEAR_BELOW), np.log(2) / per_octave)
    )
    places = np.minimum(edges * cells_per_cycle + 0.5, power.shape[-1] - 1e-3)
    cells = places.astype(int)
    totals = np.cumsum(power, -1, np.float64)[..., cells] - power[..., cells] * (cells + 1 - places)
    return np.maximum(np.diff(totals), 0)


def _padded(length: int) -> int:
    from scipy import fft

    return fft.next_fast_len(max(length * 3 // 2, 256))


def _unit(values: np.ndarray) -> np.ndarray:
    return values / (float(np.linalg.norm(values)) or 1.0)


@functools.cache
def _projection(length: int) -> np.ndarray:
    # RandomState's stream is frozen, so cached descriptions outlive an upgrade of NumPy.
    return np.random.RandomState(0).normal(0, _SKETCH**-0.5, (length, _SKETCH)).astype(np.float32)
