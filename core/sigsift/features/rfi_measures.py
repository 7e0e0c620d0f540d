"""The measurements of one cube, from which the descriptors are made."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sigsift.features import rfi_faults
from sigsift.features.levels import middle, quantile, ramp, spread
from sigsift.features.residual import Residual, mean_square, residual
from sigsift.features.rfi_offsets import baseline_offsets
from sigsift.features.rfi_shapes import find_shapes
from sigsift.features.rfi_strong import standing, swamped
from sigsift.features.rfi_tones import Tone, find_tone, remove_tone
from sigsift.readers.folding import phasors, to_profiles, to_spectra
from sigsift.signals import Fold
from sigsift.views.fold_spectra import dispersion_shifts
from sigsift.views.medians import mean


class Measures(NamedTuple):
    """Energies are mean squares over the cube in units of the noise variance, and zero unless significant."""

    narrowband: float = 0.0
    impulsive: float = 0.0
    spots: float = 0.0
    periodic: float = 0.0
    power: float = 0.0
    """All the energy beyond the noise, significant or not."""
    dead: float = 0.0
    """The share of the band that is dead."""
    narrowband_fill: float = 1.0
    """This and the next two are as in `Shapes`."""
    impulsive_fill: float = 1.0
    reach: float = 1.0
    strong: float = 0.0
    """This and the next seven are degrees from 0 to 1."""
    standing: float = 0.0
    lost: float = 0.0
    cliff: float = 0.0
    stepped: float = 0.0
    flagged: float = 0.0
    tonal: float = 0.0
    coherent: float = 0.0
    persistence: float = 0.0
    """This and the next two are standard normal for white noise: correlation along time, skewness, and
    correlation along phase."""
    skew: float = 0.0
    redness: float = 0.0


def measure(fold: Fold) -> Measures:
    """The fold must have a cube."""
    assert fold.cube is not None and fold.weights is not None
    left = residual(fold)
    missing = Measures(
        dead=rfi_faults.dead_band(fold.weights, left.live),
        lost=rfi_faults.lost(fold.cube, fold.weights, left.live),
        flagged=rfi_faults.flagged(fold.weights),
    )
    # With fewer profiles or bins than this, nothing tells the pulse from the rest.
    if np.count_nonzero(left.live) < 4 or fold.cube.shape[2] < 4:
        return missing
    turn = None
    if fold.dedispersed and (shifts := dispersion_shifts(fold, fold.cube.shape[1])).any():
        turn = phasors(-shifts[left.live.any(axis=0)], fold.cube.shape[2])
    return _interference(_live_part(left), turn, missing)


def _interference(left: Residual, turn: np.ndarray | None, missing: Measures) -> Measures:
    """`turn` undoes the file's dedispersion, under which broadband interference is curved."""
    interfered, covered = swamped(left)
    scale = np.sqrt(np.maximum(left.power, 1))
    tone = find_tone(left.values, scale, turn)
    toned = tone.found and tone.broadband
    if tone.found:
        left = _without(tone, left)
    values, jitter = left.values, _gain_jitter(left.power, left.live)[:, None]
    values /= jitter[..., None]
    aligned = None if turn is None else to_profiles(to_spectra(values) * turn, values.shape[2])
    offsets = baseline_offsets(left)
    shapes = find_shapes(values, left.power / jitter**2, offsets, aligned, toned)
    persistence, skew, redness, root = _texture(values, scale)
    # Structure that drowns the noise also upsets its level, which is then no sign of a fault.
    sound = 1 - shapes.drowned * max(ramp(redness, 0.05, 0.1), ramp(shapes.coherent, 0.15, 0.3))
    wave = standing(left) * (not toned)
    sound *= (1 - interfered) * (1 - wave)
    # A loud tone in part of a fold is still a tone.
    wide = interfered * ramp(covered, 0.2, 0.28) * (not toned)
    return missing._replace(
        narrowband=max(shapes.narrowband, tone.energy * (tone.lasting and not tone.broadband)),
        impulsive=shapes.impulsive,
        spots=shapes.spots,
        periodic=tone.energy * (tone.lasting and tone.broadband),
        power=max(float(mean(left.power + offsets**2)) - 1, 0),
        narrowband_fill=shapes.narrowband_fill,
        impulsive_fill=shapes.impulsive_fill,
        reach=shapes.reach,
        strong=max(shapes.drowned, wide),
        standing=wave,
        cliff=rfi_faults.band_step(left.noise) * sound,
        stepped=rfi_faults.stepped(left, shapes.coherent) * sound,
        tonal=float(tone.found),
        coherent=shapes.coherent,
        persistence=persistence * root,
        skew=skew * root / math.sqrt(6),
        redness=redness * root,
    )


def _without(tone: Tone, left: Residual) -> Residual:
    """The tone counted as noise in the channels that it fills, so their noise is measured anew."""
    values = remove_tone(left.values, tone)
    power = mean_square(values)
    usual = quantile(np.where(left.live, power, np.nan)) + 1e-12
    renewed = np.sqrt(np.minimum(usual, quantile(usual, 0.75) if tone.broadband else 1))
    values /= renewed[:, None]
    return replace(left, values=values, power=power / renewed**2, noise=left.noise * renewed)


def _texture(values: np.ndarray, scale: np.ndarray) -> tuple[float, float, float, float]:
    """Correlation in time, skewness and correlation in phase in a sample; and the root of its size."""
    step = max(2, values.shape[1] // rfi_faults.SAMPLED_CHANNELS)
    values, scale = values[:, ::step], scale[:, ::step]
    persistence = np.vecdot(values[1:], values[:-1]) / (scale[1:] * scale[:-1])
    skew = np.vecdot(np.square(values), values) / scale / scale**2
    redness = np.vecdot(values[..., 1:], values[..., :-1]) / scale**2
    persistence, skew, redness = (float(sums.sum()) / values.size for sums in (persistence, skew, redness))
    # Removing each profile's mean makes its bins slightly anticorrelated.
    return persistence, skew, redness + 1 / values.shape[2], math.sqrt(values.size)


def _live_part(left: Residual) -> Residual:
    rows, columns = left.live.any(axis=1), left.live.any(axis=0)
    if rows.all() and columns.all():
        return left
    keep = np.ix_(rows, columns)
    return Residual(
        left.values[keep],
        left.power[keep],
        left.noise[columns],
        left.baseline[keep],
        left.pulse[keep],
        left.live[keep],
        left.shape,
    )


def _gain_jitter(power: np.ndarray, live: np.ndarray) -> np.ndarray:
    """Each subint's noise level where that is within the scatter of all, else the usual level."""
    if power.shape[1] < 8:
        return np.ones(len(power), np.float32)
    series = np.log(quantile(np.where(live, power, np.nan).T, 0.5) + 1e-12)
    usual = min(middle(series), 0.6)
    ordinary = np.abs(series - usual) < min(1, 3 * spread(series - usual))
    return np.exp(np.maximum(np.where(ordinary, series, min(usual, 0.1)), 0) / 2).astype(np.float32)
