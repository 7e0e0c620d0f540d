"""The physical axes and measured quantities of a burst."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sigsift.signals import IQ
from sigsift.views.base import Axis
from sigsift.views.channel import Burst
from sigsift.views.spectra import frame_power, frames_of, frequencies, within

_OCCUPIED = 0.98
"""The share of a burst's power that lies within its measured band."""
_MOST_SNR = 1e10


@dataclass(frozen=True)
class Spectrum:
    """Mean power over a burst's band, in cycles per sample of the burst."""

    cycles: np.ndarray
    power: np.ndarray
    excess: np.ndarray
    """What stands clear of the noise; all the power where nothing does."""

    @classmethod
    def of(cls, burst: Burst) -> "Spectrum":
        size = int(np.clip(1 << len(burst.samples).bit_length() - 1, 256, 4096)) // 4
        # Padding lets the window weigh the burst's ends like its middle.
        frames = frames_of(np.pad(burst.samples, size * 3 // 4), size, 64, 4)[0]
        power = frame_power(frames, 2 * size).mean(axis=0) * (1 + size / 2 / len(burst.samples))
        band = within(frequencies(2 * size), burst.low, burst.high)
        power = power[band]
        clear = power > burst.noise * (1 + 5 / np.sqrt(len(frames) / 2))
        excess = np.where(clear, power - burst.noise, 0) if clear.any() else power + 1e-30
        return cls(frequencies(2 * size)[band], power, excess.astype(np.float64))

    @property
    def centroid(self) -> float:
        return float(np.average(self.cycles, weights=self.excess))

    def occupied(self) -> slice:
        total = np.cumsum(self.excess) / self.excess.sum()
        low, high = np.searchsorted(total, [(1 - _OCCUPIED) / 2, (1 + _OCCUPIED) / 2])
        return slice(low, high + 1)


def quantities(burst: Burst, spectrum: Spectrum) -> dict[str, Any]:
    """Band, length and SNR, in the best units that the file allows. The SNR is within the measured band."""
    band = spectrum.occupied()
    cell = spectrum.cycles[1] - spectrum.cycles[0] if len(spectrum.cycles) > 1 else 0.0
    edges = spectrum.cycles[band][[0, -1]] + [-cell / 2, cell / 2]
    low, high = frequency_axis(burst, edges, 1e6).values.tolist()
    level = float(spectrum.power[band].mean())
    snr = np.clip(level / max(burst.noise, level / _MOST_SNR, 1e-30) - 1, 0.01, None)
    measured: dict[str, Any] = {"snr_db": round(float(10 * np.log10(snr)), 2)}
    if not burst.sample_rate_hz:
        return measured | {
            "centre_freq_cycles": (low + high) / 2,
            "bandwidth_cycles": high - low,
            "duration_samples": burst.length,
        }
    measured |= {
        "bandwidth_mhz": high - low,
        "duration_s": burst.length / (burst.sample_rate_hz * burst.step),
    }
    if burst.centre_freq_hz is None:
        return measured | {"freq_offset_mhz": (low + high) / 2}
    return measured | {"centre_freq_mhz": (low + high) / 2, "freq_min_mhz": low, "freq_max_mhz": high}


def frequency_axis(signal: IQ, cycles: np.ndarray, offset_unit: float = 1e3) -> Axis:
    """Radio frequency if it is known, else the offset from the tuning, else cycles per sample."""
    rate = signal.sample_rate_hz
    if rate and signal.centre_freq_hz is not None:
        return Axis("Frequency (MHz)", (signal.centre_freq_hz + cycles * rate) / 1e6)
    step = signal.step if isinstance(signal, Burst) else 1
    cycles = signal.recording_cycles(cycles) if isinstance(signal, Burst) else cycles
    if rate:
        return Axis("Frequency offset (kHz)", cycles * rate * step / offset_unit)
    return Axis("Frequency (cycles per sample)", cycles)


def time_axis(burst: Burst, samples: np.ndarray) -> Axis:
    """Time from the burst's start."""
    if burst.sample_rate_hz:
        return Axis("Time (ms)", samples / burst.sample_rate_hz * 1e3)
    return Axis("Time (samples)", samples * burst.step)
