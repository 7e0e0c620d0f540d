import numpy as np
import pytest

from sigsift.errors import SigSiftError
from sigsift.simulate.antennas import coverage, from_geocentric, vla_a
from sigsift.simulate.interferometer import Observing, paper_set


def test_the_a_configuration_spans_36_km():
    antennas = vla_a()
    assert np.linalg.norm(antennas[:, None] - antennas, axis=2).max() == pytest.approx(36_400, rel=0.01)


def test_an_east_west_baseline_draws_an_ellipse_squashed_by_declination():
    u, v = coverage(np.array([[0, 0], [1000, 0]]), 50, 30, 8).T
    np.testing.assert_allclose(np.hypot(u, 2 * v), 1000)


def test_a_source_that_never_rises_is_refused():
    with pytest.raises(SigSiftError, match="never rises"):
        Observing(declination_deg=-80).array(64, 1)


def test_geocentric_places_become_east_and_north():
    places = np.array([[6.378e6, -50, -20], [6.378e6, 50, 20]])
    np.testing.assert_allclose(from_geocentric(places), [[-50, -20], [50, 20]])


def test_a_points_dirty_image_is_the_beam_with_the_stated_noise():
    array, sky = Observing(snr=100).array(64, 1), np.zeros((64, 64), np.float32)
    sky[10, 50] = 2
    noise = array.observe(sky, np.random.default_rng(0)) - 2 * array.beam[54:118, 14:78]
    assert noise.std() == pytest.approx(0.02, rel=0.3)


def test_the_papers_set_is_split_by_sky():
    train, test = paper_set(48, skies=10)
    assert (len(train), len(test)) == (24, 6)
    assert not {pair.number for pair in train} & {pair.number for pair in test}
