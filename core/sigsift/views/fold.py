"""How a fold is shown."""

from dataclasses import dataclass, replace

import numpy as np

from sigsift.readers.folding import rotate
from sigsift.signals import Fold, Recording, Span
from sigsift.views.base import Axis, Curve, Picture, Viewer, Views
from sigsift.views.fold_arrays import (
    Collapsed,
    collapse,
    dispersion_shifts,
    fit_pulse,
    fourier_power,
    off_pulse,
)
from sigsift.views.fold_quantities import bin_noise, measure, middle
from sigsift.views.resample import resize

_PLANE_SHAPE = (64, 128)


@dataclass(frozen=True)
class FoldViewer(Viewer):
    pictures = ("Phase-time", "Phase-frequency", "Dynamic spectrum")
    curves = ("Integrated profile",)

    def views(self, signal: Fold) -> Views:
        return self._views(signal, collapse(signal))

    def _views(self, fold: Fold, collapsed: Collapsed) -> Views:
        phase, time, freq = _axes(fold, collapsed)
        snr, left = fit_pulse(fold, collapsed)
        pictures = (
            Picture(self.pictures[0], collapsed.phase_time, phase, time, "flux"),
            Picture(self.pictures[1], collapsed.phase_freq, phase, freq, "flux"),
            Picture(self.pictures[2], snr.T, time, freq, "pulse S/N"),
        )
        profile = Curve(self.curves[0], collapsed.profile, phase, "flux")
        return Views(pictures, (profile,), measure(fold, collapsed, left))

    def detail(self, recording: Recording, span: Span) -> Views:
        fold: Fold = self.load(recording, span)
        collapsed = collapse(fold)
        views = self._views(fold, collapsed)
        phase, time, freq = _axes(fold, collapsed)
        pictures, curves = list(views.pictures[: 2 if fold.cube is None else 3]), list(views.curves)
        if (shifts := dispersion_shifts(fold, len(freq.values))).any():
            dispersed = rotate(collapsed.phase_freq, -shifts)
            pictures.append(Picture("Phase-frequency, not dedispersed", dispersed, phase, freq, "flux"))
        if collapsed.variance is not None:
            noise = np.sqrt(fit_pulse(fold, collapsed)[1].T)
            pictures.append(Picture("Noise without the pulse", noise, time, freq, "rms"))
        pictures += _fourier_pictures(fold, collapsed, time, freq)
        for name, read in fold.polarisations.items():
            product = collapse(replace(fold, cube=read()), off_pulse(collapsed.profile))
            pictures.append(Picture(f"Phase-time, {name}", product.phase_time, phase, time, "flux"))
            pictures.append(Picture(f"Phase-frequency, {name}", product.phase_freq, phase, freq, "flux"))
            curves.append(Curve(f"Integrated profile, {name}", product.profile, phase, "flux"))
        return Views(tuple(pictures), tuple(curves), views.quantities)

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


def _fourier_pictures(fold: Fold, collapsed: Collapsed, time: Axis, freq: Axis) -> list[Picture]:
    """Power along phase. Periodic RFI is not dispersed, so channels are summed as they were received."""
    bins = len(collapsed.profile)
    if bins < 2:
        return []
    harmonic = Axis("Harmonic (cycles per turn)", np.arange(1, bins // 2 + 1) / fold.turns)
    received = collapsed
    if fold.cube is not None:
        received = collapse(replace(fold, dm=-fold.dm if fold.dedispersed else 0.0, dedispersed=False))
    by_freq = fourier_power(collapsed.phase_freq) if collapsed.harmonics is None else collapsed.harmonics
    planes = {"time": (fourier_power(received.phase_time), time), "frequency": (by_freq, freq)}
    return [
        Picture(
            f"Fourier power against {name}",
            10 * np.log10(np.where(power > 0, power, np.nan)),
            harmonic,
            y,
            "dB",
        )
        for name, (power, y) in planes.items()
    ]
