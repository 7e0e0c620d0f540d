"""Runs a format's writer, and puts what it made in place."""

from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.exports.formats import FORMATS, WRITERS, choose
from sigsift.exports.placing import placing_file, placing_folder
from sigsift.exports.selection import Selection
from sigsift.progress import Progress


def export(
    selection: Selection,
    out: Path,
    format: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write to `out` in the format named, or else the one that its suffix gives."""
    format = choose(format, out, selection.dataset.kind)
    placing = placing_file if FORMATS[format].suffixes else placing_folder
    try:
        with placing(selection.dataset, out, overwrite) as partial:
            write(selection, partial, format, progress or Progress())
    except OSError as error:
        raise SigSiftError(
            f"{out} cannot be written: {error.strerror or error}. Check the folder and its free space."
        ) from error


def write(selection: Selection, scratch: Path, format: str, progress: Progress) -> None:
    """Run a writer at a temporary path, which the caller clears up if it fails."""
    if not len(selection.numbers):
        raise SigSiftError("No item is within those limits, so nothing was written. Widen them.")
    WRITERS[format](selection, scratch, progress)
