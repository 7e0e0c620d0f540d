"""Keeps a worker alive for each lane while the app runs, and leaves none behind."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from sigsift.errors import SigSiftError
from sigsift.pipeline.pool import kill_tree
from sigsift.store.jobs import Lane
from sigsift.store.workspace import Store

_CANCEL_GRACE_S = 2.0
"""A job inside one long library call cannot notice a cancellation, and after this its worker is replaced."""
_RESTART_S = 2.0
"""A lane's workers start at least this far apart, lest one that cannot start hog the processor."""


def _interpreter() -> tuple[str, dict[str, str] | None]:
    """Python, and its environment. Windows's venv has a launcher, whose process id is not the worker's."""
    if os.name == "nt":
        return vars(sys)["_base_executable"], os.environ | {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, None


class _Lane:
    def __init__(self, store: Store, name: Lane) -> None:
        self._store, self._name = store, name
        self._worker: subprocess.Popen[bytes] | None = None
        self._not_before = 0.0

    def tend(self) -> None:
        # In this order, so that every job which a dead worker had claimed is seen.
        dead = self._worker and self._worker.poll() is not None
        jobs = [job for job in self._store.jobs.active() if job.lane == self._name]
        if self._worker:
            held = [job for job in jobs if job.pid == self._worker.pid]
            if dead:
                for job in held:
                    self._store.jobs.worker_died(job)
                self._worker = None
            elif any(job.cancel_asked and time.time() - job.cancel_asked > _CANCEL_GRACE_S for job in held):
                self.stop()
        # The long lane waits ready; the quick one starts when it is first needed.
        elif (jobs or self._name == "long") and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + _RESTART_S
            arguments = str(self._store.root), self._name, str(os.getpid())
            python, environment = _interpreter()
            command = [python, "-P", "-m", "sigsift.jobs.worker", *arguments]
            # A group of its own keeps Ctrl-C away. In a session of its own, Linux would ignore its priority.
            self._worker = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, env=environment, process_group=0
            )

    def stop(self) -> None:
        if self._worker and self._worker.poll() is None:
            kill_tree(self._worker.pid)
            self._worker.wait()


@contextmanager
def supervising(store: Store) -> Iterator[None]:
    """A job that is running at the end stays in the queue, and carries on when the app next starts."""
    lanes = [_Lane(store, name) for name in get_args(Lane)]
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(0.25):
            try:
                for lane in lanes:
                    lane.tend()
            except (SigSiftError, OSError) as error:
                logging.warning("Background jobs are held up: %s", error)
                stop.wait(5)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        for lane in lanes:
            lane.stop()
