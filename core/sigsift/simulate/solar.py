"""Simulated solar radio bursts over varied receivers and interference, written as e-Callisto FITS."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from sigsift.progress import Context
from sigsift.signals import Spectrogram
from sigsift.simulate import Truth

DURATION_S = 900.0
_CHANNELS, _TIMES = _SHAPE = (100, 450)
_BANDS_MHZ = ((20, 90), (45, 160), (25, 180), (45, 400))
_DIGITS_PER_DB = 255 / 2500 * 25.4
"""CALLISTO's detector gives 25.4 mV a decibel, and its 255 digits span 2500 mV."""
_STRENGTHS_DB = (1.0, 20.0)
_FIRST_DAY = datetime(2023, 1, 1)


def _type_ii(rng: np.random.Generator, freq: np.ndarray, time: np.ndarray) -> np.ndarray:
    """A shock: patchy lanes that fall by about 0.1 to 0.3% a second, often split, with a harmonic."""
    since = time - rng.uniform(30, 450)
    place = np.log(freq / freq.max()) + rng.uniform(0.3, 0.6) * np.log(freq.max() / freq.min())
    place = place + rng.uniform(1.2e-3, 3.5e-3) * since
    width, split = rng.uniform(0.025, 0.06), rng.uniform(0.12, 0.22)
    lanes = sum(
        level * (_bell((place - at) / width) + rng.uniform(0, 0.8) * _bell((place - at - split) / width))
        for at, level in ((0, 1), (np.log(2), rng.uniform(0, 1)))
    )
    length = rng.uniform(200, 500)
    return lanes * np.exp(-((2 * since / length - 1) ** 6)) * np.exp(0.6 * _wander(rng, time.size, 60))


