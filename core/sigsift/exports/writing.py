"""Runs a format's writer, and puts what it made in place."""

from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.exports.formats import FORMATS, WRITERS, choose
from sigsift.exports.placing import placing_file, placing_folder
from sigsift.exports.selection import Selection
from sigsift.progress import Progress
from sigsift.store.files import content_key, replacing


def export(
    selection: Selection,
    out: Path,
    format: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    ticket: str = "",
) -> None:
    """Write to `out` in the format named, or else the one that its suffix gives.

    A job gives the same `ticket` at every attempt, and may then replace what its last attempt wrote.
    """
    format = choose(format, out, selection.dataset.kind)
    placing = placing_file if FORMATS[format].suffixes else placing_folder
    receipt = selection.dataset.root / "exported" / f"{content_key(str(out))}.receipt"
    try:
        if ticket and receipt.exists() and out.exists():
            overwrite = overwrite or receipt.read_text() == _mark(ticket, out)
        with placing(selection.dataset, out, overwrite) as partial:
            write(selection, partial, format, progress or Progress())
            if ticket:
                with replacing(receipt) as new:
                    new.write_text(_mark(ticket, partial))
    except OSError as error:
        raise SigSiftError(
            f"{out} cannot be written: {error.strerror or error}. Check the folder and its free space."
        ) from error


def _mark(ticket: str, path: Path) -> str:
    """A folder needs no stamp: overwriting one touches only the files that an export put there."""
    return ticket if path.is_dir() else f"{ticket} {path.stat().st_size} {path.stat().st_mtime_ns}"


def write(selection: Selection, scratch: Path, format: str, progress: Progress) -> None:
    """Run a writer at a temporary path, which the caller clears up if it fails."""
    if not len(selection.numbers):
        raise SigSiftError("No item is within those limits, so nothing was written. Widen them.")
    WRITERS[format](selection, scratch, progress)
