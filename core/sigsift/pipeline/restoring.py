"""Restoring a file, as the page, the command line and Python all do it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sigsift.methods import build, values_of
from sigsift.pipeline.restoring_files import (
    check_pixel_size,
    check_target,
    read_beam,
    read_plane,
    write_restoration,
)
from sigsift.progress import Progress
from sigsift.restore import DEFAULT, RESTORERS
from sigsift.restore.restoration import Restoration, restore


def restore_file(
    dirty: Path,
    psf: Path | None,
    out: Path,
    method: str | None,
    settings: Mapping[str, Any],
    overwrite: bool,
    progress: Progress,
) -> Restoration:
    name = method or DEFAULT
    restorer = build(RESTORERS[name], settings)
    image, beam = read_plane(dirty), read_beam(dirty, psf)
    check_target(out, [dirty, beam.path], overwrite)
    check_pixel_size(image, beam)
    result = restore(image.pixels, beam.pixels, restorer, progress)
    write_restoration(out, result, image, {"method": name, **values_of(restorer)})
    return result
