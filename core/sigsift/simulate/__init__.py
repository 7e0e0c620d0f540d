"""Simulators that write real formats, and the demos made from them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sigsift.methods import Registry
from sigsift.progress import Context


class Truth(NamedTuple):
    """The class that a simulator planted."""

    file: str
    """Relative to the folder written."""
    position: int
    """A row, sample or time step inside the item; 0 where the file is one item."""
    label: str


Simulator = Callable[[Path, Context], list[Truth]]
"""Writes data files, and nothing that gives the classes away, into an existing folder."""

SIMULATORS: Registry[Simulator] = Registry(
    "demo",
    __name__,
    {
        "pulsars": "survey:write_survey",
        "emitters": "emitters:write_emitters",
        "solar": "solar:write_solar",
        "angles": "angles:write_angles",
        "dirty": "interferometer:write_dirty",
    },
)


@dataclass(frozen=True)
class Demo:
    title: str
    summary: str
    recipe: str

    @property
    def dataset(self) -> str:
        return f"{self.title} (simulated)"


DEMOS = {
    "pulsars": Demo("Pulsar survey", "Five pulsars under seven kinds of interference, as PSRFITS.", "pulsar"),
    "emitters": Demo("Nine emitters", "Chirped, FSK and PSK pulses in noise, as SigMF.", "emitters"),
    "solar": Demo("Solar bursts", "Drifting bursts, continua and quiet sky, as e-Callisto FITS.", "solar"),
    "angles": Demo(
        "Angles of arrival", "Four emitters among false alarms, as a CSV table.", "pulse-descriptors"
    ),
    "dirty": Demo("Dirty images", "Four shapes of source, seen by three sparse arrays.", "images"),
}
