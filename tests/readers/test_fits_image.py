import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from tests.damage import check_survives_damage
from tests.readers.signals_in import signals_in

CUBE = np.arange(3 * 40 * 50, dtype=np.int16).reshape(3, 40, 50)


def written(path, *hdus):
    fits.HDUList([*hdus]).writeto(path, overwrite=True)
    return path


@given(
    st.sampled_from([(4, 5), (1, 5), (1, 1, 4, 5), (4, 5, 1), (1, 4, 1, 5)]),
    st.sampled_from(["u1", "i2", "u2", "i4", "f4", "f8"]),
    st.sampled_from([fits.PrimaryHDU, fits.ImageHDU, fits.CompImageHDU]),
)
def test_images_round_trip_with_their_first_row_at_the_bottom(tmp_path_factory, shape, dtype, unit):
    values = np.random.default_rng(0).integers(65536, size=shape).astype(dtype)
    lossless = {"compression_type": "GZIP_1", "quantize_level": 0} if unit is fits.CompImageHDU else {}
    before = [] if unit is fits.PrimaryHDU else [fits.PrimaryHDU()]
    (image,) = signals_in(written(tmp_path_factory.mktemp("fits") / "x", *before, unit(values, **lossless)))[
        1
    ]
    np.testing.assert_array_equal(image.pixels[::-1], values.reshape(-1, 5))
    assert image.bottom_up


def test_scaling_is_applied_and_blanks_are_nan(tmp_path):
    unit = fits.PrimaryHDU(CUBE[0])
    unit.header.update(BSCALE=0.5, BZERO=-10, BLANK=3)
    (signal,) = signals_in(written(tmp_path / "x", unit), "spectrogram")[1]
    np.testing.assert_array_equal(signal.power, np.where(CUBE[0] == 3, np.nan, CUBE[0] / 2 - 10))


@pytest.mark.parametrize("unit", [fits.ImageHDU, fits.CompImageHDU])
def test_a_cube_needs_a_plane(tmp_path, unit):
    header = fits.Header({"CTYPE3": "FREQ", "CRVAL3": 1e8, "CDELT3": 1e6, "CRPIX3": 1})
    path = written(tmp_path / "x", fits.PrimaryHDU(), unit(CUBE[None], header))
    with pytest.raises(MissingSetting, match="3 planes"):
        signals_in(path)
    with pytest.raises(ReadError, match="0 to 2"):
        signals_in(path, plane="3")
    np.testing.assert_array_equal(signals_in(path, plane="1")[1][0].pixels[::-1], CUBE[1])
    assert [item.facts["centre_freq_mhz"] for item in signals_in(path, plane="all")[0].items] == [
        100,
        101,
        102,
    ]


def test_blank_planes_are_left_out(tmp_path):
    path = written(tmp_path / "x", fits.PrimaryHDU(CUBE * np.array([1, np.nan, 1])[:, None, None]))
    assert [item.span.start for item in signals_in(path, plane="all")[0].items] == [0, 2]
    with pytest.raises(ReadError, match="blank"):
        signals_in(path, plane="1")


def test_another_image_is_chosen_by_name(tmp_path):
    path = written(tmp_path / "x", fits.PrimaryHDU(CUBE[0]), fits.ImageHDU(CUBE[1], name="RESIDUAL"))
    assert "RESIDUAL" in signals_in(path)[0].notes[0]
    np.testing.assert_array_equal(signals_in(path, array="residual")[1][0].pixels[::-1], CUBE[1])


def test_a_table_is_not_taken_for_an_image(tmp_path):
    table = fits.BinTableHDU.from_columns([fits.Column("A", "E", array=np.ones(9))])
    with pytest.raises(ReadError, match="without an image"):
        signals_in(written(tmp_path / "x", fits.PrimaryHDU(), table))


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(written(tmp_path / "x.fits", fits.PrimaryHDU(CUBE[0].astype("f4"))), rounds=60)


@pytest.mark.parametrize(
    ("pattern", "peak", "place", "arcsec"),
    [
        ("dirty*", 15.0684, (83, 172), 2531.25),
        ("beam*", 0.0075073, (128, 128), 2531.25),
        ("GRB*", 0.46772, (246, 0), 5),
    ],
)
def test_real_images_give_their_known_facts(real_data, pattern, peak, place, arcsec):
    recording, (image,) = signals_in(next((real_data / "images").glob(pattern)))
    assert recording.shape == (256, 256)
    assert image.pixels[::-1][place] == image.pixels.max() == pytest.approx(peak, rel=1e-5)
    assert recording.facts["pixel_arcsec"] == pytest.approx(arcsec)
