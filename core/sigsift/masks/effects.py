"""What a remedy gains and costs, and which one suits a group of folds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sigsift.masks.choices import REMEDIES
from sigsift.masks.remedies import Diagnosis, Mask
from sigsift.views.fold_arrays import collapse, off_pulse, window_sums
from sigsift.views.fold_quantities import bin_noise, pulse_snr

_SEEN = 7.0
"""The S/N from which a pulse counts as detected."""


class Gauge:
    """Measures each remedy's S/N in the same bins: those of the pulse in the best-cleaned profile."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        profile = self._profile(diagnosis.notched)
        bins, noise = len(profile), float(bin_noise(profile))
        width = max(1, round(pulse_snr(profile, noise)[1] * bins))
        self._on = (window_sums(profile, width).argmax() + np.arange(width)) % bins
        raised = ndimage.uniform_filter1d(profile - np.quantile(profile, 0.3), 3, mode="wrap") > 2.5 * noise
        raised[self._on] = True
        self._off = ~ndimage.maximum_filter1d(raised, 3, mode="wrap")
        self._off[off_pulse(profile)] |= self._off.mean() < 0.15
        self.before = self._snr(Mask(~diagnosis.live))
        self._masked = self._snr(Mask(diagnosis.findings.bad))

    def _profile(self, mask: Mask) -> np.ndarray:
        return collapse(mask.apply(self.diagnosis.fold)).profile.astype(np.float64)

    def _snr(self, mask: Mask) -> float:
        """The pulse over the scatter off the pulse, which includes any interference that is left."""
        profile = self._profile(mask)
        off = profile[self._off]
        noise = off.std() * np.sqrt(len(self._on))
        return max(float((profile[self._on] - off.mean()).sum() / noise), 0.0) if noise > 0 else 0.0

    def effect(self, remedy: str) -> "Effect":
        found, mask = self.diagnosis.findings, self.diagnosis.mask(remedy)
        after = self._snr(mask)
        # Interference that a remedy leaves also lowers the S/N, but is no loss of the pulsar.
        pulse = after if mask.notch else self._snr(Mask(mask.zapped | found.bad))
        caught = found.power[mask.zapped].sum() / found.power.sum() if found.bad.any() else 1.0
        return Effect(
            self.before,
            after,
            mask.lost(self.diagnosis.live),
            1.0 if mask.notch else float(caught),
            self._masked >= _SEEN and pulse < 0.6 * self._masked,
            mask.notch is not None and mask.notch.breadth > 0.25,
        )


class Effect(NamedTuple):
    """Of one remedy on one fold; or, as means, on many."""

    snr_before: float
    snr_after: float
    lost: float
    """The share of the data."""
    caught: float
    """The share that it removes of the power that the automatic mask would."""
    removes_pulsar: float
    """Whether a detected pulse is left with less than 60% of the S/N that the automatic mask leaves."""
    periodic: float
    """Whether it notches a tone that fills much of the band."""


def effects(diagnosis: Diagnosis) -> np.ndarray:
    """(remedies, the fields of `Effect`)."""
    gauge = Gauge(diagnosis)
    return np.array([gauge.effect(remedy) for remedy in REMEDIES], np.float32)


def suggest(each: Mapping[str, Effect]) -> str:
    """The simplest remedy that serves a group nearly as well as any. Each field is an array over members."""
    lost = {remedy: np.asarray(effect.lost) for remedy, effect in each.items()}
    if np.mean(each["notch"].periodic) >= 0.5:
        return "notch"
    if np.mean(lost["cells"] > 0.85) >= 0.75 and not np.any(each["discard"].removes_pulsar):
        return "discard"
    if np.mean(lost["cells"] > 0.004) <= 0.15 and _harmless(each["keep"], each["cells"]):
        return "keep"
    for remedy in ("channels", "subints"):
        thorough = np.mean(each[remedy].caught) >= 0.95 and _harmless(each[remedy], each["cells"])
        if thorough and np.mean(lost[remedy] - lost["cells"]) <= 0.02:
            return remedy
    return "cells"


def _harmless(simple: Effect, best: Effect) -> bool:
    """Whether `simple` costs next to no S/N on average."""
    return bool(np.mean(np.minimum((simple.snr_after + 1) / (best.snr_after + 1), 1)) >= 0.97)
