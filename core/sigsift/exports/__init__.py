"""Writers. Each leaves a whole file or none, and overwrites nothing unasked."""

from collections.abc import Callable
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.exports.selection import Selection
from sigsift.methods import Registry
from sigsift.store.files import replacing

Writer = Callable[[Selection, Path], None]

WRITERS: Registry[Writer] = Registry(
    "export format", __name__, {"csv": "tables:write_csv", "parquet": "tables:write_parquet"}
)


def export(selection: Selection, out: Path, format: str | None = None, overwrite: bool = False) -> None:
    """Write to `out` in the format named, or else the one that its suffix gives."""
    if not format and out.suffix.lower()[1:] not in WRITERS.names:
        raise SigSiftError(
            f"The name {out.name} does not give a format. Choose from: {', '.join(WRITERS.names)}."
        )
    write = WRITERS[format or out.suffix.lower()[1:]]
    if any(
        source.path == out.absolute()
        for source in selection.dataset.items.sources.values()
        if source.state == "read"
    ):
        raise SigSiftError(f"{out} is one of the source files, which are never changed. Choose another name.")
    if out.exists() and not overwrite:
        raise SigSiftError(f"{out} exists already. Choose another name, or overwrite it (--overwrite).")
    try:
        with replacing(out) as partial:
            write(selection, partial)
    except OSError as error:
        raise SigSiftError(
            f"{out} cannot be written: {error.strerror or error}. Check the folder and its free space."
        ) from error
