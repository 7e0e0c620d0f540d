import shutil
import subprocess
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigsift.errors import ReadError
from sigsift.readers import opened, psrfits_fold
from sigsift.signals import Span
from sigsift.simulate.psrfits_writer import write_psrfits
from sigsift.simulate.survey import observe
from sigsift.views.fold import FoldViewer
from tests.damage import check_survives_damage
from tests.readers.fold_files import FREQ_MHZ, PEAK, PERIOD_S, load_fold, pulse_cube, table, write_archive

needs_pdv = pytest.mark.skipif(not shutil.which("pdv"), reason="PSRCHIVE's pdv is not on the PATH")
REAL = {
    "J1644-4559_2019-08-07-154145_zap.ar": ((1, 928, 1024), 896.125, 1671.039, 478.8, 0.45511498, 969, 1021),
    "B1855+09.L-wide.PUPPI.11y.x.sum.sm": (
        (1, 1, 2048),
        1470.749,
        1470.749,
        13.299393,
        5.361658e-3,
        2025,
        None,
    ),
    "simulated_fold_example-1.fits": ((10, 64, 512), 1106.25, 1893.75, 34.56789, 2.892877e-3, None, 120),
    "psrchive_example_converted.rf": ((4, 128, 256), 1183.562, 1580.437, 19.4, 4.862781, None, 197),
}


def is_dedispersed(profile):
    return profile.argmax() == PEAK and profile.max() > 0.9


@pytest.mark.parametrize("name", REAL)
def test_real_archives_give_their_known_facts(real_data, name):
    shape, *numbers, stored_peak, peak = REAL[name]
    recording, fold, profile = load_fold(real_data / "pulsar" / name)
    facts = [recording.facts[key] for key in ("freq_min_mhz", "freq_max_mhz", "dm", "period_s")]
    assert recording.shape == shape
    assert facts == pytest.approx(numbers, rel=3e-7)
    assert peak in (None, profile.argmax())
    assert stored_peak in (None, np.einsum("sc,scb->b", fold.weights, fold.cube, dtype=float).argmax())


def agreement_with_psrchive(path):
    printed = subprocess.run(["pdv", "-j", "D,F,T,p", "-t", path], capture_output=True, text=True, check=True)
    return np.corrcoef(load_fold(path)[2], np.loadtxt(printed.stdout.splitlines()[1:])[:, 3])[0, 1]


@needs_pdv
@pytest.mark.parametrize("name", REAL)
def test_profiles_agree_with_psrchive_without_any_shift(real_data, name):
    assert agreement_with_psrchive(real_data / "pulsar" / name) > 0.999


@settings(max_examples=15)
@given(
    st.tuples(st.integers(1, 3), st.integers(1, 4), st.integers(1, 9)),
    st.sampled_from(
        [("INTEN", 1, 1), ("AABB", 2, 2), ("AABBCRCI", 4, 2), ("IQUV", 4, 1), ("*", 2, 2), ("*", 4, 1)]
    ),
    st.booleans(),
    st.booleans(),
)
def test_scaled_products_round_trip(tmp_path_factory, shape, polarisation, scale_each, descending):
    (subints, channels, bins), (name, products, summed) = shape, polarisation
    rng = np.random.default_rng(0)
    data = rng.integers(-3000, 3000, (subints, products, channels, bins))
    scales, offsets = rng.uniform(1, 2, (2, subints, products if scale_each else 1, channels, 1)).astype("f4")
    weights, order = rng.random((subints, channels), np.float32), slice(None, None, -1 if descending else 1)
    freq = np.tile(FREQ_MHZ[:channels][order], (subints, 1))
    path = tmp_path_factory.mktemp("fold") / "a.ar"
    write_archive(
        path, data, cards={"POL_TYPE": name}, DAT_SCL=scales, DAT_OFFS=offsets, DAT_WTS=weights, DAT_FREQ=freq
    )
    recording, fold, _ = load_fold(path)
    values = (data * scales + offsets)[:, :, order]
    np.testing.assert_allclose(fold.cube, values[:, :summed].sum(axis=1), atol=0.01)
    np.testing.assert_array_equal(fold.weights, weights[:, order])
    np.testing.assert_array_equal(fold.freq_mhz, FREQ_MHZ[:channels])
    assert bool(recording.notes) == (name == "*")
    for index, product in enumerate(fold.polarisations.values()):
        np.testing.assert_allclose(product(), values[:, index], atol=0.01)


def test_facts_come_from_the_headers(tmp_path):
    facts = load_fold(write_archive(tmp_path / "a", pulse_cube()))[0].facts
    assert (facts["source"], facts["date"], facts["duration_s"]) == (
        "J0000+00",
        datetime(2023, 2, 25, 12),
        40,
    )


