import struct
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import wavfile

from sigsift.errors import ReadError
from sigsift.readers import opened
from tests.damage import check_survives_damage
from tests.iq_files import all_samples

FRAMES = np.random.default_rng(0).integers(-30000, 30000, (500, 2)).astype("<i2")
SAMPLES = FRAMES @ [1, 1j] / 32768


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body


def write(folder, *chunks, bits=16, tag=1, magic=b"RIFF"):
    form = chunk(b"fmt ", struct.pack("<HHIIHH", tag, 2, 8000, 2000 * bits, bits // 4, bits))
    (folder / "x.wav").write_bytes(chunk(magic, b"WAVE" + form + b"".join(chunks)))
    return folder / "x.wav"


@given(st.sampled_from(["u1", "i2", "i4", "f4", "f8"]), st.integers(2, 500))
def test_what_scipy_writes_round_trips(tmp_path_factory, dtype, length):
    path = tmp_path_factory.mktemp("wav") / "x.wav"
    scale, zero = {"u1": (128, 128), "i2": (2**15, 0), "i4": (2**31, 0)}.get(dtype, (1, 0))
    wavfile.write(path, 8000, (FRAMES[:length] / 32768 * scale + zero).astype(dtype))
    assert np.allclose(all_samples(path), SAMPLES[:length], atol=0.006 if dtype == "u1" else 1e-6)


def test_24_bits(tmp_path):
    data = (FRAMES.astype("<i4") << 8).view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    assert np.array_equal(all_samples(write(tmp_path, chunk(b"data", data), bits=24)), SAMPLES)


@pytest.mark.parametrize("size", [0, 400, 0xFFFFFFFF])
def test_a_wrong_size_reads_to_the_end_and_says_so(tmp_path, size):
    with opened(write(tmp_path, chunk(b"data", FRAMES.tobytes(), size))) as recording:
        assert recording.shape == (500,)
        assert "size" in recording.notes[0]


def test_rf64_with_auxi_and_a_trailing_chunk(tmp_path):
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, 2000, 500, 0))
    auxi = chunk(b"auxi", struct.pack("<8H16xI", 2024, 5, 3, 1, 12, 30, 15, 0, 7_100_000))
    data = chunk(b"data", FRAMES.tobytes(), 0xFFFFFFFF)
    with opened(write(tmp_path, sizes, auxi, data, chunk(b"LIST", b"INFO"), magic=b"RF64")) as recording:
        assert (recording.shape, recording.facts["centre_freq_mhz"]) == ((500,), 7.1)
        assert recording.facts["date"] == datetime(2024, 5, 1, 12, 30, 15)


def test_many_data_chunks_are_joined_and_survive_damage(tmp_path):
    path = write(
        tmp_path, *(chunk(b"kiwi", bytes(10)) + chunk(b"data", p.tobytes()) for p in np.split(FRAMES, 5))
    )
    assert np.array_equal(all_samples(path), SAMPLES)
    check_survives_damage(path)


@pytest.mark.parametrize("copies", [1, 2])
def test_mono_sound_is_a_real_signal(tmp_path, copies):
    wavfile.write(tmp_path / "x.wav", 8000, np.tile(FRAMES[:, :1], copies))
    samples = all_samples(tmp_path / "x.wav")
    assert samples.dtype == np.float32
    assert np.array_equal(samples, SAMPLES.real)


def test_compressed_sound_is_refused(tmp_path):
    with pytest.raises(ReadError, match="not PCM or float"):
        all_samples(write(tmp_path, chunk(b"data", bytes(100)), bits=8, tag=7))


def test_a_real_kiwisdr_recording(real_data):
    with opened(real_data / "iq/20171127T104156Z_77500_F1JEK_iq.wav") as recording:
        assert recording.shape == (348160,)
        assert (recording.facts["sample_rate_hz"], recording.facts["centre_freq_mhz"]) == (12001, 0.0775)
