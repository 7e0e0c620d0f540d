"""The time and peak memory of a whole process."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

SAMPLE_EVERY_S = 0.02
LOOK_FOR_CHILDREN_EVERY = 10
"""In samples. Finding children reads the whole process table, which would slow what is being timed."""


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of resident memory, summed over the process and its children."""
    output: str


def measure(command, **options):
    """Run a command to its end. `options` go to Popen. A failure raises CalledProcessError."""
    began = time.perf_counter()
    with (
        psutil.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process,
        watching_memory(process) as megabytes,
    ):
        output, errors = process.communicate()
        seconds = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output, errors)
    return Measured(seconds, max(megabytes), output)


@contextmanager
def watching_memory(process):
    """A list that gains the megabytes held by `process` and its children, sample by sample."""
    family, done = _family(process), threading.Event()
    samples = [sum(map(_megabytes, family))]

    def sample(family):
        while not done.wait(SAMPLE_EVERY_S):
            if len(samples) % LOOK_FOR_CHILDREN_EVERY == 0:
                family = _family(process)
            samples.append(sum(map(_megabytes, family)))

    watcher = threading.Thread(target=sample, args=[family])
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def _family(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def _megabytes(process):
    with suppress(psutil.Error):
        return process.memory_info().rss / 1e6
    return 0.0
