"""SIGPROC's header, whose keywords Breakthrough Listen's HDF5 files carry too."""

import struct
from collections.abc import Mapping
from typing import Any, BinaryIO

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.fits_common import date_of_mjd
from sigsift.readers.spectra import Scale, evenly
from sigsift.signals import Facts

_INTEGERS = "telescope_id machine_id data_type barycentric pulsarcentric nbits nsamples nchans nifs nbeams"
_REALS = "az_start za_start src_raj src_dej tstart tsamp fch1 foff fchannel refdm period refrf gal_l gal_b"
_LAYOUTS = {
    **dict.fromkeys([*_INTEGERS.split(), "ibeam", "nbins"], "i"),
    **dict.fromkeys([*_REALS.split(), "header_tobs", "raw_fch1", "raw_foff"], "d"),
    **dict.fromkeys(["FREQUENCY_START", "FREQUENCY_END"], "0s"),
    "signed": "b",
    "npuls": "q",
}
_TELESCOPES = {
    1: "Arecibo",
    2: "Ooty",
    3: "Nancay",
    4: "Parkes",
    5: "Jodrell",
    6: "GBT",
    7: "GMRT",
    8: "Effelsberg",
    11: "LOFAR",
    64: "MeerKAT",
}
_MAX_TEXT = 4096


def read_header(file: BinaryIO, order: str) -> dict[str, Any]:
    """The keywords, with any frequency table as the list `fchannel`. Leaves the file at its data."""

    def value(layout: str) -> Any:
        raw = file.read(struct.calcsize(order + layout))
        if len(raw) < struct.calcsize(order + layout):
            raise ReadError("It ends inside its header, so it is cut short. Copy it again.")
        return struct.unpack(order + layout, raw)[0]

    def text() -> str:
        if not 0 <= (length := value("i")) <= _MAX_TEXT:
            raise ReadError(f"Its header is damaged near byte {file.tell()}. Copy it again.")
        return value(f"{length}s").decode("latin-1").strip("\0 ")

    header: dict[str, Any] = {"fchannel": []}
    text()
    while (key := text()) != "HEADER_END":
        if key in ("source_name", "rawdatafile"):
            header[key] = text()
        elif key == "fchannel":
            header[key].append(value("d"))
        elif key in _LAYOUTS:
            header[key] = value(_LAYOUTS[key])
        else:
            raise ReadError(
                f"Its header has the keyword {key[:40]!r}, which is not SIGPROC's and so cannot be skipped. "
                "Write the file again without it."
            )
    return header


def require(header: Mapping[str, Any], *keys: str) -> None:
    for key in keys:
        if not header.get(key, 0) > 0:
            raise ReadError(f"Its header gives no positive '{key}'. Check how the file was made.")


def frequencies(header: Mapping[str, Any]) -> Scale | None:
    """The channel centres that `fch1` and `foff` give, if they do."""
    return evenly(header["fch1"], header["foff"]) if "fch1" in header and header.get("foff") else None


def facts_of(header: Mapping[str, Any]) -> Facts:
    return {
        "source": header.get("source_name"),
        "telescope": _TELESCOPES.get(header.get("telescope_id", 0)),
        "date": date_of_mjd(header.get("tstart")),
    }


def chosen_products(count: int, product: str | None) -> list[int]:
    """Which of `count` IFs to add up. The header does not say what they hold, so the user must."""
    choice = (product or "").strip().lower()
    if count == 1 or choice == "sum":
        return list(range(count))
    if choice.isdecimal() and int(choice) < count:
        return [int(choice)]
    raise MissingSetting(
        "product", f"It holds {count} IFs and does not say what they are: choose 0 to {count - 1}, or 'sum'."
    )
