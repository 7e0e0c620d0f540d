"""Breakthrough Listen HDF5: `data` (time, feed, frequency), with SIGPROC's keywords as its attributes."""

from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers import sigproc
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
    if not source.head.startswith(b"\x89HDF\r\n\x1a\n"):
        return ()
    import h5py

    with h5py.File(source.path, locking=False) as file:
        return ("spectrogram",) if _plain(file.attrs.get("CLASS")) == "FILTERBANK" else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    import h5py
    import hdf5plugin  # noqa: F401  (registers the bitshuffle filter)

    # The file closes when the last reference to `data` goes.
    file = h5py.File(source.path, locking=False, rdcc_nbytes=_CACHE_BYTES)
    data = file["data"] if isinstance(file.get("data", getlink=True), h5py.HardLink) else None
    if not isinstance(data, h5py.Dataset) or data.ndim != 3 or data.dtype.kind not in "uif":
        raise ReadError("It has no real array 'data' of (time, feed, frequency). Write it again with blimpy.")
    if data.external or data.is_virtual or data.nbytes > max(1 << 30, _MAX_UNWRITTEN * source.size):
        raise ReadError("Its array 'data' is not stored in the file itself. Write it again with blimpy.")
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
