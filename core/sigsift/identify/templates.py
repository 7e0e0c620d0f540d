"""Matched filters, for classes whose pulses repeat a waveform but for its start, phase, gain and carrier."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigsift.identify.windows import smoothed_spectrum, strength, turning
from sigsift.views.spectra import power_of

_WIDEST = 24
"""The carrier search while learning, in cells of a window's spectrum to each side."""
_EXAMPLES, _WAVEFORMS = 40, 3
"""The most of each that a class uses."""
_ALIKE, _REPEATS = 0.6, 0.3
"""Misfits: under which a pulse joins another's waveform, and under which a class's pulses all stay."""
_TOLERANCE = 0.15
"""Misfit that is always allowed."""
_NOISE_LEFT = 60
"""Energy that noise alone almost never leaves unexplained. For a weak pulse it outweighs the tolerance."""
_DETECTED = 15
"""Noise alone explains about 10: the logarithm of the number of starts and carriers tried."""


class Match(NamedTuple):
    explained: float
    """The energy that the template accounts for, in units of the noise's power."""
    left: float
    """The energy that then still stands clear of the noise."""
    cycles: float
    aligned: np.ndarray
    """The window moved to the template's start, carrier and phase."""

    @property
    def misfit(self) -> float:
        return self.left / (self.explained + 1e-9)


def match(window: np.ndarray, template: np.ndarray, reach: int) -> Match:
    """The best fit of a unit `template` over all circular shifts, and carriers within `reach` cells."""
    from scipy import fft

    size = len(window)
    spectra = fft.fft(np.stack([window, window * turning(-0.5 / size, size)]))
    wrapped = np.concatenate([spectra[:, size - reach :], spectra, spectra[:, :reach]], axis=1)
    shifted = np.lib.stride_tricks.sliding_window_view(wrapped, size, axis=1)
    lag = int(np.abs(fft.ifft(shifted * fft.fft(template).conj(), overwrite_x=True)).argmax()) % size
    placed = np.roll(template, lag)
    fine = np.arange(-8 * reach, 8 * reach + 5)
    sums = fft.fft(window * placed.conj(), 8 * size)[fine]
    best = int(np.abs(sums).argmax())
    cycles, gain = fine[best] / (8 * size), sums[best]
    tuned = window * turning(-cycles, size)
    aligned = np.roll(tuned, -lag) * np.exp(-1j * np.angle(gain)).astype(np.complex64)
    return Match(float(power_of(gain)), strength(tuned - gain * placed), float(cycles), aligned)


def _cleaned(total: np.ndarray) -> np.ndarray:
    """Of unit energy, after a Wiener filter."""
    from scipy import fft

    power, level = smoothed_spectrum(total)
    clean = fft.ifft(fft.fft(total) * np.maximum(1 - level / (power + 1e-12), 0))
    return (clean / (np.linalg.norm(clean) or 1)).astype(np.complex64)


@dataclass(frozen=True)
class Templates:
    waveforms: np.ndarray
    """float32 (templates, 2 x length)."""
    codes: np.ndarray
    reaches: np.ndarray
    tolerances: np.ndarray

    def matched(self, window: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
        """For each class, the energy that its best template explains, and whether that one fits."""
        explained, fits = np.zeros(classes), np.zeros(classes, bool)
        for waveform, code, reach, tolerance in zip(*vars(self).values(), strict=True):
            found = match(window, waveform.view(np.complex64), int(reach))
            if found.explained > explained[code]:
                explained[code] = found.explained
                fits[code] = found.left <= tolerance * found.explained + _NOISE_LEFT
        return explained, fits & (explained > _DETECTED)


def learn_templates(windows: np.ndarray, codes: np.ndarray) -> Templates:
    """Templates for those classes in which each pulse is fitted by the mean of its fellows."""
    found = [
        (waveform, code, reach, tolerance)
        for code in np.unique(codes)
        for waveform, reach, tolerance in _waveforms(windows[codes == code][:_EXAMPLES])
    ]
    waveforms, owners, reaches, tolerances = (np.array([row[at] for row in found]) for at in range(4))
    waveforms = waveforms.astype(np.complex64).reshape(-1, windows.shape[1]).view(np.float32)
    return Templates(waveforms, owners.astype(np.int32), reaches, tolerances)


def _waveforms(windows: np.ndarray) -> list[tuple[np.ndarray, int, float]]:
    """A class's waveforms, each with its carrier reach and tolerance; none unless the class repeats."""
    waiting, size = sorted(windows, key=strength, reverse=True), windows.shape[1]
    waveforms, misfits = [], []
    for _ in range(_WAVEFORMS):
        if len(waiting) < 2:
            break
        seed = _cleaned(waiting[0])
        matches = [match(window, seed, _WIDEST) for window in waiting]
        group = [found for found in matches if found.misfit < _ALIKE]
        waiting = [window for window, found in zip(waiting, matches, strict=True) if found.misfit >= _ALIKE]
        if len(group) < 2:
            misfits.append(np.inf)
            continue
        total = np.sum([found.aligned for found in group], axis=0)
        own = [match(found.aligned, _cleaned(total - found.aligned), 1).misfit for found in group]
        carriers = [found.cycles for found in group]
        reach = round(np.ptp(carriers) * size * (0.75 + 3 / len(group))) + 3
        # A whole number of cells leaves no step of phase where the template wraps round.
        template = _cleaned(total) * turning(round((min(carriers) + max(carriers)) / 2 * size) / size, size)
        waveforms.append((template, min(reach, 2 * _WIDEST), _TOLERANCE + 2 * min(max(own), _REPEATS)))
        misfits += own
    strays = len(waiting) + np.sum(np.array(misfits) > _REPEATS)
    return waveforms if strays <= len(windows) // 20 else []
