"""Arrays of antennas, and the spatial frequencies that they sample as the Earth turns."""

import numpy as np

from sigsift.errors import ReadError, SigSiftError

VLA_LATITUDE_DEG = 34.079
_ARMS = ((355.0, 436.0), (115.0, 484.0), (236.0, 484.0))
"""Each arm's azimuth in degrees, and the distance in metres of its first station in configuration A."""
_POWER_LAW = 1.716
"""Station n of an arm lies n to this power times as far out as the first: 21 km for the ninth."""
_SAMPLE_HOURS = 1 / 30
_MAX_SAMPLES = 40_000


def vla_a() -> np.ndarray:
    """The VLA's A configuration by its design law: (27, 2) metres east and north of the centre."""
    reach = np.arange(1, 10) ** _POWER_LAW
    places = np.concatenate([first * reach * np.exp(1j * np.radians(azimuth)) for azimuth, first in _ARMS])
    return np.stack([places.imag, places.real], axis=1)


def subset(antennas: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` rows of `antennas`, one from each ring around the centre, so that short baselines remain."""
    if not 2 <= count <= len(antennas):
        raise SigSiftError(f"'antennas' must be from 2 to the {len(antennas)} in the table; got {count}.")
    outwards = np.argsort(np.hypot(*(antennas - np.median(antennas, axis=0)).T), kind="stable")
    return antennas[[rng.choice(ring) for ring in np.array_split(outwards, count)]]


def baselines(antennas: np.ndarray) -> np.ndarray:
    """(pairs, 2) metres east and north."""
    first, second = np.triu_indices(len(antennas), 1)
    return antennas[second] - antennas[first]


def coverage(antennas: np.ndarray, latitude_deg: float, declination_deg: float, hours: float) -> np.ndarray:
    """(samples, 2) u and v in metres, for a track centred on transit. Each also stands for its mirror."""
    east, north = baselines(antennas).T[:, :, None]
    steps = max(1, min(round(hours / _SAMPLE_HOURS), _MAX_SAMPLES // len(east)))
    angle = np.radians(15 * hours) * ((np.arange(steps) + 0.5) / steps - 0.5)
    latitude, declination = np.radians([latitude_deg, declination_deg])
    risen = (
        np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.cos(angle) > 0
    )
    if not risen.any():
        raise SigSiftError(
            f"A source at declination {declination_deg:g} never rises at latitude {latitude_deg:g}. "
            "Choose a declination nearer the latitude."
        )
    sine, cosine = np.sin(angle[risen]), np.cos(angle[risen])
    x, z = -north * np.sin(latitude), north * np.cos(latitude)
    u = x * sine + east * cosine
    v = (east * sine - x * cosine) * np.sin(declination) + z * np.cos(declination)
    return np.stack([u.ravel(), v.ravel()], axis=1)


def from_geocentric(places: np.ndarray) -> np.ndarray:
    """(antennas, 2) metres east and north of their middle, from Earth-centred x, y and z."""
    middle = places.mean(axis=0)
    if not 6.3e6 < np.linalg.norm(middle) < 6.4e6:
        raise ReadError("Its x, y and z are not on the Earth. Name local coordinates 'east' and 'north'.")
    east = np.cross([0, 0, 1], middle)
    axes = np.stack([east, np.cross(middle, east)])
    return (places - middle) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
