import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import opened, raw_iq
from sigsift.readers.iq_names import tuning_in_name
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from tests.damage import check_survives_damage
from tests.iq_files import all_samples

COUNTS = np.random.default_rng(0).integers(-100, 100, 12000)


@given(
    st.sampled_from([(".CS8", "i1"), (".complex16s", "i1"), (".cs16", "<i2"), (".complex32s", "<i2")]),
    st.integers(1, 6000),
)
def test_extensions_give_the_sample_type(tmp_path_factory, convention, length):
    path = tmp_path_factory.mktemp("raw") / f"x{convention[0]}"
    stored = np.resize(COUNTS, 2 * length + 64).astype(convention[1])
    stored.tofile(path)
    assert np.array_equal(all_samples(path).view(np.float32) * -np.iinfo(stored.dtype).min, stored)


@pytest.mark.parametrize(
    ("name", "rate", "centre"),
    [
        ("gqrx_20240102_030405_433920000_2048000_fc.raw", 2.048e6, 433.92e6),
        ("g001_433.92m_250k.cu8", 250e3, 433.92e6),
        ("hackrf-20240102_030405-433_920mhz-2msps-2mhz.complex16s", 2e6, 433.92e6),
        ("sdrsharp_20240102_030405z_100000000hz_iq.wav", None, 100e6),
        ("take_2_433mhz.cu8", None, 433e6),
        ("room_3m.cu8", None, None),
    ],
)
def test_names_state_rate_and_frequency(name, rate, centre):
    tuning = tuning_in_name(name)
    assert (tuning.sample_rate_hz, tuning.centre_freq_hz) == pytest.approx((rate, centre))


@pytest.mark.parametrize("name", ["x.raw", "x.iq", "x.bin", "x.dat"])
def test_an_unknown_type_is_asked_for(tmp_path, name):
    COUNTS.astype("<i2").tofile(tmp_path / name)
    with pytest.raises(MissingSetting, match="datatype"):
        all_samples(tmp_path / name)
    with opened(tmp_path / name, options=ReadOptions(datatype="ci16_le")) as recording:
        assert recording.shape == (6000,)
        assert "sample_rate_hz" in recording.notes[0]


def test_a_text_table_is_left_to_other_readers(tmp_path):
    path = tmp_path / "x.dat"
    path.write_text("a b\n1 2\n")
    assert not raw_iq.kinds(Source(path, path))


def test_a_misleading_extension_or_a_cut_is_refused(tmp_path):
    COUNTS.astype("<i2").tofile(tmp_path / "x.cf32")
    with pytest.raises(MissingSetting, match="another type"):
        all_samples(tmp_path / "x.cf32")
    (tmp_path / "x.cs16").write_bytes(bytes(401))
    with pytest.raises(ReadError, match="cut short"):
        all_samples(tmp_path / "x.cs16")


def test_damage_gives_data_or_a_refusal(tmp_path):
    COUNTS.astype("<f4").tofile(tmp_path / "x.cf32")
    check_survives_damage(tmp_path / "x.cf32", cut_is_detectable=False)


@pytest.mark.parametrize(
    ("name", "length", "first", "peak"),
    [
        ("danfoss_cfr_dfile001.cu8", 65536, (16.5 + 5.5j) / 128, None),
        ("fineoffset_gfile001.cu8", 65536, (-8.5 + 13.5j) / 128, -0.320),
        ("fsk.complex", 67912, None, -0.025),
        ("psk_gen_noisy.complex", 1818, 1.04446 + 0.04446j, None),
        ("ask.complex", 13710, None, 0.015),
        ("homematic.complex32s", 117396, (-4 - 8j) / 32768, None),
        ("esaver.complex16s", 299046, None, None),
    ],
)
def test_real_captures(real_data, name, length, first, peak):
    samples = all_samples(real_data / "iq" / name)
    assert len(samples) == length
    assert first is None or samples[0] == pytest.approx(first, rel=1e-4)
    found = np.fft.fftfreq(length)[np.abs(np.fft.fft(samples)).argmax()]
    assert peak is None or found == pytest.approx(peak, abs=0.002)
