"""Simulated pulses from nine emitters: three each of linear chirps, binary FSK and binary PSK."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from sigsift.progress import Context
from sigsift.simulate import Truth

SAMPLES = 1024
SAMPLE_RATE_HZ = 2e6
CENTRE_FREQ_HZ = 1.3e9
CARRIER_ERROR = 0.003
GAIN_SPREAD_DB = 1.5
_CLEARANCE = 512
"""Samples between any two pulses of a recording."""


@dataclass(frozen=True)
class Emitter:
    """Frequencies are in cycles per sample, and lengths in samples."""

    name: str
    family: Literal["lfm", "fsk", "psk"]
    carrier: float
    length: int
    spread: float = 0.0
    """A chirp's sweep (negative for downwards), or the distance between FSK's tones."""
    code: str = "?"
    """The bits, which share the length equally. Each `?` is drawn anew for every pulse."""

    def pulse(self, rng: np.random.Generator, carrier_error: float = CARRIER_ERROR) -> np.ndarray:
        """complex64 (length,) of unit amplitude, with a random phase and carrier error."""
        bits = np.array([rng.integers(2) if bit == "?" else int(bit) for bit in self.code])
        place = np.arange(self.length) / self.length
        keyed = bits[(place * len(bits)).astype(int)]
        swing = {"lfm": place - 0.5, "fsk": keyed - 0.5, "psk": 0 * place}[self.family]
        frequency = self.carrier + rng.uniform(-carrier_error, carrier_error) + self.spread * swing
        turns = np.cumsum(frequency) + rng.random() + (keyed / 2 if self.family == "psk" else 0)
        return np.exp(2j * np.pi * turns).astype(np.complex64)


EMITTERS = (
    Emitter("LFM narrow", "lfm", -0.25, 800, 0.06),
    Emitter("LFM wide", "lfm", -0.25, 800, 0.14),
    Emitter("LFM falling", "lfm", -0.25, 640, -0.1),
    Emitter("FSK slow", "fsk", 0.05, 768, 0.05, "10110010"),
    Emitter("FSK fast", "fsk", 0.05, 768, 0.05, "1001011001101010"),
    Emitter("FSK wide", "fsk", 0.05, 720, 0.1, "110100101100"),
    Emitter("PSK Barker 7", "psk", 0.3, 770, code="1110010"),
    Emitter("PSK Barker 13", "psk", 0.3, 780, code="1111100110101"),
    Emitter("PSK 31 chips", "psk", 0.3, 744, code="1111100011011101010000100101100"),
)


def pulses(
    per_class: int,
    snr_db: float,
    rng: np.random.Generator,
    emitters: Sequence[Emitter] = EMITTERS,
    carrier_error: float = CARRIER_ERROR,
) -> tuple[np.ndarray, np.ndarray]:
    """complex64 (pulses, `SAMPLES`) in a random order, and each one's position in `emitters`.

    Phase, start, gain and carrier error are random. `snr_db` is a pulse's power while it lasts, over the
    noise's in the whole band.
    """
    classes = rng.permutation(np.repeat(np.arange(len(emitters)), per_class))
    stack = noise((len(classes), SAMPLES), snr_db, rng)
    for row, index in zip(stack, classes, strict=True):
        pulse = emitters[index].pulse(rng, carrier_error)
        start = rng.integers(SAMPLES - len(pulse) + 1)
        row[start : start + len(pulse)] += pulse
        row *= rng.uniform(0.5, 2)
    return stack, classes


def noise(shape: tuple[int, ...], snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """complex64 white noise, `snr_db` below unit power."""
    parts = rng.standard_normal((*shape, 2), np.float32) * np.float32(np.sqrt(0.5 * 10 ** (-snr_db / 10)))
    return parts.view(np.complex64)[..., 0]


def write_emitters(
    folder: Path,
    context: Context,
    count: int = 900,
    snr_db: float = 3.0,
    emitters: Sequence[Emitter] = EMITTERS,
) -> list[Truth]:
    """A SigMF recording of about `count` pulses, with no annotations. Each emitter keeps its own interval."""
    rng = np.random.default_rng(context.seed)
    context.progress.step("Simulating emitters")
    schedule = _schedule(count, emitters, rng)
    samples = noise((schedule[-1][0] + 4 * SAMPLES,), snr_db, rng)
    for start, emitter in schedule:
        gain = 10 ** (rng.uniform(-GAIN_SPREAD_DB, GAIN_SPREAD_DB) / 20)
        samples[start : start + emitter.length] += gain * emitter.pulse(rng)
    values = samples.view(np.float32)
    (values * (30000 / np.abs(values).max())).round().astype("<i2").tofile(folder / "emitters.sigmf-data")
    meta = {
        "global": {
            "core:datatype": "ci16_le",
            "core:sample_rate": SAMPLE_RATE_HZ,
            "core:version": "1.2.5",
            "core:description": "Simulated by SigSift: pulses in white noise.",
        },
        "captures": [
            {
                "core:sample_start": 0,
                "core:frequency": CENTRE_FREQ_HZ,
                "core:datetime": "2025-01-01T12:00:00Z",
            }
        ],
        "annotations": [],
    }
    (folder / "emitters.sigmf-meta").write_text(json.dumps(meta, indent=2), encoding="utf-8")
    return [Truth("emitters.sigmf-meta", start + one.length // 2, one.name) for start, one in schedule]


def _schedule(count: int, emitters: Sequence[Emitter], rng: np.random.Generator) -> list[tuple[int, Emitter]]:
    """Each pulse's start. One that would collide with the last is left out: an item has one class."""
    shortest = 6 * len(emitters) * SAMPLES
    intervals = np.round(shortest * rng.permutation(np.linspace(1, 1.8, len(emitters))), -2).astype(int)
    horizon = int(2 * count / np.sum(1 / intervals))
    due = sorted(
        (start, index)
        for index, interval in enumerate(intervals)
        for start in range(SAMPLES + int(rng.integers(interval)), horizon + shortest, interval)
    )
    schedule, free = [], 0
    for start, index in due:
        if start >= free:
            schedule.append((start, emitters[index]))
            free = start + emitters[index].length + _CLEARANCE
    return schedule[:count]
