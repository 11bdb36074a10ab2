"""Masks and planes of probabilities, whose pixels are the objects."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import softeval as se


def masks():
    first, second = np.zeros((2, 20, 24), dtype=bool)
    first[2:9, 3:12], second[11:18, 12:21] = True, True
    return first, second


def test_two_disjoint_masks_are_compared_pixel_by_pixel():
    first, second = masks()
    images = [se.as_partition(mask, layout="image") for mask in (first, second)]
    expected = adjusted_rand_score(first.ravel(), second.ravel())
    assert se.adjusted_rand_index(*images) == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_a_mask_without_the_option_draws_the_advice(dtype):
    with pytest.warns(se.SoftevalWarning, match='layout="image"'):
        se.as_partition(masks()[0].astype(dtype))


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("dtype", [np.float64, np.float16])
def test_planes_lie_on_the_axis_that_sums_to_1(axis, dtype, rng):
    pixels = rng.dirichlet(np.ones(3), (4, 5))
    found = se.as_partition(np.moveaxis(pixels, 2, axis).astype(dtype), layout="image")
    assert found.memberships() == pytest.approx(pixels.reshape(20, 3), abs=1e-3)


def test_one_plane_is_the_probability_of_the_foreground():
    found = se.as_partition([[0.25, 1.0], [0.0, 0.5]], layout="image")
    assert found.memberships().tolist() == [[0.75, 0.25], [0, 1], [1, 0], [0.5, 0.5]]


def test_planes_of_degrees_in_a_cube_need_the_user_s_word(rng):
    cube = rng.random((4, 4, 4))
    with pytest.raises(se.InputError, match="transpose=True for the first"):
        se.as_partition(cube, "possibilistic", layout="image")
    found = se.as_partition(cube, "possibilistic", layout="image", transpose=True)
    assert found.degrees == pytest.approx(cube.reshape(4, 16).T)
