import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.timing import repetition_interval, split_by_interval, split_groups


def train(rng, interval, jitter=0.0, missing=0.0, span=600):
    times = np.arange(rng.uniform(0, interval), span, interval)
    return np.sort(rng.normal(times, jitter * interval)[rng.random(len(times)) >= missing])


def mixed(*trains):
    return np.concatenate(trains), np.repeat(np.arange(len(trains)), [len(each) for each in trains])


@pytest.mark.parametrize(("jitter", "missing"), [(0, 0), (0.05, 0), (0.002, 0.7), (0.02, 0.3)])
def test_the_interval_survives_jitter_missing_pulses_and_strays(jitter, missing):
    rng = np.random.default_rng(0)
    times = np.sort(np.r_[train(rng, 1.7, jitter, missing), rng.uniform(0, 600, 8)])
    assert repetition_interval(times) == pytest.approx(1.7, rel=0.01)


def test_a_staggered_train_gives_its_frame():
    assert repetition_interval(np.cumsum([0.1, 0.16, 0.2] * 20)) == pytest.approx(0.46)


@pytest.mark.parametrize("count", [0, 1, 3, 12, 100, 2000])
def test_random_arrivals_have_no_interval_and_no_trains(count):
    times = np.sort(np.random.default_rng(1).random(count))
    assert repetition_interval(times) is None
    assert (split_by_interval(times) == -1).all()


def test_interleaved_trains_are_told_apart_among_strays():
    rng = np.random.default_rng(2)
    trains = [train(rng, interval, 0.002, 0.08) for interval in (1.13, 2.9, 2.9, 4.41)]
    times, truth = mixed(*trains, rng.uniform(0, 600, 80))
    labels = split_by_interval(times)
    assert labels.max() == 3
    assert adjusted_rand_score(truth, labels) > 0.92


def test_trains_that_coincide_keep_their_order_where_times_are_rounded():
    times, truth = mixed(*(np.arange(0, 600, step) + step / 200 for step in (1, 2, 3)))
    assert adjusted_rand_score(truth, split_by_interval(np.where(times > 300, times.round(), times))) > 0.98


def test_a_scanning_radar_stays_one_train():
    times = np.arange(2000.0)
    assert (split_by_interval(times[times % 200 < 30]) == 0).all()


def test_only_groups_of_several_trains_are_split():
    rng = np.random.default_rng(3)
    times, truth = mixed(train(rng, 1.3), train(rng, 3.1), train(rng, 2.2), rng.uniform(0, 600, 30))
    order = times.argsort()
    labels = split_groups(np.array([0, 0, 1, -1])[truth[order]], times[order])
    assert adjusted_rand_score(truth[order], labels) == 1
    assert (labels[truth[order] == 3] == -1).all()
