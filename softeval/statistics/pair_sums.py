"""Sums over the pairs of objects, of being together or apart on one side and on the other.

With memberships P, two objects are together to the degree u = P(x)·P(y), and apart to 1 - u.
Nearly constant memberships put almost no pair apart, and scores divide by what is left. So a small
sum is never found as the difference of two large ones: 1 - u is the sum of the products of the two
objects' memberships in different clusters.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    dot,
    entry_rows,
    joint_codes,
    row_squares,
)
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import Memberships
from softeval.statistics.cells import Cells
from softeval.statistics.contingency import contingency
from softeval.statistics.layout import Move
from softeval.statistics.pair import AlignedPair
from softeval.statistics.weights import diagonal_weights, own_pairs

# With a smaller share of the pairs apart, subtracting from their number would lose digits.
FEW_APART = 0.05
# With fewer pairs together for each object, so would taking out the objects' own products.
FEW_TOGETHER = 1e-4


@dataclass(frozen=True)
class PairSums:
    """Each array holds the sums of uv, u(1 - v), (1 - u)v and (1 - u)(1 - v)."""

    table: Cells
    over_pairs: Floats
    # Where each object is paired with itself.
    diagonal: Floats

    @classmethod
    def of(cls, pair: AlignedPair) -> Self:
        first, second = pair.reference.memberships_view, pair.candidate.memberships_view
        if pair.is_hard:
            table, sums = _of_labels(first.indices, second.indices, pair)
            return cls(table, sums, np.array([pair.size.diagonal, 0, 0, 0]))
        table, weights = Cells.of(pair.table), pair.weights
        across = _across(table, table)
        few = FEW_APART * across.sum()
        own = (
            _Own.of(first, across[2] + across[3] < few),
            _Own.of(second, across[1] + across[3] < few),
        )
        diagonal = taken = _products(*own, None if weights is None else diagonal_weights(weights))
        square = Square.of(pair)
        if square.left is not square.right:
            across = _across(
                *(
                    Cells.of(contingency(first, second, w).sorted_indices())
                    for w in (square.left, square.right)
                )
            )
            taken = _products(*own, square.diagonal)
        sums = ((across - taken) / 2).clip(min=0)
        if pair.n_pairs and sums[0] + max(sums[1:3]) < FEW_TOGETHER * square.taken:
            sums = pair_by_pair(first, second, weights)
        return cls(table, sums if pair.n_pairs else np.zeros(4), diagonal)

    def moved(self, rows: Move, columns: Move) -> "PairSums":
        return PairSums(self.table.moved(rows, columns), self.over_pairs, self.diagonal)

    def __add__(self, other: "PairSums") -> "PairSums":
        cells = self.table.union(other.table)
        table = Cells.listing(*cells, self.table.at(*cells) + other.table.at(*cells))
        over_pairs = self.over_pairs + other.over_pairs + _across(self.table, other.table)
        return PairSums(table, over_pairs, self.diagonal + other.diagonal)


class Square(NamedTuple):
    """Twice a sum over pairs is that over all (x, y), less that over the (x, x).

    These are the weights of x, of y, and of the diagonal. None stands for 1.
    """

    left: Floats | None
    right: Floats | None
    diagonal: Floats | None
    # How much weight is taken out again.
    taken: float

    @classmethod
    def of(cls, pair: AlignedPair) -> Self:
        if (weights := pair.weights) is None:
            return cls(None, None, None, pair.size.diagonal)
        left = right = weights
        diagonal, heaviest = diagonal_weights(weights), weights.argmax()
        if diagonal[heaviest] > pair.n_pairs:
            # Its square would drown the pairs. So it is only ever y, and counts twice there.
            left, right = weights.copy(), weights.copy()
            left[heaviest], right[heaviest] = 0, 2 * weights[heaviest]
            diagonal[heaviest] = -2 * own_pairs(weights)[heaviest]
        return cls(left, right, diagonal, float(diagonal.clip(min=0).sum()))


def pair_by_pair(first: Sparse, second: Sparse, weights: Floats | None) -> Floats:
    """The four sums from the loop over pairs, for rows whose dot products are at most 1."""
    weights = np.ones(first.shape[0]) if weights is None else weights
    sides = Memberships(first), Memberships(second)
    return sum_over_pairs(Task.FRIGUI, *sides, weights, own_pairs(weights))


def others(values: Floats, groups: Ints | None = None) -> Floats:
    """For each value, none of them negative, the sum of the others in its group."""
    groups = np.zeros(len(values), dtype=np.int64) if groups is None else groups
    totals = np.bincount(groups, values)[groups]
    # Subtracting most of a total would leave few digits.
    is_most = values > totals / 2
    return np.where(is_most, np.bincount(groups, values * ~is_most)[groups], totals - values)


def pairs_among(sizes: Any) -> Any:
    """The number of unordered pairs in groups of these sizes."""
    return sizes * (sizes - 1) // 2


def equal_pairs(codes: Ints) -> int:
    """The number of unordered pairs with the same code."""
    are_few = codes.max(initial=0) < 4 * len(codes)
    sizes = np.bincount(codes) if are_few else np.unique(codes, return_counts=True)[1]
    return int(pairs_among(sizes).sum())


class _Own(NamedTuple):
    """Each object's u and 1 - u with itself."""

    together: Floats
    apart: Floats

    @classmethod
    def of(cls, view: Sparse, is_nearly_constant: bool) -> Self:
        together = row_squares(view)
        if not is_nearly_constant:
            return cls(together, 1 - together)
        rows = entry_rows(view)
        return cls(together, np.bincount(rows, view.data * others(view.data, rows)).astype(float))


