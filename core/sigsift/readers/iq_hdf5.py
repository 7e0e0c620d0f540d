"""Frames of IQ in HDF5, laid out as RadioML: `X` the samples, `Y` one-hot classes and `Z` the SNR in dB."""

import functools
from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.hdf5_files import is_hdf5, is_own_array, open_hdf5
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.samples import NO_RATE, Tuning, scaled
from sigsift.readers.source import Source
from sigsift.signals import IQ, Item, Kind, Recording, Span

_BLOCK = 1 << 16
_READ_AHEAD_SAMPLES = 1 << 15
"""A call to HDF5 costs as much as reading about this many."""


def kinds(source: Source) -> tuple[Kind, ...]:
    if not is_hdf5(source):
        return ()
    with open_hdf5(source) as file:
        return ("iq",) if _is_frames(_array(file, "X")) else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    file = open_hdf5(source)  # Closes when the recording is dropped.
    frames = _array(file, options.array or "X")
    if not _is_frames(frames):
        raise ReadError(f"It has no array '{options.array}' of IQ frames. Choose from: {', '.join(file)}.")
    count, length = len(frames), max(frames.shape[1:])
    check_count(count, MAX_VALUES // 100, "frames")
    check_count(length, MAX_VALUES // 10, "samples in a frame")
    classes, levels = _classes(_beside(file, "Y", count)), _beside(file, "Z", count)
    snr_db = (
        [None] * count if levels is None else np.reshape(levels, (count, -1))[:, 0].astype(float).tolist()
    )
    facts = {level: {} if level is None else {"snr_db": level} for level in snr_db}
    items = [Item(Span(i, i + 1), facts[snr_db[i]], truth=classes and classes[i]) for i in range(count)]
    tuning, together = Tuning.given(options), max(1, _READ_AHEAD_SAMPLES // length)

    @functools.lru_cache(1)
    def block(number: int) -> np.ndarray:
        return frames[number * together : (number + 1) * together]

    def frame(span: Span) -> IQ:
        values = block(span.start // together)[span.start % together].copy()
        if values.dtype.kind != "c":
            pairs = values if values.shape[1] == 2 else values.T
            values = np.ascontiguousarray(scaled(pairs)).view(np.complex64)[:, 0]
        return IQ(values.astype(np.complex64, copy=False), tuning.sample_rate_hz, tuning.centre_freq_hz)

    notes = [] if tuning.sample_rate_hz else [NO_RATE]
    return Recording(
        "iq", "iq-hdf5", (length,), frame, tuning.facts() | {"frames": count}, items, notes=notes
    )


def _array(file: Any, name: str) -> Any:
    """The dataset of this name in either case, or None."""
    found = file.get(name, file.get(name.lower()))
    return found if is_own_array(found, file) else None


def _is_frames(array: Any) -> bool:
    """(frames, samples) of complex numbers, or (frames, samples, 2) or (frames, 2, samples) of real ones."""
    if array is None or not array.size:
        return False
    is_pairs = array.ndim == 3 and array.dtype.kind in "fiu" and min(array.shape[1:]) == 2
    return is_pairs or (array.ndim == 2 and array.dtype.kind == "c")


def _beside(file: Any, name: str, count: int) -> Any:
    array = _array(file, name)
    if array is not None and array.shape[:1] != (count,):
        raise ReadError(
            f"Its array {name} has shape {array.shape}, and should have a row for each of {count} frames."
        )
    return array


def _classes(array: Any) -> Any:
    """Each frame's class as text: the column of a one-hot row, or the value itself."""
    if array is None:
        return None
    if array.ndim == 2 and array.shape[1] > 1:
        values = np.concatenate(
            [array[at : at + _BLOCK].argmax(axis=1) for at in range(0, len(array), _BLOCK)]
        )
    else:
        values = np.ravel(array.asstr()[:] if array.dtype.kind in "SO" else array)
    return [str(value) for value in values.tolist()]
