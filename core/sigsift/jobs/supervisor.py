"""Keeps a worker alive for each lane while the app runs, and leaves none behind."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sigsift.errors import SigSiftError
from sigsift.pipeline.pool import kill_tree
from sigsift.store.jobs import Lane
from sigsift.store.workspace import Store

_CANCEL_GRACE_S = 2.0
"""A job inside one long library call cannot notice a cancellation, and after this its worker is replaced."""


def _tend(store: Store, workers: dict[Lane, subprocess.Popen[bytes]]) -> None:
    jobs = store.jobs.active()
    for lane, worker in list(workers.items()):
        held = [job for job in jobs if job.pid == worker.pid]
        if any(job.cancel_asked and time.time() - job.cancel_asked > _CANCEL_GRACE_S for job in held):
            kill_tree(worker.pid)
            worker.wait()
        if worker.poll() is not None:
            for job in held:
                store.jobs.worker_died(job)
            del workers[lane]
    # The long lane waits ready; the quick one starts when it is first needed.
    wanted: set[Lane] = {"long", *(job.lane for job in jobs)}
    for lane in wanted - workers.keys():
        command = [sys.executable, "-P", "-m", "sigsift.jobs.worker", str(store.root), lane, str(os.getpid())]
        workers[lane] = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)


@contextmanager
def supervising(store: Store) -> Iterator[None]:
    """A job that is running at the end stays in the queue, and carries on when the app next starts."""
    workers: dict[Lane, subprocess.Popen[bytes]] = {}
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(0.25):
            try:
                _tend(store, workers)
            except (SigSiftError, OSError) as error:
                logging.warning("The worker cannot be started: %s", error)
                stop.wait(5)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        for worker in workers.values():
            kill_tree(worker.pid)
            worker.wait()
