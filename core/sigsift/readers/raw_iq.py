"""Headerless samples, whose type follows from the file's extension or from the user."""

import numpy as np

from sigsift.errors import MissingSetting
from sigsift.readers.iq_names import GQRX, name_notes, tuning_in_name
from sigsift.readers.options import ReadOptions
from sigsift.readers.samples import Datatype, SampleFile, Tuning, one_capture, whole_samples
from sigsift.readers.source import Source
from sigsift.signals import Kind, Recording

# The number in URH's `.complex16s` and the like counts the bits of I and Q together.
_CONVENTIONS = {
    "cf64_le": ".cf64 .fc64",
    "cf32_le": ".cf32 .fc32 .cfile .complex",
    "ci32_le": ".cs32 .sc32 .ci32",
    "ci16_le": ".cs16 .sc16 .ci16 .c16 .complex32s",
    "cu16_le": ".cu16 .complex32u",
    "ci8": ".cs8 .sc8 .ci8 .c8 .complex16s",
    "cu8": ".cu8 .uc8 .complex16u",
    "rf64_le": ".f64",
    "rf32_le": ".f32",
    "ri16_le": ".s16",
    "ri8": ".s8",
    "ru8": ".u8",
}
DATATYPES = {suffix: name for name, suffixes in _CONVENTIONS.items() for suffix in suffixes.split()}
_UNTYPED = (".raw", ".iq", ".bin", ".dat", ".data", ".sigmf-data")
# HDF5, Parquet, zip and UTF-16 text, which later readers take.
_TABLES = (b"\x89HDF", b"PAR1", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff")
_TEXT = bytes(range(32, 127)) + b"\t\r\n"


def kinds(source: Source) -> tuple[Kind, ...]:
    if source.suffix in DATATYPES or GQRX.search(source.name):
        return ("iq",)
    is_table = _is_text(source.head) or (source.head.startswith(_TABLES) and source.suffix.startswith(".dat"))
    return ("iq",) if source.suffix in _UNTYPED and not is_table else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    usual = "cf32_le" if GQRX.search(source.name) else None
    name = options.datatype or DATATYPES.get(source.suffix, usual)
    if name is None:
        why = "Its .sigmf-meta file is missing, so it" if source.suffix == ".sigmf-data" else "It"
        raise MissingSetting(
            "datatype",
            f"{why} does not state its sample type, such as cu8 (RTL-SDR), ci8 (HackRF), ci16_le or cf32_le.",
        )
    datatype = Datatype.parse(name)
    if not options.datatype and _is_text(source.head):
        raise MissingSetting("datatype", f"It holds text, not the {name} samples that its name suggests.")
    file = SampleFile(source.path, datatype, whole_samples(source.size, datatype.size))
    if datatype.number == "f" and _is_implausible(file.read(0, 4096).view(np.float32)):
        raise MissingSetting("datatype", f"Read as {name} its values are absurd, so it has another type.")
    given, named = Tuning.given(options), tuning_in_name(source.name)
    notes = [] if options.datatype else [f"Read as {name}, as is usual for a file of this name."]
    return one_capture("raw-iq", file, given.filled(named), notes + name_notes(named, given))


def _is_text(head: bytes) -> bool:
    return (b"\n" in head or b"\r" in head) and len(head.translate(None, _TEXT)) < 0.1 * len(head)


def _is_implausible(values: np.ndarray) -> bool:
    """Integers read as floats have exponents all over the range."""
    with np.errstate(invalid="ignore"):
        size = np.abs(values)
        return bool(np.mean((size > 1e20) | ((size > 0) & (size < 1e-25))) > 0.2)
