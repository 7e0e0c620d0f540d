import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from sigsift.features.graph import neighbour_graph
from sigsift.maps import MAPS, MIN_ITEMS, tsne
from sigsift.maps.placing import placed
from sigsift.progress import Context


@pytest.mark.parametrize("name", MAPS.names)
def test_every_map_keeps_groups_apart_repeats_and_takes_few_items(name):
    vectors, groups = make_blobs(240, 16, centers=3, random_state=0)
    vectors = vectors.astype(np.float32)
    first, second = (MAPS[name]().map(vectors, neighbour_graph(vectors), Context(seed=3)) for _ in range(2))
    assert silhouette_score(first, groups) > 0.6
    np.testing.assert_array_equal(first, second)
    few = vectors[:MIN_ITEMS]
    assert np.isfinite(MAPS[name]().map(few, neighbour_graph(few), Context())).all()


def test_a_large_set_is_mapped_through_a_sample_and_a_rare_group_stays_together(monkeypatch):
    monkeypatch.setattr(tsne, "MANY", 2000)
    monkeypatch.setattr(tsne, "_SAMPLE", 400)
    vectors, groups = make_blobs([3000, 2000, 30], 16, random_state=1)
    vectors = vectors.astype(np.float32)
    xy = tsne.Tsne().map(vectors, neighbour_graph(vectors, 15), Context())
    nearest = neighbour_graph(xy, 5).indices
    assert (groups[nearest] == groups[:, None]).all()
    assert len(np.unique(xy, axis=0)) == len(xy)


def test_items_that_no_link_joins_to_the_sample_are_placed_by_the_nearest():
    vectors = np.concatenate([np.arange(20), 1000 + np.arange(20), 1100 + np.arange(20)])[:, None].astype(
        "f4"
    )
    xy = placed(vectors, neighbour_graph(vectors, 5), np.array([0, 20]), np.array([[0.0, 0], [7, 7]]))
    assert xy[:, 0].tolist() == [0] * 20 + [7] * 40


def test_a_narrow_graph_is_widened_for_a_setting_that_needs_more():
    vectors = make_blobs(100, 8, random_state=0)[0].astype(np.float32)
    narrow, wide = neighbour_graph(vectors, 5), neighbour_graph(vectors)
    method = tsne.Tsne(perplexity=15, iterations=50)
    np.testing.assert_allclose(method.map(vectors, narrow, Context()), method.map(vectors, wide, Context()))
