"""A fold's profile and planes as plain arrays: weighted, dedispersed, and with the baseline removed."""

from dataclasses import dataclass

import numpy as np

from sigsift.readers.folding import phasors, rotate
from sigsift.signals import Fold

BASELINE_SHARE = 0.15
"""The width of the off-pulse window, as PSRCHIVE has it."""
_BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Collapsed:
    """A fold averaged along each of its axes, in float32. Rows that are wholly flagged are NaN."""

    profile: np.ndarray
    """(bins,); zero if everything is flagged."""
    phase_time: np.ndarray
    """(subints, bins)."""
    phase_freq: np.ndarray
    """(channels, bins)."""
    variance: np.ndarray | None = None
    """(subints, channels): of each profile over its bins."""
    harmonics: np.ndarray | None = None
    """(channels, bins // 2): each profile's Fourier power from the first harmonic up, averaged over time."""


def dispersion_shifts(fold: Fold, channels: int) -> np.ndarray:
    """(channels,): how late dispersion makes the pulse, as a share of the bins; zero where unknown."""
    delay = fold.delay_turns()
    if delay is None or not np.isfinite(delay).all():
        return np.zeros(channels)
    return ((delay + 0.5) % 1 - 0.5) / fold.turns


def pending_shifts(fold: Fold, channels: int) -> np.ndarray:
    """(channels,): the part of `dispersion_shifts` that is still in the cube."""
    return np.zeros(channels) if fold.dedispersed else dispersion_shifts(fold, channels)


def window_sums(profile: np.ndarray, width: int) -> np.ndarray:
    """(bins,): the sum of the `width` bins from each bin on, around the turn."""
    running = np.cumsum(np.concatenate([[0], profile, profile[: width - 1]]))
    return running[width:] - running[:-width]


def off_pulse(profile: np.ndarray) -> np.ndarray:
    """The bins of the profile's lowest window."""
    width = max(1, round(BASELINE_SHARE * len(profile)))
    return (window_sums(profile, width).argmin() + np.arange(width)) % len(profile)


def remove_baseline(profiles: np.ndarray, window: np.ndarray) -> np.ndarray:
    """`profiles` (..., bins), each less its mean over the bins in `window`."""
    return profiles - profiles[..., window].mean(axis=-1, keepdims=True)


def collapse(fold: Fold, window: np.ndarray | None = None) -> Collapsed:
    """The fold's averages. The baseline is taken in `window`, by default the profile's `off_pulse`."""
    if fold.cube is None or fold.weights is None:
        assert fold.planes is not None
        raw = Collapsed(np.nan_to_num(fold.planes[1]).mean(axis=0), *fold.planes)
    else:
        raw = _average(fold.cube, fold.weights, pending_shifts(fold, fold.cube.shape[1]))
    window = off_pulse(raw.profile) if window is None else window
    profile, phase_time, phase_freq = (
        remove_baseline(values, window) for values in (raw.profile, raw.phase_time, raw.phase_freq)
    )
    return Collapsed(profile, phase_time, phase_freq, raw.variance, raw.harmonics)


@np.errstate(all="ignore")
def _average(cube: np.ndarray, weights: np.ndarray, shifts: np.ndarray) -> Collapsed:
    """Each profile is transformed once; shifting and summing then take a product each."""
    from scipy import fft

    subints, channels, bins = cube.shape
    weights = (weights / (weights.max() or 1)).astype(np.float32)
    turn = phasors(shifts, bins)
    by_time = np.empty((subints, turn.shape[1]), np.complex64)
    by_freq = np.zeros((channels, 2 * turn.shape[1]), np.float32)
    harmonics = np.zeros_like(by_freq)
    variance = np.empty((subints, channels), np.float32)
    # Parseval: every harmonic but the one at half the sampling rate stands for two.
    counts = np.repeat(np.where(2 * np.arange(turn.shape[1]) == bins, 1, 2) / bins**2, 2).astype(np.float32)
    step = max(1, _BLOCK_VALUES // (channels * bins))
    for start in range(0, subints, step):
        rows = slice(start, start + step)
        spectra = fft.rfft(cube[rows])
        spectra[..., 0] = 0
        spectra[weights[rows] == 0] = 0
        spectra *= turn
        parts = spectra.view(np.float32)
        by_time[rows] = (weights[rows, None] @ parts)[:, 0].view(np.complex64)
        by_freq += (weights[rows].T[:, None] @ parts.transpose(1, 0, 2))[:, 0]
        parts *= parts
        variance[rows] = parts @ counts
        harmonics += parts.sum(axis=0)
    phase_time = fft.irfft(by_time, bins)
    return Collapsed(
        np.nan_to_num(phase_time.sum(axis=0) / weights.sum(), posinf=0, neginf=0),
        phase_time / np.where(weights.any(axis=1), weights.sum(axis=1), np.nan)[:, None],
        fft.irfft(by_freq.view(np.complex64), bins) / weights.sum(axis=0)[:, None],
        np.where(weights > 0, variance, np.nan),
        (harmonics[:, 2::2] + harmonics[:, 3::2])
        / (weights > 0).sum(axis=0, dtype=np.float32)[:, None]
        / bins,
    )


@np.errstate(all="ignore")
def fit_pulse(fold: Fold, collapsed: Collapsed) -> tuple[np.ndarray, np.ndarray]:
    """Each profile's S/N against the integrated profile, and the variance that is left: (subints, channels).

    Both are NaN where a profile is flagged or constant, and throughout for a fold without a cube.
    """
    shape = len(collapsed.phase_time), len(collapsed.phase_freq)
    if fold.cube is None or collapsed.variance is None:
        return np.full(shape, np.nan, np.float32), np.full(shape, np.nan, np.float32)
    templates = rotate(collapsed.profile - collapsed.profile.mean(), -pending_shifts(fold, shape[1]))
    templates /= np.maximum(np.linalg.norm(templates, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    strength = (fold.cube.transpose(1, 0, 2) @ templates[..., None])[..., 0].T
    # The floor is what float32 can resolve of a profile that is all pulse.
    left = np.maximum(collapsed.variance - strength**2 / fold.cube.shape[2], 1e-6 * collapsed.variance)
    left[~(np.isfinite(left) & (left > 0))] = np.nan
    return strength / np.sqrt(left), left


def fourier_power(profiles: np.ndarray) -> np.ndarray:
    """(rows, bins // 2): the power in each harmonic of each row, from the first up."""
    return np.abs(np.fft.rfft(profiles)[:, 1:]) ** 2 / profiles.shape[1]
