import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.damage import check_survives_damage
from tests.readers.spectra_files import pack, read_span

SAMPLES = np.random.default_rng(0).integers(1, 256, (3, 8, 1, 4))


def write(path, samples, bits=8, cells=(), **cards):
    """`samples` is (rows, NSBLK, NPOL, NCHAN)."""
    rows, size, products, channels = samples.shape
    form, dtype = {16: ("I", "i2"), 32: ("E", "f4")}.get(bits, ("B", "u1"))
    data = (pack(samples, bits, "big") if bits < 8 else samples.astype(dtype)).reshape(rows, -1)
    cells = {"DAT_FREQ": np.tile(1400.0 + np.arange(channels), (rows, 1)), **dict(cells)}
    columns = [fits.Column(name, f"{cell[0].size}D", array=cell) for name, cell in cells.items()]
    table = fits.BinTableHDU.from_columns(
        [*columns, fits.Column("DATA", f"{data.shape[1]}{form}", array=data)]
    )
    table.header.update(EXTNAME="SUBINT", NSBLK=size, NPOL=products, NCHAN=channels, NBITS=bits, TBIN=0.5)
    table.header.update(cards)
    main = fits.Header({"FITSTYPE": "PSRFITS", "OBS_MODE": "SEARCH", "STT_IMJD": 60000, "STT_OFFS": "*"})
    fits.HDUList([fits.PrimaryHDU(header=main), table]).writeto(path, overwrite=True)
    return path


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16, 32])
@settings(max_examples=8)
@given(
    st.sampled_from(["AA+BB", "AABB", "AABBCRCI", "IQUV"]),
    st.integers(2, 9),
    st.integers(0, 20),
    st.booleans(),
)
def test_total_intensity_comes_back_scaled(tmp_path_factory, bits, pol_type, channels, start, signed):
    rng, products = np.random.default_rng(channels), {"AA+BB": 1, "AABB": 2}.get(pol_type, 4)
    levels = 2 ** min(bits, 8)
    samples = rng.integers(0, levels, (3, 8, products, channels)) - signed * levels // 2
    scales, offsets = rng.uniform(1, 2, (2, 3, 1, products, channels))
    cells = {"DAT_SCL": scales.reshape(3, -1), "DAT_OFFS": offsets.reshape(3, -1)}
    path = tmp_path_factory.getbasetemp() / "search"
    write(path, samples, bits, cells, POL_TYPE=pol_type, ZERO_OFF=0.5, SIGNINT=int(signed), NSTOT=22)
    values = ((samples - 0.5) * scales + offsets)[:, :, : 2 if pol_type.startswith("AABB") else 1]
    recording, signal = read_span(path, start)
    assert recording.shape == (channels, 22)
    np.testing.assert_allclose(signal.power, values.sum(axis=2).reshape(24, -1)[start:22].T, atol=1e-3)


def test_zero_weights_are_missing_unless_all_are_zero(tmp_path):
    weights = np.ones((3, 4))
    weights[1, 2] = 0
    _, signal = read_span(write(tmp_path / "a.sf", SAMPLES, cells={"DAT_WTS": weights}))
    assert np.argwhere(np.isnan(signal.power)).tolist() == [[2, step] for step in range(8, 16)]
    recording, signal = read_span(write(tmp_path / "a.sf", SAMPLES, cells={"DAT_WTS": 0 * weights}))
    assert np.isfinite(signal.power).all()
    assert "unset" in recording.notes[0]


def test_dropped_rows_split_it(tmp_path):
    recording, _ = read_span(write(tmp_path / "a.sf", SAMPLES, cells={"OFFS_SUB": np.array([2.0, 6, 14])}))
    assert [(s.span.start, s.facts["time_s"]) for s in recording.segments] == [(0, 0), (16, 12)]


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(write(tmp_path / "a.sf", SAMPLES))


def test_real_padding_is_missing_and_the_rest_equals_the_filterbank(real_data):
    recording, signal = read_span(real_data / "pulsar/small.fits", 0, 20)
    assert recording.shape == (336, 789)
    np.testing.assert_array_equal(
        signal.power[:, :10], read_span(real_data / "pulsar/28.fil", 0, 10)[1].power
    )
    assert np.isnan(signal.power[:, 10:]).all()


def test_real_stokes_i(real_data):
    recording, signal = read_span(real_data / "pulsar/test_4pol.fits")
    assert (recording.shape, recording.facts["source"]) == ((512, 200), "B0950+08")
    assert signal.freq_mhz[[0, -1]].tolist() == [981.5625, 1780]
    assert signal.power.mean() == pytest.approx(18.269, abs=1e-3)
