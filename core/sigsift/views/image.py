"""How an image is shown."""

from dataclasses import dataclass

import numpy as np

from sigsift.signals import Image
from sigsift.views.base import Axis, Curve, Picture, Viewer, Views
from sigsift.views.medians import SIGMA_PER_MAD, quantile

_SAMPLE = 65536
_BRIGHT_SIGMAS = 5


@dataclass(frozen=True)
class ImageViewer(Viewer):
    pictures = ("Image",)
    curves = ("Row sums", "Column sums")

    def views(self, signal: Image) -> Views:
        values = signal.pixels[::-1]
        rows = np.arange(len(values))
        x = Axis("Column (pixels)", np.arange(values.shape[1]))
        y = Axis("Row (pixels)", rows) if signal.bottom_up else Axis("Height (pixels)", rows)
        filled = np.where(np.isnan(values), np.float32(0), values)
        with np.errstate(over="ignore", invalid="ignore"):
            curves = (
                Curve(self.curves[0], filled.sum(axis=1), y, signal.unit),
                Curve(self.curves[1], filled.sum(axis=0), x, signal.unit),
            )
            return Views((Picture(self.pictures[0], values, x, y, signal.unit),), curves, _measure(values))

    def plane(self, signal: Image) -> np.ndarray:
        return signal.pixels


def _measure(values: np.ndarray) -> dict[str, float]:
    """Levels, how much of the image stands above its background, and which way its structure runs."""
    known = values[~np.isnan(values)]
    found = {"blank_share": 1 - known.size / values.size} if known.size < values.size else {}
    if not known.size:
        return found
    sample = known[:: 1 + known.size // _SAMPLE]
    background = quantile(sample)
    noise = SIGMA_PER_MAD * quantile(np.abs(sample - background))
    found |= {
        "peak": float(known.max()),
        "mean": float(known.mean(dtype=np.float64)),
        "rms": float(sample.std(dtype=np.float64)),
        "bright_share": float(np.mean(known > background + _BRIGHT_SIGMAS * noise)),
    }
    down, across = (float(np.nansum(np.abs(np.diff(values, axis=axis)))) for axis in (0, 1))
    if down + across > 0:
        found["horizontal_share"] = down / (down + across)
    return {name: value for name, value in found.items() if np.isfinite(value)}
