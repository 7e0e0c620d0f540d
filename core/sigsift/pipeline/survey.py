"""A first, cheap look at each file: its digest, and what it can be read as."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from sigsift.errors import ReadError
from sigsift.pipeline.finding import Found, distinct, walk
from sigsift.pipeline.unpacking import unpack
from sigsift.progress import Progress
from sigsift.readers import explained, identify, identify_as, sigmf
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import plain
from sigsift.signals import Kind
from sigsift.store.sources import SourceFile

_MAX_NESTING = 2
_PIECE_BYTES, _BLOCK_BYTES = 64 << 20, 64 << 10
_THREADS = min(8, os.cpu_count() or 1)


@dataclass(frozen=True)
class Surveyed:
    source: SourceFile
    kinds: tuple[Kind, ...] = ()
    archive: bool = False


def stamp_of(path: Path) -> str:
    return " ".join(f"{s.st_size}:{s.st_mtime_ns}" for s in map(os.stat, [path, *_present_companions(path)]))


def digest_of(path: Path) -> str:
    """A digest of the digests of its pieces, so that a long recording is read by several threads.

    Item ids come from this, so it must never change.
    """
    parts = [path, *_present_companions(path)]
    pieces = [(part, start) for part in parts for start in range(0, part.stat().st_size, _PIECE_BYTES)]
    with ThreadPoolExecutor(_THREADS) as pool:
        digests = (pool.map if len(pieces) > len(parts) else map)(_piece_digest, pieces)
        return xxhash.xxh3_128_hexdigest(b"".join(digests))


def _piece_digest(piece: tuple[Path, int]) -> bytes:
    (path, start), digest = piece, xxhash.xxh3_128()
    block, left = memoryview(bytearray(_BLOCK_BYTES)), _PIECE_BYTES  # new blocks would each be faulted in
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        while count := file.readinto(block[:left]):
            digest.update(block[:count])
            left -= count
    return digest.digest()


def _present_companions(path: Path) -> list[Path]:
    return [companion for companion in sigmf.companions(path) if companion.is_file()]


def unchanged(source: SourceFile) -> bool:
    """Whether the file is still where it was, with the content that was loaded."""
    try:
        return stamp_of(source.path) == source.stamp or digest_of(source.path) == source.digest
    except OSError:
        return False


@dataclass(frozen=True)
class Survey:
    kind: Kind | None
    options: ReadOptions
    unpacked: Path
    """Where archives go."""
    loaded: dict[tuple[Path, str], SourceFile]
    """Sources by path and stamp. They are not opened again."""
    progress: Progress

    def of(self, files: Sequence[Found], depth: int = 0) -> Iterator[Surveyed]:
        """Every file but the stray ones, with archives replaced by what they hold."""
        pool = ThreadPoolExecutor(_THREADS)
        try:
            for done, surveyed in enumerate(pool.map(self._look, files)):
                self.progress.step("Finding files", done, len(files))
                if surveyed and surveyed.archive:
                    yield from self._within(surveyed.source, depth)
                elif surveyed:
                    yield surveyed
        finally:
            pool.shutdown(cancel_futures=True)

    def _look(self, found: Found) -> Surveyed | None:
        source = found.source
        if source.state == "skipped":
            return Surveyed(source)
        try:
            with explained():
                stamp = stamp_of(source.path)
                if known := self.loaded.get((source.path, stamp)):
                    return Surveyed(known)
                if not source.path.is_file():
                    raise ReadError("It is not a regular file.")
                with plain(source.path) as opened:
                    try:
                        reader, kinds = identify(opened)
                    except ReadError:
                        if opened.is_archive:
                            return Surveyed(replace(source, digest=digest_of(source.path)), archive=True)
                        if found.stray:
                            return None
                        reader, kinds = identify_as(opened, self.kind, self.options)
                return Surveyed(
                    replace(source, digest=digest_of(source.path), stamp=stamp, format=reader), kinds
                )
        except ReadError as error:
            return Surveyed(source.skipped(error))

    def _within(self, archive: SourceFile, depth: int) -> Iterator[Surveyed]:
        folder = self.unpacked / archive.digest[:16] / archive.path.name
        try:
            if depth >= _MAX_NESTING:
                raise ReadError(f"Archives are opened {_MAX_NESTING} deep. Unpack this one yourself.")
            with explained():
                problems = unpack(archive.path, folder, self.progress)
        except ReadError as error:
            yield Surveyed(archive.skipped(error))
            return
        for index, (name, problem) in enumerate(problems.items()):
            yield Surveyed(SourceFile(folder / f".failed-{index}", f"{archive.name}/{name}").skipped(problem))
        yield from self.of(distinct(walk(folder, folder, archive.name)), depth + 1)


def commonest_kind(files: Collection[Surveyed]) -> Kind | None:
    """The kind of most files. Several 2-D arrays are pictures, though one alone is a table."""
    firsts = [file.kinds[0] for file in files if file.kinds]
    flat = sum(file.kinds[:2] == ("table", "image") for file in files)
    votes = Counter(firsts)
    if flat > 1:
        votes.update({"table": -flat, "image": flat})
    # A lone table beside other data is its catalogue or its labels.
    return max(votes, key=lambda kind: (votes[kind], kind != "table"), default=None)
