"""What the readers of folded data share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sigsift.signals import Fold, Item, Recording


def to_spectra(profiles: np.ndarray) -> np.ndarray:
    """complex64 (..., harmonics), scaled so that noise of variance 1 has power 1."""
    # Without a norm, NumPy works in double precision, and takes twice as long.
    return np.fft.rfft(np.ascontiguousarray(profiles, np.float32), norm="ortho")


def to_profiles(spectra: np.ndarray, bins: int) -> np.ndarray:
    """The inverse of `to_spectra`."""
    return np.fft.irfft(spectra, bins, norm="ortho")


def phasors(turns: np.ndarray, bins: int) -> np.ndarray:
    """complex64 (*turns.shape, harmonics): what a profile's spectrum is multiplied by to move it earlier.

    The harmonic at half the sampling rate has no phase to turn, and is left alone as PSRCHIVE leaves it.
    """
    harmonics = np.arange(bins // 2 + 1, dtype=np.float32)
    harmonics[2 * harmonics == bins] = 0
    angles = (2 * np.pi * (turns % 1)).astype(np.float32)[..., None] * harmonics
    turn = np.empty(angles.shape, np.complex64)
    turn.real, turn.imag = np.cos(angles), np.sin(angles)
    return turn


def rotate(profiles: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """float32 `profiles` (..., bins), each moved earlier by its share `turns` (...) of the bins."""
    bins = profiles.shape[-1]
    level = profiles.mean(axis=-1, keepdims=True)
    moved = to_profiles(to_spectra(profiles - level) * phasors(turns, bins), bins)
    return (moved + level).astype(np.float32, copy=False)


def flag_missing(cube: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` with zero for each profile that is not wholly finite; those are zeroed in `cube`."""
    with np.errstate(over="ignore", invalid="ignore"):
        missing = ~np.isfinite(cube @ np.ones(cube.shape[-1], np.float32))
    cube[missing] = 0
    return np.where(missing | ~np.isfinite(weights), 0, np.abs(weights)).astype(np.float32)


def fold_recording(
    format: str,
    shape: tuple[int, ...],
    about: Fold,
    load: Callable[[], Fold],
    notes: Sequence[str],
    **facts: Any,
) -> Recording:
    """A file that is one fold. `about` needs no data; facts that are None or empty are left out."""
    known = {"duration_s": about.duration_s, "dm": about.dm, "period_s": about.period_s}
    if about.freq_mhz is not None:
        known |= {"freq_min_mhz": float(about.freq_mhz[0]), "freq_max_mhz": float(about.freq_mhz[-1])}
    known = {name: value for name, value in (known | facts).items() if value not in (None, "")}
    if about.dm and shape[1] > 1 and not about.dedispersed and about.delay_turns() is None:
        notes = [*notes, "It states no period or no frequencies, so it is shown without dedispersion."]
    return Recording("fold", format, shape, lambda _: load(), known, [Item()], notes=notes)
