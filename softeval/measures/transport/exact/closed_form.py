"""The expected Rand distance without ambiguity, when objects are drawn independently."""

import numpy as np

from softeval.arrays import Sparse, column_sums, dot
from softeval.measures.counting import clip_unit, pairs_among, products_over_pairs
from softeval.measures.transport.sides import Side


def expected_together(chances: Sparse) -> float:
    """The expected number of pairs that draw the same column."""
    return float((np.square(column_sums(chances)).sum() - dot(chances.data, chances.data)) / 2)


def expected_rand(first: Side, second: Side, in_both: float) -> float:
    """The distance, given the expected number of pairs that are together on both sides."""
    on_each = sum(expected_together(side.mass @ side.focal) for side in (first, second))
    return clip_unit((on_each - 2 * in_both) / pairs_among(first.form.n_objects))


def independent_rand(first: Side, second: Side) -> float:
    """The distance when the two sides are drawn independently of each other too."""
    one, other = first.mass @ first.focal, second.mass @ second.focal
    return expected_rand(first, second, products_over_pairs(one, other))
