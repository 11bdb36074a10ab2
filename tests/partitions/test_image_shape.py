"""Whatever is made of an image's partition is matched only with images of its shape."""

import numpy as np
import pytest

import softeval as se
from softeval.partitions.image_shape import ImageShape

LABELS = np.array([[0, 0, 1], [0, 1, 1]])
PLANES = np.stack([LABELS * 0.5 + 0.25, 0.75 - LABELS * 0.5], axis=-1)
TURNED = se.as_partition(LABELS.T, layout="image")


class Planes(se.Partition):
    def __init__(self, data):
        self._credal = se.FuzzyPartition(data).to_credal()

    def to_credal(self):
        return self._credal


@pytest.mark.parametrize(
    "derive",
    [
        lambda p: p.harden(),
        lambda p: p.to_credal(),
        lambda p: p.normalized(),
        lambda p: p.to_credal().normalized().harden(),
        lambda p: p[:],
        lambda p: se.relabel(p, to=LABELS.ravel()),
        lambda p: se.consensus([LABELS.ravel(), p]).partition,
        lambda p: se.consensus([p, p]).aligned[1],
        lambda p: se.align(se.HardPartition(LABELS.ravel(), ids=list("abcdef")), p, "position")[1],
    ],
)
def test_the_shape_follows_the_pixels(derive):
    for image in (
        se.as_partition(LABELS, layout="image"),
        se.as_partition(PLANES / 2, layout="image", cluster_axis=2, noise=True),
        se.as_partition(PLANES, "possibilistic", layout="image", cluster_axis=2),
        Planes(PLANES.reshape(6, 2))._as_image(ImageShape((2, 3))),
    ):
        with pytest.raises(se.InputError, match=r"shape \(3, 2\) and the candidate of \(2, 3\)"):
            se.accuracy(TURNED, derive(image))


def test_pixels_in_another_order_are_no_image():
    image = se.as_partition(LABELS, layout="image")
    assert se.accuracy(TURNED, image[np.arange(6).reshape(2, 3).T.ravel()]) == 1
