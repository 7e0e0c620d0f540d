"""Kinds of interference, each drawn in several styles.

Each function gives a float32 (subints, channels, bins) cube in units of the noise, and exactly zero where
the interference is absent. `level` runs from 0, just plain to see in a picture, to 1.
"""

from collections.abc import Callable

import numpy as np

Shape = tuple[int, int, int]


def narrowband(rng: np.random.Generator, shape: Shape, level: float) -> np.ndarray:
    """Transmitters in a few channels, which raise the baseline and add noise or a ripple."""
    subints, channels, bins = shape
    rfi = np.zeros(shape, np.float32)
    for number in range(rng.integers(1, 5)):
        first = rng.integers(channels)
        lasting = slice(None) if rng.random() < 0.7 else _stretch(rng, subints, 0.6, 1)
        part = rfi[lasting, first : first + rng.integers(1, 2 + channels // 32)]
        size = _between(0.9, 6, level) * (rng.uniform(0.4, 1) if number else 1)
        noise = rng.standard_normal(part.shape)
        wave = noise if rng.random() < 0.6 else 0.7 * _ripple(rng, bins) + 0.5 * noise
        part += size * rng.lognormal(0, 0.25, (len(part), 1, 1)) * (wave + rng.uniform(0, 3))
    return rfi


def impulsive(rng: np.random.Generator, shape: Shape, level: float) -> np.ndarray:
    """Broadband sparks in a few subints: a handful of spikes, or a crackle at every phase."""
    subints, channels, bins = shape
    rfi = np.zeros(shape, np.float32)
    crackle = rng.random() < 0.3
    for subint in rng.integers(subints, size=rng.integers(1, 2 + subints // 5)):
        band = np.zeros(channels)
        band[slice(None) if rng.random() < 0.7 else _stretch(rng, channels, 0.65, 1)] = 1
        band *= np.linspace(rng.uniform(0.6, 1.3), rng.uniform(0.6, 1.3), channels)
        if crackle:
            wave = 0.3 * rng.exponential(1, bins)
        else:
            spikes = range(rng.integers(1, 5))
            wave = np.sum([_bump(rng, bins, rng.uniform(0.4, 1.5), wraps=True) for _ in spikes], axis=0)
        rfi[subint] += _between(1.8, 14, level) * rng.uniform(0.7, 1) * np.outer(band, wave)
    return rfi


def spots(rng: np.random.Generator, shape: Shape, level: float) -> np.ndarray:
    """Bright blobs, small in time, frequency and phase."""
    subints, channels, bins = shape
    rfi = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 8)):
        when = _bump(rng, subints, rng.uniform(0.2, 0.3 + subints / 40))
        where = _bump(rng, channels, rng.uniform(0.3, 0.4 + channels / 30))
        phase = _bump(rng, bins, rng.uniform(0.6, 0.8 + bins / 50), wraps=True)
        size = _between(8, 50, level) * rng.uniform(0.7, 1)
        rows = when > 0
        rfi[rows] += size * when[rows, None, None] * np.outer(where, phase)
    return rfi


def periodic(rng: np.random.Generator, shape: Shape, level: float) -> np.ndarray:
    """A tone along phase, in all or part of the band, whose phase is fixed, drifts or jumps."""
    subints, channels, bins = shape
    cycles = rng.uniform(2.5, max(3, bins / 4))
    drifts = [np.zeros(subints), rng.uniform(-0.2, 0.2) * np.arange(subints), rng.random(subints)]
    angle = 2 * np.pi * (cycles * np.arange(bins) / bins + drifts[rng.integers(3)][:, None] + rng.random())
    wave = np.sin(angle) + rng.choice([0, 0.35]) * np.sin(2 * angle)
    band = np.zeros(channels, np.float32)
    band[slice(None) if rng.random() < 0.6 else _stretch(rng, channels, 0.3, 0.8)] = 1
    return (_between(0.2, 1.6, level) * wave).astype(np.float32)[:, None] * band[:, None]


def strong(rng: np.random.Generator, shape: Shape, level: float) -> np.ndarray:
    """Large patches that drown the noise."""
    subints, channels, bins = shape
    rfi = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 4)):
        part = rfi[_stretch(rng, subints, 0.25, 0.8), _stretch(rng, channels, 0.25, 0.9)]
        waves = np.array([_ripple(rng, bins) for _ in range(len(part))], np.float32)[:, None]
        grain = rng.uniform(0.1, 0.8) * rng.standard_normal(part.shape, np.float32)
        band = rng.lognormal(0, 0.3, (part.shape[1], 1)).astype(np.float32)
        part += _between(5, 40, level) * band * (waves + grain + 2)
    return rfi


INTERFERENCE: dict[str, Callable[[np.random.Generator, Shape, float], np.ndarray]] = {
    "narrowband": narrowband,
    "impulsive": impulsive,
    "spots": spots,
    "periodic": periodic,
    "strong": strong,
}


def break_equipment(rng: np.random.Generator, cube: np.ndarray) -> np.ndarray:
    """A copy of `cube` with a dropout, a dead band, a jump in gain, a stuck value or saturation."""
    subints, channels, _ = cube.shape
    broken = cube.copy()
    during = broken[_stretch(rng, subints, 0.15, 0.55)]
    match rng.choice(["dropout", "dead band", "gain", "stuck", "saturation"], p=[0.3, 0.25, 0.25, 0.1, 0.1]):
        case "dropout":
            during[:] = 0
        case "dead band":
            broken[:, _stretch(rng, channels, 0.15, 0.5)] *= rng.choice([0, 0.03])
        case "gain":
            broken[int(subints * rng.uniform(0.25, 0.75)) :] *= rng.uniform(1.6, 4) ** rng.choice([-1, 1])
        case "stuck":
            during[:] = during[:1, :, :1].copy()
        case _:
            np.minimum(during, np.quantile(during[0], rng.uniform(0.05, 0.4), axis=1)[:, None], out=during)
    return broken


def _between(low: float, high: float, level: float) -> float:
    return float(low * (high / low) ** level)


def _stretch(rng: np.random.Generator, size: int, least: float, most: float) -> slice:
    length = max(1, round(size * rng.uniform(least, most)))
    start = rng.integers(size - length + 1)
    return slice(start, start + length)


def _bump(rng: np.random.Generator, size: int, width: float, wraps: bool = False) -> np.ndarray:
    """A Gaussian of height 1 at a random place, cut off at 2.5 widths."""
    offset = np.arange(size) - rng.integers(size)
    if wraps:
        offset = (offset + size // 2) % size - size // 2
    return np.exp(-0.5 * (offset / width) ** 2) * (np.abs(offset) <= 2.5 * width)


def _ripple(rng: np.random.Generator, bins: int) -> np.ndarray:
    """Red noise along phase, of unit variance."""
    harmonics = np.arange(bins // 2 + 1)
    spectrum = np.exp(2j * np.pi * rng.random(len(harmonics))) * (harmonics > 0) / (2 + harmonics)
    wave = np.fft.irfft(spectrum, bins)
    return wave / wave.std()
