from dataclasses import replace

import numpy as np
import pytest

from sigsift.masks.cells import find_interference
from sigsift.readers import opened
from sigsift.signals import Fold, Span
from sigsift.simulate.survey import observe
from tests.masks.folds import CHANNELS, SHAPE, SUBINTS, make_fold, planted

RNG = np.random.default_rng(2)
TIME, BAND = np.linspace(-1, 1, SUBINTS)[:, None, None], np.linspace(-1, 1, CHANNELS)[:, None]
INTERFERENCE = {
    "a transmitter": planted(np.s_[:, 7], 1.5),
    "a transmitter at the band's edge": planted(np.s_[:, -1]),
    "a transmitter that stops": planted(np.s_[:10, 20:22]),
    "a raised baseline": planted(np.s_[:, 12], 0, 4),
    "a spark too faint for one cell": planted(np.s_[5, :, 50], 0, 4),
    "a spot": planted(np.s_[3:5, 10:13, 50:53], 0, 8),
    "most of the observation": planted(np.s_[2:14, 3:29], 20, 30),
}
PULSARS = {
    "scintillation": {"flux": RNG.exponential(1, (*SHAPE[:2], 1))},
    "jitter": {"lag": RNG.normal(0, 0.008, (SUBINTS, 1, 1))},
    "nulling": {"flux": 1.0 * (np.arange(SUBINTS) % 3 == 0)[:, None, None]},
    "a giant pulse": {"flux": 1 + 30 * (np.arange(SUBINTS) == 5)[:, None, None]},
    "a wrong period": {"lag": 0.04 * TIME},
    "a wrong DM": {"lag": 0.03 * BAND},
    "a steep spectrum": {"flux": np.exp(-2 * BAND)},
}


@pytest.mark.parametrize("flux", [0.2, 20])
@pytest.mark.parametrize("kind", INTERFERENCE)
def test_interference_is_masked_beside_a_faint_or_a_bright_pulsar(kind, flux):
    dirty = INTERFERENCE[kind].any(axis=2)
    bad = find_interference(make_fold(INTERFERENCE[kind], flux)).bad
    assert bad[dirty].mean() >= 0.95
    assert bad[~dirty].sum() <= 4


@pytest.mark.parametrize(("flux", "dm"), [(3, 0.5), (100, 0.5), (20, 40)])
@pytest.mark.parametrize("habit", PULSARS)
def test_the_pulsars_own_habits_are_not_masked(habit, flux, dm):
    given = {"flux": 1.0} | PULSARS[habit]
    assert find_interference(make_fold(**given | {"flux": flux * given["flux"]}, dm=dm)).bad.sum() <= 2


def test_a_lone_dispersed_burst_is_kept():
    flux = 20.0 * (np.arange(SUBINTS) == 5)[:, None, None]
    assert not find_interference(make_fold(flux=flux)).bad[5].any()


def test_a_spot_under_the_pulse_is_masked():
    bad = find_interference(make_fold(planted(np.s_[8, 15:17, 19], 0, 25), flux=3, dm=0.5)).bad
    assert bad[8, 15:17].all() and bad.sum() <= 4


def test_a_step_in_gain_and_a_dead_band_do_not_condemn_the_rest():
    fold = make_fold()
    fold.cube[6:] *= 3
    fold.cube[:, :5] = 50 + 0.02 * (fold.cube[:, :5] - fold.cube[:, :5].mean(axis=2, keepdims=True))
    assert find_interference(fold).bad[:, 5:].sum() <= 2


def test_dropouts_are_masked_and_flagged_profiles_are_left_out():
    fold = make_fold(planted(np.s_[:, 7], 50))
    fold.cube[3], fold.weights[:, 7] = 0, 0
    bad = find_interference(fold).bad
    assert np.array_equal(bad[3], fold.weights[3] > 0) and not bad[:, 7].any()


def test_the_unit_of_the_data_does_not_matter():
    fold = make_fold(INTERFERENCE["a spot"])
    masks = [
        find_interference(replace(fold, cube=fold.cube * np.float32(2.0**power))).bad for power in (-60, 60)
    ]
    assert masks[0].any() and np.array_equal(*masks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1, 64), (1, 40, 64), (40, 1, 64), (2, 2, 8), (3, 3, 1), (5, 150, 33)])
def test_noise_of_any_shape_is_kept(shape):
    cube = np.random.default_rng(0).normal(10, 1, shape).astype(np.float32)
    assert find_interference(Fold(cube, np.ones(shape[:2], np.float32))).bad.mean() <= 0.005


@pytest.mark.parametrize("kind", ["narrowband", "impulsive", "spots", "strong"])
def test_the_simulated_survey_loses_its_interference_and_keeps_its_clean_cells(kind):
    totals = np.zeros(4)
    for number in range(12):
        made = observe(np.random.default_rng([7, number]), kind)
        bad, live = find_interference(made.fold).bad, made.fold.weights > 0
        power = (made.rfi.astype(float) ** 2).sum(axis=2)[live]
        totals += power[bad[live]].sum(), power.sum(), bad[live][power == 0].sum(), (power == 0).sum()
    assert totals[0] / totals[1] >= 0.99
    assert totals[2] / totals[3] <= 0.005


@pytest.mark.parametrize(
    ("name", "most"), [("M28A_bary_PSR_1824-2452A.pfd", 0.02), ("J1644-4559_2019-08-07-154145_zap.ar", 0.12)]
)
def test_real_photon_counts_and_a_real_scattering_tail_are_kept(real_data, name, most):
    with opened(real_data / "pulsar" / name) as recording:
        assert find_interference(recording.read(Span())).bad.mean() <= most


def test_a_real_archive_loses_its_known_transmitter_and_keeps_its_quiet_band(real_data):
    with opened(real_data / "pulsar" / "psrchive_example_converted.rf") as recording:
        bad = find_interference(recording.read(Span())).bad
    assert bad[:, 85].all() and not bad[:, 45:80].any()
