"""Five invented pulsars, and their signal in a folded observation."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Pulsar:
    name: str
    period_s: float
    dm: float
    snr: float
    """Typical signal-to-noise ratio of the integrated profile."""
    scintillation: float
    """Standard deviation of the logarithm of its flux over time and frequency."""
    components: tuple[tuple[float, float, float], ...]
    """Gaussians: centre and width in turns, and height."""


PULSARS = (
    Pulsar("SIM-A", 0.7145, 26.8, 250, 0.7, ((0, 0.008, 1), (-0.035, 0.008, 0.25), (0.03, 0.01, 0.35))),
    Pulsar("SIM-B", 0.0893, 68.0, 500, 0.15, ((0, 0.013, 1), (0.025, 0.025, 0.3))),
    Pulsar("SIM-C", 0.00576, 2.6, 90, 0.9, ((0, 0.02, 1), (-0.12, 0.07, 0.3), (0.15, 0.06, 0.25))),
    Pulsar("SIM-D", 0.4551, 478.8, 45, 0.05, ((0, 0.02, 1), (0.04, 0.04, 0.5))),
    Pulsar("SIM-E", 0.1971, 30.1, 14, 0.5, ((0, 0.015, 1), (0.47, 0.025, 0.55))),
)


def pulse(
    rng: np.random.Generator, pulsar: Pulsar, shape: tuple[int, int, int], delay_turns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pulse as a float32 cube in units of the noise, and its mean dedispersed profile (bins)."""
    subints, channels, bins = shape
    harmonics = np.arange(bins // 2 + 1)
    phase = rng.random()
    spectrum = np.zeros(len(harmonics), complex)
    for centre, width, height in pulsar.components:
        sigma = max(width * rng.uniform(0.85, 1.2), 0.8 / bins)
        envelope = height * rng.uniform(0.8, 1.2) * sigma * np.exp(-2 * (np.pi * sigma * harmonics) ** 2)
        spectrum += envelope * np.exp(-2j * np.pi * harmonics * (centre + phase))
    profile = np.fft.irfft(spectrum, bins)
    snr = pulsar.snr * rng.lognormal(0, 0.6)
    height = snr / np.sqrt(subints * channels * np.sum(profile**2))
    delayed = np.fft.irfft(spectrum * np.exp(-2j * np.pi * np.outer(delay_turns, harmonics)), bins)
    flux = np.exp(pulsar.scintillation * smooth_field(rng, (subints, channels), rng.uniform(0.04, 0.25)))
    flux *= np.linspace(1, rng.uniform(0.5, 1), channels) * rng.lognormal(0, 0.15, (subints, 1))
    flux *= height / flux.mean()
    return flux.astype(np.float32)[..., None] * delayed.astype(np.float32), height * profile


def smooth_field(rng: np.random.Generator, shape: tuple[int, int], scale: float) -> np.ndarray:
    """Gaussian values of unit variance, correlated over `scale` of each axis."""
    rows, columns = (_smoother(size, scale) for size in shape)
    return rows @ rng.standard_normal(shape) @ columns.T


def _smoother(size: int, scale: float) -> np.ndarray:
    place = np.arange(size) / size
    kernel = np.exp(-(((place[:, None] - place) / scale) ** 2))
    return kernel / np.linalg.norm(kernel, axis=1, keepdims=True)
