"""File names made from people's text, which stay inside their folder on every system."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from pathvalidate import sanitize_filename

from sigsift.store.sources import SourceFile

_MOST_BYTES = 150
"""Leaves room for a number and a suffix within a file system's 255."""


def file_name(text: str) -> str:
    """Never hidden, never like a command's option, and never a path."""
    name = sanitize_filename(text, "_", platform="universal", max_len=_MOST_BYTES, fs_encoding="utf-8")
    return re.sub(r"^[.\-=+@~]+", "_", name) or "_"


def distinct_names(texts: Iterable[str]) -> list[str]:
    """A file name for each text. No two are the same, even where letter case does not count."""
    names, taken = [], set()
    for stem in map(file_name, texts):
        name, copy = stem, 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem} ({copy})"
        taken.add(name.casefold())
        names.append(name)
    return names


def stem_of(source: SourceFile) -> str:
    """The source's name without its suffix, with any folders joined on."""
    return str(PurePosixPath(source.name.removesuffix(".gz")).with_suffix(""))
