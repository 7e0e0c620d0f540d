"""Short-time spectra of IQ samples, and the noise in them. Frequencies are in cycles per sample."""

import functools

import numpy as np

LARGEST = 1e12
"""Above this a float32 sample's power, summed over a transform, may overflow."""


def finite(samples: np.ndarray) -> np.ndarray:
    """`samples` with zero in place of NaNs, infinities and values too large to square."""
    values = np.ascontiguousarray(samples).view(np.float32)
    with np.errstate(invalid="ignore"):
        if not values.size or (values.max() < LARGEST and values.min() > -LARGEST):
            return samples
        return np.where(np.abs(values) < LARGEST, values, 0).view(samples.dtype)


def power_of(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


@functools.lru_cache(64)
def taper(size: int, flat: float = 0.0) -> np.ndarray:
    """A Tukey window (Hann, when none of it is `flat`) scaled so that white noise keeps its power."""
    rise = np.minimum((0.5 - np.abs((np.arange(size) + 0.5) / size - 0.5)) / (1 - flat), 0.5)
    window = np.sin(np.pi * rise) ** 2
    return (window / np.linalg.norm(window)).astype(np.float32)


def frame_power(frames: np.ndarray, size: int | None = None) -> np.ndarray:
    """The power spectra of the rows, padded to `size`, from -0.5 upwards, scaled as `taper` says."""
    from scipy import fft

    return fft.fftshift(power_of(fft.fft(frames * taper(frames.shape[-1]), size)), -1)


def frames_of(samples: np.ndarray, size: int, most: int, overlap: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` evenly spread frames (frames, size), and the sample at the middle of each."""
    size = min(size, len(samples))
    count = min(most, (len(samples) - size) * overlap // size + 1)
    starts = np.arange(count) * (len(samples) - size) // max(count - 1, 1)
    return np.lib.stride_tricks.sliding_window_view(samples, size)[starts], starts + size / 2


def frequencies(size: int) -> np.ndarray:
    """The axis of `frame_power`."""
    return (np.arange(size) - size // 2) / size


def within(axis: np.ndarray, low: float, high: float) -> slice:
    """The cells of an ascending axis in a range; at least one."""
    first = min(int(np.searchsorted(axis, low)), len(axis) - 1)
    return slice(first, max(int(np.searchsorted(axis, high, "right")), first + 1))


def noise_level(cells: np.ndarray, share: float = 0.3) -> float:
    """The mean of exponentially distributed noise, from a low quantile so that signal counts for little."""
    rank = int(share * cells.size)
    return float(np.partition(cells, rank, axis=None)[rank] / -np.log1p(-share))


def smooth(values: np.ndarray, width: int, mode: str = "constant") -> np.ndarray:
    """The running mean along the last axis, over an odd number of cells."""
    from scipy import ndimage

    return ndimage.uniform_filter1d(values, width | 1, mode=mode)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, max(float(power.max()) * 1e-12, 1e-30)))
