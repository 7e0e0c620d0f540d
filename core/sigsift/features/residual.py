"""What is left of a fold when its pulse is removed, in units of its noise."""

import math
from dataclasses import dataclass

import numpy as np

from sigsift.features.levels import bandpass, middle, quantile, spread
from sigsift.signals import Fold
from sigsift.views.medians import SIGMA_PER_MAD

_SHAPE_ERROR = 0.08
"""How far a subint's pulse may differ from the fitted one, as a share of its height."""
_FLAT = 1e-6
"""A profile whose spread is below this share of its level is constant: float32 holds 7 digits."""


@dataclass(frozen=True)
class Residual:
    """Unless stated, arrays are (subints, channels)."""

    values: np.ndarray
    """float32, shaped and aligned like the cube, without pulse and baselines. Zero where not `live`.
    Bins under a very bright pulse are damped, as its shape is never known exactly."""
    noise: np.ndarray
    """(channels): the standard deviation without interference, in the cube's units."""
    baseline: np.ndarray
    """Each profile's level off the pulse, in the cube's units."""
    pulse: np.ndarray
    """What the pulse adds to each profile's mean, in the cube's units."""
    live: np.ndarray
    """Neither flagged nor constant."""
    shape: np.ndarray
    """(bins): the pulse that was fitted, at any phase, with mean 0 and length 1. Zero if none was."""


def residual(fold: Fold) -> Residual:
    """Fit the pulse's height and shift in every profile, and remove it. The fold must have a cube."""
    if fold.cube is None or fold.weights is None:
        raise ValueError("A residual needs a fold with a cube.")
    cube = fold.cube
    _, channels, bins = cube.shape
    mean = cube.mean(axis=2, dtype=np.float32)
    values = np.subtract(cube, mean[..., None], dtype=np.float32)
    unit = max(float(values.max()), -float(values.min())) or 1.0
    values /= np.float32(unit)
    variance = mean_square(values)
    live = (fold.weights > 0) & (np.sqrt(variance) > _FLAT * np.abs(mean) / unit) & (variance > 1e-30)
    values[~live] = 0
    noise, pulse = np.ones(channels, np.float32), np.zeros_like(mean)
    shapes = np.zeros((channels, 2, bins), np.float32)
    if not live.any():
        return Residual(values, noise, mean, pulse, live, shapes[0, 0])
    kept = np.ones(channels, np.float32)
    if bins >= 8:
        turn = phasors(None if fold.dedispersed else fold.delay_turns(), fold.turns, channels, bins)
        template, noisiness = _template(values, variance, live, turn)
        shapes = _shapes(template, turn, bins)
        pulse, kept = _subtract(values, shapes, noisiness, live)
        pulse *= unit
    used = live.any(axis=0)
    variance = np.where(live, np.maximum(mean_square(values), 1e-30), np.nan)
    spectrum = quantile(np.where(live, mean, np.nan)[:, used])
    # A baseline that was removed already says nothing of the gain.
    spectrum *= spectrum.min() / unit > 3 * np.sqrt(middle(variance[live]))
    noise[used] = np.exp(bandpass(np.log(variance[:, used]), spectrum, bins) / 2)
    noise /= np.sqrt(kept * max(bins - 3, 1) / bins)
    values /= noise[:, None]
    return Residual(values, noise * unit, mean - pulse, pulse, live, shapes[0, 0])


