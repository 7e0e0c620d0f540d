"""The table of export formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.exports.selection import Selection
from sigsift.methods import Registry
from sigsift.progress import Progress
from sigsift.signals import KINDS, Kind

Writer = Callable[[Selection, Path, Progress], None]
"""Makes the file or folder at the path, which does not exist yet."""


@dataclass(frozen=True)
class Format:
    writer: str
    title: str
    summary: str
    suffixes: tuple[str, ...] = ()
    """The usual one first. A format that writes a folder has none."""
    kinds: tuple[Kind, ...] = KINDS


_PICTURED: tuple[Kind, ...] = ("fold", "spectrogram", "iq", "image")
_FIGURE = (".pdf", ".svg", ".png")
_FOLD: tuple[Kind, ...] = ("fold",)

FORMATS = {
    "csv": Format("tables:write_csv", "CSV", "A row for each item, for a spreadsheet.", (".csv",)),
    "parquet": Format("tables:write_parquet", "Parquet", "A row for each item, with types.", (".parquet",)),
    "psrsh": Format(
        "zapping:write_psrsh", "psrsh scripts", "A script for each archive, for psrsh or paz -J.", (), _FOLD
    ),
    "clfd": Format("zapping:write_clfd", "clfd zap files", "Channels to zap, for --zapfile.", (), _FOLD),
    "presto": Format("zapping:write_presto", "PRESTO lists", "Channel lists and birdie lists.", (), _FOLD),
    "aoflagger": Format(
        "zapping:write_aoflagger", "AOFlagger strategy", "Flags the persistent bands.", (".lua",), _FOLD
    ),
    "cleaned": Format(
        "cleaned:write_cleaned", "Cleaned archives", "PSRFITS copies with the remedies applied.", (), _FOLD
    ),
}

WRITERS: Registry[Writer] = Registry(
    "export format", "sigsift.exports", {name: format.writer for name, format in FORMATS.items()}
)


def formats_for(kind: Kind | None) -> list[str]:
    return [name for name, format in FORMATS.items() if kind in format.kinds]


def choose(name: str | None, out: Path, kind: Kind | None) -> str:
    """The format asked for, or else the first that uses the suffix of `out`."""
    offered, suffix = formats_for(kind), out.suffix.lower()
    choices = f"Choose from: {', '.join(offered)}."
    if not offered:
        raise SigSiftError("This dataset has no items to export. Load some files first.")
    if not name and not (name := next((each for each in offered if suffix in FORMATS[each].suffixes), None)):
        raise SigSiftError(f"The name {out.name} does not give a format, so name one (--format). {choices}")
    if name not in offered:
        raise SigSiftError(f"There is no export format '{name}' for {kind} data. {choices}")
    own = FORMATS[name].suffixes
    if own and suffix not in own and any(suffix in other.suffixes for other in FORMATS.values()):
        raise SigSiftError(
            f"The format '{name}' does not write {suffix}. End the name with {' or '.join(own)}."
        )
    return name
