"""The small pictures and curves that are kept for every item."""

import numpy as np

from sigsift.views.base import Picture, Views
from sigsift.views.resample import resize, unit_range

THUMBNAIL = 64
CURVE_POINTS = 128


def shades(picture: Picture, shape: tuple[int, int]) -> np.ndarray:
    """uint8 with the top row first: 1 to 255 over the colour scale, and 0 where there is no value."""
    values = resize(picture.values, shape)[::-1]
    return np.where(np.isnan(values), 0, unit_range(values, picture.limits) * 254 + 1.5).astype(np.uint8)


def thumbnails(views: Views) -> np.ndarray:
    return np.array([shades(picture, (THUMBNAIL, THUMBNAIL)) for picture in views.pictures])


def small_curves(views: Views) -> np.ndarray:
    """Each curve with its median at 0 and its furthest value 1 away, so that shapes can be compared."""
    curves = np.array([resize(curve.values, (CURVE_POINTS,)) for curve in views.curves])
    known = np.isfinite(curves)
    middle = np.sort(curves)[np.arange(len(curves)), known.sum(axis=1) // 2, None]
    curves = np.where(known, curves - middle, 0)
    reach = np.abs(curves).max(axis=1, keepdims=True)
    return (curves / np.where(reach > 0, reach, 1)).astype(np.float16)
