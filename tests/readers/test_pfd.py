import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.damage import check_survives_damage
from tests.readers.fold_files import PEAK, load_fold, pulse_cube


def write_pfd(path, cube, order="<", position=True, dm=0.0, folded_hz=20.0):
    """Parts of 10 s, sub-bands of two 5 MHz channels topped by 1400 MHz, and a best period of 50 ms."""
    parts, bands, bins = cube.shape
    data = struct.pack(order + "12i", 1, 1, 1, bands, parts, bins, 2 * bands, 1, 1, 1, 1, 1)
    data += b"".join(
        struct.pack(order + "i", len(text)) + text for text in (b"a.fil", b"PSR_X", b"GBT", b"/CPS")
    )
    data += bytes(32 * position) + struct.pack(
        order + "9d", 0.01, 0, 1, 60000, 0, 0, 1405 - 10 * bands, 5, dm
    )
    data += b"".join(struct.pack(order + "f4x3d", 0, value, 0, 0) for value in (0.05, 0, folded_hz))
    data += bytes(8 * 10) + cube.astype(order + "f8").tobytes()
    path.write_bytes(data + np.full((parts, bands, 7), 1000, order + "f8").tobytes())
    return path


@given(
    st.tuples(st.integers(1, 4), st.integers(1, 4), st.integers(2, 9)), st.sampled_from("<>"), st.booleans()
)
def test_profiles_round_trip_in_either_byte_order(tmp_path_factory, shape, order, position):
    cube = np.random.default_rng(0).normal(100, 1, shape)
    recording, fold, _ = load_fold(write_pfd(tmp_path_factory.mktemp("pfd") / "x", cube, order, position))
    np.testing.assert_allclose(fold.cube, cube, atol=1e-4)
    assert (recording.facts["source"], recording.facts["duration_s"]) == ("X", 10 * shape[0])


def test_the_fold_is_dedispersed_at_its_best_period(tmp_path):
    cube = pulse_cube(freq=np.linspace(1330, 1400, 8))
    # Folded 1/160 Hz too slowly, the pulse comes 4 of 64 bins earlier in each part.
    drifting = np.stack([np.roll(part, -4 * index, axis=1) for index, part in enumerate(cube)])
    profile = load_fold(write_pfd(tmp_path / "x", drifting, dm=60, folded_hz=20 - 1 / 160))[2]
    assert (profile.argmax(), round(profile.max(), 1)) == (PEAK, 1)


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(write_pfd(tmp_path / "x.pfd", pulse_cube()), rounds=60)


@pytest.mark.parametrize(
    ("pattern", "shape", "low_mhz", "dm", "period_ms", "peak"),
    [
        ("Ter5*.pfd", (60, 32, 64), 1606.055, 242.342, 11.5630585, 47),
        ("M28A*.pfd", (64, 1, 64), None, 0, 3.05431528, 29),
        ("candidate*.pfd", (64, 128, 8), 1182.195, 2234.3875, 8.153481, None),
    ],
)
def test_real_folds_give_their_known_facts(real_data, pattern, shape, low_mhz, dm, period_ms, peak):
    recording, _, profile = load_fold(next((real_data / "pulsar").glob(pattern)))
    facts = recording.facts
    assert recording.shape == shape
    assert [facts.get("freq_min_mhz"), facts["dm"], 1e3 * facts["period_s"]] == pytest.approx(
        [low_mhz, dm, period_ms]
    )
    assert peak in (None, profile.argmax())


def test_the_profile_agrees_with_prestos_own(real_data):
    summary = next((real_data / "pulsar").glob("Ter5*.bestprof"))
    assert np.corrcoef(load_fold(summary.with_suffix(""))[2], np.loadtxt(summary)[:, 1])[0, 1] > 0.999
