"""Work spread over processes, with results in order."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from importlib import import_module
from itertools import islice
from typing import Protocol, TypeVar

import psutil

from sigsift.errors import SigSiftError
from sigsift.progress import RUNNER, Progress, in_turn

T = TypeVar("T")
R = TypeVar("R")
_MAX_PROCESSES = 16
_AHEAD = 8
"""Tasks under way for each worker. It bounds the results that wait here for an earlier one."""
_POLL_S = 0.25
_IDLE_S = 60
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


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


class Pool(Protocol):
    """Processes that take tasks: this machine's, or a cluster's."""

    def workers(self) -> int:
        """How many there are now. Asked again and again while results are awaited."""

    def submit(self, work: Callable[[T, Progress], R], task: T) -> Future[R]: ...

    def abandon(self, futures: Sequence[Future[R]]) -> None:
        """Stop these tasks, whether or not they have begun."""


def in_order(
    pool: Pool,
    work: Callable[[T, Progress], R],
    tasks: Sequence[T],
    sizes: Sequence[float],
    stage: str,
    progress: Progress,
    meanwhile: Sequence[str] = (),
) -> Iterator[R]:
    """The counterpart of `in_turn` that keeps a pool busy. Leaving early stops the remaining tasks."""
    done, total, waiting, begun = 0.0, sum(sizes), iter(tasks), deque[Future[R]]()
    modules = deque(meanwhile)
    try:
        for size in sizes:
            while True:
                progress.step(stage, done, total)
                room = _AHEAD * max(pool.workers(), 1) - len(begun)
                begun.extend(pool.submit(work, task) for task in islice(waiting, max(room, 0)))
                # Not before the first result, whose unpickling may be importing in another thread.
                if modules and done and not begun[0].done():
                    import_module(modules.popleft())
                with contextlib.suppress(TimeoutError):
                    begun[0].exception(_POLL_S)
                    break
            yield begun.popleft().result()
            done += size
    finally:
        if begun:
            pool.abandon(begun)


class _Processes:
    def __init__(self, cores: int) -> None:
        from joblib.externals.loky import get_reusable_executor

        self._count = min(cores, _MAX_PROCESSES)
        self._executor = get_reusable_executor(
            self._count,
            timeout=_IDLE_S,
            initializer=end_with,
            initargs=(os.getpid(),),
            env=dict.fromkeys(_THREAD_SETTINGS, "1"),
        )

    def workers(self) -> int:
        return self._count

    def submit(self, work: Callable[[T, Progress], R], task: T) -> Future[R]:
        return self._executor.submit(work, task, Progress())

    def abandon(self, futures: Sequence[Future[R]]) -> None:
        self._executor.shutdown(kill_workers=True)


def spread(
    work: Callable[[T, Progress], R],
    tasks: Sequence[T],
    sizes: Sequence[float],
    stage: str,
    progress: Progress,
    meanwhile: Sequence[str] = (),
) -> Iterator[R]:
    """`work` on each task: on the cluster if one is connected, else on every core.

    A cluster may run a task twice, even at once. So `work` writes only to paths that it names afresh, and
    leaves the database, and putting files in place, to the caller.
    `meanwhile` names modules that the caller needs next. It imports them while it would otherwise wait.
    """
    if RUNNER.get() is not in_turn or len(tasks) < 2 or _cores() < 2:
        yield from RUNNER.get()(work, tasks, sizes, stage, progress)
        return
    try:
        yield from in_order(_Processes(_cores()), work, tasks, sizes, stage, progress, meanwhile)
    except BrokenExecutor as error:
        raise SigSiftError(
            "A reading process was stopped, most likely for lack of memory. Close other programs and "
            "run again: what was read so far is kept."
        ) from error


def warm_up(module: str) -> None:
    """Have the local processes start and import a module, while the caller works out their tasks."""
    if RUNNER.get() is in_turn and _cores() > 1:
        processes = _Processes(_cores())
        for _ in range(processes.workers()):
            processes.submit(_import, module)


def _import(module: str, progress: Progress) -> None:
    import_module(module)


def _cores() -> int:
    """Allows for affinity and a container's quota."""
    from joblib import cpu_count

    return cpu_count()
