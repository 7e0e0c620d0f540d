"""What is left of a fold when its pulse is removed, in units of its noise."""

import math
from dataclasses import dataclass

import numpy as np

from sigsift.features.levels import bandpass, middle, quantile
from sigsift.features.residual_pulse import Pulse, find_pulse
from sigsift.signals import Fold
from sigsift.views.fold_spectra import Spectra, spectra_of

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
    power: np.ndarray
    """The mean square of each profile of `values`."""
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
    spectra = spectra_of(fold)
    level, unit = spectra.baseline, spectra.unit
    live = np.sqrt(spectra.variance) > np.maximum(_FLAT * np.abs(level) / unit, 1e-15)
    if not live.any():
        values, nothing = np.zeros(fold.cube.shape, np.float32), np.zeros_like(level)
        return Residual(values, nothing, np.ones_like(level[0]), level, nothing, live, values[0, 0])
    pulse = find_pulse(spectra, live, fold.cube.shape[2])
    values = fold.cube - _model(pulse, spectra)
    values[~live] = 0
    kept = _damp(values, pulse, spectra, live)
    power = mean_square(values)
    noise = _noise(power, level / unit, live, kept, values.shape[2])
    values /= noise[:, None]
    added = pulse.fitted[..., 0] * (-pulse.floor * unit)
    return Residual(values, power / noise**2, noise * unit, level - added, added, live, pulse.shapes[0, 0])


def mean_square(values: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.vecdot(values, values) / np.float32(values.shape[-1])


def _model(pulse: Pulse, spectra: Spectra) -> np.ndarray:
    """The cube that the pulse and the baselines make."""
    factors = np.concatenate([pulse.fitted * spectra.unit, spectra.baseline[..., None]], axis=2)
    shapes = np.concatenate([pulse.shapes, np.ones_like(pulse.shapes[:, :1])], axis=1)
    return (factors.transpose(1, 0, 2) @ shapes).transpose(1, 0, 2)


def _noise(power: np.ndarray, level: np.ndarray, live: np.ndarray, kept: np.ndarray, bins: int) -> np.ndarray:
    """Each channel's standard deviation, given the share of its variance that damping has `kept`."""
    noise, used = np.ones(len(kept), np.float32), live.any(axis=0)
    variance = np.where(live, np.maximum(power, 1e-30), np.nan)
    spectrum = quantile(np.where(live, level, np.nan)[:, used])
    # A baseline that was removed already says nothing of the gain.
    spectrum *= spectrum.min() > 3 * math.sqrt(middle(variance[live]))
    noise[used] = np.exp(bandpass(np.log(variance[:, used]), spectrum, bins) / 2)
    return noise / np.sqrt(kept * (max(bins - 3, 1) / bins))


def _damp(values: np.ndarray, pulse: Pulse, spectra: Spectra, live: np.ndarray) -> np.ndarray:
    """Scale to the spectra's unit, and damp under the pulse. Gives the variance kept in each channel."""
    _, channels, bins = values.shape
    heights = pulse.fitted[..., 0]
    # The floor is what float32 can resolve of a profile that is all pulse.
    variance = spectra.variance - (heights**2 + pulse.fitted[..., 1] ** 2) / bins
    variance = np.maximum(np.maximum(variance, 1e-6 * spectra.variance) * live, 1e-30)
    doubt = np.square(_SHAPE_ERROR * np.maximum(pulse.shapes[:, 0] - pulse.floor, 0))
    snr = heights / np.sqrt(np.maximum(quantile(variance), middle(variance[live]) / 4))
    typical = max(middle(snr[live]), 0)
    damping = 1 / np.sqrt(1 + channels * typical**2 * doubt)
    values *= damping / spectra.unit
    # Scintillation makes a few profiles far brighter than the rest, and the template's own noise with them.
    bright = (snr > max(6, 3 * typical)).nonzero()
    if len(bright[0]):
        heights, snr = heights[bright], snr[bright]
        expected, usual = (2 * pulse.noisiness + _SHAPE_ERROR**2) * heights**2 / bins, (heights / snr) ** 2
        excess = np.minimum(np.maximum(variance[bright] - usual, 0), expected) / usual
        values[bright] /= np.sqrt((1 + excess[:, None]) * (1 + snr[:, None] ** 2 * doubt[bright[1]]))
    return mean_square(damping)
