"""The time and memory of a whole process."""

import subprocess
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of resident memory, summed over the process and its children."""
    output: str


def measure(command):
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
            time.sleep(0.1)
        if process.returncode:
            raise SystemExit(f"{command[0]} failed.")
        return Measured(time.perf_counter() - began, peak / 1e6, process.stdout.read())
