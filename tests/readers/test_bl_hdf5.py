import h5py
import hdf5plugin
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from tests.damage import check_survives_damage
from tests.readers.spectra_files import read_span


def write(path, shape, text=str, **storage):
    data = np.random.default_rng(0).random(shape, np.float32)
    with h5py.File(path, "w") as file:
        file.attrs["CLASS"] = text("FILTERBANK")
        attributes = {"fch1": 8000.0, "foff": -2.8e-6, "tsamp": 18.0, "source_name": text("Voyager")}
        file.create_dataset("data", data=data, **storage).attrs.update(attributes)
    return data


@given(st.integers(1, 20), st.integers(1, 64), st.sampled_from([str, np.bytes_]))
def test_bitshuffled_samples_come_back(tmp_path_factory, steps, channels, text):
    path = tmp_path_factory.mktemp("bl") / "a"
    data = write(path, (steps, 1, channels), text, **hdf5plugin.Bitshuffle())
    recording, signal = read_span(path)
    np.testing.assert_array_equal(signal.power, data[:, 0].T[::-1])
    assert (recording.facts["source"], recording.facts["freq_max_mhz"]) == ("Voyager", 8000)


def test_the_user_chooses_among_feeds(tmp_path):
    data = write(tmp_path / "a.h5", (4, 2, 8))
    with pytest.raises(MissingSetting, match="product"):
        read_span(tmp_path / "a.h5")
    np.testing.assert_array_equal(read_span(tmp_path / "a.h5", product="1")[1].power, data[:, 1].T[::-1])


def test_an_array_of_another_shape_is_refused(tmp_path):
    write(tmp_path / "a.h5", (4, 8))
    with pytest.raises(ReadError, match="time, feed, frequency"):
        read_span(tmp_path / "a.h5")


def test_damage_gives_data_or_a_refusal(tmp_path):
    write(tmp_path / "a.h5", (16, 1, 64), np.bytes_)
    check_survives_damage(tmp_path / "a.h5")


def test_the_real_file_equals_its_filterbank(real_data):
    recording, signal = read_span(real_data / "pulsar/bl_sample_converted.h5")
    _, original = read_span(real_data / "pulsar/bl_sample.fil")
    assert (recording.shape, recording.facts["source"]) == ((1024, 32), "DIAG_SGR_B2")
    np.testing.assert_array_equal(signal.power, original.power)
    np.testing.assert_array_equal(signal.freq_mhz, original.freq_mhz)
