"""Periodic interference: sinusoids along phase, found and fitted beside the pulse."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from sigsift.features.levels import running_median
from sigsift.features.residual import mean_square, residual
from sigsift.masks.evidence import harmonic_power, loudness
from sigsift.masks.fitting import Cube, fit
from sigsift.readers.folding import rotate
from sigsift.signals import Fold
from sigsift.views.fold_arrays import dispersion_shifts

_MOST_TONES = 8
_MOST_PROFILES = 2048
_SIGMAS = 5.5
_LEAST_RATIO = 1.15
_LEAST_BINS = 16


@dataclass(frozen=True)
class Notch:
    waves: np.ndarray
    """Shaped like the cube: what to subtract from it."""
    share: float
    """Of the data's degrees of freedom, those that were fitted and so are lost."""
    breadth: float
    """The share of the channels that hold the strongest tone."""


def find_tones(fold: Fold) -> tuple[float, ...]:
    """Each tone's cycles across the bins, the plainest first. A tone need not fit a turn exactly."""
    assert fold.cube is not None
    if fold.cube.shape[2] < _LEAST_BINS:
        return ()
    values = _as_received(residual(fold).values, fold)
    values = _unit(values * ~_drowned(values)[..., None])
    cells = values[values.any(axis=2)]
    if not len(cells):
        return ()
    views = [values.sum(axis=1), values.sum(axis=0), cells[:: len(cells) // _MOST_PROFILES + 1]]
    views = [_unit(view[view.any(axis=1)]) for view in views]
    floors = [_floor(harmonic_power(view).mean(axis=0)) for view in views]
    tones: list[float] = []
    while len(tones) < _MOST_TONES:
        basis = np.linalg.qr(_waves(np.array(tones), values.shape[2]))[0].astype(np.float32)
        rests = [view - view @ basis @ basis.T for view in views]
        sigmas = np.array([_lines(rest, floor, tones) for rest, floor in zip(rests, floors, strict=True)])
        if sigmas.max() < _SIGMAS:
            break
        view, line = np.unravel_index(sigmas.argmax(), sigmas.shape)
        tones.append(_tuned(rests[view], basis, float(line + 1)))
    return tuple(tones)


def _drowned(values: np.ndarray) -> np.ndarray:
    """Loud profiles that are no tone. Their red noise would pass for several."""
    power = harmonic_power(values)
    in_line = (power[..., 1:-1] + power[..., 2:]).max(axis=-1)
    return (mean_square(values) > 3) & (in_line < power.sum(axis=-1) / 2)


def _floor(power: np.ndarray) -> np.ndarray:
    return np.maximum(running_median(power, 9), np.median(power) + 1e-20)


def _as_received(values: np.ndarray, fold: Fold, sign: int = -1) -> np.ndarray:
    return rotate(values, sign * dispersion_shifts(fold, values.shape[1])) if fold.dedispersed else values


def _unit(profiles: np.ndarray) -> np.ndarray:
    return profiles / np.sqrt(mean_square(profiles) + np.float32(1e-20))[..., None]


def _waves(cycles: np.ndarray, bins: int) -> np.ndarray:
    """(bins, 1 + 2 tones): a constant, the cosines and the sines."""
    angles = 2 * np.pi * np.outer(np.arange(bins) / bins, cycles)
    return np.hstack([np.ones((bins, 1)), np.cos(angles), np.sin(angles)])


def _lines(profiles: np.ndarray, floor: np.ndarray, known: list[float]) -> np.ndarray:
    """The sigmas by which each harmonic, away from the `known` tones, stands above the floor."""
    ratio = harmonic_power(profiles).mean(axis=0) / floor
    harmonics = np.arange(1, len(ratio) + 1)
    # The floor is unsure at the lowest harmonics, and one cycle a turn cannot be told from a broad pulse.
    least = np.select([harmonics == 1, harmonics == 2, harmonics <= 4], [np.inf, 10, 3], _LEAST_RATIO)
    apart = (np.abs(harmonics[:, None] - np.array(known)) >= 1).all(axis=1)
    return loudness(ratio, 2 * len(profiles)) * ((ratio > least) & apart)


def _tuned(profiles: np.ndarray, basis: np.ndarray, cycles: float) -> float:
    """The frequency near `cycles` whose sinusoid explains the most that `basis` does not."""
    for reach in (0.8, 0.08, 0.008):
        tried = cycles + np.linspace(-reach, reach, 21)
        waves = _waves(tried, len(basis))[:, 1:]
        pairs = (waves - basis @ (basis.T @ waves)).reshape(len(basis), 2, -1).transpose(2, 0, 1)
        energy = (profiles @ np.linalg.qr(pairs)[0].astype(np.float32)) ** 2
        cycles = float(tried[energy.sum(axis=(1, 2)).argmax()])
    return cycles


def fit_notch(fold: Fold, tones: tuple[float, ...]) -> Notch:
    """The tones are fitted off the pulse and continued under it, so the pulse keeps its own harmonics."""
    assert fold.cube is not None
    bins = fold.cube.shape[2]
    design = _waves(np.array(tones), bins)
    left = residual(fold)
    rough = _as_received(left.values, fold) @ np.linalg.pinv(design).T.astype(np.float32)
    waves = _as_received(rough @ design.T.astype(np.float32), fold, 1) * left.noise[:, None]
    cube = Cube.of(replace(fold, cube=fold.cube - waves), coarsen=False)
    found = fit(cube, cube.live)
    template, noise = found.template, found.noise[..., None]
    on_pulse = ndimage.maximum_filter1d(template.outline > 0.08 * template.outline.max(), 3, mode="wrap")
    pulse = found.heights[..., None] * (template.shapes + template.share_of_mean) * on_pulse
    values = (cube.values + waves[cube.index] / cube.unit) / noise - pulse
    if fold.dedispersed:
        values, on_pulse = rotate(values, -cube.delays), rotate(1.0 * on_pulse, -cube.delays) > 0.5
    weights = np.where(on_pulse, 0.1, 1)[..., None]
    solvers = np.linalg.pinv(design * weights) * weights.transpose(0, 2, 1)
    fitted = (values.transpose(1, 0, 2) @ solvers.transpose(0, 2, 1).astype(np.float32)).transpose(2, 1, 0)
    amplitudes = (fitted[1 : 1 + len(tones)] + 1j * fitted[1 + len(tones) :]) * cube.live
    errors = np.sqrt((solvers[:, 1:] ** 2).sum(axis=2).mean(axis=0).reshape(2, -1).sum(axis=0))
    kept, counts = zip(*map(_coherent, amplitudes, errors), strict=True)
    model = np.stack([*np.real(kept), *np.imag(kept)], axis=-1) @ (design - design.mean(axis=0))[:, 1:].T
    model = rotate(model, cube.delays) if fold.dedispersed else model
    waves[:] = 0
    waves[cube.index] = model * noise * cube.unit * cube.live[..., None]
    strength = (np.abs(kept[0]) ** 2).mean(axis=0)
    return Notch(waves, 2 * sum(counts) / cube.values.size, float(np.mean(strength > strength.max() / 5)))


def _coherent(amplitudes: np.ndarray, error: float) -> tuple[np.ndarray, int]:
    """A tone's (subints, channels) amplitudes without their noise, and how many numbers that takes.

    One transmitter's are a product of a time series and a spectrum, which singular values pick out.
    """
    across, strengths, along = np.linalg.svd(amplitudes, full_matrices=False)
    rank = max(1, int((strengths > 1.1 * error * np.sqrt(amplitudes.shape).sum()).sum()))
    if rank > len(strengths) / 4:
        return amplitudes, amplitudes.size
    return across[:, :rank] * strengths[:rank] @ along[:rank], rank * (sum(amplitudes.shape) - rank)
