"""SIGPROC filterbank: a header of keywords, then samples in the order (time, IF, channel)."""

from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers import sigproc
from sigsift.readers.options import ReadOptions
from sigsift.readers.packed import Packing, summed
from sigsift.readers.source import Source
from sigsift.readers.spectra import Block, Spectra, evenly, in_order
from sigsift.signals import Kind, Recording

_ORDERS = {b"\x0c\0\0\0HEADER_START": "<", b"\0\0\0\x0cHEADER_START": ">"}
_TYPES = {1: "u1", 2: "u1", 4: "u1", 8: "u1", 16: "u2", 32: "f4", 64: "f8"}
_JUDGED_BYTES = 1 << 18


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("spectrogram",) if source.head[:16] in _ORDERS else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    order = _ORDERS[source.head[:16]]
    with source.path.open("rb") as file:
        header = {"nifs": 1} | sigproc.read_header(file, order)
        offset = file.tell()
        _check(header)
        packing, notes = _packing(header, order, file.read(_JUDGED_BYTES))
    channels, width = header["nchans"], header["nchans"] * header["nifs"]
    steps, spare_bits = divmod(8 * (source.size - offset), width * packing.bits)
    if spare_bits >= 8 or steps < header.get("nsamples", 0):
        notes.append(f"It seems cut short. Its {steps:,} whole spectra are read.")
    firsts = [product * channels for product in sigproc.chosen_products(header["nifs"], options.product)]

    def stored(rows: slice, band: slice) -> np.ndarray:
        bands = [slice(first + band.start, first + band.stop) for first in firsts]
        return summed([packing.rectangle(source.path, offset, width, rows, columns) for columns in bands])

    block: Block = stored
    freq = sigproc.frequencies(header)
    if header["fchannel"]:
        block, table = in_order(stored, np.array(header["fchannel"]))
        channels, freq = len(table), table.take
    spectra = Spectra(steps, channels, block, freq, evenly(0, header["tsamp"]), header["tsamp"])
    return spectra.recording("filterbank", {**sigproc.facts_of(header), "bits": packing.bits}, notes)


def _check(header: dict[str, Any]) -> None:
    if header.get("data_type", 1) not in (0, 1):
        raise ReadError(
            f"It is SIGPROC data of type {header['data_type']}, such as a dedispersed series, and not a "
            "filterbank. Open the .fil that it was made from."
        )
    sigproc.require(header, "nchans", "nifs", "nbits", "tsamp")
    if header["nbits"] not in _TYPES:
        raise ReadError(f"Its header gives {header['nbits']} bits a sample. Convert it to 8, 16 or 32 bits.")
    if len(header["fchannel"]) not in (0, header["nchans"]):
        raise ReadError("Its frequency table does not have one entry for each channel. Copy it again.")


def _packing(header: dict[str, Any], order: str, sample: bytes) -> tuple[Packing, list[str]]:
    """`signed` = +1 means signed to PRESTO and unsigned to SIGPROC. Misread samples wrap, and spread."""
    bits, flag = header["nbits"], header.get("signed", 0)
    unsigned, signed = np.dtype(order + _TYPES[bits]), np.dtype(order + _TYPES[bits].replace("u", "i"))
    if flag <= 0 or unsigned == signed:
        return Packing(signed if flag else unsigned, bits), []
    dtype = unsigned
    if bits >= 8 and len(sample) >= 2:
        dtype = min(unsigned, signed, key=lambda each: np.frombuffer(sample, each, len(sample) // 2).std())
    choice = "signed" if dtype == signed else "unsigned"
    return Packing(dtype, bits), [
        f"Its 'signed' flag is ambiguous. The samples look {choice}, and are read so."
    ]
