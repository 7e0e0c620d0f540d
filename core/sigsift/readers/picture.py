"""PNG, JPEG, TIFF, GIF, WebP and BMP. A file of several frames is a stack."""

from __future__ import annotations

import functools
import re
import sys
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.colour_maps import from_colour, is_ramp, scale_of
from sigsift.readers.cropping import crop_box
from sigsift.readers.limits import MAX_MEMBERS, MAX_PIXELS, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.planes import as_intensity, picture_recording, stack_items
from sigsift.readers.source import Source
from sigsift.signals import Image, Kind, Recording

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM....\0\0\0\0....[\x0c\x28\x38\x6c\x7c]\0\0\0",
}
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")
_OTHER_BYTE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("image", "spectrogram") if _format(source) else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    format_, notes = _format(source), list[str]()
    file = _open(source.path, format_)

    @functools.lru_cache(1)
    def picture(index: int) -> Image:
        file.seek(index)
        check_count(file.width * file.height, MAX_PIXELS, "pixels")
        return _image(file, source.path, options.crop, notes if index == 0 else [])

    weakref.finalize(picture, file.close)
    # A JPEG's further frames are previews of its first.
    frames = 1 if format_ == "jpeg" else getattr(file, "n_frames", 1)
    check_count(frames, MAX_MEMBERS, "frames")
    shape = picture(0).pixels.shape
    if frames == 1:
        file.close()
    facts = {"frames": frames} if frames > 1 else {}
    return picture_recording(kind, format_, shape, picture, stack_items(frames), facts, tuple(notes))


def _format(source: Source) -> str:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, source.head, re.DOTALL)), "")


def _open(path: Path, format_: str) -> ImageFile:
    import PIL.Image
    from PIL import GifImagePlugin

    GifImagePlugin.LOADING_STRATEGY = GifImagePlugin.LoadingStrategy.RGB_AFTER_DIFFERENT_PALETTE_ONLY
    PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    try:
        return PIL.Image.open(path, formats=[format_.upper()])
    except PIL.Image.DecompressionBombError:
        raise ReadError(f"It is far past the limit of {MAX_PIXELS:,} pixels. Split or reduce it.") from None
    except PIL.UnidentifiedImageError:
        raise ReadError(
            f"It starts as {format_.upper()}, but is cut short, damaged, or of a rare type such as 64-bit. "
            "Copy it again, or save it as PNG, FITS or .npy."
        ) from None


def _image(file: ImageFile, path: Path, crop: str | None, notes: list[str]) -> Image:
    from PIL.ImageOps import exif_transpose

    low_bytes = _low_bytes(file, path)
    frame = exif_transpose(file)
    if (
        frame.mode in ("F", "I")
        or frame.mode.startswith("I;")
        or (frame.mode == "L" and not frame.has_transparency_data)
    ):
        values = np.asarray(frame)
        return Image(as_intensity(values[crop_box(values, crop, notes)]))
    rgb = _flatten(np.asarray(frame.convert("RGBA" if frame.has_transparency_data else "RGB")))
    box = crop_box(rgb, crop, notes)
    if frame.mode == "P":
        indices, palette = np.asarray(frame)[box], np.reshape(frame.getpalette() or [], (-1, 3))
        if is_ramp(palette, indices) and not scale_of(rgb[box]):
            notes.append("Its palette is a colour scale, and its order is taken as the order of intensity.")
            return Image(indices.astype(np.float32))
    if low_bytes is not None:
        rgb = (rgb * np.float32(256) + low_bytes[..., :3]) / np.float32(257)
    image, scale = from_colour(rgb[box])
    if scale:
        notes.append(f"Its colours are read as intensities on the {scale} scale.")
    return image


def _flatten(pixels: np.ndarray) -> np.ndarray:
    """uint8 RGB. What is transparent shows black, or white if all that is drawn is dark."""
    if pixels.shape[2] == 3 or pixels[..., 3].min() == 255:
        return pixels[..., :3]
    alpha = pixels[..., 3:] / np.float32(255)
    drawn = pixels[..., :3] * alpha
    return np.rint(drawn + (1 - alpha) * (255 if drawn.max() < 64 else 0)).astype(np.uint8)


def _low_bytes(file: ImageFile, path: Path) -> np.ndarray | None:
    """The half of 16-bit colour that Pillow drops, got by decoding again in the other byte order."""
    from PIL.ImageOps import exif_transpose

    layout = file.tile[0].args if file.tile else None
    deep = _DEEP_COLOUR.fullmatch(str(layout[0] if isinstance(layout, tuple) and layout else layout))
    if not deep:
        return None
    swapped = deep[1] + _OTHER_BYTE[deep[2]]
    with _open(path, file.format or "") as again:
        again.seek(file.tell())
        again.tile = [
            tile._replace(args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped)
            for tile in again.tile
        ]
        return np.asarray(exif_transpose(again))
