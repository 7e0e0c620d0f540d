"""WAV and RF64. Two channels are I and Q; any other number are real signals."""

import re
import struct
from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate
from typing import BinaryIO

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.iq_names import name_notes, tuning_in_name
from sigsift.readers.options import ReadOptions
from sigsift.readers.samples import Datatype, SampleFile, Tuning, one_capture
from sigsift.readers.source import Source
from sigsift.signals import Kind, Recording

_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
# What programs write for a size that they do not know yet: all ones, or nearly 2 GB (sox, arecord).
_UNKNOWN_SIZES = (0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000)
_CUT_SHORT = "It is cut short: its header promises {:,} bytes, and it has {:,}. Copy it again."


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("iq",) if source.head[:4] in (b"RIFF", b"RF64", b"BW64") and source.head[8:12] == b"WAVE" else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    notes: list[str] = []
    headers: dict[bytes, bytes] = {}
    runs = []
    with source.path.open("rb") as file:
        for name, offset, size in _chunks(file, source.size, notes):
            if name == b"data":
                runs.append((offset, size))
            elif name not in headers:
                file.seek(offset)
                headers[name] = file.read(min(size, 256))
    if b"fmt " not in headers:
        raise ReadError("It has no format chunk, so it is damaged or cut short. Copy it again.")
    number, width, channels, rate = _format(headers[b"fmt "])
    *starts, length = accumulate((size // (width * channels) for _, size in runs), initial=0)
    if not length:
        raise ReadError("It holds no samples. Record or copy it again.")
    offsets = [offset for offset, _ in runs]
    samples = SampleFile(source.path, Datatype(False, number, width), length, starts, offsets, channels)
    stated = _auxi(headers.get(b"auxi", b"")).filled(Tuning(rate or None)).filled(Tuning.given(options))
    if channels != 2 or _has_twin_channels(samples):
        notes.append("Read as a real signal, not IQ: that takes two channels which differ.")
        return one_capture("wav", samples, stated, notes)
    named = tuning_in_name(source.name)
    notes += ["Read with the left channel as I and the right as Q.", *name_notes(named, stated)]
    samples = SampleFile(source.path, Datatype(True, number, width), length, starts, offsets)
    return one_capture("wav", samples, stated.filled(named), notes)


def _chunks(file: BinaryIO, end: int, notes: list[str]) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, first byte and size. KiwiSDR writes hundreds of `data` chunks."""
    promised = struct.unpack("<4sI", file.read(8))[1]
    at, long_size, first = 12, None, True
    while at + 8 <= end:
        file.seek(at)
        name, size = struct.unpack("<4sI", file.read(8))
        at += 8
        if not _CHUNK_NAME.fullmatch(name):
            if at > promised + 8:
                return
            raise ReadError(f"It is damaged at byte {at - 8:,}, where a chunk should begin. Copy it again.")
        if name == b"ds64":
            promised, long_size = struct.unpack("<QQ", file.read(16))
        if name == b"data" and first:
            first = False
            size = long_size if long_size is not None and size == 0xFFFFFFFF else size
            if _is_wrong(file, at, size, end):
                notes.append("The size in its header is wrong, so it was read to the end of the file.")
                yield name, at, end - at
                return
        if at + size > end:
            raise ReadError(_CUT_SHORT.format(at + size, end))
        yield name, at, size
        at += size + size % 2
    if end < promised and promised not in _UNKNOWN_SIZES:
        raise ReadError(_CUT_SHORT.format(promised + 8, end))


def _is_wrong(file: BinaryIO, at: int, size: int, end: int) -> bool:
    """Whether a data size was never filled in, or has wrapped at 4 GB: no chunk follows where it says."""
    after = at + size + size % 2
    if after + 8 > end:
        return after > end and size in _UNKNOWN_SIZES
    file.seek(after)
    name, following = struct.unpack("<4sI", file.read(8))
    is_chunk = _CHUNK_NAME.fullmatch(name) and after + 8 + following <= end
    return not (is_chunk or name.startswith((b"ID3", b"TAG", b"kiwi")))


def _format(chunk: bytes) -> tuple[str, int, int, float]:
    """The kind of number, its bytes, the channels and the sample rate."""
    tag, channels, rate, _, frame, bits = struct.unpack_from("<HHIIHH", chunk)
    if tag == _EXTENSIBLE:
        (tag,) = struct.unpack_from("<H", chunk, 24)
    width = (bits + 7) // 8
    if width not in {_PCM: (1, 2, 3, 4), _FLOAT: (4, 8)}.get(tag, ()):
        raise ReadError(f"Its encoding ({tag}, {bits} bits) is not PCM or float. Convert it to a plain WAV.")
    if not channels or frame != width * channels:
        raise ReadError(f"Its header is damaged: {channels} channels of {bits} bits in {frame} bytes.")
    return "f" if tag == _FLOAT else "u" if width == 1 else "i", width, channels, float(rate)


def _auxi(chunk: bytes) -> Tuning:
    """The start time and frequency, as SpectraVue lays them out. SDR Console puts XML here instead."""
    try:
        year, month, _, day, hour, minute, second, milli, centre = struct.unpack_from("<8H16xI", chunk)
        date = datetime(year, month, day, hour, minute, second, milli * 1000) if year else None
    except (struct.error, ValueError):
        return Tuning()
    return Tuning(None, float(centre) or None, date)


def _has_twin_channels(file: SampleFile) -> bool:
    """Whether both channels hold the same sound, as stereo copies of mono audio do."""
    places = np.linspace(0, max(file.length - 1024, 0), 16).astype(int).tolist()
    left, right = (np.concatenate([file.read(at, at + 1024, side) for at in places]) for side in (0, 1))
    return np.array_equal(left, right) and bool((left != left[0]).any())
