"""What each remedy does to one fold."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sigsift.errors import ReadError
from sigsift.masks.cells import Findings, find_interference
from sigsift.masks.choices import check_remedy
from sigsift.masks.tones import Notch, find_tones, fit_notch
from sigsift.signals import Fold

_CONDEMNING = 0.2
"""The share of bad profiles for which a whole channel or subint is zapped, when that is the remedy."""


@dataclass(frozen=True)
class Mask:
    zapped: np.ndarray
    """bool (subints, channels), with channels ascending. Never true where the weight was zero already."""
    notch: Notch | None = None

    def apply(self, fold: Fold) -> Fold:
        assert fold.cube is not None and fold.weights is not None
        cube = fold.cube if self.notch is None else fold.cube - self.notch.waves
        return replace(fold, cube=cube, weights=fold.weights * ~self.zapped)

    def lost(self, live: np.ndarray) -> float:
        """The share of the `live` data that is zapped, or that the notch takes."""
        kept = 1 - self.zapped.sum() / max(live.sum(), 1)
        return float(1 - kept * (1 - (self.notch.share if self.notch else 0)))


class Diagnosis:
    """A fold's interference, worked out as far as each remedy needs it."""

    def __init__(self, fold: Fold) -> None:
        if fold.cube is None or fold.weights is None:
            raise ReadError(
                "It holds only summed pictures, with no profile for each subint and channel to mask. "
                "Load the archive that it was made from."
            )
        self.fold, self.live = fold, fold.weights > 0

    @cached_property
    def findings(self) -> Findings:
        return find_interference(self.fold)

    @cached_property
    def tones(self) -> tuple[float, ...]:
        return find_tones(self.fold)

    @property
    def tones_hz(self) -> tuple[float, ...]:
        """Empty if the period is unknown."""
        period_s, turns = self.fold.period_s, self.fold.turns
        return tuple(cycles / (period_s * turns) for cycles in self.tones) if period_s else ()

    @cached_property
    def notched(self) -> Mask:
        """The tones taken out, and then the automatic mask for whatever else there is."""
        if not self.tones:
            return Mask(self.findings.bad)
        notch = fit_notch(self.fold, self.tones)
        return Mask(find_interference(Mask(~self.live, notch).apply(self.fold)).bad, notch)

    def mask(self, remedy: str) -> Mask:
        check_remedy(remedy)
        match remedy:
            case "keep" | "discard":
                return Mask(self.live & (remedy == "discard"))
            case "channels":
                return Mask(self.live & condemned(self.findings.bad, self.live, _CONDEMNING))
            case "subints":
                return Mask(self.live & condemned(self.findings.bad.T, self.live.T, _CONDEMNING)[:, None])
            case "notch":
                return self.notched
        return Mask(self.findings.bad)


def condemned(bad: np.ndarray, live: np.ndarray, share: float) -> np.ndarray:
    """The columns in which at least `share` is bad. Wholly bad rows blame no column, unless all are."""
    fair = (bad.sum(axis=1) <= 0.9 * live.sum(axis=1)) & live.any(axis=1)
    rows = fair if fair.any() else slice(None)
    return bad[rows].any(axis=0) & (bad[rows].sum(axis=0) >= share * live[rows].sum(axis=0))
