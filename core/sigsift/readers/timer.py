"""PSRCHIVE's TIMER archives, which PSRCHIVE itself converts to PSRFITS."""

import os
import shlex
import shutil
import struct
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from sigsift.errors import ReadError
from sigsift.readers import psrfits_fold
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.signals import Fold, Kind, Recording, Span

_FIELDS = "104x d i 68x d 16x i"
"""Fraction of the day, MJD, period and bins: at bytes 104, 112, 184 and 208 of the header."""
_TIMEOUT_S = 1800


def kinds(source: Source) -> tuple[Kind, ...]:
    """The format has no signature, so it is known by a header that makes sense."""
    for order in "><" if len(source.head) >= struct.calcsize(">" + _FIELDS) else "":
        fraction, mjd, period_s, bins = struct.unpack_from(order + _FIELDS, source.head)
        if 0 <= fraction <= 1 and 40_000 < mjd < 100_000 and 1e-5 < period_s < 1e6 and 0 < bins <= 1 << 20:
            return ("fold",)
    return ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    program = shutil.which("psrconv")
    if program is None:
        raise ReadError(
            "It is in PSRCHIVE's TIMER format, not PSRFITS. Put PSRCHIVE's psrconv on the PATH, or convert "
            f"it where that is installed: psrconv -o PSRFITS {shlex.quote(source.original.name)}"
        )
    with tempfile.TemporaryDirectory(prefix="sigsift-", ignore_cleanup_errors=True) as folder:
        converted = _convert(program, source.path, Path(folder))
        recording = psrfits_fold.read(Source(converted, source.original), kind, options)
        fold: Fold = recording.read(Span())
        products = {name: product() for name, product in fold.polarisations.items()}
    fold = replace(fold, polarisations={name: cube.view for name, cube in products.items()})
    return replace(recording, format="timer", read=lambda _: fold)


def _convert(program: str, path: Path, folder: Path) -> Path:
    """psrconv writes beside its input, so it is given a copy."""
    copy = Path(shutil.copyfile(path, folder / "archive.ar"))
    # Outside an activated conda environment, psrconv cannot find its own PSRFITS template.
    template = Path(program).resolve().parents[1] / "share" / "psrheader.fits"
    settings = {"PSRFITSDEFN": str(template)} if template.is_file() else {}
    result = subprocess.run(
        [program, "-o", "PSRFITS", copy.name],
        cwd=folder,
        env=settings | dict(os.environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_TIMEOUT_S,
    )
    written = [file for file in folder.iterdir() if file != copy]
    if result.returncode or len(written) != 1:
        said = " ".join((result.stderr or result.stdout).split())[-200:]
        raise ReadError(
            f"It is a TIMER archive that psrconv could not convert ({said}). Check it, or copy it again."
        )
    return written[0]
