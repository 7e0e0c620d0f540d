"""PRESTO's folded candidates, brought to their best period."""

import math
import struct
from typing import BinaryIO

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.fits_common import date_of_mjd
from sigsift.readers.folding import flag_missing, fold_recording, rotate
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.signals import Fold, Kind, Recording

_NUMBERS = "9d" + 3 * "f4x3d" + "7d"
"""Sampling, band and DM; the topocentric, barycentric and folded solutions; the orbit."""
_POSITION_BYTES = 32
_STATISTICS = 7
_MAX_TEXT = 4096


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("fold",) if _byte_order(source.head) else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    order = _byte_order(source.head)
    with source.path.open("rb") as file:
        counts = _unpack(file, order + "12i")
        trials, (bands, parts, bins, channels) = sum(counts[:3]), counts[3:7]
        check_count(parts * bands * bins, MAX_VALUES, "values")
        _, name, telescope, _ = (_text(file, order) for _ in range(4))
        rest = struct.calcsize(order + _NUMBERS) + 8 * (trials + parts * bands * (bins + _STATISTICS))
        position_bytes = source.size - file.tell() - rest
        if position_bytes not in (0, _POSITION_BYTES):  # Very old files state no position.
            raise ReadError(
                "Its size is not what its header gives: it is cut short or damaged. Copy it again."
            )
        file.seek(position_bytes, 1)
        numbers = _unpack(file, order + _NUMBERS)
        file.seek(8 * trials, 1)
        profiles = np.fromfile(file, order + "f8", parts * bands * bins).reshape(parts, bands, bins)
        samples = np.fromfile(file, order + "f8").reshape(parts, bands, _STATISTICS)[:, 0, 0]

    sample_s, _, _, epoch, bary_epoch, _, low_mhz, step_mhz, dm = numbers[:9]
    topo, bary, barycentred, folded = numbers[10:13], numbers[14:17], numbers[17] == 1, numbers[18:21]
    best = bary if (barycentred and bary[0] > 0) or topo[0] <= 0 else topo
    if not (best[0] > 0 and all(map(math.isfinite, (*best, *folded, sample_s, low_mhz, step_mhz, dm)))):
        raise ReadError("It states no usable period, so it seems damaged. Check it, or fold it again.")
    lengths_s = samples * sample_s
    drift = _drift(best, folded, np.cumsum(lengths_s) - lengths_s)
    tuned = low_mhz > 0 and step_mhz >= 0
    # prepfold aligns the channels of each sub-band with its top one.
    tops = low_mhz + ((np.arange(bands) + 1) * max(1, channels // bands) - 1) * step_mhz
    with np.errstate(over="ignore", invalid="ignore"):
        cube = rotate(profiles, -drift[:, None])
    weights = flag_missing(cube, np.outer(samples > 0, np.ptp(profiles, axis=2).any(axis=0)))
    fold = Fold(
        cube,
        weights,
        tops if tuned else None,
        best[0],
        dm,
        float(tops[-1]),
        duration_s=float(lengths_s.sum()),
    )
    band = {"freq_min_mhz": low_mhz, "freq_max_mhz": low_mhz + (channels - 1) * step_mhz} if tuned else {}
    facts = {
        "source": name.removeprefix("PSR_"),
        "telescope": telescope,
        "date": date_of_mjd(epoch or bary_epoch),
    }
    return fold_recording("pfd", cube.shape, fold, lambda: fold, (), **facts, **band)


def _byte_order(head: bytes) -> str:
    """The order in which the first counts make sense, or "". The format has no signature."""
    for order in "<>" if len(head) >= 52 else "":
        *counts, length = struct.unpack_from(order + "13i", head)
        sensible = (
            all(0 <= count < 1 << 20 for count in counts[:7]) and all(counts[3:6]) and 0 < length <= _MAX_TEXT
        )
        if sensible and min(head[52 : 52 + length].rstrip(b"\0"), default=0) >= ord(" "):
            return order
    return ""


def _unpack(file: BinaryIO, layout: str) -> tuple:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _text(file: BinaryIO, order: str) -> str:
    (length,) = _unpack(file, order + "I")
    return file.read(min(length, _MAX_TEXT)).decode(errors="replace").strip("\0 ")


def _drift(best: tuple[float, ...], folded: tuple[float, ...], times_s: np.ndarray) -> np.ndarray:
    """Turns gained by each time. `best` is a period and `folded` a frequency, each with derivatives."""
    period, slope, curve = best
    spin = (1 / period, -slope / period**2, 2 * slope**2 / period**3 - curve / period**2 if curve else 0)
    return np.sum(
        [(spin[n] - folded[n]) * times_s ** (n + 1) / math.factorial(n + 1) for n in range(3)], axis=0
    )
