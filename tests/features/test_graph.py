import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sigsift.features.graph import neighbour_graph
from tests.benchmarks.vector_sets import sheets

COUNT = 12_000


def recall(vectors, graph):
    true = np.argsort(cdist(vectors[:200], vectors), axis=1)[:, 1:11]
    return np.mean([np.isin(each, found).mean() for each, found in zip(true, graph.indices, strict=False)])


@pytest.mark.parametrize("offset", [0, 1000])
def test_a_large_set_finds_nearly_all_true_neighbours_with_their_distances(offset):
    vectors = sheets(COUNT, 5, width=24)[0] + np.float32(offset)
    graph = neighbour_graph(vectors, 10)
    assert recall(vectors, graph) > 0.95
    direct = np.linalg.norm(vectors[:, None] - vectors[graph.indices], axis=2)
    np.testing.assert_allclose(graph.distances, direct, rtol=1e-3)
    assert (np.diff(graph.distances) >= 0).all()
    np.testing.assert_array_equal(graph.indices, neighbour_graph(vectors, 10).indices)


@pytest.mark.parametrize("distinct", [0, 40, COUNT // 2])
def test_duplicates_and_far_outliers_each_get_distinct_neighbours_other_than_themselves(distinct):
    vectors = np.ones((COUNT, 8), np.float32)
    vectors[:distinct] = np.random.default_rng(0).standard_cauchy((distinct, 8))
    graph = neighbour_graph(vectors, 20)
    assert (np.diff(np.sort(graph.indices)) > 0).all()
    assert (graph.indices != np.arange(COUNT)[:, None]).all()
    assert np.isfinite(graph.distances).all() and graph.distances[distinct:].max() < 0.1
