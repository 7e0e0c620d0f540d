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

_SURVEY = 50
"""With this many items, what is usual can be told."""
_FAINT = 0.01
"""The energy under which strength no longer matters: a hundredth of the noise's."""


@dataclass(frozen=True)
class RfiDescriptors(Features):
    """Interference by its shape, after the pulse is removed. Needs no download."""

    kinds: ClassVar[tuple[Kind, ...]] = ("fold",)
    version: ClassVar[int] = 3

    def describe(self, signal: Fold) -> np.ndarray:
        """float32, one value for each field of `Measures`."""
        return np.array([measure(cube) for cube in cubes_of(signal)], np.float32).max(axis=0)

    def combine(self, rows: Any, context: Context) -> FeatureSet:
        """Kinds lie 1.4 apart, strength and style move an item by tenths, and noise by hundredths.

        The scales are fixed. The other items matter only in that what nearly all share is discounted.
        """
        found = Measures(*_beyond_the_usual(np.array(rows, np.float64).T))
        energies = np.array(found[:4])
        total = energies.sum(axis=0)
        # Two kinds that each outweigh the noise leave little of an observation.
        several = np.clip(np.sort(energies, axis=0)[-2] - 1.5, 0, 1)
        strong = np.max([found.strong, found.standing, several, np.clip(found.periodic / 10 - 1.5, 0, 1)], 0)
        gone = np.maximum(found.lost, np.clip((found.dead - 0.06) / 0.04, 0, 1))
        lost = np.maximum(gone, found.cliff)
        fault = np.maximum(lost, found.stepped)
        strong *= 1 - fault
        rest = (1 - strong) * (1 - found.stepped) * (1 - 0.75 * lost)
        # Squaring gives a kind with three times the energy of another nine tenths of the item.
        shares = (energies / np.maximum(total, 1e-12)) ** 2
        narrowband, impulsive, spots, periodic = rest * shares / np.maximum(shares.sum(axis=0), 1e-12)
        clean = (total == 0) * (1 - strong) * (1 - fault)
        fill = np.log10(found.impulsive_fill) * impulsive + np.log10(found.narrowband_fill) * narrowband
        styles = [
            0.09 * np.log10(1 + np.maximum(total, strong * found.power) / _FAINT) * (1 - fault),
            0.15 * fill,
            0.3 * (1 - found.reach) * impulsive,
            0.15 * found.coherent * impulsive,
            0.3 * found.tonal * narrowband,
            0.3 * found.standing * (1 - found.strong) * strong,
            0.1 * gone,
            0.5 * found.flagged * clean,
        ]
        columns = [narrowband, impulsive, spots, periodic, strong, fault, clean, *styles, *_texture(found)]
        return FeatureSet(np.column_stack(columns).astype(np.float32))


def _texture(found: Measures) -> np.ndarray:
    """Orders the items of one kind by what escaped the thresholds.

    The second copy wraps round. It spreads every kind alike, so that slight differences do not become gaps.
    """
    halves = np.array([found.persistence, found.skew, found.redness]) / 2
    return np.concatenate([0.02 * np.arcsinh(halves).clip(-2, 2), 0.025 * np.arcsin(np.sin(halves))])


def _beyond_the_usual(columns: np.ndarray) -> np.ndarray:
    """Without the telescope's own marks: dead channels, bandpass, and interference that never stops."""
    if columns.shape[1] < _SURVEY:
        return columns
    energies = columns[:4]
    leading = np.where(energies.any(axis=0), energies.argmax(axis=0), -1)
    for kind, energy in enumerate(energies):
        # A background shows beside every other kind.
        beside = [energy[leading == other] for other in range(4) if other != kind]
        usual = [np.quantile(group, 0.8) for group in beside if len(group) >= _SURVEY / 5]
        energy *= energy > 2 * min(usual) if len(usual) > 1 else 1
    marks = [Measures._fields.index(name) for name in ("dead", "lost", "cliff", "stepped")]
    shared = np.quantile(columns[marks], 0.05, axis=1, keepdims=True)
    columns[marks] = np.maximum(columns[marks] - shared, 0)
    return columns
