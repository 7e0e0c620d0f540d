"""How far the pulsar strays from its template: jitter, modes, a changing profile and single bursts."""

import numpy as np
from scipy import fft, ndimage

from sigsift.features.levels import quantile
from sigsift.features.residual import mean_square
from sigsift.masks.pulse import Template
from sigsift.readers.folding import phasors, rotate
from sigsift.views.medians import SIGMA_PER_MAD

_LEAST_ERROR = 0.06
"""As a share of the pulse in that bin."""
_COARSE_BINS = 128
_MARGIN = 2.5
_NOISE_SIGMAS = 1.7


def shape_errors(left: np.ndarray, heights: np.ndarray, calm: np.ndarray, template: Template) -> np.ndarray:
    """Shaped like the cube: the error to allow in each bin of a pulse of height 1.

    `left` is the cube without the pulse, in units of the noise, and `calm` the profiles that are quiet away
    from the pulse. Jitter and modes show in the median over channels, and a profile that changes along the
    band in the median over time. What happens only here and there is not allowed for: that is how
    interference under the pulse is told from the pulsar.
    """
    aligned = np.where(calm[..., None], rotate(left, template.shifts), np.nan)
    heights = np.where(calm, heights, np.nan)
    by_freq, by_time = _strays(aligned, heights), _strays(aligned.transpose(1, 0, 2), heights.T)
    brightest = heights >= np.nanquantile(heights, 0.5)
    by_freq = np.maximum(by_freq, _usual(aligned[brightest], heights[brightest], np.ones(brightest.sum())))
    late = _delayed(template.shifts, left.shape[2])
    errors = _MARGIN * np.maximum(by_time[:, late], np.take_along_axis(by_freq, late, axis=1))
    return np.clip(errors, _LEAST_ERROR * template.outline, 4 * template.reach)


def _delayed(shifts: np.ndarray, bins: int) -> np.ndarray:
    """(channels, bins): the dedispersed bin that each stored bin holds."""
    return (np.arange(bins) - np.rint(shifts * bins).astype(int)[:, None]) % bins


def _relative(left: np.ndarray, heights: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """What is `left` (rows, bins) beyond each row's noise, over the pulse's height."""
    beyond = np.sqrt(np.maximum(left**2 - (_NOISE_SIGMAS * noise[:, None]) ** 2, 0))
    return (beyond / np.maximum(heights, 3 * noise)[:, None]).astype(np.float32)


def _usual(left: np.ndarray, heights: np.ndarray, noise: np.ndarray) -> np.ndarray:
    relative = _relative(left, heights, noise)[heights >= np.quantile(heights, 0.9) / 3]
    return ndimage.maximum_filter1d(np.quantile(relative, 0.8, axis=0), 3, mode="wrap")


def _strays(aligned: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """For the medians along the first axis: the error that is usual in all of them, or in a run of them."""
    left = np.nan_to_num(quantile(aligned.reshape(len(aligned), -1)).reshape(aligned.shape[1:]))
    noise = 1.25 / np.sqrt(np.maximum(np.isfinite(heights).sum(axis=0), 1))
    heights = np.nan_to_num(quantile(heights))
    # A faint error that lasts over many fine bins adds up, so it is measured and allowed for over them.
    width = max(1, left.shape[1] // _COARSE_BINS)
    nearby = ndimage.uniform_filter1d(ndimage.median_filter(left, (7, 1), mode="mirror"), width, mode="wrap")
    lasting = np.sqrt(width) * _relative(nearby, heights, noise * (1 if width == 1 else 0.6 / np.sqrt(width)))
    lasting = ndimage.maximum_filter1d(lasting.astype(np.float32), 3 * width, mode="wrap")
    return np.maximum(lasting, _usual(left, heights, noise))


def dispersed_bursts(left: np.ndarray, delays: np.ndarray, dedispersed: bool) -> np.ndarray:
    """Shaped like `left`: true along each burst that is dispersed like the pulsar, as interference is not."""
    _, channels, bins = left.shape
    spectra = fft.rfft(left / np.sqrt(np.maximum(mean_square(left), 1))[..., None]) / np.float32(
        channels**0.5
    )
    turned = spectra * phasors(-delays if dedispersed else delays, bins)
    sky, earth = (spectra, turned) if dedispersed else (turned, spectra)
    halves = np.stack([fft.irfft(half.sum(axis=1), bins) for half in np.array_split(sky, 2, axis=1)])
    from_sky, from_earth = halves.sum(axis=0), fft.irfft(earth.sum(axis=1), bins)
    broadband = np.where(halves.min(axis=0) > np.maximum(from_sky / 8, 1.7), from_sky, 0)
    seen = broadband.max(axis=1) > np.maximum(4.5, 1.5 * np.abs(from_earth).max(axis=1))
    bursts = np.zeros(left.shape, bool)
    if seen.any():
        above = from_sky[seen] - np.median(from_sky[seen], axis=1, keepdims=True)
        noise = SIGMA_PER_MAD * np.median(np.abs(above), axis=1, keepdims=True)
        window = ndimage.maximum_filter1d(above > 3.5 * noise, 5, mode="wrap")
        bursts[seen] = window[:, _delayed(delays * (not dedispersed), bins)]
    return bursts
