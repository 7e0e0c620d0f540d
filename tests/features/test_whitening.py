import numpy as np
import pytest

from sigsift.features.whitening import whiten_neighbours


def test_the_gap_between_groups_grows_beside_their_spread():
    vectors = np.random.default_rng(0).normal(size=(300, 8)).astype(np.float32) * np.float32(
        [0.01] * 4 + [1] * 4
    )
    vectors[150:, 0] += 3

    def separation(values):
        return np.linalg.norm(values[:150].mean(0) - values[150:].mean(0)) / values[:150].std(0).max()

    assert separation(whiten_neighbours(vectors)) > 1.4 * separation(vectors)


@pytest.mark.filterwarnings("error")
def test_identical_items_stay_identical():
    assert np.ptp(whiten_neighbours(np.ones((200, 8), np.float32)), axis=0).max() == 0
