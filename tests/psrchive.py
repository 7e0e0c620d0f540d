"""Real PSRCHIVE as a reference, where its programs are on the PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from sigsift.readers import opened
from sigsift.signals import Span

needs_psrchive = pytest.mark.skipif(not shutil.which("paz"), reason="PSRCHIVE's paz is not on the PATH")


def psrchive(program, *arguments):
    """What the program prints. Outside its conda environment it needs the path of its PSRFITS template."""
    template = Path(shutil.which(program)).resolve().parents[1] / "share" / "psrheader.fits"
    settings = {"PSRFITSDEFN": str(template)} if template.is_file() else {}
    done = subprocess.run(
        [program, *map(str, arguments)],
        env=settings | dict(os.environ),
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout


def read_fold(path):
    with opened(path, "fold") as recording:
        return recording.read(Span())
