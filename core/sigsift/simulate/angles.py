"""Simulated pulse descriptors: angles of arrival among false alarms."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigsift.progress import Context
from sigsift.simulate import Truth

FALSE_ALARM = "False alarm"
DURATION_S = 1.0
_FALSE_ALARMS = 500
_SCATTER_AT_0_DB_DEG = 0.9
"""An angle's error falls with the square root of the signal-to-noise ratio."""


class Source(NamedTuple):
    name: str
    azimuth_deg: float
    elevation_deg: float
    snr_db: float
    interval_s: float


SOURCES = (
    Source("Strong radar", 18, 12, 10, 2.5e-3),
    Source("Faint radar", 330, 38, -15, 1.7e-3),
    Source("Northern beacon", 359, 20, -10, 3.1e-3),
    Source("High beacon", 28, 44, -10, 2.2e-3),
)


def arrivals(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """(pulses, 3) time in seconds, azimuth and elevation, by time; and each one's source, or -1.

    The sector straddles north, so azimuths lie on both sides of 0.
    """
    parts = [rng.uniform((0, -55, 0), (DURATION_S, 55, 60), (_FALSE_ALARMS, 3))]
    for source in SOURCES:
        times = np.arange(rng.uniform(0, source.interval_s), DURATION_S, source.interval_s)
        times = times[rng.random(len(times)) > 0.05]
        scatter = _SCATTER_AT_0_DB_DEG * 10 ** (-source.snr_db / 20)
        exact = np.c_[times, np.tile([source.azimuth_deg, source.elevation_deg], (len(times), 1))]
        parts.append(rng.normal(exact, (2e-6, scatter, scatter)))
    rows, classes = np.vstack(parts), np.repeat(np.arange(len(parts)) - 1, [len(part) for part in parts])
    rows[:, 1] %= 360
    order = rows[:, 0].argsort()
    return rows[order], classes[order]


def write_angles(folder: Path, context: Context) -> list[Truth]:
    """A CSV table of pulses from four emitters of very unequal strength."""
    context.progress.step("Simulating angles of arrival")
    rows, classes = arrivals(np.random.default_rng(context.seed))
    header = "# Simulated by SigSift\ntoa_s,azimuth_deg,elevation_deg"
    np.savetxt(folder / "angles.csv", rows, ("%.7f", "%.3f", "%.3f"), ",", header=header, comments="")
    names = [*(source.name for source in SOURCES), FALSE_ALARM]
    return [Truth("angles.csv", row, names[at]) for row, at in enumerate(classes)]