def _products(one: _Own, other: _Own, weights: Floats | None) -> Floats:
    firsts = one if weights is None else [part * weights for part in one]
    return np.array([dot(first, second) for first in firsts for second in other])


def _of_labels(first: Ints, second: Ints, pair: AlignedPair) -> tuple[Cells, Floats]:
    """The table and the classical counts of two hard partitions."""
    if (weights := pair.weights) is None:
        codes, width, in_cells = _counted(first, second)
        table = Cells(codes, width, in_cells.astype(np.float64))
        # In whole numbers, which are exact.
        sizes = np.bincount(first), np.bincount(second), in_cells
        one, other, both = ((int(counts @ counts) - len(first)) // 2 for counts in sizes)
        rest = pairs_among(len(first)) - one - other + both
        return table, np.array([both, one - both, other - both, rest], dtype=np.float64)
    table, cells = Cells.of(pair.table), joint_codes(first, second)
    if cells.max() >= 4 * len(cells):
        cells = np.unique(cells, return_inverse=True)[1]
    together = dot(weights, others(weights, cells)) / 2 + own_pairs(weights).sum()
    return table, np.append(together, _across(table, table)[1:] / 2)


def _counted(first: Ints, second: Ints) -> tuple[Ints, int, Ints]:
    """The parts of `Cells` that say how many objects have each two labels."""
    width, codes = int(second.max()) + 1, joint_codes(first, second)
    if codes.max() < 4 * len(codes):
        counts = np.bincount(codes)
        used = np.flatnonzero(counts > 0)
        return used, width, counts[used]
    used, counts = np.unique(codes, return_counts=True)
    return used, width, counts


def _across(one: Cells, other: Cells) -> Floats:
    """The four sums over all (x, y), with x from one table's objects and y from the other's."""
    (rows, columns), x, y = one.places, one.amounts, one.amounts
    if one is not other:
        rows, columns = one.union(other)
        x, y = one.at(rows, columns), other.at(rows, columns)
    sums, both = _across_cells(x, y, rows, columns), x + y
    if both.max(initial=0) > (1 - FEW_APART) * both.sum():
        # One cell holds nearly all. Its share of d is summed directly, or d would lose digits.
        top = both.argmax()
        is_rest, is_off = np.arange(len(x)) != top, (rows != rows[top]) & (columns != columns[top])
        sums[3] = x[top] * y[is_off].sum() + y[top] * x[is_off].sum()
        sums[3] += _across_cells(x * is_rest, y * is_rest, rows, columns)[3]
    return sums


def _across_cells(x: Floats, y: Floats, rows: Ints, columns: Ints) -> Floats:
    b, c = dot(x, others(y, rows)), dot(x, others(y, columns))
    in_first, in_second = (_apart(x, y, groups) for groups in (rows, columns))
    # From the side with fewer pairs apart, which loses fewer digits.
    d = in_first - c if in_first < in_second else in_second - b
    return np.array([dot(x, y), b, c, max(d, 0)])


def _apart(x: Floats, y: Floats, groups: Ints) -> float:
    ours, theirs = (np.bincount(groups, amounts).astype(np.float64) for amounts in (x, y))
    return dot(ours, others(theirs))
