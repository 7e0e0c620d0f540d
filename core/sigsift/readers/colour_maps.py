"""Colours back to the intensities that they stand for.

Greyscale conversion scrambles a rainbow scale: jet's brightest colour is in its middle.
"""

import functools

import numpy as np

from sigsift.signals import Image

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_FROM_PLOTLY = ("Viridis", "Plasma", "Inferno", "Magma", "Cividis", "Turbo", "Hot", "Rainbow")
_LEVELS = 256
_SAMPLE = 2000
_GREY = 16
"""Channels that differ by no more than this are grey: lettering, margins, and JPEG's fringes on them."""
_NEAR = 24.0
"""The mean RGB distance from a scale within which a picture is drawn in it. JPEG alone costs 5 to 20."""
_LEAST_SPREAD = 5
"""Of a scale's 32 parts, how many a picture must use unless it lies at the foot: a flat colour is on some
scale by chance."""
_RAMP_STEP = 20.0


@functools.cache
def scales() -> dict[str, np.ndarray]:
    """Each known scale as float32 (256, 3), from low to high."""
    from plotly import colors

    x = np.linspace(0, 1, _LEVELS)

    def through(places: object, *channels: object) -> np.ndarray:
        return np.stack(
            [np.interp(x, np.asarray(places), np.asarray(channel)) for channel in channels], axis=1
        )

    def listed(names: list[str]) -> np.ndarray:
        rgb = np.array([colors.unlabel_rgb(c) for c in colors.convert_colors_to_same_type(list(names))[0]])
        return through(np.linspace(0, 1, len(rgb)), *rgb.T)

    found = {"jet": 255 * np.clip(1.5 - np.abs(4 * x[:, None] - [3, 2, 1]), 0, 1)}
    found |= {name.lower(): listed(getattr(colors.sequential, name)) for name in _FROM_PLOTLY}
    found["spectral"] = listed(colors.diverging.Spectral[::-1])
    found["blue-red"] = listed(colors.diverging.RdBu[::-1])
    found["coolwarm"] = through(
        [0, 0.25, 0.5, 0.75, 1], [59, 141, 221, 244, 180], [76, 176, 221, 152, 4], [192, 254, 221, 122, 38]
    )
    found["violet-red"] = 255 * np.stack(
        [np.minimum(np.abs(2 * x - 0.5), 1), np.sin(np.pi * x), np.cos(np.pi * x / 2)], axis=1
    )
    return {name: scale.astype(np.float32) for name, scale in found.items()}


def from_colour(rgb: np.ndarray) -> tuple[Image, str | None]:
    """A picture (rows, columns, 3) on 0..255 as intensities, and its colour scale if it has one."""
    if (rgb[..., 0] == rgb[..., 1]).all() and (rgb[..., 1] == rgb[..., 2]).all():
        return Image(rgb[..., 0].astype(np.float32)), None
    colour = rgb if rgb.dtype == np.uint8 else np.rint(np.clip(np.nan_to_num(rgb), 0, 255)).astype(np.uint8)
    if name := scale_of(colour):
        return Image(_levels(colour, scales()[name])), name
    return Image(rgb.astype(np.float32) @ LUMA, colour), None


def scale_of(rgb: np.ndarray) -> str | None:
    """The known scale that a uint8 picture is drawn in, if any."""
    pixels = rgb.reshape(-1, 3)
    sample = pixels[np.random.default_rng(0).integers(len(pixels), size=_SAMPLE)]
    sample = sample[np.ptp(sample, axis=1) > _GREY].astype(np.float32)
    if len(sample) < _SAMPLE / 50:
        return None
    fits = {name: _nearest(sample, scale[::4]) for name, scale in scales().items()}
    name = min(fits, key=lambda name: fits[name][1].mean())
    levels, distances = fits[name]
    spread = len(np.unique(levels[distances < _NEAR] // 2))
    is_faint = np.median(levels) < 4
    return name if distances.mean() < _NEAR and (spread >= _LEAST_SPREAD or is_faint) else None


def is_ramp(palette: np.ndarray, indices: np.ndarray) -> bool:
    """Whether a palette (entries, 3) is a colour scale of its own, whose order brightness would not keep."""
    used = palette[np.flatnonzero(np.bincount(indices.ravel(), minlength=len(palette))[: len(palette)])]
    if len(used) < 16:
        return False
    steps = np.diff(used.astype(np.float32), axis=0)
    smooth = np.quantile(np.linalg.norm(steps, axis=1), 0.9) < _RAMP_STEP
    brightening = steps @ LUMA
    return bool(smooth and abs(brightening.sum()) < 0.8 * np.abs(brightening).sum())


def _nearest(colours: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each colour, the nearest entry of the scale and its distance."""
    levels = (colours @ (-2 * scale.T) + (scale**2).sum(axis=1)).argmin(axis=1)
    return levels, np.linalg.norm(colours - scale[levels], axis=1)


def _levels(rgb: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """float32 (rows, columns): each pixel's place on the scale. Each distinct colour is looked up once."""
    packed = rgb[..., 0].astype(np.uint32) << 16 | rgb[..., 1].astype(np.uint32) << 8 | rgb[..., 2]
    distinct = np.unique(packed)
    table = np.empty(1 << 24, np.uint8)
    for codes in np.array_split(distinct, 1 + len(distinct) // 16384):
        table[codes] = _nearest((codes[:, None] >> [16, 8, 0] & 255).astype(np.float32), scale)[0]
    return table[packed].astype(np.float32)
