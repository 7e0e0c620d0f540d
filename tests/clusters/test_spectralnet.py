import numpy as np
import pytest
from sklearn import base, cluster, datasets
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.base import Space
from sigsift.clusters.choose_k import silhouette
from sigsift.clusters.spectralnet import SpectralNet
from sigsift.clusters.spectralnet_estimator import SpectralNetClustering
from sigsift.errors import SigSiftError
from sigsift.methods import values_of
from sigsift.progress import Context

SHAPES = {
    "rings": datasets.make_circles(900, noise=0.05, factor=0.45, random_state=3),
    "moons": datasets.make_moons(900, noise=0.08, random_state=3),
}
BLOBS, BLOB = datasets.make_blobs(300, centers=12 * np.eye(4), random_state=0)


def labels_of(points, **values):
    return SpectralNet(**values).cluster(Space.of(np.float32(points)), Context()).labels


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize("shape", SHAPES)
def test_it_agrees_with_exact_spectral_clustering(shape):
    points, truth = SHAPES[shape]
    exact = cluster.SpectralClustering(2, affinity="nearest_neighbors", random_state=0).fit_predict(points)
    found = labels_of(points, k=2)
    assert adjusted_rand_score(exact, found) > 0.98
    assert adjusted_rand_score(truth, found) > 0.98


@pytest.mark.parametrize("siamese", [False, True])
def test_new_items_are_placed_without_training_again(siamese):
    points, truth = SHAPES["rings"]
    model = SpectralNetClustering(2, siamese=siamese).fit(points[:700])
    np.testing.assert_array_equal(model.predict(points[:700]), model.labels_)
    assert adjusted_rand_score(truth, model.predict(points)) > 0.97


def test_outputs_are_orthonormal():
    outputs = SpectralNetClustering(5).fit_transform(BLOBS)
    np.testing.assert_allclose(outputs.T @ outputs / len(BLOBS), np.eye(5), atol=0.01)


def test_training_lowers_the_loss():
    digits = datasets.load_digits().data
    links = Space.of(digits).graph.affinity(SpectralNet.neighbours).tocoo()

    def loss(steps):  # over all links: that of a batch scatters by more than training gains
        outputs = SpectralNetClustering(10, steps=steps).fit_transform(digits)
        return links.data @ np.square(outputs[links.row] - outputs[links.col]).sum(axis=1)

    assert loss(120) < 0.99 * loss(1)


@pytest.mark.parametrize("choose", ["auto", "elbow", "gap", "eigengap", "silhouette"])
def test_each_rule_finds_the_number_of_blobs(choose):
    assert adjusted_rand_score(BLOB, labels_of(BLOBS, choose=choose, steps=5)) == 1


def test_one_width_for_all_keeps_a_cluster_of_islands_whole():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], 120)
    islands = np.eye(3)[truth] + np.repeat(rng.normal(0, 0.05, (18, 3)), 20, axis=0)
    points = islands + rng.normal(0, 0.001, islands.shape)
    assert adjusted_rand_score(truth, labels_of(points, k=3, neighbours=70, width=0.5)) == 1


def test_a_large_set_is_fitted_on_a_sample_and_labelled_whole(monkeypatch):
    monkeypatch.setattr("sigsift.clusters.spectralnet_fitting.SAMPLE", 100)
    assert adjusted_rand_score(BLOB, labels_of(BLOBS, k=4)) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [{}, {"k": 9}, {"width": 0.5, "choose": "silhouette"}])
def test_few_items_and_duplicates_get_labels(values):
    for count in (1, 2, 3, 5):
        assert labels_of(BLOBS[:count], steps=2, **values).shape == (count,)
    assert len(set(labels_of(np.ones((70, 3)), steps=2, **values))) == 1
    truth = np.repeat([0, 1, 2], 70)
    assert adjusted_rand_score(truth, labels_of(np.eye(3)[truth], steps=2, **values)) == 1


def test_the_estimator_has_the_clusterers_parameters_and_checks_them():
    model = SpectralNetClustering()
    assert model.get_params() == values_of(SpectralNet()) | {"random_state": 0}
    first = model.set_params(k=6).fit_predict(BLOBS)
    np.testing.assert_array_equal(first, base.clone(model).fit_predict(BLOBS))
    with pytest.raises(SigSiftError, match="'neighbours' must be"):
        model.set_params(neighbours=1).fit(BLOBS)


def test_the_silhouette_of_too_few_items_suggests_one_cluster():
    assert silhouette(BLOBS[:1]).suggested == silhouette(np.ones((9, 2))).suggested == 1
