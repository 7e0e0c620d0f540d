"""The pulse in each profile, so that a mask can look past it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from sigsift.features.levels import middle, quantile
from sigsift.features.residual import mean_square
from sigsift.readers.folding import phasors, rotate

_MOST_REACH = 0.05
"""In turns: how far from its template a pulse may stray."""
_TAIL_TURNS = 0.12
_TAIL_HEIGHT = 0.12
_BANDS = 5
_TINY = np.float32(1e-30)


@dataclass(frozen=True)
class Template:
    """The pulse's shape in each channel as the cube holds it. All zero where no pulse is seen."""

    shapes: np.ndarray
    """(channels, bins), each of mean 0 and length 1."""
    outline: np.ndarray
    """(channels, bins): the height of `shapes` above the off-pulse level, widened by a bin."""
    reach: np.ndarray
    """`outline` spread over the bins into which the pulse may stray."""
    shifts: np.ndarray
    """(channels,): how late the pulse is, as a share of the bins."""
    noise: float
    """In each bin of `shapes`."""

    def heights(self, values: np.ndarray) -> np.ndarray:
        """(subints, channels): the least-squares multiple of `shapes` in each profile."""
        return np.vecdot(values, self.shapes)

    @property
    def share_of_mean(self) -> float:
        """What a pulse of height 1 adds to a profile's mean."""
        return -_off_pulse_level(self.shapes[0])


def find_template(values: np.ndarray, usable: np.ndarray, shifts: np.ndarray, wary: bool) -> Template:
    """From the `usable` profiles of `values` (subints, channels, bins), which have mean 0.

    The extremes of each bin over time are dropped. If `wary`, interference may be among the usable, so no
    profile counts for much and the median of parts of the band is taken. Dispersion is undone only if the
    pulse follows it.
    """
    channels, bins = values.shape[1:]
    scale, variance = _weights(values, usable, wary)
    spectra, rows = fft.rfft(values), usable.any(axis=1)
    parts = np.arange(channels) * min(_BANDS if wary else 1, channels) // channels
    mixing = (scale[:, None] * (parts == np.unique(parts)[:, None])).astype(np.complex64)
    # Trimming, and a median, each cost some variance.
    noise = (1.8 if wary else 1.2) * bins * variance / rows.sum() ** 2
    aligned, straight = (
        _pulse_spectrum(fft.irfft((mixing @ each)[rows], bins), noise)
        for each in (spectra * phasors(shifts, bins), spectra)
    )
    if np.linalg.norm(straight) > 1.5 * np.linalg.norm(aligned) and np.ptp(shifts) * bins > 2:
        aligned, shifts = straight, np.zeros_like(shifts)
    profile = fft.irfft(aligned, bins)
    length = np.linalg.norm(profile) or np.inf
    profile /= length
    shapes = rotate(profile.astype(np.float32), -shifts)
    # No pulse is often seen upside down, as a swell that changes its phase is.
    upturned = np.vecdot(values, shapes) < -0.6 * np.sqrt(bins * mean_square(values))
    if bins >= 32 and upturned.mean() > 0.1:
        shapes, profile, length = 0 * shapes, 0 * profile, np.inf
    outline = ndimage.maximum_filter1d(np.abs(shapes - _off_pulse_level(profile)), 3, mode="wrap")
    return Template(shapes, outline, _spread(outline), shifts, float(np.sqrt(noise / bins) / length))


def _weights(values: np.ndarray, usable: np.ndarray, wary: bool) -> tuple[np.ndarray, float]:
    """Each profile's weight, and the variance of the noise in the weighted sum."""
    bins = values.shape[2]
    quartiles = np.sort(values, axis=2)[..., [bins // 4, -1 - bins // 4]]
    # The quartiles of Gaussian noise are 1.35 sigmas apart.
    noise = np.where(usable, np.maximum(quartiles[..., 1] - quartiles[..., 0], 1e-12) / 1.35, np.nan)
    quiet = 1.15 * np.fmin(quantile(noise, 0.25), 2 * np.quantile(noise[usable], 0.25))
    if not wary:
        return usable / np.maximum(quiet, np.median(quiet) / 2), float(usable.sum())
    weights = np.nan_to_num(np.minimum(1, 1.15 * quiet / noise) ** 2) / np.sqrt(mean_square(values) + _TINY)
    return weights, float(np.nansum((weights * noise) ** 2))


def _spread(outline: np.ndarray) -> np.ndarray:
    """Each bin widened to a Gaussian about as wide as the pulse, and given a scattering tail."""
    bins = outline.shape[1]
    width = max(1.5, min(_MOST_REACH * bins, 1.2 * np.sum(outline[0] > outline[0].max() / 2)))
    reach = outline
    for step in np.linspace(-4.5 * width, 4.5 * width, 37).round().astype(int).tolist():
        reach = np.maximum(reach, np.roll(outline, step, axis=1) * math.exp(-0.5 * (step / width) ** 2))
    core = reach
    for turns in np.linspace(0, 3 * _TAIL_TURNS, 16).tolist():
        tail = np.roll(core, round(turns * bins), axis=1) * (_TAIL_HEIGHT * math.exp(-turns / _TAIL_TURNS))
        reach = np.maximum(reach, tail)
    return reach


def _off_pulse_level(profile: np.ndarray) -> float:
    return float(np.quantile(profile, 0.25))


def _pulse_spectrum(sums: np.ndarray, most_noise: float) -> np.ndarray:
    """The harmonics of the robust sum of (subints, bands, bins), with those that are only noise faded out."""
    trim = (len(sums) + 4) // 8
    bands = np.sort(sums, axis=0)[trim : len(sums) - trim].mean(axis=0)
    spectrum = fft.rfft(np.median(bands, axis=0) * len(bands))
    power = np.abs(spectrum[1:]) ** 2
    noise = min(most_noise, middle(power[len(power) // 2 :]) / np.log(2)) + _TINY
    near = np.maximum(ndimage.uniform_filter1d(power, 5), power / 4)
    spectrum[0] = 0
    spectrum[1:] *= np.clip(near / noise - 1.5, 0, 2) / 2
    return spectrum * (near.max() > 4 * noise)
