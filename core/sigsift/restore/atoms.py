"""Round Gaussians of many widths, from which a sky is built, and how alike the data find any two."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import fft

ATOM = np.dtype([("scale", "i8"), ("row", "i8"), ("column", "i8")])
_NARROWEST = 0.7
_WIDEST = 1 / 8
"""Sigma as a share of the image's side."""


def widths_for(shape: tuple[int, ...]) -> np.ndarray:
    """Sigmas in pixels: a point, then steps of root 2, or of 2 in an image whose tables would be large."""
    step = 0.5 if np.prod(shape) <= 600**2 else 1
    return np.r_[
        0, _NARROWEST * 2 ** np.arange(0, min(np.log2(_WIDEST * min(shape) / _NARROWEST), 5.6), step)
    ]


def _profiles(offsets: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian along one axis, of unit sum. Its far tails are cut, as tiny floats are slow."""
    if not width:
        return (offsets == 0).astype(np.float32)
    near = np.arange(-round(6 * width), round(6 * width) + 1)
    values = np.exp(-0.5 * np.minimum((offsets / width) ** 2, 40)) / np.exp(-0.5 * (near / width) ** 2).sum()
    return np.where(np.abs(offsets) < 6 * width, values, 0).astype(np.float32)


@dataclass(frozen=True)
class Dictionary:
    """Atoms of unit flux. Wide ones stand on a coarser lattice."""

    shape: tuple[int, ...]

    @cached_property
    def widths(self) -> np.ndarray:
        return widths_for(self.shape)

    @cached_property
    def strides(self) -> np.ndarray:
        return np.maximum(self.widths / 1.3, 1).astype(int)

    @cached_property
    def _axes(self) -> list[np.ndarray]:
        """For each axis, (scales, centres, pixels): views of one profile for each scale."""
        profiles = [np.stack([_profiles(np.arange(1 - n, n), w) for w in self.widths]) for n in self.shape]
        windows = np.lib.stride_tricks.sliding_window_view
        return [windows(rows, n, axis=1)[:, ::-1] for rows, n in zip(profiles, self.shape, strict=True)]

    @cached_property
    def _lattices(self) -> list[list[np.ndarray]]:
        return [[axis[s, ::stride].copy() for axis in self._axes] for s, stride in enumerate(self.strides)]

    def correlate(self, image: np.ndarray) -> list[np.ndarray]:
        """For each scale, the image's product with the atom at every place of its lattice."""
        return [image, *(down @ image @ across.T for down, across in self._lattices[1:])]

    def factors(self, atoms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(atoms, rows) and (atoms, columns), whose outer products are the atoms."""
        down, across = self._axes
        return down[atoms["scale"], atoms["row"]], across[atoms["scale"], atoms["column"]]


@dataclass(frozen=True)
class Overlaps:
    """Products of atoms under a shift-invariant weighting, looked up by their offset."""

    widths: np.ndarray
    power: np.ndarray
    """The weighting's real spectrum, as `rfft2` lays it out for `grid`."""
    grid: tuple[int, ...]
    _made: set[int] = field(default_factory=set)

    @cached_property
    def _spectra(self) -> list[np.ndarray]:
        offsets = [fft.fftfreq(n, 1 / n) for n in self.grid]
        spectra = [fft.fft([_profiles(along, width) for width in self.widths]).real for along in offsets]
        down, across = (np.where(part > 1e-5, part, 0) for part in spectra)
        return [down, across[:, : self.power.shape[1]]]

    @cached_property
    def norms(self) -> np.ndarray:
        """Of an atom of each scale."""
        down, across = self._spectra
        mirrored = np.where(2 * np.arange(across.shape[1]) % self.grid[1], 2, 1)
        squares = ((down**2 @ self.power) * across**2 * mirrored).sum(axis=1) / np.prod(self.grid)
        return np.sqrt(np.maximum(squares, 1e-30))

    @cached_property
    def _tables(self) -> np.ndarray:
        """One for each pair of scales. Memory is touched only as they are filled."""
        count = len(self.widths)
        return np.empty((count * (count + 1) // 2, *self.grid), np.float32)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(first, second) products of atoms that are scaled to a norm of 1."""
        wide, narrow = (pick.outer(first["scale"], second["scale"]) for pick in (np.maximum, np.minimum))
        down, across = self._spectra
        for a in np.unique(first["scale"]):
            for b in np.unique(second["scale"]):
                if (pair := max(a, b) * (max(a, b) + 1) // 2 + min(a, b)) not in self._made:
                    kept = np.count_nonzero(across[max(a, b)])
                    both = np.outer(down[a] * down[b], across[a, :kept] * across[b, :kept])
                    spectrum = self.power[:, :kept] * both / float(self.norms[a] * self.norms[b])
                    self._tables[pair] = fft.irfft(fft.ifft(spectrum, axis=0), self.grid[1])
                    self._made.add(pair)
        offsets = (np.subtract.outer(first[axis], second[axis]) for axis in ("row", "column"))
        return self._tables[wide * (wide + 1) // 2 + narrow, *offsets]
