import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from sigsift.features.graph import neighbour_graph
from sigsift.maps import MAPS, MIN_ITEMS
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
