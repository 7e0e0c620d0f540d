"""Descriptors of the shape of interference in a fold, blind to the pulsar and to where things fall."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sigsift.features.base import Features, FeatureSet
from sigsift.features.rfi_cubes import cubes_of
from sigsift.features.rfi_measures import Measures, measure
from sigsift.progress import Context
from sigsift.signals import Fold, Kind

KINDS = ("narrowband", "impulsive", "spots", "periodic", "strong", "fault", "clean")
"""The first columns of the vectors: how far an item is of each kind, from 0 to 1."""

_FAINT = 0.01
"""The energy under which strength no longer matters: a hundredth of the noise's."""


@dataclass(frozen=True)
class RfiDescriptors(Features):
    """Interference by its shape, after the pulse is removed. Needs no download."""

    kinds: ClassVar[tuple[Kind, ...]] = ("fold",)

    def describe(self, signal: Fold) -> np.ndarray:
        """float32, one value for each field of `Measures`."""
        return np.array([measure(cube) for cube in cubes_of(signal)], np.float32).max(axis=0)

    def combine(self, rows: Any, context: Context) -> FeatureSet:
        """Kinds lie 1.4 apart, strength and style move an item by tenths, and noise by hundredths.

        The scales are fixed, so an item's vector does not depend on the other items.
        """
        found = Measures(*np.asarray(rows, np.float64).T)
        energies = np.array([found.narrowband, found.impulsive, found.spots, found.periodic])
        total = energies.sum(axis=0)
        # Two kinds that each outweigh the noise leave little of an observation.
        strong = np.maximum(found.strong, np.clip(np.sort(energies, axis=0)[-2] - 1.5, 0, 1))
        fault = np.maximum(found.lost, found.stepped)
        strong *= 1 - fault
        rest = (1 - strong) * (1 - found.stepped) * (1 - 0.75 * found.lost)
        # Squaring gives a kind with three times the energy of another nine tenths of the item.
        shares = (energies / np.maximum(total, 1e-12)) ** 2
        narrowband, impulsive, spots, periodic = rest * shares / np.maximum(shares.sum(axis=0), 1e-12)
        clean = (total == 0) * (1 - strong) * (1 - fault)
        styles = [
            0.09 * np.log10(1 + np.maximum(total, strong * found.power) / _FAINT) * (1 - fault),
            0.2 * found.spiky * (impulsive + narrowband),
            0.15 * found.coherent * impulsive,
            0.3 * found.tonal * narrowband,
            0.1 * found.lost,
            0.5 * found.flagged * clean,
        ]
        # These keep items of one kind from coinciding, and order them by what escaped the thresholds.
        texture = 0.04 * np.arcsinh(np.array([found.persistence, found.skew, found.redness]) / 2).clip(-2, 2)
        columns = [narrowband, impulsive, spots, periodic, strong, fault, clean, *styles, *texture]
        return FeatureSet(np.column_stack(columns).astype(np.float32))
