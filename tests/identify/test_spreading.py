import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles

from sigsift.features.graph import neighbour_graph
from sigsift.features.rfi import RfiDescriptors
from sigsift.identify import choosing
from sigsift.identify.geometry import geometry_of
from sigsift.identify.spreading import Taught, spread
from sigsift.progress import Context
from tests.benchmarks.few_labels import predict, random_labels
from tests.benchmarks.other_survey import Variant

CORNERS = 12 * np.eye(4)


def shape(vectors):
    vectors = np.asarray(vectors, np.float32)
    return geometry_of(vectors, neighbour_graph(vectors, 12))


def taught(classes, each, wanted=None, own=True):
    rows = np.concatenate([np.flatnonzero(classes == c)[:each] for c in wanted or np.unique(classes)])
    return Taught(rows, classes[rows], np.full(len(rows), own))


@pytest.fixture(scope="module")
def blobs():
    vectors, classes = make_blobs(400, centers=CORNERS, random_state=0)
    return shape(vectors), classes


@pytest.mark.parametrize("count", [600, 4000])
def test_one_label_follows_a_ring_that_no_line_could_part(count):
    vectors, classes = make_circles(count, noise=0.04, factor=0.4, random_state=0)
    found = spread(shape(vectors), taught(classes, 1))
    assert np.mean(found.probabilities.argmax(axis=1) == classes) > 0.98


def test_overlapping_classes_get_confidences_that_hold():
    vectors, classes = make_blobs(1200, centers=2.2 * np.eye(3, 20), random_state=1)
    chances = spread(shape(vectors), taught(classes, 30)).probabilities
    right, confidence = chances.argmax(axis=1) == classes, chances.max(axis=1)
    assert 0.8 < right.mean() < 0.95
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.07)
    assert (confidence >= 0.9).mean() > 0.2
    assert right[confidence >= 0.9].mean() >= 0.9


@pytest.mark.parametrize("own", [True, False])
def test_labels_that_mean_nothing_give_no_sure_prediction(own):
    rng = np.random.default_rng(2)
    found = spread(shape(rng.normal(size=(500, 20))), taught(rng.integers(3, size=500), 25, own=own))
    assert found.probabilities.max() < 0.9


def test_a_group_without_labels_is_unknown_and_the_rest_are_not(blobs):
    geometry, classes = blobs
    found = spread(geometry, taught(classes, 3, [0, 1, 2]))
    np.testing.assert_array_equal(found.unknown, classes == 3)
    assert found.probabilities[classes == 3].max() < 0.5


def test_one_class_finds_its_like_and_is_never_sure(blobs):
    geometry, classes = blobs
    found = spread(geometry, taught(classes, 2, [0]))
    np.testing.assert_array_equal(found.unknown, classes != 0)
    assert found.probabilities.max() <= 0.5


def test_a_class_of_one_label_holds_its_own_among_many(blobs):
    geometry, classes = blobs
    rows = np.append(np.flatnonzero(classes < 3), np.flatnonzero(classes == 3)[0])
    found = spread(geometry, Taught(rows, classes[rows], np.ones(len(rows), bool)))
    np.testing.assert_array_equal(found.probabilities.argmax(axis=1), classes)


@pytest.mark.parametrize("vectors", [np.zeros((1, 3)), np.eye(2), np.ones((30, 2)), np.eye(3, 200)])
def test_tiny_and_constant_sets_give_probabilities(vectors):
    rows = np.arange(min(len(vectors), 3))
    chances = spread(shape(vectors), Taught(rows, rows % 2, np.ones(len(rows), bool))).probabilities
    assert chances.shape == (len(vectors), min(len(vectors), 2))
    assert ((chances >= 0) & (chances.sum(axis=1, keepdims=True) <= 1.001)).all()


def test_a_wrong_label_is_the_one_that_the_others_contradict(blobs):
    geometry, classes = blobs
    given = taught(classes, 6)
    given.codes[0] = 2
    assert choosing.probably_wrong(spread(geometry, given).probabilities, given).tolist() == [given.rows[0]]


def test_the_first_items_offered_are_one_from_each_group(blobs):
    geometry, classes = blobs
    rows = choosing.worth_a_look(geometry, np.ones(400), np.arange(400), np.zeros(0, int), 4)
    assert sorted(classes[rows]) == [0, 1, 2, 3]


def test_a_small_unlabelled_group_is_offered_first_in_a_large_set():
    vectors, classes = make_blobs([2000, 2000, 30], centers=CORNERS[:3], random_state=3)
    geometry, given = shape(vectors), taught(classes, 8, [0, 1])
    doubt = choosing.doubts(spread(geometry, given).probabilities)
    free = np.setdiff1d(np.arange(len(classes)), given.rows)
    assert classes[choosing.worth_a_look(geometry, doubt, free, given.rows, 1)] == [2]


def test_examples_are_of_their_class_nearest_first_and_never_the_item(blobs):
    geometry, classes = blobs
    given = taught(classes, 5)
    item = given.rows[:1]
    for code, (rows,) in choosing.nearest_examples(geometry, given, item, 4).items():
        assert classes[rows].tolist() == [code] * 4
        apart = np.linalg.norm(geometry.vectors[rows] - geometry.vectors[item], axis=1)
        assert apart[0] > 0
        assert (np.diff(apart) >= 0).all()


def test_three_labels_name_a_survey_although_stray_links_tie_some_faults_to_another_kind():
    features, observations = RfiDescriptors(), Variant(302).observations(500)
    rows, kinds = zip(*[(features.describe(fold), kind) for fold, kind, _ in observations], strict=True)
    geometry = shape(features.combine(np.array(rows), Context()).vectors)
    classes, rng = np.unique(kinds, return_inverse=True)[1], np.random.default_rng(300)
    for _ in range(4):
        assert np.mean(predict(geometry, classes, random_labels(classes, 3, rng))[0] == classes) >= 0.97
