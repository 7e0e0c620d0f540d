"""Fold-mode PSRFITS with one polarisation.

astropy formats the cards. The tables are NumPy records written as they are, since building HDU objects
costs ten times as much as simulating an observation.
"""

import functools
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.signals import Facts, Fold

_BLOCK = 2880
_MJD_ZERO = datetime(1858, 11, 17)
_FULL_SCALE = 32000
_FORMS = {"i2": "I", "i4": "J", "f4": "E", "f8": "D"}


def write_psrfits(path: Path, fold: Fold, facts: Facts) -> None:
    """Write a fold that has a cube and frequencies. Of `facts`: source, telescope, observer and date."""
    if fold.cube is None or fold.weights is None or fold.freq_mhz is None:
        raise SigSiftError("Only a fold with a cube and channel frequencies can be written as PSRFITS.")
    order = slice(None, None, -1 if fold.descending else 1)
    cube, weights, freq = fold.cube[:, order], fold.weights[:, order], fold.freq_mhz[order]
    subints, channels, bins = cube.shape
    step = float(freq[-1] - freq[0]) / (channels - 1) if channels > 1 else 1.0
    centre = float(freq.mean())
    reference = fold.ref_freq_mhz or centre
    date = facts.get("date", datetime(2000, 1, 1))
    since, length = date - _MJD_ZERO, (fold.duration_s or subints) / subints
    layout = {
        "NPOL": 1, "NBIN": bins, "NBIN_PRD": round(bins / fold.turns), "NCHAN": channels, "CHAN_BW": step,
        "TBIN": (fold.period_s or 0.0) * fold.turns / bins, "POL_TYPE": "INTEN", "SCALE": "FluxDen",
        "DM": float(fold.dm),
    }  # fmt: skip
    primary = {
        "SIMPLE": True, "BITPIX": 8, "NAXIS": 0, "EXTEND": True, "HDRVER": "6.1", "FITSTYPE": "PSRFITS",
        "OBSERVER": facts.get("observer", ""), "PROJID": "", "TELESCOP": facts.get("telescope", "unknown"),
        "FRONTEND": "unknown", "BACKEND": "SigSift", "FD_POLN": "LIN", "FD_HAND": 1, "FD_SANG": 0.0,
        "FD_XYPH": 0.0, "BE_PHASE": 1, "BE_DCC": 0, "BE_DELAY": 0.0, "OBS_MODE": "PSR",
        "DATE-OBS": date.isoformat(timespec="seconds"), "OBSFREQ": reference, "OBSBW": step * channels,
        "OBSNCHAN": channels, "SRC_NAME": facts.get("source", "unknown"), "COORD_MD": "J2000",
        "EQUINOX": 2000.0, "RA": "00:00:00.0", "DEC": "+00:00:00.0", "TRK_MODE": "TRACK",
        "STT_IMJD": since.days, "STT_SMJD": since.seconds,
        "STT_OFFS": timedelta(microseconds=since.microseconds).total_seconds(),
    }  # fmt: skip
    history = layout | {
        "DATE_PRO": primary["DATE-OBS"], "PROC_CMD": "sigsift", "NSUB": subints, "CTR_FREQ": reference,
        "REF_FREQ": reference, "RM": 0.0, "PR_CORR": 0, "FD_CORR": 0, "BE_CORR": 0, "RM_CORR": 0,
        "DEDISP": int(fold.dedispersed), "DDS_MTHD": "NONE", "SC_MTHD": "NONE", "CAL_MTHD": "NONE",
        "CAL_FILE": "NONE", "RFI_MTHD": "NONE",
    }  # fmt: skip
    data, scales, offsets = _quantise(cube)
    columns = {
        "TSUBINT": np.full(subints, length),
        "OFFS_SUB": (np.arange(subints) + 0.5) * length,
        "PERIOD": np.full(subints, float(fold.period_s or 0)),
        "DAT_FREQ": np.tile(freq.astype(np.float64), (subints, 1)),
        "DAT_WTS": weights.astype(np.float32),
        "DAT_OFFS": offsets,
        "DAT_SCL": scales,
        "DATA": data,
    }
    cards = layout | {
        f"TDIM{len(columns)}": f"({bins},{channels},1)", "INT_TYPE": "TIME", "INT_UNIT": "SEC",
        "EPOCHS": "VALID", "REFFREQ": reference, "RM": 0.0, "NBITS": 1, "NSBLK": 1, "NCHNOFFS": 0,
    }  # fmt: skip
    with path.open("wb") as file:
        file.write(_header(primary))
        file.write(_table("HISTORY", {name: _cell(value) for name, value in history.items()}, {}))
        file.write(_table("SUBINT", columns, cards))


def _quantise(cube: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """int16 values, and each profile's float32 scale and offset. A constant profile stays constant."""
    low, high = cube.min(axis=2).astype(np.float32), cube.max(axis=2).astype(np.float32)
    offsets = (low + high) / 2
    scales = np.where(high > low, (high - low) / (2 * _FULL_SCALE), np.float32(1))
    steps = np.rint((cube - offsets[..., None]) / scales[..., None])
    return np.clip(steps, -32767, 32767, out=steps).astype(np.int16), scales, offsets


def _cell(value: Any) -> np.ndarray:
    return np.array([value], {str: "S24", int: "i4"}.get(type(value), "f8"))


def _table(name: str, columns: Mapping[str, np.ndarray], cards: Mapping[str, Any]) -> bytes:
    fields = [(key, values.dtype.newbyteorder(">"), values.shape[1:]) for key, values in columns.items()]
    rows = np.empty(len(next(iter(columns.values()))), fields)
    header = {
        "XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": rows.itemsize, "NAXIS2": len(rows),
        "PCOUNT": 0, "GCOUNT": 1, "TFIELDS": len(columns), "EXTNAME": name,
    }  # fmt: skip
    for number, (key, values) in enumerate(columns.items(), 1):
        rows[key] = values
        text = values.dtype.kind == "S"
        form = f"{values.itemsize}A" if text else f"{values[0].size}{_FORMS[values.dtype.str[1:]]}"
        header |= {f"TTYPE{number}": key, f"TFORM{number}": form}
    return b"".join([_header({**header, **cards}), rows.tobytes(), bytes(-rows.nbytes % _BLOCK)])


def _header(cards: Mapping[str, Any]) -> bytes:
    text = "".join(_card(key, value) for key, value in cards.items()) + "END"
    return (text + " " * (-len(text) % _BLOCK)).encode("ascii")


@functools.lru_cache(maxsize=1024, typed=True)
def _card(key: str, value: Any) -> str:
    from astropy.io import fits

    return fits.Card(key, value).image
