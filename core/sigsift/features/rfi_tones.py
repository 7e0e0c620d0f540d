"""Periodic interference: lines in the Fourier power along phase."""

from dataclasses import dataclass

import numpy as np

from sigsift.features.levels import middle, ramp, running_median


@dataclass(frozen=True)
class Tone:
    broadband: bool = False
    """Whether it fills more than a few channels."""
    lasting: bool = False
    """Whether it fills more than a few subints."""
    energy: float = 0.0
    """Its mean square over the cube, in units of the noise variance."""
    harmonics: tuple[int, ...] = ()

    @property
    def found(self) -> bool:
        return self.lasting and bool(self.harmonics)


def find_tone(spectra: np.ndarray, scale: np.ndarray, turn: np.ndarray | None) -> Tone:
    """`spectra` (subints, channels, harmonics) are of profiles divided by `scale`, with noise of power 1.

    A tone may keep its phase along the band, along time, both or neither, so each sum is searched.
    `turn` undoes a dedispersion that the file has been through.
    """
    subints, channels, count = spectra.shape
    if count < 9:
        return Tone()
    power = np.square(spectra.real) + np.square(spectra.imag)
    across = np.full(channels, channels**-0.5, np.complex64)
    sums = [across @ spectra]
    if turn is not None:
        sums.append(across @ (spectra * turn))
    sums += [plane.sum(axis=0, keepdims=True) / subints**0.5 for plane in sums]
    sums.append(spectra.sum(axis=0) / subints**0.5)
    found = [_lines(power.reshape(-1, count)), *(_lines(np.abs(plane) ** 2) for plane in sums)]
    certainty, harmonics = max(found, key=lambda lines: lines[0])
    if certainty < 0.5:
        return Tone()
    mean = power.mean(axis=(0, 1))
    floor = middle(mean)
    if (mean - floor).sum() > 0.5 * floor * count and _is_red(mean - floor, harmonics):
        return Tone()
    excess = power[..., harmonics].sum(axis=2) - len(harmonics) * floor
    return Tone(
        _occupancy(excess.mean(axis=0), len(harmonics) / subints) > 0.18,
        _occupancy(excess.mean(axis=1), len(harmonics) / channels) > 0.25,
        max(float((excess * scale**2).mean()) / (count - 1), 1e-4),
        tuple(harmonics.tolist()),
    )


def _lines(power: np.ndarray) -> tuple[float, np.ndarray]:
    """How surely the mean of (spectra, harmonics) is noise plus lines, and where the lines are."""
    mean = power.mean(axis=0).astype(np.float64)
    mean[0] = mean[1]
    mean[-1] = min(mean[-1], mean[-2] * 4)
    # The cube root of a mean of n exponential values is nearly Gaussian, with deviation 1 / (3 sqrt n).
    error = 1 / (3 * np.sqrt(len(power)))
    floor = max(min(middle(mean), 1.0), 1e-6) if len(power) > 4 else 1.0
    smooth = np.maximum(running_median(mean, 9), floor)
    sigmas = (np.cbrt(mean / smooth) - 1) / (error + 0.004)
    sigmas[:2] = 0
    if mean[2] > 4 * mean[1]:
        sigmas[2] = (np.cbrt(mean[2] / max(mean[1], floor)) - 1) / (error + 0.004)
    harmonics = np.flatnonzero(sigmas > 3.5)
    if sigmas.max() < 4.5:
        return 0.0, harmonics
    # Spikes and ripples raise whole ranges of harmonics, among which some stand out by chance.
    in_lines = (mean - smooth)[harmonics].sum()
    beyond_noise = (mean - floor)[mean > floor * (1 + 2.5 * error) ** 3].sum()
    return ramp(sigmas.max(), 4.5, 5.5) * ramp(in_lines / beyond_noise, 0.45, 0.65), harmonics


def _is_red(excess: np.ndarray, harmonics: np.ndarray) -> bool:
    """Red noise passes for lines by chance, and where fitting the pulse has emptied its first harmonic.

    A tone between two harmonics leaves four fifths of its power in them.
    """
    if harmonics[:3].tolist() == [2, 3, 4]:
        return bool(np.sort(excess[harmonics])[-2:].sum() < 0.7 * excess.sum())
    return bool(excess[harmonics].sum() < 0.4 * excess.sum())


def _occupancy(excess: np.ndarray, variance: float) -> float:
    """The share of places that hold the excess; 1 where it is too faint to tell."""
    scatter = max(float(excess.var()) - 1.5 * variance, 0)
    mean = max(float(excess.mean()), np.sqrt(variance / len(excess)))
    return mean**2 / (mean**2 + scatter)
