"""What the readers of pictures share: a plane of values as an item of either kind."""

from collections.abc import Callable, Sequence

import numpy as np

from sigsift.signals import Facts, Image, Item, Kind, Recording, Span, Spectrogram


def as_intensity(values: np.ndarray) -> np.ndarray:
    """A float32 copy in which whatever is not finite is NaN."""
    with np.errstate(over="ignore", invalid="ignore"):
        plane = np.array(values, np.float32, order="C")
    if values.dtype.kind == "f":
        plane[np.isinf(plane)] = np.nan
    return plane


def stack_items(count: int) -> list[Item]:
    return [Item(Span(index, index + 1)) for index in range(count)]


def picture_recording(
    kind: Kind,
    format: str,
    shape: tuple[int, ...],
    picture: Callable[[int], Image],
    items: Sequence[Item],
    facts: Facts,
    notes: Sequence[str],
) -> Recording:
    """Pictures by their position in the file. As spectrograms, they keep the same way up."""

    def read(span: Span) -> Image | Spectrogram:
        image = picture(span.start)
        return Spectrogram(image.pixels[::-1], unit=image.unit) if kind == "spectrogram" else image

    return Recording(kind, format, shape, read, facts, items, notes=notes)
