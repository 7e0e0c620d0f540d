"""How a fold is shown."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sigsift.readers.folding import rotate
from sigsift.signals import Fold, Item, Recording, Span
from sigsift.views.base import Axis, Curve, Picture, Viewer, Views
from sigsift.views.fold_arrays import (
    Collapsed,
    collapse,
    dispersion_shifts,
    fit_pulse,
    fourier_power,
    off_pulse,
    shared,
)
from sigsift.views.fold_quantities import bin_noise, measure, middle
from sigsift.views.medians import quantile, running_median
from sigsift.views.resample import resize

_PLANE_SHAPE = (64, 128)
_DB = 10 / math.log(10)


@dataclass(frozen=True)
class FoldViewer(Viewer):
    pictures = ("Phase-time", "Phase-frequency", "Dynamic spectrum", "Interference", "Fourier power")
    curves = ("Integrated profile",)
    telling = 3

    def cut(self, recording: Recording) -> Iterator[tuple[Item, Fold]]:
        return ((item, shared(fold)) for item, fold in super().cut(recording))

    def views(self, signal: Fold) -> Views:
        return self._views(signal, collapse(signal))

    def _views(self, fold: Fold, collapsed: Collapsed) -> Views:
        phase, time, freq = _axes(fold, collapsed)
        snr, left = fit_pulse(fold, collapsed)
        pictures = (
            Picture(self.pictures[0], collapsed.phase_time, phase, time, "flux"),
            Picture(self.pictures[1], collapsed.phase_freq, phase, freq, "flux"),
            Picture(self.pictures[2], snr.T, time, freq, "pulse S/N"),
            _interference(self.pictures[3], left, len(phase.values), time, freq),
            _fourier_by_channel(self.pictures[4], fold, collapsed, freq),
        )
        profile = Curve(self.curves[0], collapsed.profile, phase, "flux")
        return Views(pictures, (profile,), measure(fold, collapsed, left))

    def detail(self, recording: Recording, span: Span) -> Views:
        fold: Fold = self.load(recording, span)
        collapsed = collapse(fold)
        views = self._views(fold, collapsed)
        phase, time, freq = _axes(fold, collapsed)
        pictures, curves = list(views.pictures), list(views.curves)
        if (shifts := dispersion_shifts(fold, len(freq.values))).any():
            dispersed = rotate(collapsed.phase_freq, -shifts)
            pictures.append(Picture("Phase-frequency, not dedispersed", dispersed, phase, freq, "flux"))
        pictures.append(_fourier_by_time(fold, collapsed, time))
        for name, read in fold.polarisations.items():
            product = collapse(replace(fold, cube=read()), off_pulse(collapsed.profile))
            pictures.append(Picture(f"Phase-time, {name}", product.phase_time, phase, time, "flux"))
            pictures.append(Picture(f"Phase-frequency, {name}", product.phase_freq, phase, freq, "flux"))
            curves.append(Curve(f"Integrated profile, {name}", product.profile, phase, "flux"))
        shown = tuple(picture for picture in pictures if np.isfinite(picture.values).any())
        return Views(shown, tuple(curves), views.quantities)

    def plane(self, signal: Fold) -> np.ndarray:
        """Phase-time above phase-frequency, in units of the noise and with the pulse taken out.

        Otherwise the pulse and its phase would be most of what a network sees.
        """
        collapsed = collapse(signal)
        halves = [_without_pulse(plane) for plane in (collapsed.phase_time, collapsed.phase_freq)]
        return np.vstack([resize(half[::-1], _PLANE_SHAPE) for half in halves])


def _without_pulse(plane: np.ndarray) -> np.ndarray:
    """Each row less its share of the median row. Compressed, so that strong RFI does not hide the faint."""
    plane = plane - middle(plane)[:, None]
    pulse = np.nan_to_num(middle(plane, 0))
    if len(plane) > 2 and pulse.any():
        pulse = pulse / np.abs(pulse).max()
        plane = plane - np.outer(plane @ pulse / (pulse @ pulse), pulse)
    noise = middle(bin_noise(plane))
    return np.arcsinh(plane / (3 * noise)) if noise > 0 else plane


def _axes(fold: Fold, collapsed: Collapsed) -> tuple[Axis, Axis, Axis]:
    """Phase, time and frequency."""
    (subints, bins), channels = collapsed.phase_time.shape, len(collapsed.phase_freq)
    phase = Axis("Phase (turns)", (np.arange(bins) + 0.5) * fold.turns / bins)
    time = Axis("Sub-integration", np.arange(subints))
    if fold.duration_s:
        time = Axis("Time (s)", (np.arange(subints) + 0.5) * fold.duration_s / subints)
    freq = (
        Axis("Channel", np.arange(channels))
        if fold.freq_mhz is None
        else Axis("Frequency (MHz)", fold.freq_mhz)
    )
    return phase, time, freq


@np.errstate(all="ignore")
def _interference(name: str, left: np.ndarray, bins: int, time: Axis, freq: Axis) -> Picture:
    """Each profile's variance without the pulse, over the quiet level of its part of the band.

    The colour scale is fixed by the scatter of pure noise, so that a clean observation looks clean.
    """
    level = _DB * np.log(left)
    quiet = quantile(level, 0.3, 0)
    known = np.isfinite(quiet)
    if count := int(np.count_nonzero(known)):
        quiet[known] = running_median(quiet[known], min(max(9, count // 3), count), mirrored=True)
    scatter = max(_DB * (2 / bins) ** 0.5, 0.3)
    return Picture(name, (level - quiet).T, time, freq, "dB above the noise", (-3 * scatter, 9 * scatter))


def _in_decibels(power: np.ndarray) -> np.ndarray:
    """Over each row's median. A profile of one bin has no harmonic, and gives a column of NaN."""
    if not power.size:
        return np.full((len(power), 1), np.nan, np.float32)
    level = _DB * np.log(np.where(power > 0, power, np.nan))
    return level - middle(level)[:, None]


def _harmonics(count: int, fold: Fold) -> Axis:
    return Axis("Harmonic (per turn)", np.arange(1, count + 1) / fold.turns)


def _fourier_by_channel(name: str, fold: Fold, collapsed: Collapsed, freq: Axis) -> Picture:
    """Power along phase, in which periodic interference is an upright line."""
    averaged = 1 if collapsed.harmonics is None else len(collapsed.phase_time)
    level = _in_decibels(
        fourier_power(collapsed.phase_freq) if collapsed.harmonics is None else collapsed.harmonics
    )
    scatter = _DB * math.log1p(averaged**-0.5)
    return Picture(name, level, _harmonics(level.shape[1], fold), freq, "dB", (-3 * scatter, 9 * scatter))


def _fourier_by_time(fold: Fold, collapsed: Collapsed, time: Axis) -> Picture:
    """Periodic interference is not dispersed, so channels are summed as they were received."""
    if fold.cube is not None:
        collapsed = collapse(replace(fold, dm=-fold.dm if fold.dedispersed else 0.0, dedispersed=False))
    level = _in_decibels(fourier_power(collapsed.phase_time))
    return Picture("Fourier power against time", level, _harmonics(level.shape[1], fold), time, "dB")
