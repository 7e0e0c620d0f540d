"""A simulated pulsar survey: five pulsars under seven kinds of interference, as fold-mode PSRFITS."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from sigsift.progress import Context
from sigsift.signals import Facts, Fold
from sigsift.simulate import Truth
from sigsift.simulate.interference import INTERFERENCE, Shape, break_equipment
from sigsift.simulate.psrfits_writer import write_psrfits
from sigsift.simulate.pulsars import PULSARS, pulse, smooth_field

SHARES = {
    "clean": 0.27,
    "narrowband": 0.22,
    "impulsive": 0.15,
    "periodic": 0.12,
    "spots": 0.11,
    "strong": 0.08,
    "fault": 0.05,
}
"""The expected share of each kind. Each survey draws its own shares around these."""

_MIXED = 0.15
_ZAPPED = 0.25
_FAINT_KINDS = ("narrowband", "impulsive", "spots", "periodic")
_BANDS_MHZ = ((2256.0, 128.0), (1369.0, 256.0))
_SHAPES = ((16, 32, 128), (24, 48, 64), (32, 32, 64), (16, 64, 64), (24, 32, 128), (32, 48, 64))
_FIRST_DAY = datetime(2023, 1, 1)


@dataclass(frozen=True)
class Observation:
    """A simulated fold, with what was planted in it."""

    fold: Fold
    facts: Facts
    label: str
    """The dominant kind."""
    rfi: np.ndarray
    """Shaped like the cube, in units of the noise: what interference and faults added. Else zero."""
    profile: np.ndarray
    """The pulse alone (bins): dedispersed to the reference frequency, averaged, in units of the noise."""


def observe(rng: np.random.Generator, label: str, shape: Shape | None = None) -> Observation:
    """An observation whose dominant kind is `label`, a key of `SHARES`."""
    shape = shape or _SHAPES[rng.integers(len(_SHAPES))]
    subints, channels, _ = shape
    pulsar = PULSARS[rng.integers(len(PULSARS))]
    centre, width = _BANDS_MHZ[rng.integers(len(_BANDS_MHZ))]
    fold = Fold(
        cube=None,
        freq_mhz=centre + width * ((np.arange(channels) + 0.5) / channels - 0.5),
        period_s=pulsar.period_s,
        dm=pulsar.dm,
        ref_freq_mhz=centre,
        duration_s=subints * float(rng.choice([10, 20, 30])),
        descending=bool(rng.random() < 0.5),
    )
    signal, profile = pulse(rng, pulsar, shape, np.asarray(fold.delay_turns()))
    gain = _gain(rng, subints, channels)
    clean = gain * (rng.standard_normal(shape, np.float32) + signal + np.float32(rng.uniform(20, 200)))
    cube = clean + gain * _interference(rng, label, shape)
    if label == "fault":
        cube = break_equipment(rng, cube)
    weights = np.ones((subints, channels), np.float32)
    if rng.random() < _ZAPPED and channels >= 16:
        edge = channels // 16
        weights[:, [*range(edge), *range(-edge, 0)]] = 0
        weights[:, rng.choice(np.argsort(np.abs(cube - clean).sum(axis=(0, 2)))[: channels // 2], 2)] = 0
        weights[:, np.abs(cube - clean).sum(axis=(0, 2)).argmax()] = 1
    date = _FIRST_DAY + timedelta(seconds=int(rng.integers(730 * 86400)))
    facts = {"source": pulsar.name, "telescope": "simulated", "observer": "SigSift simulator", "date": date}
    return Observation(
        replace(fold, cube=cube, weights=weights), facts, label, (cube - clean) / gain, profile
    )


def survey_labels(count: int, seed: int = 0) -> list[str]:
    """The kind of each observation, in random order. From seven observations on, every kind occurs."""
    rng = np.random.default_rng(seed)
    shares = np.array(list(SHARES.values())) * rng.lognormal(0, 0.25, len(SHARES))
    drawn = rng.choice(list(SHARES), count, p=shares / shares.sum())
    return rng.permutation([*SHARES, *drawn][:count]).tolist()


def write_survey(
    folder: Path, context: Context, count: int = 1000, shape: Shape | None = None
) -> list[Truth]:
    """Write `count` archives. Their (subints, channels, bins) vary unless `shape` is given."""
    truths = []
    for number, label in enumerate(survey_labels(count, context.seed)):
        context.progress.step("Simulating observations", number, count)
        observation = observe(np.random.default_rng([context.seed, number, 1]), label, shape)
        name = f"simulated_{number:05d}.ar"
        write_psrfits(folder / name, observation.fold, observation.facts)
        truths.append(Truth(name, 0, label))
    return truths


def _interference(rng: np.random.Generator, label: str, shape: Shape) -> np.ndarray:
    """The dominant kind, and at times a second that holds a tenth to a third as much energy."""
    if label == "clean":
        return np.zeros(shape, np.float32)
    rfi = INTERFERENCE[label](rng, shape, rng.random()) if label != "fault" else np.zeros(shape, np.float32)
    if rng.random() < _MIXED:
        second = INTERFERENCE[rng.choice([kind for kind in _FAINT_KINDS if kind != label])](rng, shape, 0.2)
        if label != "fault":
            second *= min(
                1, np.sqrt(rng.uniform(0.1, 0.33) * rfi.var(axis=2).sum() / second.var(axis=2).sum())
            )
        rfi += second
    return rfi


def _gain(rng: np.random.Generator, subints: int, channels: int) -> np.ndarray:
    """(subints, channels, 1): a tilted, rippled bandpass that falls at its edges, and a slow drift."""
    place = np.linspace(-1, 1, channels)
    ripple = 1 + rng.uniform(0, 0.12) * np.sin(rng.uniform(3, 12) * place + rng.uniform(0, 7))
    bandpass = (1 + rng.uniform(-0.3, 0.3) * place) * (1 - rng.uniform(0, 0.6) * place**8) * ripple
    drift = 1 + rng.uniform(0, 0.02) * smooth_field(rng, (subints, 1), 0.4)
    return (10 ** rng.uniform(-1, 2) * drift * bandpass).astype(np.float32)[..., None]