def _polyco():
    # 19 Hz at the reference, and 60 turns a minute more. The first set is for another day.
    terms = np.array([[0, 600.0, 0], [0, 60.0, 0]])
    return table(
        "POLYCO", NSPAN=[120] * 2, NCOEF=[3] * 2, REF_MJD=[59000.5, 60000.5], REF_F0=[19.0] * 2, COEFF=terms
    )


def _chebyshev():
    # 20 Hz for half a day is 864,000 turns; the zeroth term in frequency counts half.
    lines = ["ChebyModel BEGIN", "TIME_RANGE 60000 60001", "FREQ_RANGE 1000 2000", "NCOEFF_TIME 2"]
    return table("T2PREDICT", PREDICT=[*lines, "COEFFS 5 1", "COEFFS 1728000", " 0", "ChebyModel END"])


@pytest.mark.parametrize(
    "how",
    [
        dict,
        lambda: {"tables": [_polyco()], "PERIOD": np.ones(4)},
        lambda: {"tables": [_chebyshev()], "PERIOD": np.zeros(4)},
        lambda: {"main": {"OBS_MODE": "CAL", "CAL_FREQ": 20.0}, "PERIOD": None},
        lambda: {"tables": [table("PSRPARAM", PARAM=["PSRJ J0", "F0 2.0D1 1"])], "PERIOD": None},
    ],
    ids=["column", "polyco", "t2predict", "cal", "ephemeris"],
)
def test_the_period_comes_from_any_source(tmp_path, how):
    _, fold, profile = load_fold(write_archive(tmp_path / "a", pulse_cube(), **how()))
    assert fold.period_s == pytest.approx(PERIOD_S)
    assert is_dedispersed(profile)


def test_a_missing_period_is_reported(tmp_path):
    recording, _, _ = load_fold(write_archive(tmp_path / "a", pulse_cube(), PERIOD=None))
    assert "period_s" not in recording.facts
    assert "without dedispersion" in recording.notes[0]


@pytest.mark.parametrize("last", [0, 1])
def test_only_the_last_history_row_says_whether_it_is_dedispersed(tmp_path, last):
    history = table("HISTORY", DEDISP=[1 - last, last], DM=[0.0, 60.0])
    path = write_archive(
        tmp_path / "a", pulse_cube(dm=0 if last else 60), cards={"DM": "*"}, tables=[history]
    )
    assert is_dedispersed(load_fold(path)[2])


def test_each_subint_is_dedispersed_at_its_own_period(tmp_path):
    periods = PERIOD_S * np.linspace(1, 1.3, 4)
    assert is_dedispersed(
        load_fold(write_archive(tmp_path / "a", pulse_cube(periods=periods), PERIOD=periods))[2]
    )


def test_gated_bins_cover_part_of_a_turn(tmp_path):
    path = write_archive(
        tmp_path / "a", pulse_cube(bins=128, dm=5)[..., :64], cards={"NBIN_PRD": 128, "DM": 5}
    )
    _, fold, profile = load_fold(path)
    assert is_dedispersed(profile)
    assert FoldViewer().views(fold).curves[0].x.values[-1] == pytest.approx(0.5, abs=0.01)


@pytest.mark.filterwarnings("error")
def test_flagged_and_missing_profiles_do_not_count(tmp_path):
    cube, weights = pulse_cube(), np.ones((4, 32), np.float32)
    cube[:, 3, 50], weights[:, 3] = 1e30, 0
    cube[1, 5, 7], cube[2, 6, 0] = np.nan, np.inf
    _, fold, profile = load_fold(write_archive(tmp_path / "a", cube, DAT_WTS=weights))
    assert is_dedispersed(profile)
    assert np.count_nonzero(fold.weights == 0) == 6
    assert np.isfinite(fold.cube).all()


def test_reading_a_row_at_a_time_gives_the_same_cube(tmp_path, monkeypatch):
    monkeypatch.setattr(psrfits_fold, "_READ_BYTES", 1)
    np.testing.assert_array_equal(
        load_fold(write_archive(tmp_path / "a", pulse_cube()))[1].cube, pulse_cube()
    )


def test_counts_that_do_not_match_the_data_are_refused(tmp_path):
    path = write_archive(tmp_path / "a", pulse_cube(), cards={"NBIN": 32})
    with pytest.raises(ReadError, match="does not match"), opened(path) as recording:
        recording.read(Span())


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(write_archive(tmp_path / "a.ar", pulse_cube(), tables=[_polyco()]), rounds=60)


@needs_pdv
def test_sharp_interference_is_shifted_as_psrchive_shifts_it(tmp_path):
    fold = observe(np.random.default_rng(0), "clean", (4, 16, 32)).fold
    fold.cube[:, :, 5] += 100 * fold.cube.std()
    write_psrfits(tmp_path / "a.ar", fold, {"source": "J0000+00", "telescope": "Parkes"})
    assert agreement_with_psrchive(tmp_path / "a.ar") > 0.999
