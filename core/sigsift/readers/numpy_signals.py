"""A bare array as each kind of signal. An array states nothing, so a note says how it was taken."""

import math
from collections.abc import Callable

import numpy as np

from sigsift.progress import counted
from sigsift.readers.colour_maps import from_colour
from sigsift.readers.cropping import crop_box
from sigsift.readers.folding import flag_missing
from sigsift.readers.limits import MAX_PIXELS, MAX_VALUES, check_count
from sigsift.readers.numpy_files import Stored
from sigsift.readers.options import ReadOptions
from sigsift.readers.planes import as_intensity, picture_recording, stack_items
from sigsift.readers.samples import NO_RATE, Tuning, scaled
from sigsift.signals import IQ, Fold, Image, Item, Kind, Recording, Span, Spectrogram

_MAX_ITEMS = MAX_VALUES // 100


def kinds_of(array: Stored) -> tuple[Kind, ...]:
    """What the array can be, likeliest first."""
    shape = array.shape
    if array.dtype.names:
        return ("table",) if len(shape) == 1 else ()
    if array.dtype.kind == "c":
        return ("iq",) if len(shape) in (1, 2) else ()
    if array.dtype.kind not in "biuf":
        return ()
    by_axes: dict[int, tuple[Kind, ...]] = {
        1: ("table", "iq"),
        2: ("table", "image", "spectrogram", "iq"),
        3: ("image", "fold", "spectrogram", "iq") if 2 in shape[1:] else ("image", "fold", "spectrogram"),
        4: ("image", "fold", "spectrogram") if _colour_axis(array) else ("fold",),
    }
    kinds = by_axes.get(len(shape), ())
    is_named_iq = "iq" in kinds and array.name.lower() == "iq"
    return tuple(sorted(kinds, key=lambda kind: kind != "iq")) if is_named_iq else kinds


def _colour_axis(array: Stored) -> int | None:
    """Counted from the end. A lone colour picture is known by being uint8."""
    shape = array.shape
    if len(shape) == 4:
        return next(
            (axis for axis in (-1, -3) if shape[axis] in (1, 3) or (axis, shape[axis]) == (-1, 4)), None
        )
    return (
        -1
        if len(shape) == 3 and array.dtype == np.uint8 and shape[2] in (3, 4) and min(shape[:2]) > 4
        else None
    )


def _stack(array: Stored, axes: int) -> tuple[list[Item], Callable[[int], np.ndarray]]:
    """The items, each of so many axes, and a function from an item's position to its values."""
    if len(array.shape) == axes:
        return stack_items(1), lambda _: array.values()
    check_count(array.shape[0], _MAX_ITEMS, "items")
    return stack_items(array.shape[0]), array.row


def pictures(array: Stored, kind: Kind, format: str, options: ReadOptions) -> Recording:
    colour = _colour_axis(array)
    items, values = _stack(array, 3 if colour else 2)
    shape = array.shape[-3:-1] if colour == -1 else array.shape[-2:]
    check_count(math.prod(shape), MAX_PIXELS, "pixels")
    what = f"colour {kind}" if colour else kind
    notes = [f"The array is taken as {counted(len(items), what)} of {shape[0]} x {shape[1]}."]
    if kind == "spectrogram" and not colour:
        notes.append("Its rows are taken as channels, lowest first, and its columns as times.")
        return Recording(
            kind,
            format,
            shape,
            lambda span: Spectrogram(as_intensity(values(span.start))),
            {},
            items,
            notes=notes,
        )

    def picture(index: int, notes: list[str]) -> Image:
        pixels = np.moveaxis(values(index), colour, -1)[..., :3] if colour else values(index)[..., None]
        pixels = pixels[crop_box(pixels, options.crop, notes)]
        return (
            Image(as_intensity(pixels[..., 0])) if pixels.shape[2] == 1 else from_colour(_as_bytes(pixels))[0]
        )

    shape = picture(0, notes).pixels.shape if options.crop else shape
    return picture_recording(kind, format, shape, lambda index: picture(index, []), items, {}, notes)


def _as_bytes(rgb: np.ndarray) -> np.ndarray:
    """Colours on 0..255, whether they were on that, on 0..1, or on a range of their own."""
    if rgb.dtype == np.uint8:
        return np.asarray(rgb)
    values = as_intensity(rgb)
    low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=1)
    return values if low == 0 and 1 < high <= 255 else (values - low) * (255 / (high - low))


def folds(array: Stored, format: str) -> Recording:
    items, values = _stack(array, 3)
    shape = array.shape[-3:]
    check_count(math.prod(shape), MAX_VALUES, "values")

    def read(span: Span) -> Fold:
        cube = as_intensity(values(span.start))
        return Fold(cube, flag_missing(cube, np.count_nonzero(cube, axis=2) > 0))

    note = (
        f"The array is taken as {counted(len(items), 'fold')} of {shape[0]} subints, {shape[1]} channels and "
        f"{shape[2]} bins. It states no period or frequencies, so it is not dedispersed here."
    )
    return Recording("fold", format, shape, read, {}, items, notes=[note])


def samples(array: Stored, format: str, options: ReadOptions) -> Recording:
    shape, tuning = array.shape, Tuning.given(options)
    pair = (
        None
        if array.dtype.kind == "c"
        else next((a for a in (-1, -2) if len(shape) > 1 and shape[a] == 2), None)
    )
    axes = [length for axis, length in enumerate(shape, -len(shape)) if axis != pair]
    lone = math.prod(axes) == max(axes)
    length = max(axes) if lone else axes[-1]

    def read(span: Span) -> IQ:
        values = array.values() if lone else array.row(span.start)
        values = values if pair is None else np.moveaxis(values, pair, -1)
        if lone:
            values = values.reshape(length, *values.shape[len(axes) :])[span.start : span.stop]
        values = np.array(values, order="C")
        values = values.astype(np.complex64) if values.dtype.kind == "c" else scaled(values)
        return tuning.signal(
            values if pair is None else values.view(np.complex64)[:, 0], span.start if lone else 0
        )

    what = "IQ" if pair or array.dtype.kind == "c" else "real"
    notes = [
        f"The array is taken as {counted(1 if lone else axes[0], 'recording')} of {length:,} {what} samples."
    ]
    notes += [] if tuning.sample_rate_hz else [NO_RATE]
    facts = tuning.facts()
    if lone:
        return Recording(
            "iq", format, (length,), read, facts, segments=[Item(Span(0, length), facts)], notes=notes
        )
    check_count(axes[0], _MAX_ITEMS, "items")
    return Recording("iq", format, (length,), read, facts, stack_items(axes[0]), notes=notes)
