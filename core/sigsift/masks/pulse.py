"""The pulse in each profile, so that a mask can look past it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from sigsift.features.levels import middle, quantile
from sigsift.features.residual import mean_square
from sigsift.readers.folding import phasors, rotate

_LEAST_ERROR = 0.06
_TINY = np.float32(1e-30)


@dataclass(frozen=True)
class Template:
    """The pulse's shape in each channel as the cube holds it. All zero where no pulse is seen."""

    shapes: np.ndarray
    """(channels, bins), each of mean 0 and length 1."""
    outline: np.ndarray
    """(channels, bins): the height of `shapes` above the off-pulse level, widened by a bin."""
    shifts: np.ndarray
    """(channels,): how late the pulse is, as a share of the bins."""

    def heights(self, values: np.ndarray) -> np.ndarray:
        """(subints, channels): the least-squares multiple of `shapes` in each profile."""
        return np.vecdot(values, self.shapes)

    @property
    def share_of_mean(self) -> float:
        """What a pulse of height 1 adds to a profile's mean."""
        return -_off_pulse_level(self.shapes[0])


def find_template(values: np.ndarray, usable: np.ndarray, shifts: np.ndarray) -> Template:
    """From the `usable` profiles of `values` (subints, channels, bins), which have mean 0.

    Every profile counts for about the same, and the extremes of each bin over time are dropped, so that
    loud interference does not become the template. Dispersion is undone only if the pulse follows it.
    """
    bins = values.shape[2]
    quartiles = np.sort(values, axis=2)[..., [bins // 4, -1 - bins // 4]]
    width = np.where(usable, np.maximum(quartiles[..., 1] - quartiles[..., 0], _TINY), np.nan)
    quiet = np.fmin(quantile(width, 0.25), 2 * np.quantile(width[usable], 0.25))
    weights = np.nan_to_num(np.minimum(1, 1.3 * quiet / width) ** 2)
    scale = (weights / np.sqrt(mean_square(values) + _TINY)).astype(np.complex64)[:, None]
    spectra, rows = fft.rfft(values), usable.any(axis=1)
    noise = 1.2 * bins * (weights**2).sum() / rows.sum() ** 2
    aligned, straight = (
        _pulse_spectrum(fft.irfft((scale @ each)[rows, 0], bins), noise)
        for each in (spectra * phasors(shifts, bins), spectra)
    )
    if np.linalg.norm(straight) > 1.5 * np.linalg.norm(aligned) and np.ptp(shifts) * bins > 2:
        aligned, shifts = straight, np.zeros_like(shifts)
    profile = fft.irfft(aligned, bins)
    profile /= np.linalg.norm(profile) + _TINY
    shapes = rotate(profile.astype(np.float32), -shifts)
    outline = ndimage.maximum_filter1d(np.abs(shapes - _off_pulse_level(profile)), 3, mode="wrap")
    return Template(shapes, outline, shifts)


def _off_pulse_level(profile: np.ndarray) -> float:
    return float(np.quantile(profile, 0.25))


def _pulse_spectrum(plane: np.ndarray, most_noise: float) -> np.ndarray:
    """The harmonics of the trimmed mean of (subints, bins), with those that are only noise faded out."""
    trim = (len(plane) + 4) // 8
    spectrum = fft.rfft(np.sort(plane, axis=0)[trim : len(plane) - trim].mean(axis=0))
    power = np.abs(spectrum[1:]) ** 2
    noise = min(most_noise, middle(power[len(power) // 2 :]) / np.log(2)) + _TINY
    near = np.maximum(ndimage.uniform_filter1d(power, 5), power / 4)
    spectrum[0] = 0
    spectrum[1:] *= np.clip(near / noise - 1.5, 0, 2) / 2
    return spectrum * (near.max() > 4 * noise)


def believable(heights: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """`heights`, in units of the noise, held to what scintillation and single pulses can explain."""
    usual, bright = np.quantile(heights[usable], [0.5, 0.9])
    scatter = np.sqrt(max((bright - usual) ** 2 - 1.28**2, 0))
    in_subint = np.nan_to_num(quantile(np.where(usable, heights, np.nan).T))[:, None]
    gain = np.maximum(in_subint / max(usual, 1), 1)
    return np.clip(heights, -4, 4 + gain * (2 * max(usual, 0) + 10 * scatter)).astype(np.float32)


def shape_error(left: np.ndarray, heights: np.ndarray, usable: np.ndarray, template: Template) -> float:
    """How far this pulsar strays from its template, as a share of its height.

    `left` is the cube without the pulse, in units of the noise. Jitter shows in its sum over channels, and
    a profile that changes along the band in its sum over time.
    """
    aligned, heights = rotate(left * usable[..., None], template.shifts), heights * usable
    weight = rotate(template.outline[0], template.shifts[0]) ** 2
    sums = [(aligned.sum(axis), heights.sum(axis), usable.sum(axis)) for axis in (0, 1)]
    errors = [_LEAST_ERROR]
    for profiles, height, count in [*sums, (aligned[usable], heights[usable], 1)]:
        excess = profiles**2 @ weight - count * (weight.sum() + 2 * np.sqrt(2 * weight @ weight))
        bright = height > np.maximum(5 * np.sqrt(count), np.quantile(height, 0.9) / 3)
        if bright.any() and weight.any():
            variance = np.quantile(excess[bright] / height[bright] ** 2, 0.75) / (weight @ weight)
            errors.append(2 * np.sqrt(max(variance, 0)))
    return float(max(errors))


def dispersed_bursts(left: np.ndarray, delays: np.ndarray, dedispersed: bool) -> np.ndarray:
    """Shaped like `left`: true along each burst that is dispersed like the pulsar, as interference is not."""
    _, channels, bins = left.shape
    spectra = fft.rfft(left / np.sqrt(np.maximum(mean_square(left), 1))[..., None]) / np.float32(
        channels**0.5
    )
    turned = (spectra * phasors(-delays if dedispersed else delays, bins)).sum(axis=1)
    sums = fft.irfft(turned, bins), fft.irfft(spectra.sum(axis=1), bins)
    from_sky, from_earth = sums[::-1] if dedispersed else sums
    seen = from_sky.max(axis=1) > np.maximum(4.5, 1.5 * np.abs(from_earth).max(axis=1))
    bursts = np.zeros(left.shape, bool)
    if seen.any():
        above = from_sky[seen] - np.median(from_sky[seen], axis=1, keepdims=True)
        window = ndimage.maximum_filter1d(above > 3, 5, mode="wrap")
        lateness = np.rint(delays * bins * (not dedispersed)).astype(int)
        bursts[seen] = window[:, (np.arange(bins) - lateness[:, None]) % bins]
    return bursts
