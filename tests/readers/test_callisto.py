from datetime import datetime

import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given, settings
from hypothesis import strategies as st

from sigsift.errors import ReadError
from tests.damage import check_survives_damage
from tests.readers.spectra_files import read_span


def write(path, image, freq, **cards):
    cards = {"CONTENT": "e-CALLISTO (TEST)", "DATE-OBS": "2020/12/31", "TIME-OBS": "24:00:06.500"} | cards
    axes = {"TIME": np.arange(image.shape[1]) / 4, "FREQUENCY": np.array(freq, float)}
    columns = [fits.Column(name, f"{axis.size}D", array=axis[None]) for name, axis in axes.items()]
    hdus = [fits.PrimaryHDU(image, fits.Header(cards)), fits.BinTableHDU.from_columns(columns)]
    fits.HDUList(hdus).writeto(path, overwrite=True)
    return path


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@settings(max_examples=15)
@given(st.sampled_from(["u1", "i2", "u2", "f4"]), st.permutations([20, 31.5, 32, 90]), st.integers(1, 99))
def test_rows_come_back_by_the_tables_frequencies(tmp_path_factory, dtype, freq, steps):
    image = noise(4, steps).astype(dtype)
    recording, signal = read_span(write(tmp_path_factory.getbasetemp() / "callisto", image, freq))
    np.testing.assert_array_equal(signal.power, image[np.argsort(freq)])
    assert signal.freq_mhz.tolist() == sorted(freq)
    assert recording.facts["date"] == datetime(2021, 1, 1, 0, 0, 6, 500_000)


def test_repeats_and_ramps_are_left_out(tmp_path):
    image = noise(5, 300)
    image[1] = (np.arange(300) + 240) % 255
    recording, signal = read_span(write(tmp_path / "a.fit", image, [50, 40, 30, 20, 20]))
    np.testing.assert_array_equal(signal.power, image[[3, 2, 0]])
    assert recording.shape == (5, 300)
    assert "ramp" in recording.notes[0]


def test_a_file_without_its_frequencies_is_refused(tmp_path):
    with pytest.raises(ReadError, match="FREQUENCY"):
        read_span(write(tmp_path / "a.fit", noise(5, 9), [50, 40]))


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(write(tmp_path / "a.fit", noise(20, 200), np.arange(60, 40, -1)))


@pytest.mark.parametrize(
    ("name", "band", "rows", "date"),
    [
        ("BIR_20110607_062400_10.fit", (20, 91.813), 192, "2011-06-07 06:24:00.213"),
        ("Arecibo-Observatory_20220302_173000_62.fit.gz", (15, 86.625), 192, "2022-03-02 17:30:00.735"),
        ("ALASKA_20120307_010000_59.fit.gz", (215.063, 842.813), 186, "2012-03-07 01:00:00.712"),
        ("BLEN5M_20050804_070000_59.fit.gz", (45, 160), 200, "2005-08-04 07:00:00.500"),
    ],
)
def test_real_files(real_data, name, band, rows, date):
    recording, signal = read_span(real_data / "solar" / name, 0, 500)
    assert (recording.shape, len(signal.power)) == ((200, 3600), rows)
    assert (recording.facts["freq_min_mhz"], recording.facts["freq_max_mhz"]) == pytest.approx(band)
    assert (recording.facts["date"], recording.facts["duration_s"]) == (datetime.fromisoformat(date), 900)
    assert signal.power.min() >= 18
