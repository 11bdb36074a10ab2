"""Sums over all pairs of objects of u = P(x)·P(y) and v = Q(x)·Q(y), in time linear in n.

Raw sums cancel when all rows of P are nearly equal. So each row is split into a centre c and an
offset D(x), and the constant c·c is left out of u:

    u - c·c = c·D(x) + c·D(y) + D(x)·D(y)

Every sum is weighted. The sums of two batches add up once they are taken about the same centres.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Sparse, dense_if_full, dot, entry_rows, row_squares
from softeval.partitions.beliefs import real_memberships
from softeval.statistics.contingency import check_table_size, sizes_of_columns, weighted_rows
from softeval.statistics.layout import Move, moved_table
from softeval.statistics.pair import AlignedPair, Size
from softeval.statistics.weights import diagonal_weights

_BLOCK_ROWS = 2048
_MOST_DENSE_CELLS = 100_000


@dataclass(frozen=True)
class Totals:
    """The first moments of one side."""

    size: Size
    centre: Floats
    # The sum of D(x).
    offsets: Floats
    # The sum of u - c·c where an object is paired with itself.
    diagonal: float
    # The weight of the objects that each column stores. With the next, it settles the centre.
    stored: Floats
    is_hard: bool

    @property
    def whole(self) -> float:
        """The sum of u - c·c over all n x n entries."""
        with_centre = 2 * self.size.weight * dot(self.centre, self.offsets)
        return with_centre + dot(self.offsets, self.offsets)

    @property
    def mean_row(self) -> Floats:
        return self.centre + self.offsets / self.size.weight

    @property
    def scatter(self) -> float:
        """The sum over the diagonal of u less its mean over all entries."""
        return (
            self.diagonal - self.whole * (self.size.diagonal / self.size.weight) / self.size.weight
        )

    @property
    def off_diagonal(self) -> float:
        """The sum of u - c·c over the other entries, which hold each pair twice."""
        return self.whole - self.diagonal

    @property
    def mean_over_pairs(self) -> float:
        return dot(self.centre, self.centre) + self.off_diagonal / (2 * self.size.n_pairs)

    def moved(self, move: Move) -> "Totals":
        centre, offsets, stored = map(move.of, (self.centre, self.offsets, self.stored))
        return replace(self, centre=centre, offsets=offsets, stored=stored)

    def centre_with(self, other: "Totals") -> Floats:
        """The centre of two batches together."""
        weight = self.size.weight + other.size.weight
        # From the heavier side, so that a column that is constant keeps its value to the last bit.
        light, heavy = sorted((self, other), key=lambda totals: totals.size.weight)
        sums = heavy.offsets + light.offsets + light.size.weight * (light.centre - heavy.centre)
        is_full = 2 * (self.stored + other.stored) > weight
        return _centre(heavy.centre + sums / weight, is_full, self.is_hard and other.is_hard)

    def rise_to(self, centre: Floats) -> float:
        """What every u - c·c gains if this is the centre."""
        return dot(self.centre - centre, self.centre + centre)

    def about(self, centre: Floats) -> "Totals":
        offsets = self.offsets - self.size.weight * (centre - self.centre)
        diagonal = self.diagonal + self.size.diagonal * self.rise_to(centre)
        return replace(self, centre=centre, offsets=offsets, diagonal=diagonal)

    def __add__(self, other: "Totals") -> "Totals":
        """For two with the same centre."""
        return Totals(
            self.size + other.size,
            self.centre,
            self.offsets + other.offsets,
            self.diagonal + other.diagonal,
            self.stored + other.stored,
            self.is_hard and other.is_hard,
        )


class Centred:
    """The rows of a matrix as offsets from a centre. A sparse matrix stays sparse."""

    def __init__(self, view: Sparse, pair: AlignedPair) -> None:
        (n, width), weights, size = view.shape, pair.weights, pair.size
        is_hard = bool(view.nnz <= n and (view.data == 1).all())
        if (full := dense_if_full(view)) is not None:
            stored = np.full(width, size.weight)
        else:
            shares = None if weights is None else weights[entry_rows(view)]
            stored = np.bincount(view.indices, shares, width).astype(np.float64)
        mean = sizes_of_columns(view, weights) / size.weight
        centre = _centre(mean, 2 * stored > size.weight, is_hard)
        self.offsets: Any
        if full is not None:
            self.offsets = full - centre
            squares = np.einsum("ij,ij->i", self.offsets, self.offsets)
            self.along_centre = np.einsum("ij,j->i", self.offsets, centre)
        else:
            self.offsets = view - _in_every_row(centre, n) if centre.any() else view
            squares, self.along_centre = row_squares(self.offsets), self.offsets @ centre
        self.diagonal = 2 * self.along_centre + squares
        # The same three, times the weights with which they count.
        self.weighted_offsets = weighted_rows(self.offsets, weights)
        self.weighted_along, self.weighted_diagonal = self.along_centre, self.diagonal
        if weights is not None:
            self.weighted_along = self.along_centre * weights
            self.weighted_diagonal = self.diagonal * diagonal_weights(weights)
        if full is not None:
            sums = np.einsum("ij->j", self.weighted_offsets)
        else:
            sums = sizes_of_columns(self.offsets, weights)
        diagonal = float(self.weighted_diagonal.sum())
        self.totals = Totals(size, centre, sums, diagonal, stored, is_hard)


@dataclass(frozen=True)
class Moments:
    """The second moments of two sides, whose centres are c and e, and offsets D and E."""

    first: Totals
    second: Totals
    # The sum of the outer products of D(x) and E(x), dense or sparse.
    table: Any
    # The sum of c·D(x) times e·E(x). The table holds it too, but with fewer correct digits.
    along_centres: float
    # The sum of (u - c·c)(v - e·e) where an object is paired with itself.
    diagonal: float

    @classmethod
    def of(cls, first: Centred, second: Centred) -> "Moments":
        return cls(
            first.totals,
            second.totals,
            _table(first.weighted_offsets, second.offsets),
            dot(first.weighted_along, second.along_centre),
            dot(first.weighted_diagonal, second.diagonal),
        )

    @property
    def taken_out(self) -> float:
        """What `comoment_over_pairs` subtracts, and so the scale of its rounding."""
        one, other = self.first, self.second
        return self.diagonal + one.off_diagonal * other.off_diagonal / (2 * one.size.n_pairs)

    def comoment_over_pairs(self) -> float:
        """The sum of (u - its mean)(v - its mean) over the entries off the diagonal."""
        return self._whole() - self.taken_out

    def comoment_over_all(self) -> float:
        """The same sum over all n x n entries, about their own means."""
        return self._whole() - self.first.whole * self.second.whole / self.first.size.weight**2

    def moved(self, rows: Move, columns: Move) -> "Moments":
        table = moved_table(self.table, rows, columns)
        table = table.toarray() if rows.width * columns.width <= _MOST_DENSE_CELLS else table
        return replace(
            self, first=self.first.moved(rows), second=self.second.moved(columns), table=table
        )

    def __add__(self, other: "Moments") -> "Moments":
        centres = self.first.centre_with(other.first), self.second.centre_with(other.second)
        parts = vars(self._about(*centres)), vars(other._about(*centres))
        return Moments(**{name: value + parts[1][name] for name, value in parts[0].items()})

    def _about(self, c: Floats, e: Floats) -> "Moments":
        """The same moments about other centres."""
        one, other, table = self.first, self.second, self.table
        first, second = one.about(c), other.about(e)
        dc, de = c - one.centre, e - other.centre
        # Each c·D(x) gains dc·D(x) and loses c·dc, and so on the other side.
        along = self.along_centres + dot(c, table @ de) + dot(dc, table @ other.centre)
        along -= dot(c, dc) * dot(e, second.offsets) + dot(e, de) * dot(c, one.offsets)
        diagonal = (
            self.diagonal + one.rise_to(c) * second.diagonal + other.rise_to(e) * one.diagonal
        )
        left, right = np.column_stack([dc, first.offsets]), np.vstack([other.offsets, de])
        if not isinstance(table, np.ndarray):
            left, right = sparse.csr_array(left), sparse.csr_array(right)
        return Moments(first, second, table - left @ right, along, diagonal)

    def _whole(self) -> float:
        """The sum of (u - c·c)(v - e·e) over all n x n entries."""
        one, other = self.first, self.second
        entries = self.table.ravel() if isinstance(self.table, np.ndarray) else self.table.data
        with_centres = one.size.weight * self.along_centres
        with_centres += dot(one.centre, one.offsets) * dot(other.centre, other.offsets)
        with_centres += dot(one.centre, self.table @ other.offsets)
        with_centres += dot(one.offsets, self.table @ other.centre)
        return dot(entries, entries) + 2 * with_centres


@dataclass(frozen=True)
class SecondMoments:
    """The moments of each side of a pair with itself, and with the other."""

    reference: Moments
    candidate: Moments
    across: Moments
    # Whether the extra three-way cluster and the noise are left out.
    real_only: bool

    @classmethod
    def of(cls, pair: AlignedPair, real_only: bool) -> Self:
        one, other = centred_sides(pair, real_only)
        return cls(
            Moments.of(one, one), Moments.of(other, other), Moments.of(one, other), real_only
        )

    def moved(self, rows: Move, columns: Move) -> "SecondMoments":
        if self.real_only:
            rows, columns = rows.real, columns.real
        return SecondMoments(
            self.reference.moved(rows, rows),
            self.candidate.moved(columns, columns),
            self.across.moved(rows, columns),
            self.real_only,
        )

    def __add__(self, other: "SecondMoments") -> "SecondMoments":
        return SecondMoments(
            self.reference + other.reference,
            self.candidate + other.candidate,
            self.across + other.across,
            self.real_only,
        )


def centred_sides(pair: AlignedPair, real_only: bool) -> tuple[Centred, Centred]:
    """Both sides' memberships, if the tables of their moments fit in memory."""
    first, second = (
        real_memberships(form) if real_only else form.memberships_view
        for form in (pair.reference, pair.candidate)
    )
    for views in (first, first), (second, second), (first, second):
        check_table_size(*views)
    return Centred(first, pair), Centred(second, pair)


def _centre(mean: Floats, is_full: Any, is_hard: bool) -> Floats:
    """A column that is mostly 0 would fill up, and is far from constant anyway.

    The sums of hard labels stay whole numbers, and so exact.
    """
    return np.where(is_full, mean.round() if is_hard else mean, 0.0)


def _in_every_row(row: Floats, n: int) -> Sparse:
    return sparse.csr_array(np.ones((n, 1))) @ sparse.csr_array(row[None])


def _table(first: Any, second: Any) -> Any:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        # By blocks, which stay in the processor's cache.
        starts = range(0, len(first), _BLOCK_ROWS)
        return sum(first[s : s + _BLOCK_ROWS].T @ second[s : s + _BLOCK_ROWS] for s in starts)
    return first.T @ second
