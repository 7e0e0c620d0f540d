"""What happens around each task on a cluster's worker."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from pathlib import Path

from sigsift.errors import Cancelled, SigSiftError
from sigsift.progress import Progress, R, T

_ONE_AT_A_TIME = threading.Lock()
"""Imports, torch's seed, warning filters and the current folder belong to the whole process."""
_version = functools.cache(version)


def check_version(who: str, theirs: str | None, ours: str) -> None:
    if theirs != ours:
        has = f"SigSift {theirs}" if theirs else "no SigSift"
        raise SigSiftError(f"{who} has {has}, and this is {ours}. Start it from the same environment.")


def paths_in(value: object) -> list[Path]:
    """What a worker must see to do this task: each path in it, or its nearest folder that exists here."""
    named = dict.fromkeys(path for path in _paths(value) if path.is_absolute())
    seen = (next((p for p in (path, *path.parents) if os.access(p, os.R_OK)), None) for path in named)
    return [path for path in seen if path]


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, functools.partial):
        yield from _paths(value.args)
    elif is_dataclass(value):
        yield from _paths([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _paths(part)


class _Listening(Progress):
    """Dask cannot stop a task that has begun, so the task looks whether it is still wanted."""

    def __init__(self) -> None:
        from distributed import get_worker

        self.worker = get_worker()
        self._task = self.worker.state.tasks[self.worker.get_current_task()]

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        if self._task.state == "cancelled":
            raise Cancelled("The task was given up.")


def perform(wanted: str, folder: Path, paths: list[Path], work: Callable[[T, Progress], R], task: T) -> R:
    """Checked for each task, as workers join at any time. A file unseen here is no fault of the file's."""
    progress = _Listening()
    who = f"The worker {progress.worker.address}"
    check_version(who, _version("sigsift"), wanted)
    for path in paths:
        if not os.access(path, os.R_OK):
            raise SigSiftError(
                f"{who} cannot see {path}. The data and the workspace must be on a file system that every "
                "worker has under the same path."
            )
    with _ONE_AT_A_TIME, contextlib.chdir(folder) if folder.is_dir() else contextlib.nullcontext():
        progress.step("")
        return work(task, progress)
