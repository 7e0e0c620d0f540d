import numpy as np
import pytest

from sigsift.signals import Image
from sigsift.views.image import ImageViewer

pytestmark = pytest.mark.filterwarnings("error")


def test_the_top_row_is_drawn_at_the_top_and_blanks_are_left_out_of_sums():
    image = Image(np.float32([[1, 2, np.nan], [10, 20, 30]]))
    views = ImageViewer().views(image)
    assert views.pictures[0].values[0].tolist() == [10, 20, 30]
    assert [curve.values.tolist() for curve in views.curves] == [[60, 3], [11, 22, 30]]
    assert (views.quantities["peak"], views.quantities["blank_share"]) == pytest.approx((30, 1 / 6))
    assert ImageViewer().plane(image) is image.pixels


def test_quantities_tell_rows_from_columns():
    stripe = np.zeros((10, 10), np.float32)
    stripe[4] = 1
    found = [ImageViewer().views(Image(pixels)).quantities for pixels in (stripe, stripe.T)]
    assert [(each["horizontal_share"], each["bright_share"]) for each in found] == [(1, 0.1), (0, 0.1)]


@pytest.mark.parametrize("value", [0, 7, np.nan])
@pytest.mark.parametrize("shape", [(1, 1), (4, 5)])
def test_constant_and_blank_images_give_finite_quantities(value, shape):
    quantities = ImageViewer().views(Image(np.full(shape, value, np.float32))).quantities
    assert quantities
    assert np.isfinite(list(quantities.values())).all()
