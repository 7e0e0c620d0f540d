"""Narrow rises in a curve whose smoothness and scatter are unknown, such as transmitters in a bandpass.

The curve is a Gaussian process, fitted without its outliers. A smooth bandpass then gives away faint
lines, and a ragged one raises no false alarms.
"""

import numpy as np
from scipy import ndimage

_SIGMAS = 5.0
_STRETCH = 64
_MARGIN = 8
_LENGTHS = (2.0, 4.0, 9.0, 25.0)
"""In points: the correlation lengths that are tried."""
_SIZES = np.geomspace(0.3, 1e4, 14)
"""In errors: the sizes that are tried for the smooth part. Those for the scatter lie twice as close."""
_SCATTERS = np.geomspace(1, 1e4, 33)
_ROLL_OFF = np.array([1.0, 2.5, 6.0])
"""In points: how quickly the curve may fall away at its ends."""


def bumps(
    curve: np.ndarray, place: np.ndarray, error: float, floor: float, suspect: np.ndarray | None = None
) -> np.ndarray:
    """How far each point rises above the smooth curve; 0 where chance or `floor` explains it.

    `place` is each point's whole-numbered position, and `error` the least scatter that a point can have.
    `suspect` points play no part in the smooth curve, and need less of a rise.
    """
    suspect = np.zeros(len(curve), bool) if suspect is None else suspect
    heights = np.zeros(len(curve))
    if len(curve) < 6:
        return heights
    for own in np.array_split(np.arange(len(curve)), -(-len(curve) // _STRETCH)):
        part = slice(max(own[0] - _MARGIN, 0), own[-1] + 1 + _MARGIN)
        values = (curve[part] - np.median(curve[part])) / error
        heights[own] = error * _in_stretch(values, place[part], suspect[part])[own - part.start]
    return np.where(heights > floor, heights, 0)


def _in_stretch(curve: np.ndarray, place: np.ndarray, suspect: np.ndarray) -> np.ndarray:
    """`curve` is in units of its error."""
    rise = curve - ndimage.median_filter(curve, 9, mode="mirror")
    odd = suspect | (rise > max(3, np.quantile(rise, 0.7)))
    for _ in range(3):
        covariance = _likeliest_covariance(curve, place, ~odd)
        before, odd = odd, _outliers(curve, np.linalg.inv(covariance), suspect)
        if (odd == before).all():
            break
    heights = np.zeros(len(curve))
    if odd.any():
        weights = np.linalg.solve(covariance[~odd][:, ~odd], covariance[~odd][:, odd])
        rise = curve[odd] - curve[~odd] @ weights
        doubt = np.sqrt(np.abs(covariance.diagonal()[odd] - (weights * covariance[~odd][:, odd]).sum(axis=0)))
        after = np.searchsorted(place[~odd], place[odd])
        sides = curve[~odd][np.clip([after - 1, after], 0, (~odd).sum() - 1)]
        # The top of a step also stands above the smooth curve, but not above both of its sides.
        stands = (curve[odd] - sides.max(axis=0) > rise / 2) | (rise > np.ptp(sides, axis=0))
        heights[odd] = rise * (stands & (rise > 2.5 * doubt))
    return heights


def _likeliest_covariance(curve: np.ndarray, place: np.ndarray, kept: np.ndarray) -> np.ndarray:
    ends = np.exp(-np.vstack([place - place[0], place[-1] - place])[:, None] / _ROLL_OFF[:, None])
    ends = ends.reshape(-1, len(place))
    smooth = np.exp(-0.5 * ((place[:, None] - place) / np.array(_LENGTHS)[:, None, None]) ** 2) + 1
    kernels = np.concatenate([smooth + 0.01 * ends.T @ ends, smooth + 3 * ends.T @ ends])
    strengths, modes = np.linalg.eigh(kernels[:, kept][:, :, kept])
    variances = _SIZES[:, None, None, None] ** 2 * np.maximum(strengths, 0) + _SCATTERS[:, None, None] ** 2
    cost = ((curve[kept] @ modes) ** 2 / variances + np.log(variances)).sum(axis=-1)
    size, scatter, kernel = np.unravel_index(cost.argmin(), cost.shape)
    return _SIZES[size] ** 2 * kernels[kernel] + _SCATTERS[scatter] ** 2 * np.eye(len(place))


def _outliers(curve: np.ndarray, precision: np.ndarray, suspect: np.ndarray) -> np.ndarray:
    """Takes out the most significant block of points until none is left. Rises go before dips."""
    count = len(curve)
    index = np.arange(count)
    widths = np.arange(1, max(3, count // 6) + 1)
    blocks = np.vstack([(index - index[: count - width + 1, None]) // width == 0 for width in widths])
    odd, block = np.zeros(count, bool), suspect
    while (odd := odd | block).sum() < 0.4 * count:
        precision = precision - precision[:, block] @ np.linalg.solve(
            precision[block][:, block], precision[block]
        )
        rows = blocks[~(blocks & odd).any(axis=1)]
        moved = rows @ precision
        sigmas = moved @ curve / np.sqrt(np.maximum((moved * rows).sum(axis=1), 1e-12))
        sigmas = np.maximum(sigmas, -0.75 * sigmas) - 0.15 * (rows.sum(axis=1) - 1)
        if sigmas.max() < _SIGMAS:
            break
        block = rows[sigmas.argmax()]
    return odd
