"""A file as the readers see it, and what each reader provides."""

import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from sigsift.confinement import permitted
from sigsift.errors import ReadError
from sigsift.readers.limits import check_expansion
from sigsift.readers.options import ReadOptions
from sigsift.signals import Kind, Recording

HEAD_BYTES = 65536


@dataclass(frozen=True)
class Source:
    """Plain bytes on disk, whether or not the user's file is gzipped."""

    path: Path
    """Where to read. For a gzipped file this is a temporary copy."""
    original: Path
    """The user's file, beside which companions are found."""

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @property
    def is_archive(self) -> bool:
        """Whether it is a zip or a tar."""
        return self.head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or self.head[257:262] == b"ustar"

    @property
    def name(self) -> str:
        """The file's name in lower case, without `.gz`."""
        return self.original.name.lower().removesuffix(".gz")

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix


class Reader(Protocol):
    """A module in this package that reads one format."""

    def kinds(self, source: Source) -> tuple[Kind, ...]:
        """What the file can be read as, likeliest first; empty for another format. Must be cheap."""

    def read(self, source: Source, kind: Kind, options: ReadOptions) -> Recording:
        """Open the file as one of its `kinds`, or raise `ReadError` or `MissingSetting`."""


@contextmanager
def plain(path: Path) -> Iterator[Source]:
    """The file's bytes, unpacked for as long as the context lasts if they are gzipped."""
    source = Source(permitted(path), path)
    if not source.head.startswith(b"\x1f\x8b\x08"):
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="sigsift-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "unpacked")
        try:
            with gzip.open(path) as packed, copy.open("wb") as out:
                while chunk := packed.read(1 << 24):
                    out.write(chunk)
                    check_expansion(out.tell(), source.size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ReadError(f"Its gzip data is damaged or cut short ({error}). Copy it again.") from error
        yield Source(copy, path)
