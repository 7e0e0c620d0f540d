"""Sky models: one main source of a known shape, among faint compact ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_Shape = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]
"""Brightness at places along and across the source's axis, which are in units of its radius."""


@dataclass(frozen=True)
class Sky:
    pixels: np.ndarray
    """Flux per pixel, float32 (size, size). The main source peaks at 1."""
    shape: str


def _blob(along: np.ndarray, across: np.ndarray, length: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * ((along / length) ** 2 + (across / width) ** 2))


def _gaussian(along: np.ndarray, across: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = rng.uniform(0.25, 0.4)
    return _blob(along, across, length, length * rng.uniform(0.6, 1))


def _jet(along: np.ndarray, across: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A core, and on one side a knotted jet that bends, widens and fades."""
    way = np.clip((along + 1) / 2, 0, 1)
    knots = 1 + 0.3 * np.sin(rng.uniform(9, 15) * way + rng.uniform(0, 2 * np.pi))
    spine = across - rng.uniform(-0.4, 0.4) * way**2
    jet = _blob(along - np.clip(along, -1, 1), spine / (1 + 0.7 * way), 0.1, 0.08) * knots * (1 - 0.5 * way)
    return 0.7 * jet + 0.6 * _blob(along + 1, across, 0.1, 0.1)


def _lobes(along: np.ndarray, across: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two lobes with hot spots at their far ends, around a weak core."""
    total = rng.uniform(0.1, 0.4) * _blob(along, across, 0.07, 0.07)
    for side in (-1, 1):
        reach, offset = side * along - rng.uniform(0.7, 0.9), across - rng.uniform(-0.1, 0.1)
        lobe = _blob(reach, offset, 0.22, rng.uniform(0.15, 0.22))
        total += rng.uniform(0.7, 1) * (lobe + 0.5 * _blob(reach - 0.2, offset, 0.08, 0.08))
    return total


def _ring(along: np.ndarray, across: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    radius = np.hypot(along, across / rng.uniform(0.8, 1))
    brighter_side = 1 + rng.uniform(0, 0.35) * np.cos(np.arctan2(across, along) + rng.uniform(0, 2 * np.pi))
    return np.exp(-0.5 * ((radius - 0.8) / rng.uniform(0.09, 0.14)) ** 2) * brighter_side


SHAPES: dict[str, _Shape] = {"gaussian": _gaussian, "jet": _jet, "lobes": _lobes, "ring": _ring}


def draw_sky(rng: np.random.Generator, size: int, shape: str | None = None) -> Sky:
    """A main source near the middle, turned at random, and 3 to 10 faint ones. The shape defaults to any.

    The main source's radius grows as the root of `size`: 11 to 14 pixels at 64, and twice that at 256.
    """
    shape = shape or str(rng.choice(list(SHAPES)))
    rows, columns = np.indices((size, size))
    down, right = (axis - size * rng.uniform(0.42, 0.58) for axis in (rows, columns))
    turned = (right + 1j * down) * np.exp(2j * np.pi * rng.random()) / (rng.uniform(1.4, 1.8) * size**0.5)
    pixels = SHAPES[shape](turned.real, turned.imag, rng)
    pixels /= pixels.max()
    for row, column in rng.uniform(0.06 * size, 0.94 * size, (rng.integers(3, 11), 2)):
        width = rng.uniform(0.7, 1.5)
        pixels += 10 ** rng.uniform(-1.1, -0.4) * _blob(rows - row, columns - column, width, width)
    return Sky(np.where(pixels > 1e-9, pixels, 0).astype(np.float32), shape)
