"""Profiles beside bad ones, which need less evidence: a trace of the same waveform."""

import numpy as np
from scipy import ndimage

from sigsift.masks.evidence import likeness
from sigsift.masks.residue import Residue

_BESIDE = 2.7
_BESIDE_SOFT = 1.6
"""The sigmas that condemn a neighbour of any bad profile, and of a spot that fades away gradually."""
_MOST_STEPS = 4
_AROUND = np.ones((3, 3), bool)


def with_skirts(bad: np.ndarray, live: np.ndarray, left: Residue, loud: np.ndarray) -> np.ndarray:
    """`loud` is the sigmas of each profile's variance."""
    grown = fresh = bad
    # After the first step the pulse is no part of the waveform, or a whole scintle would follow.
    for values in (left.keen, *[left.values] * (_MOST_STEPS - 1)):
        edge = ndimage.binary_dilation(fresh, _AROUND) & live & ~grown
        fresh = edge & (np.maximum(_traces(edge, grown, values, left.keen), loud - 0.4) > _BESIDE)
        grown = grown | fresh
    edge = ndimage.binary_dilation(_soft_spots(bad, grown), _AROUND) & live & ~grown
    return grown | (_traces(edge, grown, left.values, left.keen) > _BESIDE_SOFT)


def _traces(edge: np.ndarray, bad: np.ndarray, waveforms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """On the `edge`, the sigmas by which `values` match the `waveforms` of their bad neighbours."""
    rows, columns = np.nonzero(edge)
    models = np.zeros((len(rows), values.shape[2]), np.float32)
    count = np.zeros((len(rows), 1), np.float32)
    for down, across in np.ndindex(3, 3):
        near = np.clip(rows + down - 1, 0, len(bad) - 1), np.clip(columns + across - 1, 0, bad.shape[1] - 1)
        weight = np.float32(1 if 1 in (down, across) else 0.3) * bad[near][:, None]
        models += weight * waveforms[near]
        count += weight**2
    sigmas = np.zeros(edge.shape)
    sigmas[edge] = likeness(values[edge], models / np.sqrt(count))
    return sigmas


def _soft_spots(cores: np.ndarray, grown: np.ndarray) -> np.ndarray:
    """The small patches that gained a good part of their profiles as skirts."""
    patches, soft = ndimage.label(grown, _AROUND)[0], np.zeros_like(grown)
    for number, box in enumerate(ndimage.find_objects(patches), 1):
        patch = patches[box] == number
        small = np.all(2 * np.array(patch.shape) <= grown.shape)
        if small and (patch & ~cores[box]).sum() >= max(2, 0.15 * patch.sum()):
            soft[box] |= patch
    return soft
