"""What the picture features share: the square that they start from, and the scaling that they end with."""

import numpy as np

from sigsift.views.resample import bulk, resize, unit_range

_MOST_SIGMAS = 4


def unit_square(picture: np.ndarray, size: int) -> np.ndarray:
    """float32 (size, size) in 0..1. Blanks take the median, so that they draw no edges of their own."""
    from PIL import Image

    small = resize(picture, tuple(min(length, 2 * size) for length in picture.shape))
    known = np.isfinite(small)
    if not known.all():
        small = np.where(known, small, np.median(small[known]) if known.any() else np.float32(0))
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = unit_range(small, bulk(small))
    return np.asarray(Image.fromarray(scaled).resize((size, size), Image.Resampling.BILINEAR))


def standardised(rows: np.ndarray, floor: float) -> np.ndarray:
    """float32 (items, features) in units of each feature's spread, which is taken to be at least `floor`."""
    rows = np.nan_to_num(np.array(rows, np.float32), copy=False, posinf=0, neginf=0)
    rows -= rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows /= rows.std(axis=0) + floor
    return np.clip(rows, -_MOST_SIGMAS, _MOST_SIGMAS, out=rows)
