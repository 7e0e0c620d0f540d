"""Sorts a residual's excess power by its extent: along time, along the band, both, or neither.

Energies are mean squares over the whole cube, in units of the noise variance.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigsift.features.levels import log_variance_error, middle, quantile, ramp, spread
from sigsift.features.residual import mean_square
from sigsift.features.rfi_strong import drowned, fill

_LINE_OCCUPANCY = 0.4
"""An event that fills this much of a subint or a channel is a line; a smaller one is a spot."""
_OFFSET_WEIGHT = 0.1
"""A raised baseline is invisible in the usual pictures, so it counts for less than a ripple."""
_OFFSET_CAP = 8.0


@dataclass(frozen=True)
class Shapes:
    narrowband: float
    impulsive: float
    spots: float
    drowned: float
    """0 to 1: that a large area is far above the noise."""
    narrowband_fill: float
    """This and the next: the `fill` along phase of the lines of that kind."""
    impulsive_fill: float
    reach: float
    """The share of the band that holds the impulsive energy."""
    coherent: float
    """The share of the impulsive energy that has the same shape in every channel."""


class _Lines(NamedTuple):
    """For each line: its energy, its `fill` along phase, and the share of its length that it occupies."""

    energy: np.ndarray
    fill: np.ndarray
    reach: np.ndarray


def find_shapes(values: np.ndarray, offsets: np.ndarray, aligned: np.ndarray | None, toned: bool) -> Shapes:
    """`values` (subints, channels, bins) are a residual, and `offsets` its `baseline_offsets`.

    `aligned` is the same with the file's dedispersion undone, if it had any. `toned` says that a broadband
    tone was taken out, whose overtones are then what all lines have in common.
    """
    subints, channels, bins = values.shape
    power = mean_square(values)
    scale = 1 / np.sqrt(np.maximum(power, 1))
    excess = np.where(power > 0, power - 1, 0) + _OFFSET_WEIGHT * np.minimum(offsets, _OFFSET_CAP) ** 2
    # Linear near the noise, and an amplitude above it, so that one loud cell does not rule its line.
    level = excess / np.sqrt(1 + np.abs(excess)) + np.minimum(offsets, 3)
    # Neighbouring bins may be correlated, which widens the scatter of every variance.
    error = log_variance_error(bins)
    error = float(np.clip(spread(np.diff(power, axis=int(channels > 1))) / 1.5, error, 1.6 * error))
    views = [_coherent_lines(view, scale, error) for view in (values, aligned) if view is not None]
    across = max(views, key=lambda lines: lines.energy.sum())
    along = _coherent_lines(values.transpose(1, 0, 2), scale.T, error)
    shared, lasting = (_above_usual(lines.energy) if toned else lines.energy for lines in (across, along))
    if toned:
        excess, level = excess - max(middle(excess), 0), level - max(middle(level), 0)
    rows = np.maximum(shared, _noisy_lines(level, excess, error)) * (subints > 1)
    columns = np.maximum(lasting, _noisy_lines(level.T, excess.T, error)) * (channels > 1)
    # Where lines cross, the brighter one owns the cell.
    rows *= (rows > 0) & (rows > _borrowed(excess, columns > rows.max()))
    columns *= (columns > 0) & (columns > _borrowed(excess.T, rows > columns.max()))
    free = np.outer(rows == 0, columns == 0)
    top = np.maximum.reduceat(np.abs(values).ravel(), np.arange(0, values.size, bins)).reshape(power.shape)
    spots = _spots(values, top, excess, offsets, free, error)
    return Shapes(
        float(columns.mean()),
        float(rows.mean()),
        spots,
        # Interference in every profile is taken for the noise, except that channels share it.
        max(ramp(middle(shared), 0.45, 0.7), drowned(values, power, offsets)),
        _typical(along.fill, columns),
        _typical(across.fill, rows),
        _typical(across.reach, rows),
        min(1.0, float(shared.sum() / max(rows.sum(), 1e-9))),
    )


def _above_usual(energy: np.ndarray) -> np.ndarray:
    return np.maximum(energy - 2 * np.quantile(energy, 0.75), 0)


def _typical(values: np.ndarray, energy: np.ndarray) -> float:
    """The geometric mean over lines, weighted by their amplitudes; 1 where there are none."""
    weights = np.sqrt(energy)
    return float(np.exp(weights @ np.log(values) / max(weights.sum(), 1e-12)))


def _coherent_lines(values: np.ndarray, scale: np.ndarray, error: float) -> _Lines:
    """For each index of the first axis, a profile that most of the second axis shares."""
    _, across, bins = values.shape
    sums = (scale[:, None] @ values)[:, 0] / np.float32(np.sqrt(across))
    power = mean_square(sums)
    sigmas = np.maximum((np.cbrt(power) - 1) * 3 / error, np.abs(sums).max(axis=1) - 0.6)
    energy, fills, reach = np.zeros(len(values)), np.full(len(values), 1 / 3), np.ones(len(values))
    found = np.flatnonzero(sigmas > 5)
    if len(found):
        shapes = sums[found] * (np.abs(sums[found]) > np.where(power[found] > 2, 0, 2)[:, None])
        shapes /= np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-9)
        heights = (values[found] @ shapes[..., None])[..., 0]
        mean = np.maximum(heights.mean(axis=1), 0)
        occupancy = mean**2 / (mean**2 + np.maximum(heights.var(axis=1) - 1, 1e-9))
        broad = occupancy > _LINE_OCCUPANCY
        fills[found], reach[found] = np.maximum(fill(shapes), 1 / bins), np.where(broad, occupancy, 1)
        # One bright spot does not hide a line that runs through it.
        typical = np.maximum(quantile(heights.T), 0)
        through = np.where(typical * np.sqrt(across) > 8, typical**2, 0)
        energy[found] = np.where(broad, np.maximum(mean_square(heights) - 1, mean**2), through) / bins
    return _Lines(energy, fills, reach)


def _noisy_lines(level: np.ndarray, excess: np.ndarray, error: float) -> np.ndarray:
    """For each row, its energy if its power is raised along much of its length."""
    across = level.shape[1]
    level = level - np.maximum(quantile(level, 0.3), 0)
    mean = level.mean(axis=1)
    usual = min(middle(mean), error)
    scatter = max(error / np.sqrt(across), min(spread(np.diff(mean)) / np.sqrt(2), 0.15))
    broad = mean**2 > _LINE_OCCUPANCY * (mean**2 + np.maximum(level.var(axis=1) - error**2, 0))
    raised = mean - usual > 5 * scatter + 0.15
    typical = quantile(excess.T)
    through = np.where(quantile(level.T) > 7 * scatter + 0.3, typical, 0)
    return np.maximum(np.where(broad, excess.mean(axis=1), through), 0) * raised


def _borrowed(excess: np.ndarray, crossing: np.ndarray) -> np.ndarray:
    """The energy that each row owes to brighter columns, where they are few."""
    return 1.2 * (excess @ crossing) / len(crossing) * (crossing.mean() > _LINE_OCCUPANCY / 2)


@functools.lru_cache(4)
def _bumps(bins: int) -> np.ndarray:
    """(bins, bins / 3): a Gaussian of unit length at every third bin."""
    distance = (np.arange(bins)[:, None] - np.arange(0, bins, 3) + bins // 2) % bins - bins // 2
    kernel = np.exp(-0.5 * (distance / 2.0) ** 2).astype(np.float32)
    return kernel / np.linalg.norm(kernel[:, 0])


def _spots(
    values: np.ndarray,
    top: np.ndarray,
    excess: np.ndarray,
    offsets: np.ndarray,
    free: np.ndarray,
    error: float,
) -> float:
    """The energy of cells outside all lines that are noisy, raised, or hold a narrow or a broad peak."""
    bins = values.shape[2]
    # The largest of n Gaussian values is near sqrt(2 ln n); the margin makes false spots rare.
    limit = float(np.sqrt(2 * np.log(values.size))) + 1.1
    found = (top > limit) | (offsets > 0) | ((np.cbrt(1 + excess) - 1) * 3 / error > limit)
    smooth = (values.reshape(-1, bins) @ _bumps(bins)).reshape(*top.shape, -1)
    smooth /= max(1, spread(smooth.ravel()[:: 1 + smooth.size // 4001]))
    found.flat[np.flatnonzero(smooth > limit) // smooth.shape[2]] = True
    smooth *= free[..., None]
    threes = smooth[:, :-2] + smooth[:, 1:-1] + smooth[:, 2:]
    found[:, 1:-1].flat[np.flatnonzero(threes > limit * 3**0.5) // smooth.shape[2]] = True
    return float(np.maximum(excess, limit**2 / bins)[found & free].sum()) / top.size
