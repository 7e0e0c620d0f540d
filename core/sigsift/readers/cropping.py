"""Which part of a picture to keep."""

import re

import numpy as np

from sigsift.errors import ReadError

Box = tuple[slice, slice]
WHOLE: Box = (slice(None), slice(None))
_TOLERANCE = 24
"""Of 255: how far JPEG and shading move a plain margin."""
_FRAME_PIXELS = 4


def crop_box(pixels: np.ndarray, crop: str | None, notes: list[str]) -> Box:
    """What the `crop` setting keeps of a picture (rows, columns[, 3]), row 0 at the top."""
    if crop is None:
        return WHOLE
    if crop.lower() == "auto":
        box = find_plot(pixels)
        notes.append(
            "It is cropped to its plot."
            if box
            else "No plot within a margin was found, so it is not cropped."
        )
        return box or WHOLE
    height, width = pixels.shape[:2]
    if re.fullmatch(r"\d+([,\s]+\d+){3}", crop):
        left, top, right, bottom = map(int, re.findall(r"\d+", crop))
        if left < right <= width and top < bottom <= height:
            return slice(top, bottom), slice(left, right)
    raise ReadError(
        f"'crop' must be auto, or left,top,right,bottom within its {width} x {height} pixels; got {crop!r}."
    )


def find_plot(pixels: np.ndarray) -> Box | None:
    """The plot within a plain margin, without its lettering, frame and colour bar; None if there is none."""
    from scipy import ndimage

    values = np.nan_to_num(np.atleast_3d(pixels).astype(np.float32))
    if pixels.dtype != np.uint8:
        values *= 255 / (np.ptp(values) or 1)
    border = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    margin = np.median(border, axis=0)
    marked = np.abs(values - margin).max(axis=2) > _TOLERANCE
    if np.ptp(margin) > _TOLERANCE or np.mean(np.abs(border - margin).max(axis=1) > _TOLERANCE) > 0.4:
        return None
    # Filling takes in what a frame encloses; opening then drops ticks and lettering.
    solid = ndimage.grey_opening(ndimage.binary_fill_holes(marked), 7)
    boxes = ndimage.find_objects(ndimage.label(solid)[0])
    largest = max((solid[box].sum() for box in boxes), default=0)
    panels = [box for box in boxes if solid[box].sum() >= 0.3 * largest]
    area = sum(solid[box].size for box in panels)
    if area < 0.15 * solid.size or sum(solid[box].sum() for box in panels) < 0.85 * area:
        return None
    kept = np.zeros_like(solid)
    for box in panels:
        kept[box] = solid[box]
    rows, columns = (np.flatnonzero(fill > fill.max() / 2) for fill in (kept.sum(axis=1), kept.sum(axis=0)))
    inside = values[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    across = inside.swapaxes(0, 1)
    top, bottom, left, right = map(_frame_width, (inside, inside[::-1], across, across[::-1]))
    return slice(rows[0] + top, rows[-1] + 1 - bottom), slice(columns[0] + left, columns[-1] + 1 - right)


def _frame_width(lines: np.ndarray) -> int:
    """How many of the first lines (lines, pixels, colours) are a frame: plain, grey, and unlike the plot."""
    if len(lines) <= 4 * _FRAME_PIXELS:
        return 0
    plot = np.median(lines[_FRAME_PIXELS], axis=0)
    for count, line in enumerate(lines[:_FRAME_PIXELS]):
        colour = np.median(line, axis=0)
        plain = np.mean(np.abs(line - colour).max(axis=1) <= _TOLERANCE) > 0.9
        if not (plain and np.ptp(colour) <= _TOLERANCE < np.abs(colour - plot).max()):
            return count
    return _FRAME_PIXELS