def _type_iii(rng: np.random.Generator, freq: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Electron beams, alone or in a group: df/dt = -0.01 f^1.84 MHz/s, lasting longer at low frequency."""
    delay = (freq**-0.84 - freq.max() ** -0.84) / (0.84 * 0.01) * rng.uniform(0.7, 2)
    height = np.log(freq / freq.min()) / np.log(freq.max() / freq.min())
    first, total = rng.uniform(30, 720), np.zeros((freq.size, time.size))
    for number in range(rng.integers(1, 8)):
        since = time - delay - first - (rng.uniform(0, 150) if number else 0)
        decay = rng.uniform(1, 2.5) * (1 + 120 / freq)
        pulse = _bell(np.minimum(since, 0) / (decay / 2)) * np.exp(-np.maximum(since, 0) / decay)
        reach = _bell((height - rng.uniform(0.1, 0.6)) / rng.uniform(0.3, 0.7))
        total += pulse * reach * (rng.uniform(0.15, 1) if number else 1)
    return total


def _type_iv(rng: np.random.Generator, freq: np.ndarray, time: np.ndarray) -> np.ndarray:
    """A broad continuum that swells over minutes and pulsates."""
    height = np.log(freq / freq.min()) / np.log(freq.max() / freq.min())
    since = time - rng.uniform(300, 800)
    band = _bell((height - rng.uniform(0.3, 0.8) + rng.uniform(0, 3e-4) * since) / rng.uniform(0.2, 0.45))
    pulsing = np.exp(rng.uniform(0.05, 0.25) * _wander(rng, time.size, 120))
    return band * _bell(since / rng.uniform(110, 260)) * pulsing


def _quiet(rng: np.random.Generator, freq: np.ndarray, time: np.ndarray) -> np.ndarray:
    return np.zeros((freq.size, time.size))


BURSTS: dict[str, Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]] = {
    "type II": _type_ii,
    "type III": _type_iii,
    "type IV": _type_iv,
    "other": _quiet,
}
"""Each gives flux (channels, times) of order 1, from a column of MHz and a row of seconds."""


def solar_spectrogram(rng: np.random.Generator, label: str, strength_db: float | None = None) -> Spectrogram:
    """A quarter of an hour in digits. `label` is a key of `BURSTS`; it peaks `strength_db` above the sky."""
    low, high = _BANDS_MHZ[rng.integers(len(_BANDS_MHZ))]
    freq, time = np.linspace(low, high, _CHANNELS), np.arange(_TIMES) * DURATION_S / _TIMES
    strength_db = np.exp(rng.uniform(*np.log(_STRENGTHS_DB))) if strength_db is None else strength_db
    burst = BURSTS[label](rng, freq[:, None], time)
    power = 1 + burst * (10 ** (strength_db / 10) - 1) / (burst.max() or 1) + _interference(rng)
    bandpass = rng.uniform(40, 52) + rng.uniform(1, 4) * _wander(rng, _CHANNELS, 8)
    bandpass += rng.uniform(0, 0.6) * rng.standard_normal(_CHANNELS)
    gain = rng.uniform(0, 0.05) * _wander(rng, _TIMES, 4)
    noise = rng.uniform(0.1, 0.3) * rng.standard_normal(_SHAPE)
    decibels = 10 * np.log10(power) + bandpass[:, None] + gain + noise
    digits = np.rint(decibels * _DIGITS_PER_DB).clip(0, 255)
    return Spectrogram(digits.astype(np.float32), freq, time, "digits")


def write_solar(folder: Path, context: Context, count: int = 300) -> list[Truth]:
    """Write `count` files, shared equally among the classes in random order."""
    truths = []
    labels = np.random.default_rng(context.seed).permutation(np.resize(list(BURSTS), count)).tolist()
    for number, label in enumerate(labels):
        context.progress.step("Simulating solar spectra", number, count)
        date = _FIRST_DAY + timedelta(seconds=number * DURATION_S)
        name = f"SIMULATED_{date:%Y%m%d_%H%M%S}_01.fit"
        signal = solar_spectrogram(np.random.default_rng([context.seed, number, 1]), label)
        write_callisto(folder / name, signal, date)
        truths.append(Truth(name, 0, label))
    return truths


def write_callisto(path: Path, signal: Spectrogram, date: datetime) -> None:
    """Write a simulated spectrogram that has both axes, as CALLISTO does: bytes, highest frequency first."""
    from astropy.io import fits

    assert signal.freq_mhz is not None and signal.time_s is not None
    cards = {
        "CONTENT": f"{date:%Y/%m/%d}  Simulated radio flux density, e-CALLISTO layout",
        "ORIGIN": "SigSift simulator",
        "INSTRUME": "simulated",
        "OBJECT": "Sun",
        "DATE-OBS": f"{date:%Y/%m/%d}",
        "TIME-OBS": f"{date:%H:%M:%S}.000",
        "BUNIT": "digits",
    }
    image = fits.PrimaryHDU(signal.power[::-1].astype(np.uint8), fits.Header(cards))
    axes = {"TIME": signal.time_s, "FREQUENCY": signal.freq_mhz[::-1]}
    columns = [fits.Column(name, f"{axis.size}D", array=axis[None]) for name, axis in axes.items()]
    fits.HDUList([image, fits.BinTableHDU.from_columns(columns)]).writeto(path, overwrite=True)


def _interference(rng: np.random.Generator) -> np.ndarray:
    """Transmitters that fade or switch on and off, and at times lightning, in units of the sky's power."""
    power = np.zeros(_SHAPE)
    for channel in rng.integers(_CHANNELS, size=rng.integers(1, 9)):
        fading = _wander(rng, _TIMES, int(rng.integers(5, 80)))
        level = fading > rng.uniform(0, 1.5) if rng.random() < 0.4 else np.exp(0.1 * fading)
        power[channel : channel + rng.integers(1, 3)] += 10 ** rng.uniform(-0.8, 1) * level
    if rng.random() < 0.3:
        for step in rng.integers(_TIMES, size=rng.integers(1, 5)):
            power[:, step] += 10 ** rng.uniform(-1.2, -0.3) * np.exp(0.5 * _wander(rng, _CHANNELS, 6))
    return power


def _bell(values: np.ndarray) -> np.ndarray:
    return np.exp(-(values**2) / 2)


def _wander(rng: np.random.Generator, size: int, knots: int) -> np.ndarray:
    """(size,) joining `knots` Gaussian values."""
    return np.interp(np.linspace(0, knots - 1, size), np.arange(knots), rng.standard_normal(knots))
