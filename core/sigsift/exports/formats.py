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
    "report": Format(
        "report:write_report",
        "Report",
        "One HTML file that opens offline: the map, every cluster's card, names, notes, scores and settings.",
        (".html", ".htm"),
    ),
    "map": Format("figures:write_map", "Map figure", "The map, coloured by label, for a paper.", _FIGURE),
    "sheet": Format(
        "figures:write_sheet",
        "Cluster sheet",
        "A row for each cluster with its most typical item, for a paper.",
        _FIGURE,
    ),
    "sigmf": Format(
        "sigmf_annotations:write_annotations",
        "SigMF annotations",
        "An annotation for each burst, in a copy of the metadata, or in new metadata for a raw file.",
        (),
        ("iq",),
    ),
    "sigmf-bursts": Format(
        "sigmf_bursts:write_bursts",
        "SigMF bursts",
        "Each burst as a recording of its own, in a folder for its label or cluster.",
        (),
        ("iq",),
    ),
    "signals": Format(
        "signal_list:write_signals",
        "Signal list",
        "A row for each emitter: frequency, bandwidth, level, when seen, count, repetition and notes.",
        (".csv",),
    ),
    "occurrence": Format(
        "occurrence:write_occurrence",
        "When and where",
        "Each label counted by date, hour, frequency and source.",
        (".csv",),
    ),
    "imagefolder": Format(
        "training:write_imagefolder",
        "Training pictures",
        "ImageFolder, in train, val and test sets that never share a file.",
        (),
        _PICTURED,
    ),
    "npz": Format(
        "training:write_npz",
        "Training arrays",
        "NumPy arrays, in train, val and test sets that never share a file.",
        (".npz",),
    ),
    "features": Format(
        "tables:write_features", "Features", "Each item's feature vector and place on the map.", (".parquet",)
    ),
    "fits": Format(
        "catalogues:write_fits", "FITS table", "A row for each item, for TOPCAT.", (".fits", ".fit")
    ),
    "votable": Format(
        "catalogues:write_votable",
        "VOTable",
        "A row for each item, for TOPCAT, with labels in any script.",
        (".vot", ".xml", ".votable"),
    ),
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
