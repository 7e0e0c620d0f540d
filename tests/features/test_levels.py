import numpy as np
import pytest
from scipy import ndimage

from sigsift.features.levels import opening, quantile, running_median


@pytest.mark.parametrize(
    ("shape", "size"), [((9,), (4,)), ((6,), (6,)), ((12, 20), (3, 7)), ((1, 5), (1, 2))]
)
def test_opening_agrees_with_scipy(shape, size):
    values = np.random.default_rng(0).random(shape)
    assert np.array_equal(opening(values, size), ndimage.grey_opening(values, size, mode="constant"))


@pytest.mark.parametrize(("length", "width"), [(5, 5), (64, 21), (1000, 333)])
@pytest.mark.parametrize("mode", ["nearest", "mirror"])
def test_the_running_median_agrees_with_scipy(length, width, mode):
    curve = np.random.default_rng(0).random(length)
    expected = ndimage.median_filter(curve, width, mode=mode)
    assert np.array_equal(running_median(curve, width, mirrored=mode == "mirror"), expected)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_quantiles_leave_out_missing_values(axis):
    values = np.random.default_rng(0).random((5, 6, 7))
    assert np.allclose(quantile(values, 0.3, axis), np.quantile(values, 0.3, axis, method="midpoint"))
    values[values < 0.1] = np.nan
    assert np.allclose(quantile(values, 0.3, axis), np.nanquantile(values, 0.3, axis, method="midpoint"))
