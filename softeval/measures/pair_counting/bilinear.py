"""The counts of Frigui, Brouwer and Anderson, in closed form.

Nearly constant memberships put almost no pair apart, and the adjusted index and SLMI divide by
what is left. So a small count is never found as the difference of two large ones.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Sparse,
    append_column,
    column_sums,
    dot,
    on_pattern_of,
    row_lengths,
    row_squares,
    row_sums,
)
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import Memberships
from softeval.measures.counting import pairs_among, soft_table
from softeval.measures.pair_counting.counts import PairCounts, classical_counts
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition
from softeval.statistics.contingency import contingency

# With a smaller share of the pairs apart, subtracting from their number would lose digits.
_FEW_APART = 0.05
# With fewer pairs together for each object, so would taking out the objects' own products.
_FEW_TOGETHER = 1e-4


def frigui_counts(reference: CredalPartition, candidate: CredalPartition) -> PairCounts:
    return _frigui(reference, candidate)[0]


def anderson_counts(reference: CredalPartition, candidate: CredalPartition) -> PairCounts:
    """Frigui's counts with half of each object's pair with itself, and n/2 less in a."""
    (a, b, c, d), one, other = _frigui(reference, candidate)
    both = dot(one.apart_from_itself, other.apart_from_itself) / 2
    first, second = (float(side.apart_from_itself.sum()) / 2 for side in (one, other))
    return PairCounts(
        a - (first + second - both), b + (second - both), c + (first - both), d + both
    )


def brouwer_counts(reference: CredalPartition, candidate: CredalPartition) -> PairCounts:
    one, other = _UnitLength(reference.memberships_view), _UnitLength(candidate.memberships_view)
    return _counts(one, other, contingency(one.rows, other.rows))


@shared
def _frigui(
    reference: CredalPartition, candidate: CredalPartition
) -> tuple[PairCounts, "_Products", "_Products"]:
    one, other = _Products(reference.memberships_view), _Products(candidate.memberships_view)
    if reference.is_hard and candidate.is_hard:
        return classical_counts(reference, candidate), one, other
    return _counts(one, other, soft_table(reference, candidate)), one, other


def _counts(one: "_Products", other: "_Products", table: Sparse) -> PairCounts:
    n = one.rows.shape[0]
    if max(one.together, other.together) < _FEW_TOGETHER * n:
        sides = Memberships(one.rows), Memberships(other.rows)
        return PairCounts(*sum_over_pairs(Task.FRIGUI, *sides, np.ones(n)).tolist())
    a = (dot(table.data, table.data) - dot(one.with_itself, other.with_itself)) / 2
    a = min(max(a, 0.0), one.together, other.together)
    if not (one.is_nearly_constant or other.is_nearly_constant):
        b, c = one.together - a, other.together - a
        return PairCounts(a, b, c, max(pairs_among(n) - a - b - c, 0.0))
    first, second = one.apartness, other.apartness
    table = contingency(first.features, second.features)
    with_others = table.multiply(first.form @ table @ second.form).sum()
    d = min(
        max(float(with_others - dot(first.own, second.own)) / 2, 0.0), first.total, second.total
    )
    return PairCounts(a, second.total - d, first.total - d, d)


class _Apartness:
    """1 less the dot product of two rows, as ``features[x] @ form @ features[y]``.

    About any centre it is h(x) + h(y) - z(x)·z(y), where z is the row less the centre. Near the
    centre all of these are small. The features are z, h and 1.
    """

    def __init__(self, z: Sparse, h: Floats) -> None:
        self.features = append_column(append_column(z, h), np.ones(len(h)))
        blocks = [-sparse.identity(z.shape[1]), [[0.0, 1.0], [1.0, 0.0]]]
        self.form = sparse.csr_array(sparse.block_diag([sparse.coo_array(b) for b in blocks]))
        self.own: Floats = 2 * h - row_squares(z)
        sums = column_sums(self.features)
        self.total = max(float(dot(sums, self.form @ sums) - self.own.sum()) / 2, 0.0)


class _Products:
    """Rows that sum to 1, whose dot product is the degree to which two objects are together."""

    def __init__(self, rows: Sparse) -> None:
        self.rows = rows

    @cached_property
    def with_itself(self) -> Floats:
        return row_squares(self.rows)

    @cached_property
    def sums(self) -> Floats:
        return column_sums(self.rows)

    @cached_property
    def together(self) -> float:
        """The sum over pairs."""
        return max(float(dot(self.sums, self.sums) - self.with_itself.sum()) / 2, 0.0)

    @property
    def is_nearly_constant(self) -> bool:
        return bool(self.together > (1 - _FEW_APART) * pairs_among(self.rows.shape[0]))

    @cached_property
    def apart_from_itself(self) -> Floats:
        return self.apartness.own if self.is_nearly_constant else 1 - self.with_itself

    @cached_property
    def apartness(self) -> _Apartness:
        if self.is_nearly_constant:
            return self._about_the_centre()
        return _Apartness(self.rows, np.full(self.rows.shape[0], 0.5))

    def _about_the_centre(self) -> _Apartness:
        """The centre is the largest cluster."""
        others = self.rows[:, np.arange(len(self.sums)) != np.argmax(self.sums)]
        outside = row_sums(others)
        return _Apartness(append_column(others, -outside), outside)


class _UnitLength(_Products):
    """Rows scaled to unit Euclidean length."""

    def __init__(self, memberships: Sparse) -> None:
        n, k = memberships.shape
        if (memberships.data != 1).any():  # labels have unit length as they are
            lengths = np.repeat(np.sqrt(row_squares(memberships)), row_lengths(memberships))
            memberships = on_pattern_of(
                memberships, np.divide(memberships.data, lengths, lengths), k
            )
        super().__init__(memberships)
        self.with_itself = np.ones(n)

    def _about_the_centre(self) -> _Apartness:
        """The centre is the most typical row."""
        typical = int(np.argmax(self.rows @ self.sums))
        z = self.rows - self.rows[np.full(self.rows.shape[0], typical)]
        return _Apartness(z, row_squares(z) / 2)
