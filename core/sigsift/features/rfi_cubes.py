"""Any fold as cubes that are small enough to measure quickly."""

from dataclasses import replace

import numpy as np

from sigsift.signals import Fold
from sigsift.views.resample import resize

_MOST_SUBINTS, _MOST_BINS, _LARGE = 64, 256, 2**22


def cubes_of(fold: Fold) -> list[Fold]:
    """The fold's cube, or else its phase-time and phase-frequency planes as one cube each."""
    if fold.cube is not None:
        return [_shrunk(fold)]
    assert fold.planes is not None
    by_time, by_band = fold.planes
    return [_shrunk(_as_cube(plane)) for plane in (by_time[:, None], by_band[None])]


def _as_cube(plane: np.ndarray) -> Fold:
    weights = np.isfinite(plane).all(axis=2).astype(np.float32)
    return Fold(np.nan_to_num(plane).astype(np.float32), weights, dedispersed=True)


def _shrunk(fold: Fold) -> Fold:
    """Large cubes with bins, then subints, averaged. Channels stay, as each has its own delay."""
    assert fold.cube is not None and fold.weights is not None
    cube, weights = fold.cube, fold.weights
    subints, channels, bins = cube.shape
    group = -(-bins // (_MOST_BINS if cube.size <= _LARGE else _MOST_BINS // 2))
    if group > 1:
        kept = bins // group * group
        cube = cube[..., :kept].reshape(subints, channels, -1, group) @ np.full(group, 1 / group, np.float32)
        fold = replace(fold, turns=fold.turns * kept / bins)
    group = -(-subints // _MOST_SUBINTS)
    if group > 1:
        shape = (subints // group, channels, cube.shape[2])
        wanted = (weights > 0)[: shape[0] * group]
        cube = resize(cube[: shape[0] * group] * wanted[..., None], shape)
        # Averages of fewer subints would be noisier than the rest, and look like interference.
        weights = (resize(wanted, shape[:2]) > 0.999).astype(np.float32)
    return fold if cube is fold.cube else replace(fold, cube=cube, weights=weights)
