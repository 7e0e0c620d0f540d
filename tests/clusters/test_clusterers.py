import numpy as np
import pytest
from sklearn import cluster, datasets
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.clusters.choose_k import eigengap, elbow, gap_statistic
from sigsift.clusters.modes import parted_at_modes
from sigsift.clusters.sampling import on_sample
from sigsift.clusters.scores import naming_accuracy
from sigsift.methods import build
from sigsift.progress import Context

pytestmark = pytest.mark.filterwarnings("error")
NAMES = CLUSTERERS.names
BLOBS, BLOB = datasets.make_blobs(400, centers=12 * np.eye(4), random_state=0)


def labels_of(name, points, **values):
    return build(CLUSTERERS[name], values).cluster(Space.of(np.float32(points)), Context()).labels


@pytest.mark.parametrize("name", NAMES)
def test_blobs_are_found_with_no_options_and_again_alike(name):
    labels = labels_of(name, BLOBS)
    assert adjusted_rand_score(BLOB, labels) > 0.95
    np.testing.assert_array_equal(labels, labels_of(name, BLOBS))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_a_handful_of_items_get_a_label_each(name, n):
    labels = labels_of(name, BLOBS[:n])
    assert labels.shape == (n,)
    assert labels.dtype.kind == "i"
    assert labels.min() >= -1


@pytest.mark.parametrize("name", NAMES)
def test_duplicates_stay_together(name):
    assert len(set(labels_of(name, np.ones((70, 3))))) == 1
    truth = np.repeat([0, 1, 2], 70)
    assert adjusted_rand_score(truth, labels_of(name, np.eye(3)[truth])) == 1


@pytest.mark.parametrize("name", ["kmeans", "gmm", "spectral"])
def test_a_given_number_is_kept_as_far_as_there_are_items(name):
    assert len(set(labels_of(name, BLOBS, k=6))) == 6
    assert len(set(labels_of(name, BLOBS, k=2))) == 2
    assert len(set(labels_of(name, BLOBS[:4], k=9))) <= 4


def test_dbscan_agrees_with_scikit_learn():
    points = datasets.make_moons(500, noise=0.09, random_state=0)[0]
    ours, theirs = (
        labels_of("dbscan", points, eps=0.12),
        cluster.DBSCAN(0.12, min_samples=10).fit_predict(points),
    )
    np.testing.assert_array_equal(ours < 0, theirs < 0)
    assert adjusted_rand_score(ours, theirs) > 0.97


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_density_methods_take_the_map_where_there_is_one(name):
    xy, truth = datasets.make_blobs(400, centers=[[0, 0], [20, 0]], random_state=1)
    space = Space(BLOBS, Space.of(BLOBS).graph, xy)
    assert adjusted_rand_score(truth, CLUSTERERS[name]().cluster(space, Context()).labels) > 0.85


@pytest.mark.parametrize(
    "data",
    [
        datasets.make_blobs([1500, 400, 100, 25], 10, random_state=1),
        datasets.make_blobs([1800, 200], 10, random_state=1),
        datasets.make_blobs(1000, 16, centers=25, random_state=1),
        datasets.make_circles(800, noise=0.04, factor=0.4, random_state=1),
    ],
    ids=["unequal sizes", "one large and one small", "many clusters", "rings"],
)
def test_auto_cuts_at_gaps(data):
    assert adjusted_rand_score(data[1], labels_of("auto", data[0])) > 0.98


def test_humps_along_one_of_many_directions_are_parted_and_a_bar_is_not():
    rng = np.random.default_rng(0)
    points, truth, one = rng.normal(size=(300, 30)), np.arange(300) % 2, np.zeros(300, int)
    points[:, 0] += 7 * truth
    assert adjusted_rand_score(truth, parted_at_modes(points, one, 10, 15)) > 0.97
    assert not parted_at_modes(points, one, 10, 1).any()
    points[:, 0] = rng.uniform(0, 20, 300)
    assert not parted_at_modes(points, one, 10, 15).any()


def test_auto_divides_touching_classes():
    points, truth = datasets.load_digits(return_X_y=True)
    assert adjusted_rand_score(truth, labels_of("auto", points)) > 0.7


@pytest.mark.parametrize("dimensions", [2, 30])
def test_auto_gives_a_useful_number_where_there_are_no_gaps(dimensions):
    labels = labels_of("auto", np.random.default_rng(0).normal(size=(1500, dimensions)))
    assert labels.min() == 0
    assert 6 <= labels.max() + 1 <= 15


def test_auto_never_gives_hundreds():
    points = np.repeat(np.random.default_rng(0).random((700, 2)), 17, axis=0)
    assert labels_of("auto", points).max() < 60


def test_items_outside_a_sample_take_their_nearest_label():
    labels = on_sample(Space.of(BLOBS), 0, lambda part: part.vectors.argmax(axis=1), size=50)
    np.testing.assert_array_equal(labels, BLOB)


@pytest.mark.parametrize("method", [elbow, gap_statistic, eigengap])
def test_each_curve_suggests_the_number_of_blobs(method):
    curve = method(BLOBS)
    assert curve.suggested == 4
    assert len(curve.ks) == len(curve.values) == 15
    assert method(BLOBS[:1]).suggested == method(np.ones((9, 2))).suggested == 1


def test_naming_counts_noise_and_unnamed_clusters_as_wrong():
    truth, labels = list("aaabbbcc"), [0, 0, 0, 0, 1, 1, 2, -1]
    assert naming_accuracy(truth, labels) == 6 / 8
    assert naming_accuracy(truth, labels, at_most=2) == 5 / 8
