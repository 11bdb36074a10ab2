"""Brouwer's counts in closed form: a pair is together to the cosine of its two memberships.

Nearly constant memberships put almost no pair apart, and the adjusted index divides by what is
left. So a small count is never found as the difference of two large ones.
"""

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Sparse,
    append_column,
    dot,
    on_pattern_of,
    row_lengths,
    row_squares,
)
from softeval.measures.pair_counting.counts import PairCounts, with_the_rest
from softeval.statistics.contingency import contingency, sizes_of_columns
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import FEW_APART, FEW_TOGETHER, Square, pair_by_pair


def brouwer_counts(pair: AlignedPair) -> PairCounts:
    square = Square.of(pair)
    one, other = (
        _Cosines(form.memberships_view, square) for form in (pair.reference, pair.candidate)
    )
    most_together = max(one.total, other.total)
    if most_together < FEW_TOGETHER * square.taken:
        return PairCounts(*pair_by_pair(one.features, other.features, pair.weights).tolist())
    a = one.times(other)
    if most_together <= (1 - FEW_APART) * pair.n_pairs:
        return with_the_rest(a, one.total - a, other.total - a, pair.n_pairs)
    first, second = (side.apartness(pair) for side in (one, other))
    d = first.times(second)
    return PairCounts(a, second.total - d, first.total - d, d)


class _Degrees:
    """A degree from 0 to 1 for each two objects, as ``features[x] @ form @ features[y]``.

    Without a form it is their dot product. ``own`` is each object's degree with itself.
    """

    def __init__(self, features: Sparse, form: Sparse | None, own: Floats, square: Square) -> None:
        self.features, self._form, self._own, self._square = features, form, own, square
        left = right = self.sums = sizes_of_columns(features, square.right)
        if square.left is not square.right:
            left = sizes_of_columns(features, square.left)
        self.total = self._over_pairs(dot(left, right if form is None else form @ right), own)

    def times(self, other: "_Degrees") -> float:
        """The sum over pairs of the product of the two degrees."""
        square = self._square
        left = right = contingency(self.features, other.features, square.right)
        if square.left is not square.right:
            left = contingency(self.features, other.features, square.left)
        if self._form is not None:
            right = self._form @ right @ other._form
        whole = dot(left.data, left.data) if left is right else float(left.multiply(right).sum())
        return min(self._over_pairs(whole, self._own * other._own), self.total, other.total)

    def _over_pairs(self, whole: float, own: Floats) -> float:
        weights = self._square.diagonal
        return max(whole - (float(own.sum()) if weights is None else dot(own, weights)), 0.0) / 2


class _Cosines(_Degrees):
    """The dot products of the rows, scaled to unit Euclidean length."""

    def __init__(self, rows: Sparse, square: Square) -> None:
        if (rows.data != 1).any():  # labels have unit length as they are
            lengths = np.repeat(np.sqrt(row_squares(rows)), row_lengths(rows))
            rows = on_pattern_of(rows, np.divide(rows.data, lengths, lengths), rows.shape[1])
        super().__init__(rows, None, np.ones(rows.shape[0]), square)

    def apartness(self, pair: AlignedPair) -> _Degrees:
        """1 less the cosine, as h(x) + h(y) - z(x)·z(y), where z is the row less any centre.

        About the most typical row of a nearly constant side, all of these are small.
        """
        z, n = self.features, self.features.shape[0]
        h = np.full(n, 0.5)
        if self.total > (1 - FEW_APART) * pair.n_pairs:
            z = z - z[np.full(n, np.argmax(z @ self.sums))]
            h = row_squares(z) / 2
        blocks = [-sparse.identity(z.shape[1]), [[0.0, 1.0], [1.0, 0.0]]]
        form = sparse.csr_array(sparse.block_diag([sparse.coo_array(b) for b in blocks]))
        features = append_column(append_column(z, h), np.ones(n))
        return _Degrees(features, form, np.zeros(n), self._square)
