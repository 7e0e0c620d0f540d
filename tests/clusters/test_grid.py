import numpy as np
import pytest
from sklearn import base, datasets, pipeline, preprocessing
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters import grid_paper
from sigsift.clusters.base import Space
from sigsift.clusters.grid import AdaptiveGrid
from sigsift.errors import SigSiftError
from sigsift.progress import Context
from tests.benchmarks.shapes import EXPERIMENTS, HELD_OUT, TUNING

pytestmark = pytest.mark.filterwarnings("error")
RULES = ["default", "paper"]


def blobs(count, dimensions=2):
    centres = np.outer([0, 12, 30], np.ones(dimensions))
    return datasets.make_blobs(count, centers=centres, random_state=0)


def score(points, truth, **values):
    return adjusted_rand_score(truth, AdaptiveGrid(**values).fit_predict(points))


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
def test_clean_blobs_are_found_with_no_noise(dimensions):
    assert score(*blobs(600, dimensions)) > 0.99


@pytest.mark.parametrize("name", ["15 blobs, near", "wings", "smile", "unequal bands in noise"])
def test_shapes_that_were_not_fitted_are_found(name):
    assert score(*HELD_OUT[name](np.random.default_rng(5))) > 0.93


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_papers_experiments_give_the_planted_clusters(name):
    points, truth = EXPERIMENTS[name](np.random.default_rng(5))
    labels = AdaptiveGrid().fit_predict(points)
    assert (np.bincount(labels + 1)[1:] > 0.02 * len(labels)).sum() == truth.max()
    assert adjusted_rand_score(truth, labels) > 0.8
    assert score(points, truth, rules="paper") > 0.6


def test_noise_inside_a_ring_stays_noise_and_the_ring_stays_whole():
    points, truth = TUNING["ring in noise"](np.random.default_rng(7))
    labels = AdaptiveGrid().fit_predict(points)
    assert (labels[np.hypot(*points.T) < 2.3] == -1).all()
    assert np.mean(labels[truth == 1] == 0) > 0.97


def test_the_tails_of_a_lone_cloud_are_not_taken_for_noise():
    assert np.mean(AdaptiveGrid().fit_predict(np.random.default_rng(0).normal(size=(4000, 2))) == 0) > 0.99


def test_the_papers_ripple_follows_from_its_density():
    lattice, places = np.indices((9, 9)).reshape(2, -1).T, 4 + np.indices((21, 21)).reshape(2, -1).T / 40
    density = grid_paper.density(lattice, places, grid_paper.K)
    assert density.max() / density.min() == pytest.approx(grid_paper.RIPPLE, abs=0.002)


@pytest.mark.parametrize("rules", RULES)
def test_an_angle_wraps_around(rules):
    rng = np.random.default_rng(0)
    planted = [rng.normal((azimuth, 30), 3, (300, 2)) for azimuth in (0, 120, 180, 240)]
    points = np.vstack([*planted, rng.uniform((0, 0), (360, 60), (600, 2))]) % 360
    labels = AdaptiveGrid(rules=rules).fit_predict(points, periods=(360, 0))[:1200].reshape(4, -1)
    usual = np.median(labels, axis=1)
    assert len(set(usual) - {-1}) == 4
    assert (np.mean(labels == usual[:, None], axis=1) > 0.85).all()


def test_the_resolution_says_how_the_axes_compare():
    points, truth = datasets.make_blobs(600, centers=[[0, 0], [0, 12]], random_state=0)
    grid = AdaptiveGrid(resolution="1000, 0.1").fit(points * [1e4, 1])
    assert grid.resolution_.tolist() == [1000, 0.1]
    assert adjusted_rand_score(truth, grid.labels_) == 1


def test_rounding_repeats_and_a_wild_value_change_nothing():
    points, truth = blobs(3000)
    assert score(points.round(), truth) > 0.99
    assert score(np.c_[points, np.ones(3000)], truth) > 0.99
    assert score(np.tile(points[:600], (12, 1)), np.tile(truth[:600], 12)) > 0.99
    assert score(np.r_[points, [[1e15, 0]]], [*truth, -1]) > 0.99


def test_exact_values_are_a_cluster_each():
    truth = np.repeat(np.arange(9), 40)
    assert score(np.random.default_rng(0).random((9, 3))[truth], truth) == 1
    assert not AdaptiveGrid().fit_predict(np.ones((70, 3))).any()


def test_noise_is_found_in_a_table_so_large_that_cells_hold_many_points():
    points, truth = blobs(100_000)
    labels = AdaptiveGrid().fit_predict(
        np.r_[points, np.random.default_rng(0).uniform(-10, 40, (100_000, 2))]
    )
    assert labels.max() == 2
    assert adjusted_rand_score(np.r_[truth, np.full(100_000, -1)], labels) > 0.85


def test_a_small_cluster_is_kept_in_a_large_table():
    points, truth = blobs(100_000)
    labels = AdaptiveGrid().fit_predict(np.r_[points, np.random.default_rng(0).normal((30, 0), 0.3, (40, 2))])
    assert adjusted_rand_score(truth, labels[:-40]) > 0.99
    assert (labels[-40:] == 3).all()


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_handful_of_items_get_a_label_each(rules, count):
    found = AdaptiveGrid(rules=rules).cluster(Space.of(blobs(count)[0]), Context())
    assert found.labels.shape == (count,)
    assert found.labels.max() >= 0 or rules == "paper"


def test_the_map_is_taken_where_there_are_no_columns_and_the_picture_agrees():
    xy, truth = blobs(600)
    vectors = np.random.default_rng(0).random((600, 8))
    found = AdaptiveGrid().cluster(Space(vectors, Space.of(vectors).graph, xy), Context())
    assert adjusted_rand_score(truth, found.labels) > 0.99
    columns, rows = (ticks.searchsorted(at) for ticks, at in zip(found.extras["ticks"], xy.T, strict=True))
    assert np.mean(found.extras["regions"][rows, columns] == found.labels) > 0.98
    assert np.median(found.extras["terrain"][rows, columns]) > 5 * np.median(found.extras["terrain"])


def test_it_works_in_a_scikit_learn_pipeline():
    points, truth = blobs(300)
    grid = base.clone(AdaptiveGrid()).set_params(neighbours=12)
    labels = pipeline.make_pipeline(preprocessing.StandardScaler(), grid).fit_predict(points)
    assert adjusted_rand_score(truth, labels) == 1


@pytest.mark.parametrize(
    ("values", "points", "advice"),
    [
        ({}, np.ones((9, 5)), "1 to 4 dimensions.*Choose four"),
        ({}, [[1, np.nan]], "finite points"),
        ({"resolution": "1,2,3"}, np.eye(2), "one size above 0, or 2 between commas"),
        ({"resolution": "1e-4", "rules": "paper"}, np.eye(2), "too fine.*larger 'resolution'"),
        ({"resolution": "1e-9"}, np.eye(2), "too fine.*larger 'resolution'"),
        ({"resolution": "0.5"}, np.arange(250_000)[:, None], "too fine.*larger 'resolution'"),
        ({"rules": "best"}, np.eye(2), "one of default, paper"),
    ],
)
def test_what_cannot_be_done_says_what_to_do(values, points, advice):
    with pytest.raises(SigSiftError, match=advice):
        AdaptiveGrid(**values).fit(points)
