"""The measurements of one cube, from which the descriptors are made."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sigsift.features import rfi_faults
from sigsift.features.levels import middle, quantile, ramp, spread
from sigsift.features.residual import Residual, mean_square, phasors, residual
from sigsift.features.rfi_offsets import baseline_offsets
from sigsift.features.rfi_shapes import find_shapes
from sigsift.features.rfi_strong import standing, swamped
from sigsift.features.rfi_tones import find_tone
from sigsift.signals import Fold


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
    if left.live.sum() < 4 or fold.cube.shape[2] < 4:
        return missing
    delay = fold.delay_turns() if fold.dedispersed and fold.dm else None
    columns = left.live.any(axis=0)
    left = _live_part(left)
    _, channels, bins = left.values.shape
    turn = None if delay is None else phasors(-delay[columns], fold.turns, channels, bins)
    return _interference(left, turn, missing)


def _interference(left: Residual, turn: np.ndarray | None, missing: Measures) -> Measures:
    """`turn` undoes the file's dedispersion, under which broadband interference is curved."""
    from scipy import fft

    values, bins = left.values, left.values.shape[2]
    power = mean_square(values)
    interfered, covered = swamped(left, power)
    scale = np.sqrt(np.maximum(power, 1))
    spectra = fft.rfft(values, norm="ortho")
    spectra *= (1 / scale)[..., None]
    tone = find_tone(spectra, scale, turn)
    toned = tone.found and tone.broadband
    if tone.found:
        spectra[..., list(tone.harmonics)] = 0
        values = fft.irfft(spectra * scale[..., None], bins, norm="ortho")
        usual = quantile(np.where(left.live, mean_square(values), np.nan)) + 1e-12
        # The tone counted as noise in the channels that it fills.
        renewed = np.sqrt(np.minimum(usual, np.quantile(usual, 0.75) if tone.broadband else 1))
        values /= renewed[:, None]
        left, power = replace(left, noise=left.noise * renewed), mean_square(values)
    values /= _gain_jitter(power, left.live)[:, None, None]
    aligned = None if turn is None else fft.irfft(fft.rfft(values) * turn, bins)
    offsets = baseline_offsets(left)
    shapes = find_shapes(values, offsets, aligned, toned)
    unit = values[:, ::2] / scale[:, ::2, None]
    flat, root = unit.ravel(), np.sqrt(unit.size)
    redness = float(flat[1:] @ flat[:-1]) / flat.size + 1 / bins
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
        power=max(float((power + offsets**2).mean()) - 1, 0),
        narrowband_fill=shapes.narrowband_fill,
        impulsive_fill=shapes.impulsive_fill,
        reach=shapes.reach,
        strong=max(shapes.drowned, wide),
        standing=wave,
        cliff=rfi_faults.band_step(left.noise) * sound,
        stepped=rfi_faults.stepped(left, power, shapes.coherent) * sound,
        tonal=float(tone.found),
        coherent=shapes.coherent,
        persistence=float(np.vdot(unit[1:], unit[:-1])) / root,
        skew=float((flat * flat) @ flat) / (np.sqrt(6) * root),
        redness=redness * root,
    )


def _live_part(left: Residual) -> Residual:
    rows, columns = left.live.any(axis=1), left.live.any(axis=0)
    if rows.all() and columns.all():
        return left
    keep = np.ix_(rows, columns)
    return Residual(
        left.values[keep],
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
