from dataclasses import replace

import numpy as np
import pytest

from sigsift.features.significance import LAYERS, SIDE, significance
from sigsift.signals import Fold
from sigsift.simulate.survey import SHARES, observe

pytestmark = pytest.mark.filterwarnings("error")


def test_a_spike_stands_out_at_its_time_and_phase_and_the_pulse_does_not():
    fold = observe(np.random.default_rng(0), "clean", (32, 32, 64)).fold
    assert significance(fold).max() < 8
    fold.cube[5, :, 50] += 4 * fold.cube[5].std(axis=1)
    picture = significance(fold)[0, 0]
    assert np.unravel_index(picture.argmax(), picture.shape) == (5, 25)
    assert picture.max() > 10


@pytest.mark.parametrize("shape", [(1, 1, 8), (1, 32, 64), (32, 1, 64), (3, 5, 33)])
def test_any_fold_gives_finite_pictures_of_one_size(shape):
    folds = [observe(np.random.default_rng(0), label, shape).fold for label in SHARES]
    cube = folds[0].cube
    folds += [replace(folds[0], cube=0 * cube), Fold(None, planes=(cube[:, 0], cube[0]))]
    for fold in folds:
        pictures = significance(fold)
        assert pictures.shape == (len(LAYERS), 2, SIDE, SIDE)
        assert np.isfinite(pictures).all()
