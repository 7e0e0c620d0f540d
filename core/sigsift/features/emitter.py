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
_RHYTHM_DELAYS = (0.08, 0.2)
"""Over the rms bandwidth: about a quarter and a half of a symbol."""
_RHYTHM_WEIGHT = 0.45
_SKETCH = 384
"""A random projection to this length keeps distances to about 4%, and descriptions small."""
_COMPONENTS = 32
_CARRIER_RATES = np.sqrt([1, 2, 3, 5, 7, 11]) / 2.2
"""Radians per `carrier_scale`. No two share a period, so distant carriers never look alike."""


class _Clean(NamedTuple):
    samples: np.ndarray
    """complex64 of unit energy."""
    centre: float
    spread: float
    """The spectrum's mean and rms width, in cycles per sample."""


@dataclass(frozen=True)
class EmitterDescriptors(Features):
    kinds: ClassVar = ("iq",)

    carrier_weight: Annotated[
        float, Param("How much the carrier counts beside the waveform; 0 for frequency hoppers", 0, 10)
    ] = 0.35
    carrier_scale: Annotated[
        float, Param("Carriers closer than this share of the sample rate count as alike", 1e-6, 10)
    ] = 0.1

    def describe(self, signal: IQ) -> np.ndarray:
        """The waveform's sketch, then the carrier and the sample rate (1 where unknown) in the same unit."""
        burst = as_burst(signal)
        clean = _denoised(burst)
        rhythms = [_RHYTHM_WEIGHT * _rhythm(clean, delay, burst.step) for delay in _RHYTHM_DELAYS]
        shape = np.concatenate([_ambiguity(clean.samples, burst.step), *rhythms], dtype=np.float32)
        rate = (burst.sample_rate_hz or 0) * burst.step
        carrier = float(burst.recording_cycles(np.array(clean.centre))) * (rate or 1)
        if rate and burst.centre_freq_hz is not None:
            carrier = burst.centre_freq_hz + clean.centre * rate / burst.step
        coarse = float(np.float32(carrier))  # With its remainder, this keeps hertz at gigahertz.
        return np.append(shape @ _projection(len(shape)), np.float32([coarse, carrier - coarse, rate or 1]))

    def combine(self, rows: np.ndarray, context: Context) -> FeatureSet:
        carriers = rows[:, -3:-1].sum(axis=1, dtype=np.float64) / np.median(rows[:, -1])
        angles = np.outer(carriers / self.carrier_scale, _CARRIER_RATES)
        code = np.hstack([np.cos(angles), np.sin(angles)]) * self.carrier_weight / np.sqrt(angles.shape[1])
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
    """How like itself the burst is at each delay and frequency shift. A chirp is a ridge, a code a pattern."""
    from scipy import fft

    delays, rows = np.unique(np.round(_DELAYS / step).astype(int).clip(max=len(samples)), return_inverse=True)
    size = _padded(len(samples))
    products = np.zeros((len(delays), size), np.complex64)
    for row, delay in zip(products, delays, strict=True):
        row[: len(samples) - delay] = samples[delay:] * samples[: len(samples) - delay].conj()
    power = power_of(fft.fft(products, overwrite_x=True))
    sides = np.stack([power[:, : size // 2], power[:, -np.arange(size // 2)]])
    return _unit(np.sqrt(_log_bins(sides, size * step, 3)[:, rows]).ravel())


def _rhythm(clean: _Clean, delay_per_spread: float, step: int) -> np.ndarray:
    """The lines in the spectrum of the burst's changes. They give its symbol rate whatever data it carries."""
    from scipy import fft

    samples = np.pad(clean.samples, (0, max(4 - len(clean.samples), 0)))
    delay = int(np.clip(round(delay_per_spread / clean.spread), 1, len(samples) // 4))
    turns = smooth(samples[delay:] * samples[:-delay].conj(), delay)
    changes = power_of(turns[delay:] - turns[:-delay])
    envelope = smooth(np.abs(samples), int(min(0.5 / clean.spread, 31)))
    level = np.average(envelope, weights=envelope**2 + 1e-30) + 1e-30
    on = np.clip((envelope[delay:-delay] / level - 0.35) / 0.3, 0, 1)
    size = _padded(len(samples))
    lines = power_of(fft.rfft(_unit(changes - on * changes.sum() / (on.sum() + 1e-9)), size))
    return _unit(np.sqrt(_log_bins(lines**2, size * step, 8)))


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
