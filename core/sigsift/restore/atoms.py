"""Round Gaussians of many widths, from which a sky is built, and how alike the data find any two.

A list of atoms is an integer array (atoms, 3) of scale, row and column.
"""

import itertools
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import fft

_NARROWEST = 0.7
_WIDEST = 1 / 12
"""Sigma as a share of the image's side."""
_NARROW = 3
"""The widest sigma that the edge may cut. Overlaps ignore the cut, which a wide atom cannot afford."""
_LARGE = 600**2
"""Pixels above which widths double at each scale, as the tables of overlaps grow large."""


def _profile(offsets: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian along one axis, of unit sum. Its far tails are cut, as tiny floats are slow."""
    if not width:
        return (offsets == 0).astype(np.float32)
    values = np.exp(-0.5 * np.minimum((offsets / width) ** 2, 40)) * (np.abs(offsets) < 5.5 * width)
    return (values / values.sum()).astype(np.float32)


@dataclass(frozen=True)
class Dictionary:
    """Atoms of unit flux."""

    shape: tuple[int, ...]

    @cached_property
    def widths(self) -> np.ndarray:
        """Sigmas in pixels: a point, then steps of root 2."""
        octaves = min(np.log2(_WIDEST * min(self.shape) / _NARROWEST), 5.1)
        return np.r_[0, _NARROWEST * 2 ** np.arange(0, octaves, 0.5 if np.prod(self.shape) <= _LARGE else 1)]

    @cached_property
    def _margins(self) -> np.ndarray:
        return np.ceil(np.where(self.widths <= _NARROW, 1.2, 3.3) * self.widths).astype(int)

    @cached_property
    def lattices(self) -> list[list[np.ndarray]]:
        """For each scale, rows and columns close enough for its atoms to add up to a smooth sheet."""
        return [
            [np.arange(margin, n - margin, max(1, round(1.2 * width))) for n in self.shape]
            for width, margin in zip(self.widths, self._margins, strict=True)
        ]

    @cached_property
    def _axes(self) -> list[np.ndarray]:
        """For each axis, (scales, centres, pixels): views of one profile for each scale."""
        profiles = [np.stack([_profile(np.arange(1 - n, n), w) for w in self.widths]) for n in self.shape]
        windows = np.lib.stride_tricks.sliding_window_view
        return [windows(rows, n, axis=1)[:, ::-1] for rows, n in zip(profiles, self.shape, strict=True)]

    @cached_property
    def _on_lattices(self) -> list[list[np.ndarray]]:
        return [
            [axis[scale, places] for axis, places in zip(self._axes, lattice, strict=True)]
            for scale, lattice in enumerate(self.lattices)
        ]

    def correlate(self, image: np.ndarray, scale: int) -> np.ndarray:
        """The image's product with the atom at every place of a scale's lattice."""
        down, across = self._on_lattices[scale]
        return down @ image @ across.T if scale else image

    def at(self, scale: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The atoms at these indices of a scale's lattice."""
        down, across = self.lattices[scale]
        return np.stack([np.full(len(rows), scale), down[rows], across[columns]], axis=1)

    def fits(self, atoms: np.ndarray) -> np.ndarray:
        edge = self._margins[atoms[:, :1]]
        return ((atoms[:, 1:] >= edge) & (atoms[:, 1:] < self.shape - edge)).all(axis=1)

    def factors(self, atoms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(atoms, rows) and (atoms, columns), whose outer products are the atoms."""
        (down, across), (scale, row, column) = self._axes, atoms.T
        return down[scale, row], across[scale, column]

    def spectra(self, grid: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The same for each scale's spectrum, as `rfft2` lays it out."""
        offsets = [fft.fftfreq(n, 1 / n) for n in grid]
        spectra = [fft.fft([_profile(along, width) for width in self.widths]).real for along in offsets]
        down, across = (np.where(part > 1e-5, part, 0) for part in spectra)
        return down, across[:, : grid[1] // 2 + 1]


@dataclass(frozen=True)
class Overlaps:
    """Products of atoms under a shift-invariant weighting, looked up by their offset."""

    dictionary: Dictionary
    power: np.ndarray
    """The weighting's real spectrum, as `rfft2` lays it out for `grid`."""
    grid: tuple[int, ...]
    _made: set[int] = field(default_factory=set)

    @cached_property
    def _spectra(self) -> tuple[np.ndarray, np.ndarray]:
        return self.dictionary.spectra(self.grid)

    def norms_under(self, power: np.ndarray | float) -> np.ndarray:
        """Of an atom of each scale, under any weighting."""
        down, across = self._spectra
        mirrored = np.where(2 * np.arange(across.shape[1]) % self.grid[1], 2, 1)
        sums = (down**2 @ np.broadcast_to(np.float32(power), self.power.shape)) * across**2 * mirrored
        return np.sqrt(np.maximum(sums.sum(axis=1) / np.prod(self.grid), 1e-30))

    @cached_property
    def norms(self) -> np.ndarray:
        return self.norms_under(self.power)

    @cached_property
    def _tables(self) -> np.ndarray:
        """For each pair of scales, the half with no negative row offset. Untouched memory costs nothing."""
        count = len(self.norms)
        return np.empty((count * (count + 1) // 2, self.grid[0] // 2 + 1, self.grid[1]), np.float32)

    def _table(self, wide: int, narrow: int) -> int:
        if (pair := wide * (wide + 1) // 2 + narrow) not in self._made:
            down, across = self._spectra
            kept = np.count_nonzero(across[wide])
            both = np.outer(down[wide] * down[narrow], across[wide, :kept] * across[narrow, :kept])
            spectrum = self.power[:, :kept] * both / float(self.norms[wide] * self.norms[narrow])
            self._tables[pair] = fft.irfft(fft.ihfft(spectrum, axis=0), self.grid[1])
            self._made.add(pair)
        return pair

    def among(self, atoms: np.ndarray) -> np.ndarray:
        """(atoms, atoms) products of atoms that are scaled to a norm of 1."""
        scale, row, column = atoms.T.astype(np.int32)
        pairs = np.zeros((len(self.norms),) * 2, np.int64)
        for narrow, wide in itertools.combinations_with_replacement(np.unique(scale).tolist(), 2):
            pairs[narrow, wide] = pairs[wide, narrow] = self._table(wide, narrow) * self._tables[0].size
        down, across = np.subtract.outer(row, row), np.subtract.outer(column, column)
        height, width = self.grid
        down += (down < 0) * np.int32(height)
        across *= 1 - 2 * (down > height // 2).view(np.int8)
        across += (across < 0) * np.int32(width)
        places = np.minimum(down, height - down) * width + across
        return self._tables.ravel().take(pairs[scale].take(scale, axis=1) + places)