def mean_square(values: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.vecdot(values, values) / np.float32(values.shape[-1])


def phasors(delay_turns: np.ndarray | None, turns: float, channels: int, bins: int) -> np.ndarray:
    """complex64 (channels, harmonics), which moves each channel earlier by its delay."""
    if delay_turns is None:
        return np.ones((channels, bins // 2 + 1), np.complex64)
    angle = np.outer(2 * np.pi * (delay_turns / turns % 1), np.arange(bins // 2 + 1)).astype(np.float32)
    return np.cos(angle) + 1j * np.sin(angle)


def _subtract(
    values: np.ndarray, shapes: np.ndarray, noisiness: float, live: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Remove the pulse in place. Gives its part in each mean, and each channel's variance after damping."""
    _, channels, bins = values.shape
    fitted = values.transpose(1, 0, 2) @ shapes.transpose(0, 2, 1)
    values -= (fitted @ shapes).transpose(1, 0, 2)
    floor, heights = np.sort(shapes[0, 0])[bins // 5], fitted[..., 0].T
    outline = np.maximum(shapes[:, 0] - floor, 0)
    variance = np.maximum(mean_square(values), 1e-30)
    snr = heights / np.sqrt(np.maximum(quantile(variance, 0.5), middle(variance[live]) / 4))
    typical = max(middle(snr[live]), 0)
    damping = 1 / np.hypot(1, _SHAPE_ERROR * math.sqrt(channels) * typical * outline)
    values *= damping
    # Scintillation makes a few profiles far brighter than the rest, and the template's own noise with them.
    bright = np.nonzero(snr > max(6, 3 * typical))
    expected = (2 * noisiness + _SHAPE_ERROR**2) * heights[bright] ** 2 / bins
    usual = (heights[bright] / snr[bright]) ** 2
    values[bright] /= np.sqrt(1 + np.clip(variance[bright] - usual, 0, expected) / usual)[:, None]
    values[bright] /= np.hypot(1, _SHAPE_ERROR * snr[bright][:, None] * outline[bright[1]])
    return -floor * heights, mean_square(damping)


def _template(
    values: np.ndarray, variance: np.ndarray, live: np.ndarray, turn: np.ndarray
) -> tuple[np.ndarray, float]:
    """The spectrum of the dedispersed pulse, with loud profiles weighted down; and its share of noise."""
    from scipy import fft

    typical = middle(variance[live])
    weights = (live * (typical / np.maximum(variance, typical)) ** 1.5).astype(np.complex64)
    spectra = fft.rfft(values)
    spectra *= turn
    plane = fft.irfft((weights[:, None] @ spectra)[live.any(axis=1), 0], values.shape[2])
    profile, error = _common_profile(plane.astype(np.float64))
    noisiness = min(0.5, error / (float(profile.var()) + 1e-300))
    return _without_lines(fft.rfft(_without_tone(profile))), noisiness


def _common_profile(plane: np.ndarray) -> tuple[np.ndarray, float]:
    """The shape that the rows share, and the variance of its error.

    The median row is only a start: where heights vary, it is as noisy as a single row.
    """
    profile = quantile(plane)
    heights = plane @ profile / (profile @ profile + 1e-300)
    left = plane - heights[:, None] * profile
    scatter = np.maximum(SIGMA_PER_MAD * quantile(np.abs(left), axis=1), spread(left) / 2) + 1e-30
    # No one row may rule the fit, or its interference would be taken for the pulse.
    weights = np.clip(heights / scatter, 0, np.abs(np.quantile(heights / scatter, 0.8)))
    misfit = np.clip(left / scatter[:, None], -2.5, 2.5)
    precision = float(weights @ (heights / scatter)) + 1e-30
    return profile + weights @ misfit / precision, 1.5 / precision


def _without_tone(profile: np.ndarray) -> np.ndarray:
    """Interference locked to the fold survives the median. It shows as a sinusoid off the pulse."""
    bins = len(profile)
    centred = profile - middle(profile)
    off = np.abs(centred) <= 2.5 * spread(centred)
    quiet = (centred - centred[off].mean()) * off
    power = np.abs(np.fft.rfft(quiet, 8 * bins)) ** 2
    cycles = power.argmax() / 8
    if (
        bins < 32
        or cycles < 1.9
        or 2 * power.max() / off.sum() < (0.45 if cycles > 2.7 else 0.8) * quiet @ quiet
    ):
        return profile
    angle = 2 * np.pi * cycles * np.arange(bins) / bins
    waves = np.stack([np.sin(angle), np.cos(angle), np.ones(bins)], axis=1)
    return profile - waves @ np.linalg.lstsq(waves[off], profile[off])[0]


def _without_lines(spectrum: np.ndarray) -> np.ndarray:
    """A pulse's harmonics fall smoothly, or alternate. One that towers over those two away is not its own."""
    power = np.abs(spectrum) ** 2
    padded = np.pad(power, 3)
    around = np.maximum(np.maximum(padded[:-6], padded[1:-5]), padded[5:-1])
    lines = power > np.maximum(5 * around, 12 * np.sort(power)[len(power) // 4] / np.log(4 / 3))
    lines[:4] = False
    return np.where(lines, 0, spectrum)


def _shapes(template: np.ndarray, turn: np.ndarray, bins: int) -> np.ndarray:
    """float32 (channels, 2, bins): the pulse and its slope, which are orthogonal, each of unit length."""
    from scipy import fft

    harmonics = np.arange(len(template))
    template = template * ((harmonics > 0) & (2 * harmonics < bins))
    pair = np.stack([template, 1j * harmonics * template])
    pair *= np.sqrt(bins / 2) / np.maximum(np.linalg.norm(pair, axis=1, keepdims=True), 1e-30)
    return fft.irfft(pair.astype(np.complex64) * turn.conj()[:, None], bins)
