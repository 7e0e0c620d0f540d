"""Small dynamic spectra for tests, written without the readers' code."""

import struct

import numpy as np

from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.signals import Span


def filterbank_header(order="<", table=(), **keywords):
    def text(value):
        return struct.pack(f"{order}i", len(value)) + value.encode()

    def entry(key, value):
        layout = "b" if key == "signed" else "d" if isinstance(value, float) else "i"
        return text(key) + (text(value) if isinstance(value, str) else struct.pack(order + layout, value))

    keywords = {"nbits": 8, "tsamp": 0.5, "tstart": 60000.0, "fch1": 1500.0, "foff": -1.0} | keywords
    parts = [entry(*pair) for pair in keywords.items()]
    if len(table):
        parts += [text("FREQUENCY_START"), *(entry("fchannel", f) for f in table), text("FREQUENCY_END")]
    return b"".join([text("HEADER_START"), *parts, text("HEADER_END")])


def pack(values, bits, bitorder):
    """Whole numbers of `bits` bits each. The first goes in a byte's low bits if `bitorder` is "little"."""
    digits = np.asarray(values).reshape(-1, 1) >> np.arange(bits) & 1
    return np.packbits(digits if bitorder == "little" else digits[:, ::-1], bitorder=bitorder)


def write_filterbank(path, samples, order="<", **keywords):
    """`samples` is (times, channels) or (times, IFs, channels), in the type to store."""
    bits = keywords.setdefault("nbits", 8 * samples.itemsize)
    data = pack(samples, bits, "little") if bits < 8 else samples.astype(samples.dtype.newbyteorder(order))
    nifs = samples.shape[1] if samples.ndim == 3 else 1
    path.write_bytes(
        filterbank_header(order, nchans=samples.shape[-1], nifs=nifs, **keywords) + data.tobytes()
    )
    return path


def read_span(path, start=0, stop=None, **options):
    """The recording, and the signal in those steps."""
    with opened(path, options=ReadOptions(**options)) as recording:
        return recording, recording.read(Span(start, stop or recording.shape[1]))
