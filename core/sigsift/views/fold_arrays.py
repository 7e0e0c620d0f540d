"""A fold's profile and planes as plain arrays: weighted, dedispersed, and with the baseline removed."""

from dataclasses import dataclass, replace

import numpy as np

from sigsift.readers.folding import to_profiles, to_spectra
from sigsift.signals import Fold
from sigsift.views.fold_spectra import TransformedFold, spectra_of, sum_of_channels, sum_of_subints
from sigsift.views.fold_spectra import dispersion_shifts as dispersion_shifts
from sigsift.views.medians import mean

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
    turn: np.ndarray | None = None
    """(channels, harmonics): the `phasors` that dedispersed the cube."""


def shared(fold: Fold) -> Fold:
    """The fold, made to keep its spectra for whoever needs them next, unless they are large."""
    small = fold.cube is not None and fold.cube.size <= _BLOCK_VALUES
    return TransformedFold(**vars(fold)) if small else fold


def window_sums(profile: np.ndarray, width: int | np.ndarray) -> np.ndarray:
    """The sum of the `width` bins from each bin on, around the turn. A column of widths gives a row each."""
    running = np.concatenate([[0], profile, profile]).cumsum()
    return running[np.arange(len(profile)) + width] - running[: len(profile)]


def off_pulse(profile: np.ndarray) -> np.ndarray:
    """The bins of the profile's lowest window."""
    width = max(1, round(BASELINE_SHARE * len(profile)))
    return (window_sums(profile, width).argmin() + np.arange(width)) % len(profile)


def remove_baseline(profiles: np.ndarray, window: np.ndarray) -> np.ndarray:
    """`profiles` (..., bins), each less its mean over the bins in `window`."""
    return profiles - mean(profiles.take(window, -1), -1)[..., None]


def collapse(fold: Fold, window: np.ndarray | None = None) -> Collapsed:
    """The fold's averages. The baseline is taken in `window`, by default the profile's `off_pulse`."""
    if fold.cube is None or fold.weights is None:
        assert fold.planes is not None
        raw = Collapsed(np.nan_to_num(fold.planes[1]).mean(axis=0), *fold.planes)
    else:
        raw = _average(fold)
    window = off_pulse(raw.profile) if window is None else window
    profile, phase_time, phase_freq = (
        remove_baseline(values, window) for values in (raw.profile, raw.phase_time, raw.phase_freq)
    )
    return Collapsed(profile, phase_time, phase_freq, raw.variance, raw.harmonics, raw.turn)


@np.errstate(all="ignore")
def _average(fold: Fold) -> Collapsed:
    """Each profile is transformed once, a large fold's in blocks; each sum then takes one product."""
    assert fold.cube is not None and fold.weights is not None
    subints, channels, bins = fold.cube.shape
    weights = (fold.weights / (fold.weights.max() or 1)).astype(np.float32)
    by_time = np.empty((subints, bins // 2 + 1), np.complex64)
    by_freq = np.zeros((channels, bins // 2 + 1), np.complex64)
    power = np.zeros((channels, bins // 2), np.float32)
    variance = np.empty((subints, channels), np.float32)
    step = max(1, _BLOCK_VALUES // (channels * bins))
    for start in range(0, subints, step):
        rows = slice(start, start + step)
        block = fold if step >= subints else replace(fold, cube=fold.cube[rows], weights=weights[rows])
        spectra = spectra_of(block)
        by_time[rows] = sum_of_channels(spectra.harmonics, weights[rows] * spectra.unit)
        by_freq += sum_of_subints(spectra.harmonics, weights[rows] * spectra.unit)
        squares = np.einsum("scp,scp->cp", spectra.parts, spectra.parts)
        power += (squares[:, 2::2] + squares[:, 3::2]) * spectra.unit * spectra.unit
        variance[rows] = spectra.variance * spectra.unit * spectra.unit
    phase_time = to_profiles(by_time, bins)
    profile = phase_time.sum(axis=0) / weights.sum()
    return Collapsed(
        np.where(np.isfinite(profile), profile, 0),
        phase_time / weights.sum(axis=1)[:, None],
        to_profiles(by_freq, bins) / weights.sum(axis=0)[:, None],
        np.where(weights > 0, variance, np.nan),
        power / (weights > 0).sum(axis=0, dtype=np.float32)[:, None],
        spectra.turn,
    )


@np.errstate(all="ignore")
def fit_pulse(fold: Fold, collapsed: Collapsed) -> tuple[np.ndarray, np.ndarray]:
    """Each profile's S/N against the integrated profile, and the variance that is left: (subints, channels).

    Both are NaN where a profile is flagged or constant, and throughout for a fold without a cube.
    """
    shape = len(collapsed.phase_time), len(collapsed.phase_freq)
    if fold.cube is None or collapsed.variance is None or collapsed.turn is None:
        return np.full(shape, np.nan, np.float32), np.full(shape, np.nan, np.float32)
    pulse = collapsed.profile - mean(collapsed.profile)
    pulse /= max(np.sqrt(pulse @ pulse), np.finfo(np.float32).tiny)
    strength = np.vecdot(fold.cube, to_profiles(to_spectra(pulse) * collapsed.turn.conj(), len(pulse)))
    # The floor is what float32 can resolve of a profile that is all pulse.
    left = np.maximum(collapsed.variance - strength**2 / len(pulse), 1e-6 * collapsed.variance)
    left[~(np.isfinite(left) & (left > 0))] = np.nan
    return strength / np.sqrt(left), left


def fourier_power(profiles: np.ndarray) -> np.ndarray:
    """(rows, bins // 2): the power in each harmonic of each row, from the first up."""
    return np.abs(to_spectra(profiles)[:, 1:]) ** 2
