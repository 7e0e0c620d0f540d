import gzip
import tracemalloc
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from tests.damage import check_survives_damage
from tests.readers.spectra_files import filterbank_header, read_span, write_filterbank

SAMPLES = np.random.default_rng(0).integers(0, 256, (40, 16), np.uint8)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16, 32])
@given(
    order=st.sampled_from("<>"), channels=st.integers(1, 20), start=st.integers(0, 15), rising=st.booleans()
)
def test_samples_come_back_at_every_depth(tmp_path_factory, bits, order, channels, start, rising):
    dtype = {16: "u2", 32: "f4"}.get(bits, "u1")
    samples = np.random.default_rng(channels).integers(0, 2 ** min(bits, 20), (16, channels)).astype(dtype)
    path = tmp_path_factory.getbasetemp() / "round-trip"
    write_filterbank(path, samples, order, nbits=bits, foff=1.0 if rising else -1.0)
    recording, signal = read_span(path, start)
    assert recording.shape == (channels, 16)
    np.testing.assert_array_equal(signal.power, samples[start:].T[:: 1 if rising else -1])
    assert (np.diff(signal.freq_mhz) == 1).all()
    assert signal.time_s[0] == start / 2


@pytest.mark.parametrize(
    ("flag", "dtype", "centre"), [(-1, "i1", 0), (1, "i1", 0), (1, "u1", 128), (0, "u1", 128), (1, "i2", 0)]
)
def test_the_ambiguous_signed_flag_is_settled_by_the_samples(tmp_path, flag, dtype, centre):
    samples = np.random.default_rng(0).normal(centre, 15, (50, 8)).astype(dtype)
    recording, signal = read_span(write_filterbank(tmp_path / "a.fil", samples, signed=flag))
    np.testing.assert_array_equal(signal.power, samples.T[::-1])
    assert bool(recording.notes) == (flag == 1)


def test_the_user_chooses_among_several_ifs(tmp_path):
    samples = SAMPLES.reshape(20, 2, 16)
    path = write_filterbank(tmp_path / "a.fil", samples, foff=1.0)
    for product in (None, "2"):
        with pytest.raises(MissingSetting, match="product"):
            read_span(path, product=product)
    np.testing.assert_array_equal(read_span(path, product="1")[1].power, samples[:, 1].T)
    np.testing.assert_array_equal(read_span(path, product="sum")[1].power, samples.sum(axis=1).T)


def test_a_frequency_table_in_any_order_replaces_the_grid(tmp_path):
    _, signal = read_span(write_filterbank(tmp_path / "a.fil", SAMPLES[:, :3], table=[300.0, 100.0, 250.0]))
    assert signal.freq_mhz.tolist() == [100, 250, 300]
    np.testing.assert_array_equal(signal.power, SAMPLES.T[[1, 2, 0]])


def test_a_gzipped_file_that_ends_inside_a_spectrum_is_read_with_a_note(tmp_path):
    path = write_filterbank(tmp_path / "A.GZ", SAMPLES)
    path.write_bytes(gzip.compress(path.read_bytes()[:-5]))
    recording, _ = read_span(path)
    assert recording.shape == (16, 39)
    assert recording.facts["date"] == datetime(2023, 2, 25)
    assert "cut short" in recording.notes[0]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"colour": 3}, "colour"),
        ({"nbits": 12}, "12 bits"),
        ({"tsamp": 0.0}, "tsamp"),
        ({"data_type": 2}, "type 2"),
    ],
)
def test_an_unusable_header_is_refused_with_its_cause(tmp_path, keywords, cause):
    with pytest.raises(ReadError, match=cause):
        read_span(write_filterbank(tmp_path / "a.fil", SAMPLES, **keywords))


def test_millions_of_channels_take_little_memory(tmp_path):
    channels, path = 1 << 23, tmp_path / "wide.fil"
    with path.open("wb") as file:
        start = file.write(filterbank_header(nchans=channels, foff=1e-6))
        file.truncate(start + 4 * channels)
        file.seek(start + 2 * channels + 5_000_000)
        file.write(b"\xff")
    read_span(path, 0, 1)
    tracemalloc.start()
    _, signal = read_span(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    channel, step = np.argwhere(signal.power)[0]
    assert (step, signal.freq_mhz[channel]) == (2, pytest.approx(1505, abs=0.01))
    assert peak < 16e6


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_damage_gives_data_or_a_refusal(tmp_path, dtype):
    check_survives_damage(
        write_filterbank(tmp_path / "a.fil", SAMPLES.astype(dtype)), cut_is_detectable=False
    )


@pytest.mark.parametrize(
    ("name", "shape", "band", "step_s", "mean"),
    [
        ("28.fil", (336, 5120), (1130, 1465), 1.26646875e-3, 127.422),
        ("small.fil", (336, 10), (1130, 1465), 1.26646875e-3, None),
        ("parkes_1bit.fil", (832, 4096), (706, 4030), 512e-6, 0.5010),
        ("parkes_2bit.fil", (832, 4096), (706, 4030), 512e-6, 1.5115),
        ("bl_sample.fil", (1024, 32), (6664 - 1023 * 1.397e-6, 6664), 1.43165577, None),
    ],
)
def test_real_files(real_data, name, shape, band, step_s, mean):
    recording, signal = read_span(real_data / "pulsar" / name)
    assert recording.shape == shape
    assert (recording.facts["freq_min_mhz"], recording.facts["freq_max_mhz"]) == pytest.approx(band, abs=1e-6)
    assert recording.facts["time_step_s"] == pytest.approx(step_s)
    assert (np.diff(signal.freq_mhz) > 0).all()
    assert mean is None or signal.power.mean() == pytest.approx(mean, rel=1e-4)


def test_real_samples_are_in_order(real_data):
    def first(name):
        return read_span(real_data / "pulsar" / name, 0, 1)[1].power[::-1, 0][:4].tolist()

    assert first("28.fil") == [165, 106, 109, 121]
    assert first("parkes_1bit.fil") == [0.5, 0.5, 1, 1]
    assert first("parkes_2bit.fil") == [1.5, 1, 2, 2.5]
