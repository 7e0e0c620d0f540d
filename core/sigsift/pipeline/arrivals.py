"""Which of a folder's files are new, and no longer being written."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import psutil

from sigsift.pipeline.finding import Found, find_files
from sigsift.pipeline.survey import stamp_of
from sigsift.readers import sigmf

_UNFINISHED = {".part", ".partial", ".tmp", ".crdownload", ".filepart"}


@dataclass
class Arrivals:
    folder: Path
    workspace: Path
    settle: float
    """Seconds for which a file must keep its size and date."""
    waiting: dict[Path, tuple[str, float]] = field(default_factory=dict)
    """Each file's stamp, and since when it has had it."""
    _given: dict[Path, str] = field(default_factory=dict)

    def ready(self) -> list[Found]:
        """Each file once, and again if it changes."""
        now, before, settled = monotonic(), self.waiting, []
        self.waiting = {}
        for found in find_files([self.folder], self.workspace):
            path = found.source.path
            stamp = _stamp(path)
            if stamp is None or stamp == self._given.get(path):
                continue
            since = before[path][1] if path in before and before[path][0] == stamp else now
            self.waiting[path] = stamp, since
            if now - since >= self.settle:
                settled.append(found)
        busy = _open_for_writing() if settled and psutil.LINUX else set()
        ready = [found for found in settled if busy.isdisjoint(_parts(found.source.path))]
        self._given |= {found.source.path: self.waiting.pop(found.source.path)[0] for found in ready}
        return ready


def _parts(path: Path) -> list[Path]:
    return [part.resolve() for part in (path, *sigmf.companions(path))]


def _stamp(path: Path) -> str | None:
    """None for a file that is gone, or whose name shows it to be unfinished."""
    if path.suffix.lower() in _UNFINISHED:
        return None
    with contextlib.suppress(OSError):
        return stamp_of(path)
    return None


def _open_for_writing() -> set[Path]:
    """By this user's programs. Only Linux says; elsewhere asking is slow and tells nothing."""
    files = (
        file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ()
    )
    return {Path(file.path) for file in files if file.mode != "r"}
