"""Periodic interference: lines in the Fourier power along phase."""

import math
from dataclasses import dataclass

import numpy as np

from sigsift.features.levels import middle, ramp, running_median
from sigsift.readers.folding import to_spectra
from sigsift.views.fold_spectra import sum_of_channels, sum_of_subints
from sigsift.views.medians import mean

_FAINTEST = 4.5
"""In sigmas: the faintest line that counts."""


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


def find_tone(values: np.ndarray, scale: np.ndarray, turn: np.ndarray | None) -> Tone:
    """`values` (subints, channels, bins) are a residual, whose profiles count as if divided by `scale`.

    A tone may keep its phase along the band, along time, both or neither, so each sum is searched.
    `turn` undoes a dedispersion that the file has been through.
    """
    subints, channels, bins = values.shape
    if bins < 16:
        return Tone()
    spectra, weights = to_spectra(values), 1 / scale
    aligned = [spectra] if turn is None else [spectra, spectra * turn]
    sums = [sum_of_channels(each, weights / channels**0.5) for each in aligned]
    sums += [plane.sum(axis=0, keepdims=True) / subints**0.5 for plane in sums]
    sums.append(sum_of_subints(spectra, weights / subints**0.5))
    squares = np.square(spectra.view(np.float32), out=spectra.view(np.float32))
    power = _paired((weights**2).ravel() @ squares.reshape(weights.size, -1)) / weights.size
    found = [_lines(power, weights.size)]
    found += [_lines(_paired(mean(np.square(plane.view(np.float32)), 0)), len(plane)) for plane in sums]
    certainty, harmonics = max(found, key=lambda lines: lines[0])
    if certainty < 0.5:
        return Tone()
    floor = middle(power)
    if (power - floor).sum() > 0.5 * floor * len(power) and _is_red(power - floor, harmonics):
        return Tone()
    chosen = np.zeros((len(power), 2), np.float32)
    chosen[harmonics] = 1
    excess = (squares @ chosen.ravel()) * weights**2 - len(harmonics) * floor
    return Tone(
        _occupancy(mean(excess, 0), len(harmonics) / subints) > 0.18,
        _occupancy(mean(excess, 1), len(harmonics) / channels) > 0.25,
        max(float(mean(excess * scale**2)) / (len(power) - 1), 1e-4),
        tuple(harmonics.tolist()),
    )


def remove_tone(values: np.ndarray, tone: Tone) -> np.ndarray:
    """`values` (..., bins) without the tone's harmonics."""
    bins = values.shape[-1]
    harmonics = np.array(tone.harmonics)[:, None]
    angles = 2 * np.pi * harmonics * np.arange(bins) / bins
    lengths = np.sqrt(np.where(2 * harmonics == bins, bins, bins / 2))
    waves = np.concatenate([np.cos(angles) / lengths, np.sin(angles) / lengths], dtype=np.float32)
    profiles = values.reshape(-1, bins)
    return (profiles - profiles @ waves.T @ waves).reshape(values.shape)


def _paired(squares: np.ndarray) -> np.ndarray:
    """The power in each harmonic, from the squares of its two parts."""
    return squares[::2] + squares[1::2]


def _lines(power: np.ndarray, count: int) -> tuple[float, np.ndarray]:
    """How surely `power`, the mean of `count` spectra, is noise plus lines; and where the lines are."""
    power = power.astype(np.float64)
    power[0] = power[1]
    power[-1] = min(power[-1], power[-2] * 4)
    # The cube root of a mean of n exponential values is nearly Gaussian, with deviation 1 / (3 sqrt n).
    error = 1 / (3 * math.sqrt(count))
    sigma = error + 0.004
    floor = max(min(middle(power), 1.0), 1e-6) if count > 4 else 1.0
    if power[2:].max() < floor * (1 + _FAINTEST * sigma) ** 3:
        return 0.0, np.zeros(0, int)
    smooth = np.maximum(running_median(power, 9), floor)
    sigmas = (np.cbrt(power / smooth) - 1) / sigma
    sigmas[:2] = 0
    if power[2] > 4 * power[1]:
        sigmas[2] = (math.cbrt(power[2] / max(power[1], floor)) - 1) / sigma
    (harmonics,) = (sigmas > 3.5).nonzero()
    if not (height := ramp(sigmas.max(), _FAINTEST, _FAINTEST + 1)):
        return 0.0, harmonics
    # Spikes and ripples raise whole ranges of harmonics, among which some stand out by chance.
    in_lines = (power - smooth)[harmonics].sum()
    beyond_noise = (power - floor)[power > floor * (1 + 2.5 * error) ** 3].sum()
    return height * ramp(in_lines / beyond_noise, 0.45, 0.65), harmonics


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
    level = max(float(mean(excess)), math.sqrt(variance / len(excess)))
    return level**2 / (level**2 + scatter)
