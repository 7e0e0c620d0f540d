"""Work spread over processes, with results in order."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import psutil

from sigsift.errors import SigSiftError
from sigsift.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
_MAX_PROCESSES = 16


def kill_tree(pid: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def end_with(pid: int) -> None:
    """End this process and its children as soon as that one has gone, however it went."""

    def watch() -> None:
        pause = threading.Event()
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                pause.wait(0.5)
        kill_tree(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


class _Share(Progress):
    """Reports within one task as a part of the whole."""

    def __init__(self, whole: Progress, stage: str, done: float, size: float, total: float) -> None:
        self._report = lambda share: whole.step(stage, done + size * share, total)

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        self._report(done / total if total else 0)


def spread(
    work: Callable[[T, Progress], R],
    tasks: Sequence[T],
    sizes: Sequence[float],
    stage: str,
    progress: Progress,
) -> Iterator[R]:
    """`work` on each task. A single task runs here, which saves starting processes."""
    done, total = 0.0, sum(sizes)
    if len(tasks) < 2:
        yield from (work(task, _Share(progress, stage, 0, total, total)) for task in tasks)
        return
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, cpu_count, delayed

    progress.step(stage, 0, total)
    pool = Parallel(
        min(cpu_count(), _MAX_PROCESSES),
        return_as="generator",
        batch_size=1,
        max_nbytes=None,
        initializer=end_with,
        initargs=(os.getpid(),),
    )
    try:
        for size, result in zip(sizes, pool(delayed(work)(task, Progress()) for task in tasks), strict=True):
            yield result
            done += size
            progress.step(stage, done, total)
    except BrokenExecutor as error:
        raise SigSiftError(
            "A reading process was stopped, most likely for lack of memory. Close other programs and "
            "run again: what was read so far is kept."
        ) from error
