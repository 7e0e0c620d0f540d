"""The pulse in a fold, found in spite of interference and fitted to every profile."""

import math
from typing import NamedTuple

import numpy as np

from sigsift.features.levels import middle, quantile, spread
from sigsift.readers.folding import to_profiles
from sigsift.views.fold_spectra import Spectra, sum_of_channels
from sigsift.views.medians import SIGMA_PER_MAD, mean


class Pulse(NamedTuple):
    shapes: np.ndarray
    """float32 (channels, 2, bins): the pulse and its slope, which are orthogonal, each of unit length."""
    fitted: np.ndarray
    """(subints, channels, 2): how much of each shape a profile holds, in the spectra's unit."""
    floor: float
    """The first shape's level off the pulse."""
    noisiness: float
    """The share of the first shape that is noise."""


def find_pulse(spectra: Spectra, live: np.ndarray, bins: int) -> Pulse:
    """Some profile must be `live`. With fewer than 8 bins there is no pulse."""
    pair, noisiness = _template(spectra, live, bins)
    shapes = to_profiles(pair * spectra.turn.conj()[:, None], bins)
    fitted = spectra.parts.reshape(live.size, -1) @ (2 * pair.view(np.float32).T)
    fitted = fitted.reshape(*live.shape, 2)
    fitted[~live] = 0
    return Pulse(shapes, fitted, float(np.sort(shapes[0, 0])[bins // 5]), noisiness)


def _template(spectra: Spectra, live: np.ndarray, bins: int) -> tuple[np.ndarray, float]:
    """The `_pair` of the dedispersed pulse, with loud profiles weighted down; and its share of noise."""
    if bins < 8:
        return np.zeros((2, bins // 2 + 1), np.complex64), 0.0
    typical = middle(spectra.variance[live])
    quiet = live * (typical / np.maximum(spectra.variance, typical))
    plane = to_profiles(sum_of_channels(spectra.harmonics, quiet * np.sqrt(quiet))[live.any(axis=1)], bins)
    profile, error = _common_profile(plane.astype(np.float64))
    noisiness = min(0.5, error / (float(mean((profile - mean(profile)) ** 2)) + 1e-300))
    return _pair(_without_lines(np.fft.rfft(_without_tone(profile))), bins), noisiness


def _common_profile(plane: np.ndarray) -> tuple[np.ndarray, float]:
    """The shape that the rows share, and the variance of its error.

    The median row is only a start: where heights vary, it is as noisy as a single row.
    """
    profile = quantile(plane)
    heights = plane @ profile / (profile @ profile + 1e-300)
    left = plane - heights[:, None] * profile
    scatter = np.maximum(SIGMA_PER_MAD * quantile(np.abs(left), axis=1), spread(left) / 2) + 1e-30
    snr = heights / scatter
    # No one row may rule the fit, or its interference would be taken for the pulse.
    weights = np.minimum(np.maximum(snr, 0), abs(quantile(snr, 0.8)))
    misfit = (left / scatter[:, None]).clip(-2.5, 2.5)
    precision = float(weights @ snr) + 1e-30
    return profile + weights @ misfit / precision, 1.5 / precision


def _without_tone(profile: np.ndarray) -> np.ndarray:
    """Interference locked to the fold survives the median. It shows as a sinusoid off the pulse."""
    bins = len(profile)
    centred = profile - middle(profile)
    off = np.abs(centred) <= 2.5 * spread(centred)
    quiet = (centred - mean(centred[off])) * off
    power = np.abs(np.fft.rfft(quiet, 8 * bins)) ** 2
    cycles = power.argmax() / 8
    if (
        bins < 32
        or cycles < 1.9
        or 2 * power.max() / np.count_nonzero(off) < (0.45 if cycles > 2.7 else 0.8) * quiet @ quiet
    ):
        return profile
    angle = 2 * np.pi * cycles * np.arange(bins) / bins
    waves = np.stack([np.sin(angle), np.cos(angle), np.ones(bins)], axis=1)
    return profile - waves @ np.linalg.lstsq(waves[off], profile[off])[0]


def _without_lines(spectrum: np.ndarray) -> np.ndarray:
    """A pulse's harmonics fall smoothly, or alternate. One that towers over those two away is not its own."""
    power = np.abs(spectrum) ** 2
    padded = np.concatenate([[0, 0, 0], power, [0, 0, 0]])
    around = np.maximum(np.maximum(padded[:-6], padded[1:-5]), padded[5:-1])
    lines = power > np.maximum(5 * around, 12 * np.sort(power)[len(power) // 4] / math.log(4 / 3))
    lines[:4] = False
    return np.where(lines, 0, spectrum)


def _pair(template: np.ndarray, bins: int) -> np.ndarray:
    """complex64 (2, harmonics): the spectra of the pulse and its slope, orthogonal and of unit length."""
    harmonics = np.arange(len(template))
    template = template * ((harmonics > 0) & (2 * harmonics < bins))
    pair = np.array([template, 1j * harmonics * template])
    return (pair / np.sqrt(2 * np.vecdot(pair, pair).real + 1e-300)[:, None]).astype(np.complex64)
