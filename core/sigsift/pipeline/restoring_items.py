"""Restoration as the first step in preparing a dataset's images."""

from pathlib import Path

import numpy as np

from sigsift.errors import ReadError, SigSiftError
from sigsift.pipeline.restoring_files import check_pixel_size, read_beam, read_plane
from sigsift.readers.options import ReadOptions
from sigsift.restore import DEFAULT, RESTORERS
from sigsift.restore.restoration import observed
from sigsift.signals import Image


def restored(image: Image, path: Path, plane: int, array: str | None, psf: str | None) -> Image:
    """The sky behind a plane of a file. `psf` is the beam of all the images, unless each has its own."""
    try:
        beam = read_beam(path, Path(psf).expanduser() if psf else None, str(plane))
        check_pixel_size(read_plane(path, ReadOptions(plane=str(plane), array=array)), beam)
        sky = observed(image.pixels[::-1], beam.pixels).restore(RESTORERS[DEFAULT]()).sky
    except SigSiftError as error:
        raise ReadError(str(error).removeprefix(f"{path}: ").replace("--psf", "the setting 'psf'")) from error
    return Image(np.ascontiguousarray(sky[::-1]), bottom_up=image.bottom_up)
