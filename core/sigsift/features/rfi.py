"""Descriptors of the shape of interference in a fold, blind to the pulsar and to where things fall."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from sigsift.features import rfi_faults
from sigsift.features.base import Features, FeatureSet
from sigsift.features.levels import middle, ramp
from sigsift.features.residual import Residual, mean_square, phasors, residual
from sigsift.features.rfi_shapes import baseline_offsets, find_shapes
from sigsift.features.rfi_tones import Tone, find_tone
from sigsift.progress import Context
from sigsift.signals import Fold, Kind
from sigsift.views.resample import resize

KINDS = ("narrowband", "impulsive", "spots", "periodic")
MEASURES = (
    *KINDS,
    "strong",
    "lost",
    "stepped",
    "flagged",
    "spiky",
    "tonal",
    "power",
    "texture",
    "skew",
    "redness",
)
"""What `describe` gives: four energies, then six degrees from 0 to 1, then the mean excess power and three
statistics that are standard normal for noise."""

_MOST_SUBINTS, _MOST_BINS, _MOST_VALUES = 64, 256, 2**22


@dataclass(frozen=True)
class RfiDescriptors(Features):
    """Interference by its shape, after the pulse is removed. Needs no download."""

    kinds: ClassVar[tuple[Kind, ...]] = ("fold",)

    def describe(self, signal: Fold) -> np.ndarray:
        """float32, one value for each of `MEASURES`."""
        if signal.cube is not None:
            return _measure(_shrunk(signal))
        assert signal.planes is not None
        by_time, by_band = signal.planes
        return np.maximum(_measure(_as_cube(by_time[:, None])), _measure(_as_cube(by_band[None])))

    def combine(self, rows: Any, context: Context) -> FeatureSet:
        """Kinds lie about 1 apart, and strength and style move an item by a few tenths.

        The scales are fixed, so an item's vector does not depend on the other items.
        """
        rows = np.asarray(rows, np.float64)
        energies = rows[:, : len(KINDS)]
        strong, lost, stepped, flagged, spiky, tonal, power = rows[:, len(KINDS) : -3].T
        # Two kinds that each outweigh the noise leave little of an observation.
        strong = np.maximum(strong, np.clip(np.sort(energies, axis=1)[:, -2] - 1.5, 0, 1))
        fault = np.maximum(lost * (1 - strong), stepped)
        strong = strong * (1 - fault)
        total = energies.sum(axis=1)
        shares = (energies / np.maximum(total, 1e-12)[:, None]) ** 2
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
        shares *= ((1 - strong) * (1 - stepped) * (1 - 0.75 * lost))[:, None]
        clean = (total == 0) * (1 - strong) * (1 - fault)
        strength = np.log10(1 + np.maximum(total, strong * power) / 0.01) * (1 - fault)
        styles = [0.09 * strength, 0.2 * spiky * shares[:, 1], 0.3 * tonal * shares[:, 0], 0.1 * lost]
        columns = [*shares.T, strong, fault, clean, 0.5 * flagged * clean, *styles]
        return FeatureSet(
            np.column_stack([*columns, 0.02 * np.arcsinh(rows[:, -3:] / 2).clip(-2, 2) * 2]).astype(
                np.float32
            )
        )


def _as_cube(plane: np.ndarray) -> Fold:
    weights = np.isfinite(plane).all(axis=2).astype(np.float32)
    return _shrunk(Fold(np.nan_to_num(plane).astype(np.float32), weights, dedispersed=True))


def _shrunk(fold: Fold) -> Fold:
    """Large cubes with bins, then subints, averaged. Channels stay, as each has its own delay."""
    assert fold.cube is not None and fold.weights is not None
    cube, weights = fold.cube, fold.weights
    subints, channels, bins = cube.shape
    group = -(-bins // (_MOST_BINS if cube.size <= _MOST_VALUES else _MOST_BINS // 2))
    if group > 1:
        kept = bins // group * group
        cube = cube[..., :kept].reshape(subints, channels, -1, group) @ np.full(group, 1 / group, np.float32)
        fold = replace(fold, turns=fold.turns * kept / bins)
    group = -(-subints // _MOST_SUBINTS)
    if group > 1:
        shape = (subints // group, channels, cube.shape[2])
        wanted = (weights > 0)[: shape[0] * group]
        cube = resize(cube[: shape[0] * group] * wanted[..., None], shape)
        # Averages of fewer subints would be noisier than the rest, and look like interference.
        weights = (resize(wanted, shape[:2]) > 0.999).astype(np.float32)
    return replace(fold, cube=cube, weights=weights)


def _measure(fold: Fold) -> np.ndarray:
    from scipy import fft

    assert fold.cube is not None and fold.weights is not None
    left = residual(fold)
    found = dict.fromkeys(MEASURES, 0.0)
    found |= {
        "lost": rfi_faults.lost(fold.cube, fold.weights, left.live),
        "flagged": rfi_faults.flagged(fold.weights),
    }
    if left.live.any() and fold.cube.shape[2] >= 4:
        rows, columns = left.live.any(axis=1), left.live.any(axis=0)
        if not (rows.all() and columns.all()):
            keep = np.ix_(rows, columns)
            left = Residual(
                left.values[keep], left.noise[columns], left.baseline[keep], left.pulse[keep], left.live[keep]
            )
        values, bins = left.values, left.values.shape[2]
        delay = fold.delay_turns() if fold.dedispersed and fold.dm else None
        turn = None if delay is None else phasors(-delay[columns], fold.turns, len(left.noise), bins)
        power = mean_square(values)
        scale = np.sqrt(np.maximum(power, 1))
        spectra = fft.rfft(values, norm="ortho")
        spectra *= (1 / scale)[..., None]
        tone = find_tone(spectra, scale, turn)
        periodic = tone.certainty * tone.breadth > 0.5
        if periodic:
            values = _notched(spectra, scale, tone, bins)
            power = mean_square(values)
        aligned = None if turn is None else fft.irfft(fft.rfft(values) * turn, bins)
        offsets = baseline_offsets(np.where(left.live, left.baseline, np.nan), left.pulse, left.noise, bins)
        shapes = find_shapes(values, offsets, aligned)
        size = np.sqrt(values.size)
        unit = (values[:, ::2] / scale[:, ::2, None]).ravel()
        redness = float(unit[1:] @ unit[:-1]) / unit.size + 1 / bins
        structured = max(ramp(redness, 0.05, 0.1), ramp(shapes.coherent, 0.15, 0.3))
        found |= {
            "narrowband": shapes.narrowband,
            "impulsive": shapes.impulsive,
            "spots": shapes.spots,
            "periodic": tone.energy * periodic,
            "strong": shapes.drowned,
            "stepped": rfi_faults.stepped(left, power, shapes.coherent) * (1 - structured * shapes.drowned),
            "spiky": shapes.spiky,
            "tonal": tone.certainty,
            "power": max(float((power + offsets**2).mean()) - 1, 0),
            "texture": float(np.vdot(values[1:], values[:-1])) / size / max(float(power.mean()), 1),
            "skew": float((unit * unit) @ unit) / np.sqrt(6 * unit.size),
            "redness": redness * np.sqrt(unit.size),
        }
    return np.array(list(found.values()), np.float32)


def _notched(spectra: np.ndarray, scale: np.ndarray, tone: Tone, bins: int) -> np.ndarray:
    """The residual without the tone, and with each channel's noise level set anew."""
    from scipy import fft

    spectra[..., list(tone.harmonics)] = 0
    values = fft.irfft(spectra * scale[..., None], bins, norm="ortho")
    return values / np.float32(np.sqrt(max(middle(mean_square(values)), 1e-12)))
