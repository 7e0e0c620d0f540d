"""Breakthrough Listen HDF5: `data` (time, feed, frequency), with SIGPROC's keywords as its attributes."""

from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers import sigproc
from sigsift.readers.hdf5_files import is_hdf5, is_own_array, open_hdf5
from sigsift.readers.options import ReadOptions
from sigsift.readers.packed import summed
from sigsift.readers.source import Source
from sigsift.readers.spectra import Spectra, evenly
from sigsift.signals import Kind, Recording

_CACHE_BYTES = 128 << 20
"""Holds a row of compressed chunks, so that reading in tiles unpacks each only once."""
_MAX_UNWRITTEN = 10_000
"""Array size over file size. Compression gives under ten; more means that the data were never written."""


def kinds(source: Source) -> tuple[Kind, ...]:
    if not is_hdf5(source):
        return ()
    with open_hdf5(source) as file:
        return ("spectrogram",) if _plain(file.attrs.get("CLASS")) == "FILTERBANK" else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    file = open_hdf5(source, _CACHE_BYTES)  # Closes when the last reference to `data` goes.
    data = file.get("data")
    if not is_own_array(data, file) or data.nbytes > max(1 << 30, _MAX_UNWRITTEN * source.size):
        raise ReadError("It has no array 'data' stored in the file itself. Write it again with blimpy.")
    if data.ndim != 3 or data.dtype.kind not in "uif":
        raise ReadError("It has no real array 'data' of (time, feed, frequency). Write it again with blimpy.")
    header = {name: _plain(value) for name, value in data.attrs.items()}
    sigproc.require(header, "tsamp")
    steps, count, channels = data.shape
    feeds = sigproc.chosen_products(count, options.product)

    def block(rows: slice, band: slice) -> np.ndarray:
        return summed([data[rows, feed, band] for feed in feeds])

    step = float(header["tsamp"])
    spectra = Spectra(steps, channels, block, sigproc.frequencies(header), evenly(0, step), step)
    return spectra.recording("bl-hdf5", sigproc.facts_of(header))


def _plain(value: Any) -> Any:
    """An attribute as a Python number or text; None for an array of several."""
    value = np.asarray(value).item() if np.size(value) == 1 else None
    return value.decode(errors="replace") if isinstance(value, bytes) else value
