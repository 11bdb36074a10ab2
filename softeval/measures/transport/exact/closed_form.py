"""The expected Rand distance without ambiguity, when objects are drawn independently."""

import numpy as np

from softeval.arrays import Floats, Sparse, column_sums, compress, dot
from softeval.measures.pairs.products import PairProducts
from softeval.measures.transport.sides import Side
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import pairs_among


def expected_together(chances: Sparse) -> float:
    """The expected number of pairs that draw the same column."""
    return float((np.square(column_sums(chances)).sum() - dot(chances.data, chances.data)) / 2)


def expected_rand(first: Side, second: Side, in_both: float) -> float:
    """The distance, given the expected number of pairs that are together on both sides."""
    on_each = sum(expected_together(side.mass @ side.focal) for side in (first, second))
    return clip_unit((on_each - 2 * in_both) / pairs_among(first.form.n_objects))


def independent_rand(first: Side, second: Side, weights: Floats | None) -> float:
    """The distance when the two sides are drawn independently of each other too."""
    one, other = first.mass @ first.focal, second.mass @ second.focal
    pair = AlignedPair(first.form, second.form, weights)
    pairs = PairProducts(pair)
    in_both = pairs.sum(one, other)
    if weights is None:
        return expected_rand(first, second, in_both)
    ones = compress(np.ones((len(weights), 1)))
    on_each = pairs.sum(ones, one) + pairs.sum(ones, other)
    return clip_unit((on_each - 2 * in_both) / pair.n_pairs)
