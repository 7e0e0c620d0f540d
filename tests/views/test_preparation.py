import numpy as np
import pytest

from sigsift.errors import SigSiftError
from sigsift.methods import build
from sigsift.views.preparation import PAPER_STEPS, SOLAR_STEPS, STEPS, Preparation

pytestmark = pytest.mark.filterwarnings("error")
PLANE = np.random.default_rng(0).standard_normal((20, 50), np.float32) + np.arange(20, dtype="f4")[:, None]


@pytest.mark.parametrize("steps", [*sorted(STEPS.keys() - {"restore"}), PAPER_STEPS, SOLAR_STEPS, "", "none"])
def test_steps_keep_shape_and_gaps_and_leave_their_input(steps):
    holed = PLANE.copy()
    holed[3] = holed[8, 9] = np.nan
    for plane in (holed, PLANE[:1, :1], PLANE * 0, PLANE * np.nan):
        before = plane.copy()
        result = Preparation(steps).apply(plane, 0)
        assert result.dtype == np.float32
        np.testing.assert_array_equal(np.isfinite(result), np.isfinite(plane))
        np.testing.assert_array_equal(plane, before)


def test_normalising_gives_every_row_the_pictures_mean():
    np.testing.assert_allclose(Preparation("normalise").apply(PLANE).mean(axis=1), PLANE.mean(), rtol=1e-5)


@pytest.mark.parametrize("step", ["subtract", "flatten"])
def test_a_long_burst_does_not_darken_its_rows(step):
    plane = PLANE.copy()
    plane[:, :10] += 100
    assert abs(Preparation(step).apply(plane)[:, 10:].mean()) < 0.6


def test_gamma_stretch_and_median_do_what_they_say():
    ramp = np.arange(101.0)[None]
    assert Preparation("gamma", gamma_exponent=2).apply(ramp)[0, 50] == 0.25
    assert Preparation("stretch,minmax", stretch_percent=10).apply(ramp)[0, [10, 30, 95]].tolist() == [
        0,
        0.25,
        1,
    ]
    assert not Preparation("median").apply(np.pad([[9.0]], 2)).any()


def test_noise_follows_the_seed_and_steps_follow_their_order():
    noisy = build(Preparation, {"steps": "MinMax, noise", "noise_level": "0.1"})
    np.testing.assert_array_equal(noisy.apply(PLANE, 1), noisy.apply(PLANE, 1))
    assert (noisy.apply(PLANE, 1) - noisy.apply(PLANE, 2)).std() == pytest.approx(0.1 * 2**0.5, rel=0.1)
    assert noisy.apply(PLANE).min() < 0 == Preparation("noise,minmax").apply(PLANE).min()


def test_an_unknown_step_is_refused_with_the_choices():
    with pytest.raises(SigSiftError, match=r"'blur'.*median"):
        Preparation("gamma,blur")
