"""Sorts a residual's excess power by its extent: along time, along the band, both, or neither.

Energies are mean squares over the whole cube, in units of the noise variance.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigsift.features.levels import log_variance_error, middle, quantile, ramp, spread
from sigsift.features.residual import mean_square
from sigsift.features.rfi_strong import drowned, fill
from sigsift.views.medians import mean, steps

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


def find_shapes(
    values: np.ndarray, power: np.ndarray, offsets: np.ndarray, aligned: np.ndarray | None, toned: bool
) -> Shapes:
    """`values` (subints, channels, bins) are a residual, with its `power` and its `baseline_offsets`.

    `aligned` is the same with the file's dedispersion undone, if it had any. `toned` says that a broadband
    tone was taken out, whose overtones are then what all lines have in common.
    """
    subints, channels, bins = values.shape
    scale = 1 / np.sqrt(np.maximum(power, 1))
    excess = np.where(power > 0, power - 1, 0) + _OFFSET_WEIGHT * np.minimum(offsets, _OFFSET_CAP) ** 2
    # Linear near the noise, and an amplitude above it, so that one loud cell does not rule its line.
    level = excess / np.sqrt(1 + np.abs(excess)) + np.minimum(offsets, 3)
    # Neighbouring bins may be correlated, which widens the scatter of every variance.
    error = log_variance_error(bins)
    error = min(max(spread(steps(power.T if channels > 1 else power)) / 1.5, error), 1.6 * error)
    views = [_coherent_lines(view, scale, error) for view in (values, aligned) if view is not None]
    across = max(views, key=lambda lines: lines.energy.sum())
    along = _coherent_lines(values.transpose(1, 0, 2), scale.T, error)
    shared, lasting = (_above_usual(lines.energy) if toned else lines.energy for lines in (across, along))
    if toned:
        excess, level = excess - max(middle(excess), 0), level - max(middle(level), 0)
    rows = np.maximum(shared, _noisy_lines(level, excess, error)) * (subints > 1)
    columns = np.maximum(lasting, _noisy_lines(level.T, excess.T, error)) * (channels > 1)
    # Where lines cross, the brighter one owns the cell.
    if rows.any() and columns.any():
        rows *= rows > _borrowed(excess, columns > rows.max())
        columns *= columns > _borrowed(excess.T, rows > columns.max())
    spots = _spots(values, excess, offsets, (rows == 0)[:, None] & (columns == 0), error)
    return Shapes(
        float(mean(columns)),
        float(mean(rows)),
        spots,
        # Interference in every profile is taken for the noise, except that channels share it.
        max(ramp(middle(shared), 0.45, 0.7), drowned(values, power, offsets)),
        _typical(along.fill, columns),
        _typical(across.fill, rows),
        _typical(across.reach, rows),
        min(1.0, float(shared.sum() / max(rows.sum(), 1e-9))),
    )


def _above_usual(energy: np.ndarray) -> np.ndarray:
    return np.maximum(energy - 2 * quantile(energy, 0.75), 0)


def _typical(values: np.ndarray, energy: np.ndarray) -> float:
    """The geometric mean over lines, weighted by their amplitudes; 1 where there are none."""
    if not np.count_nonzero(energy):
        return 1.0
    weights = np.sqrt(energy)
    return math.exp(weights @ np.log(values) / weights.sum())


def _coherent_lines(values: np.ndarray, scale: np.ndarray, error: float) -> _Lines:
    """For each index of the first axis, a profile that most of the second axis shares."""
    _, across, bins = values.shape
    sums = (scale[:, None] @ values)[:, 0] / math.sqrt(across)
    power = mean_square(sums)
    (found,) = ((power > (1 + 5 * error / 3) ** 3) | (np.abs(sums).max(axis=1) > 5.6)).nonzero()
    energy, fills, reach = np.zeros(len(values)), np.full(len(values), 1 / 3), np.ones(len(values))
    if len(found):
        shapes = sums[found]
        shapes *= np.abs(shapes) > np.where(power[found] > 2, 0, 2)[:, None]
        shapes /= np.maximum(np.sqrt(np.vecdot(shapes, shapes)), 1e-9)[:, None]
        heights = (values[found] @ shapes[..., None])[..., 0]
        shared = np.maximum(mean(heights, 1), 0) ** 2
        occupancy = shared / (shared + np.maximum(_variance(heights) - 1, 1e-9))
        broad = occupancy > _LINE_OCCUPANCY
        fills[found], reach[found] = np.maximum(fill(shapes), 1 / bins), np.where(broad, occupancy, 1)
        # One bright spot does not hide a line that runs through it.
        typical = quantile(heights, axis=1)
        through = np.where(typical > 8 / math.sqrt(across), typical**2, 0)
        energy[found] = np.where(broad, np.maximum(mean_square(heights) - 1, shared), through) / bins
    return _Lines(energy, fills, reach)


def _variance(rows: np.ndarray) -> np.ndarray:
    return mean_square(rows - mean(rows, 1)[:, None])


def _noisy_lines(level: np.ndarray, excess: np.ndarray, error: float) -> np.ndarray:
    """For each row, its energy if its power is raised along much of its length."""
    level = level - np.maximum(quantile(level, 0.3), 0)
    height = mean(level, 1)
    scatter = max(error / math.sqrt(level.shape[1]), min(spread(steps(height)) / math.sqrt(2), 0.15))
    energy = np.zeros(len(level))
    (raised,) = (height > min(middle(height), error) + 5 * scatter + 0.15).nonzero()
    if len(raised):
        level, excess, shared = level[raised], excess[raised], height[raised] ** 2
        broad = shared > _LINE_OCCUPANCY * (shared + np.maximum(_variance(level) - error**2, 0))
        through = np.where(quantile(level, axis=1) > 7 * scatter + 0.3, quantile(excess, axis=1), 0)
        energy[raised] = np.maximum(np.where(broad, mean(excess, 1), through), 0)
    return energy


def _borrowed(excess: np.ndarray, crossing: np.ndarray) -> np.ndarray:
    """The energy that each row owes to brighter columns, where they are few."""
    return 1.2 * (excess @ crossing) / len(crossing) * (mean(crossing) > _LINE_OCCUPANCY / 2)


@functools.lru_cache(4)
def _bumps(bins: int) -> np.ndarray:
    """(bins, bins / 3): a Gaussian of unit length at every third bin."""
    distance = (np.arange(bins)[:, None] - np.arange(0, bins, 3) + bins // 2) % bins - bins // 2
    kernel = np.exp(-0.5 * (distance / 2.0) ** 2).astype(np.float32)
    return kernel / np.linalg.norm(kernel[:, 0])


def _spots(
    values: np.ndarray, excess: np.ndarray, offsets: np.ndarray, free: np.ndarray, error: float
) -> float:
    """The energy of cells outside all lines that are noisy, raised, or hold a narrow or a broad peak."""
    bins = values.shape[2]
    # The largest of n Gaussian values is near sqrt(2 ln n); the margin makes false spots rare.
    limit = math.sqrt(2 * math.log(values.size)) + 1.1
    found = (offsets > 0) | (excess > (1 + limit * error / 3) ** 3 - 1)
    smooth = (values.reshape(-1, bins) @ _bumps(bins)).reshape(*free.shape, -1)
    broad = limit * max(1, spread(smooth.ravel()[:: 1 + smooth.size // 4001]))
    smooth[~free] = 0
    threes = smooth[:, :-2] + smooth[:, 1:-1]
    threes += smooth[:, 2:]
    _mark(found, np.abs(values) > limit)
    _mark(found, smooth > broad)
    _mark(found[:, 1:-1], threes > broad * 3**0.5)
    return float(np.maximum(excess[found & free], limit**2 / bins).sum()) / free.size


def _mark(found: np.ndarray, peaks: np.ndarray) -> None:
    """As `found |= peaks.any(axis=2)`, but quicker where they are rare."""
    found.flat[peaks.ravel().nonzero()[0] // peaks.shape[2]] = True
