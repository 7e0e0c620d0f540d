"""The members of a SigMF archive, as stretches of bytes on disk. No member's name is ever used as a path."""

import lzma
import os
import tarfile
import tempfile
import weakref
import zipfile
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from sigsift.errors import ReadError
from sigsift.readers.limits import MAX_MEMBERS, check_count, check_expansion
from sigsift.readers.source import Source

_XZ, _ZIP = b"\xfd7zXZ\x00", b"PK\x03\x04"


class Member(NamedTuple):
    path: os.PathLike[str]
    offset: int
    size: int


class Scratch(os.PathLike[str]):
    """A temporary file of unpacked bytes, removed when nothing refers to it."""

    def __init__(self, packed_size: int) -> None:
        handle, self._name = tempfile.mkstemp(prefix="sigsift-")
        os.close(handle)
        self._packed_size = packed_size
        weakref.finalize(self, Path(self._name).unlink, missing_ok=True)

    def __fspath__(self) -> str:
        return self._name

    def append(self, packed: BufferedIOBase | IO[bytes]) -> Member:
        with packed, Path(self).open("ab") as out:
            offset = out.tell()
            while chunk := packed.read(1 << 24):
                out.write(chunk)
                check_expansion(out.tell(), self._packed_size)
            return Member(self, offset, out.tell() - offset)


def is_archive(source: Source) -> bool:
    head = source.head
    if head.startswith(_XZ):
        head = lzma.LZMADecompressor().decompress(head, len(head) + 4096)
    packed = head.startswith(_ZIP) or head[257:262] == b"ustar"
    return packed and (b".sigmf-" in head.lower() or ".sigmf" in source.name)


def members(source: Source) -> dict[PurePosixPath, Member]:
    """Each file by its lower-case name. Those of a plain tar are read where they lie."""
    if source.head.startswith(_ZIP):
        with zipfile.ZipFile(source.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            check_count(len(entries), MAX_MEMBERS, "files")
            check_expansion(sum(entry.file_size for entry in entries), source.size)
            scratch = Scratch(source.size)
            return {
                PurePosixPath(entry.filename.lower()): scratch.append(archive.open(entry))
                for entry in entries
            }
    path: os.PathLike[str] = source.path
    if source.head.startswith(_XZ):
        path = Scratch(source.size).append(lzma.open(source.path)).path  # noqa: SIM115
    found: dict[PurePosixPath, Member] = {}
    with tarfile.open(path, "r:") as tar:
        for count, entry in enumerate(tar, 1):
            check_count(count, MAX_MEMBERS, "files")
            if entry.issparse():
                raise ReadError("It holds sparse files. Unpack it yourself and open the result.")
            if entry.isfile():
                found[PurePosixPath(entry.name.lower())] = Member(path, entry.offset_data, entry.size)
        if tar.offset + tarfile.BLOCKSIZE > Path(path).stat().st_size:
            raise ReadError("The archive has no end mark, so it is cut short. Copy it again.")
    return found
