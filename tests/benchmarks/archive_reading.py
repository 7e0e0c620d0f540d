"""Time one way of reading a folder of archives: `python -P archive_reading.py WAY FOLDER`.

PSRCHIVE's own Python runs this too, so each way imports only what it needs. Imports are not timed.
Prints the quickest of three passes in seconds, and a weighted mean square by which readers can be compared.
"""

import sys
import time
from pathlib import Path

import numpy as np


def by_sigsift(path):
    from sigsift.readers import opened
    from sigsift.signals import Span

    with opened(path) as recording:
        fold = recording.read(Span())
    return fold.cube, fold.weights


def by_psrchive(path):
    import psrchive

    archive = psrchive.Archive.load(str(path))
    return archive.get_data()[:, 0], archive.get_weights()


def as_bytes(path):
    path.read_bytes()


def mean_square(cube, weights):
    return np.average(np.square(cube, dtype=float).mean(axis=2), weights=weights)


def seconds(read, paths):
    began = time.perf_counter()
    for path in paths:
        read(path)
    return time.perf_counter() - began


if __name__ == "__main__":
    read = {"sigsift": by_sigsift, "psrchive": by_psrchive, "bytes": as_bytes}[sys.argv[1]]
    paths = sorted(Path(sys.argv[2]).iterdir())
    check = sum(mean_square(*data) for data in map(read, paths[:20]) if data)
    print(min(seconds(read, paths) for _ in range(3)), check)
