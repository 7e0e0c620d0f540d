"""Copies of PSRFITS archives in which only weights, and notched profiles, differ from the source."""

import gzip
import shutil
from pathlib import Path

import numpy as np

from sigsift.errors import ReadError
from sigsift.exports.archives import Archive, each_archive
from sigsift.exports.selection import Selection
from sigsift.masks.remedies import Diagnosis, Mask
from sigsift.progress import Progress, counted
from sigsift.readers.folding import rotate
from sigsift.readers.psrfits_fold import Profiles, per_channel, read_stored
from sigsift.readers.source import Source, plain
from sigsift.signals import Recording

_NOT_PSRFITS = "Only PSRFITS is copied. For another archive, export psrsh scripts and run paz -J."


def write_cleaned(selection: Selection, out: Path, progress: Progress) -> None:
    """A discarded observation gets no copy."""
    out.mkdir()
    discarded = 0
    for archive, mask in each_archive(selection, _mask, ("psrfits",), _NOT_PSRFITS, progress):
        if archive.remedy == "discard":
            discarded += 1
        else:
            copy_cleaned(archive.source.path, archive.target(out), mask)
    if discarded:
        progress.note(f"No copy was made of {counted(discarded, 'discarded observation')}.")


def _mask(archive: Archive, recording: Recording, diagnosis: Diagnosis) -> Mask:
    with plain(archive.source.path) as source:
        if "DAT_WTS" not in (read_stored(source)[1].table.dtype.names or ()):
            raise ReadError("It has no DAT_WTS column to hold a mask. Convert it with psrconv -o PSRFITS.")
    return diagnosis.mask(archive.remedy)


def copy_cleaned(path: Path, target: Path, mask: Mask) -> None:
    """A gzipped archive gives a gzipped copy."""
    with plain(path) as source:
        packed = source.path != path
        copy = source.path if packed else Path(shutil.copyfile(path, target))
        _clean(read_stored(Source(copy, path))[1], mask)
        if packed:
            with copy.open("rb") as unpacked, gzip.open(target, "wb", compresslevel=1) as file:
                shutil.copyfileobj(unpacked, file)


def _clean(stored: Profiles, mask: Mask) -> None:
    table, in_file = stored.table, np.argsort(stored.order)
    rows = np.memmap(table.path, table.dtype, "r+", table.offset, stored.shape[0])
    rows["DAT_WTS"][mask.zapped[:, in_file]] = 0
    if mask.notch:
        waves = mask.notch.waves if stored.drift is None else rotate(mask.notch.waves, -stored.drift)
        for subint, wave in enumerate(waves):
            _subtract(stored, rows[subint : subint + 1], wave[in_file])
    rows.flush()
    del rows
    if {"CHECKSUM", "DATASUM"} & table.header.cards.keys():
        from astropy.io import fits

        with fits.open(table.path, "update", output_verify="ignore") as hdus:
            hdus["SUBINT"].add_checksum()


def _subtract(stored: Profiles, row: np.ndarray, wave: np.ndarray) -> None:
    """Take `wave` (channels, bins) from one row's total intensity. Q, U and V stay as they are."""
    table, shape = stored.table, (len(stored.products), *wave.shape)
    scales = per_channel(table, row, "DAT_SCL", shape[0] * shape[1], 1).reshape(*shape[:2], 1)
    steps = scales * table.scaling("DATA")[0]
    data = row["DATA"].reshape(shape).astype(np.float64)
    for product in stored.intensity:
        data[product] -= wave / len(stored.intensity) / np.where(steps[product] != 0, steps[product], np.inf)
    if row["DATA"].dtype.kind != "f":
        limits = np.iinfo(row["DATA"].dtype)
        if "DAT_SCL" in (row.dtype.names or ()) and not table.scaling("DATA")[1]:
            # A profile that has outgrown the integers gets a coarser scale, which products may share.
            sharing = data.reshape(-1, row["DAT_SCL"].size, shape[2])
            growth = np.maximum(np.abs(sharing).max(axis=(0, 2)) / (limits.max + 1), 1)
            sharing /= growth[:, None]
            row["DAT_SCL"] *= growth
        data = np.clip(np.rint(data), limits.min, limits.max)
    row["DATA"] = data.reshape(1, -1)
