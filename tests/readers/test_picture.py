import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from sigsift.errors import ReadError
from sigsift.readers.colour_maps import scales
from tests.damage import check_survives_damage
from tests.readers.signals_in import signals_in

ROWS, COLUMNS = np.mgrid[:90, :120]
LEVELS = (127.5 + 127.5 * np.sin(ROWS / 9) * np.cos(COLUMNS / 14)).astype(np.uint8)


def saved(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def pixels_of(path, **options):
    return signals_in(path, **options)[1][0].pixels


def png(path, width, height, rows):
    """16-bit RGB, which Pillow cannot write."""
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 16, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    )
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    return path


@given(
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
    st.sampled_from(
        [("png", "u1"), ("png", "u2"), ("gif", "u1"), ("bmp", "u1"), ("tiff", "u2"), ("tiff", "f4")]
    ),
)
def test_grey_values_round_trip_whatever_the_name(tmp_path_factory, shape, stored):
    values = np.random.default_rng(0).integers(65536, size=shape).astype(stored[1])
    path = saved(tmp_path_factory.mktemp("picture") / "x.JPG", values, format=stored[0])
    np.testing.assert_array_equal(pixels_of(path), values)


def test_sixteen_bit_colour_keeps_its_low_byte(tmp_path):
    deep = np.repeat((1000 + ROWS + COLUMNS)[..., None], 3, axis=2).astype(">u2")
    png(tmp_path / "x.png", 120, 90, b"".join(b"\0" + row.tobytes() for row in deep))
    tifffile.imwrite(tmp_path / "x.tif", deep)
    tifffile.imwrite(tmp_path / "packed.tif", deep.astype("<u2"), compression="zlib")
    for path in tmp_path.iterdir():
        np.testing.assert_allclose(257 * pixels_of(path), deep[..., 0], atol=0.01)


@pytest.mark.parametrize("suffix", ["gif", "tif"])
def test_frames_are_a_stack(tmp_path, suffix):
    frames = [LEVELS, 255 - LEVELS, LEVELS[::-1]]
    path = saved(
        tmp_path / f"x.{suffix}", frames[0], save_all=True, append_images=[*map(Image.fromarray, frames[1:])]
    )
    np.testing.assert_array_equal([image.pixels for image in signals_in(path)[1]], frames)


def test_transparent_colours_stay_hidden(tmp_path):
    rgba = np.dstack([LEVELS] * 3 + [np.where(ROWS < 45, 255, 0).astype(np.uint8)])
    np.testing.assert_array_equal(pixels_of(saved(tmp_path / "x.png", rgba)), LEVELS * (ROWS < 45))


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    np.testing.assert_allclose(
        pixels_of(saved(tmp_path / "x.jpg", LEVELS, exif=exif)), np.rot90(LEVELS, -1), atol=10
    )


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif"])
@pytest.mark.parametrize("name", scales())
def test_colour_scales_keep_their_order(tmp_path, name, suffix):
    recording, (image,) = signals_in(saved(tmp_path / f"x.{suffix}", scales()[name][LEVELS].astype(np.uint8)))
    assert np.corrcoef(image.pixels.ravel(), LEVELS.ravel())[0, 1] > 0.99
    assert image.colour is None
    assert f"{name} scale" in recording.notes[0]


def test_a_palette_ramp_of_no_known_scale_keeps_its_order(tmp_path):
    picture = Image.fromarray(LEVELS)
    picture.putpalette(
        (128 + 100 * np.sin(np.arange(256)[:, None] / 20 + [0, 1, 2])).astype(np.uint8).tobytes()
    )
    picture.save(tmp_path / "x.png")
    np.testing.assert_array_equal(pixels_of(tmp_path / "x.png"), LEVELS)


def test_other_colour_pictures_become_their_brightness(tmp_path):
    rgb = np.dstack([LEVELS, 2 * ROWS, 2 * COLUMNS]).astype(np.uint8)
    image = signals_in(saved(tmp_path / "x.png", rgb))[1][0]
    np.testing.assert_array_equal(image.colour, rgb)
    np.testing.assert_allclose(image.pixels, Image.fromarray(rgb).convert("L"), atol=1)


def test_as_a_spectrogram_the_bottom_row_is_the_first_channel(tmp_path):
    (signal,) = signals_in(saved(tmp_path / "x.png", LEVELS), "spectrogram")[1]
    np.testing.assert_array_equal(signal.power, LEVELS[::-1])
    assert signal.freq_mhz is None


@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("black", "white")])
def test_auto_crop_leaves_out_lettering_frame_and_colour_bar(tmp_path, paper, ink):
    plot = Image.fromarray(scales()["jet"][LEVELS].astype(np.uint8))
    page = Image.new("RGB", (200, 140), paper)
    page.paste(plot, (30, 20))
    page.paste(plot.resize((10, 90)), (170, 20))
    draw = ImageDraw.Draw(page)
    draw.rectangle((29, 19, 150, 110), outline=ink)
    draw.text((30, 3), "Quick look 2020-01-01", ink)
    for x in range(30, 150, 20):
        draw.line((x, 110, x, 115), ink)
    page.save(tmp_path / "x.png")
    np.testing.assert_allclose(pixels_of(tmp_path / "x.png", crop="auto"), LEVELS, atol=1)


def test_auto_crop_leaves_a_bare_plot_whole(tmp_path):
    assert pixels_of(saved(tmp_path / "x.png", LEVELS), crop="auto").shape == LEVELS.shape


def test_an_explicit_crop_must_lie_within_the_picture(tmp_path):
    path = saved(tmp_path / "x.png", LEVELS)
    np.testing.assert_array_equal(pixels_of(path, crop="5, 10, 50, 30"), LEVELS[10:30, 5:50])
    with pytest.raises(ReadError, match="120 x 90"):
        pixels_of(path, crop="0,0,500,30")


def test_too_many_pixels_are_refused_before_decoding(tmp_path):
    with pytest.raises(ReadError, match="limit"):
        pixels_of(png(tmp_path / "x.png", 100_000, 100_000, b""))


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "tif"])
def test_damage_gives_data_or_a_refusal(tmp_path, suffix):
    check_survives_damage(saved(tmp_path / f"x.{suffix}", LEVELS))


def test_the_real_quick_look_is_cropped_to_its_plot(real_data):
    path = real_data / "solar" / "culgoora_1998.01.03.jpg"
    whole, (image,) = signals_in(path)
    assert (whole.format, whole.shape) == ("gif", (600, 1750))
    np.testing.assert_array_equal(image.pixels, Image.open(path))
    assert pixels_of(path, crop="auto").shape == pytest.approx((500, 1558), abs=2)
