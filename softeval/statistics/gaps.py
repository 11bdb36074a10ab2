"""The squared Euclidean distance between each column of one side and each of the other's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, blocks, dense_if_full, entry_rows
from softeval.statistics.cells import Cells
from softeval.statistics.contingency import weighted_rows
from softeval.statistics.layout import Move
from softeval.statistics.pair import AlignedPair

# A distance below this share of the two columns' squares has few digits left in a sum of products.
_CLOSE = 1e-5
_BLOCK_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Gaps:
    """Two columns that share no object are as far apart as the sum of their squares."""

    # The sum of the squares in each column of either side.
    first: Floats
    second: Floats
    # The squared distance for each entry of the contingency table.
    squares: Cells

    @classmethod
    def of(cls, pair: AlignedPair) -> Self:
        views = pair.reference.memberships_view, pair.candidate.memberships_view
        first, second = (_column_squares(view, pair.weights) for view in views)
        table = pair.table
        rows, columns = entry_rows(table), table.indices
        both = first[rows] + second[columns]
        squares = both - 2 * table.data
        # Labels without weights have whole sums, which are exact.
        is_exact = pair.weights is None and pair.is_hard
        if not is_exact and len(close := np.flatnonzero(squares < _CLOSE * both)):
            squares[close] = _from_differences(*views, rows[close], columns[close], pair.weights)
        return cls(first, second, Cells.listing(rows, columns, squares))

    def under_matching(self, rows: Ints, columns: Ints) -> float:
        """The sum over these pairs of columns. Each other column is held against an empty one."""
        rest = np.delete(self.first, rows).sum() + np.delete(self.second, columns).sum()
        return float(self._at(rows, columns).sum() + rest)

    def moved(self, rows: Move, columns: Move) -> "Gaps":
        return Gaps(rows.of(self.first), columns.of(self.second), self.squares.moved(rows, columns))

    def __add__(self, other: "Gaps") -> "Gaps":
        cells = self.squares.union(other.squares)
        squares = Cells.listing(*cells, self._at(*cells) + other._at(*cells))
        return Gaps(self.first + other.first, self.second + other.second, squares)

    def _at(self, rows: Ints, columns: Ints) -> Floats:
        return self.squares.at(rows, columns, otherwise=self.first[rows] + self.second[columns])


def _column_squares(view: Sparse, weights: Floats | None) -> Floats:
    if (full := dense_if_full(view)) is not None:
        return np.asarray(np.einsum("ij,ij->j", weighted_rows(full, weights), full))
    squares = weighted_rows(view, weights).data * view.data
    return np.bincount(view.indices, squares, view.shape[1]).astype(np.float64)


def _from_differences(
    first: Sparse, second: Sparse, rows: Ints, columns: Ints, weights: Floats | None
) -> Floats:
    """The squared distance of each of these columns of one matrix from that of the other."""
    n = first.shape[0]
    weights = np.ones(n) if weights is None else weights
    one, other = dense_if_full(first), dense_if_full(second)
    if one is not None and other is not None:
        sums, step = np.zeros(len(rows)), max(1, _BLOCK_ENTRIES // (16 * len(rows)))
        for part in (slice(start, start + step) for start in range(0, n, step)):
            gaps = one[part].take(rows, axis=1) - other[part].take(columns, axis=1)
            sums += np.einsum("ij,ij,i->j", gaps, gaps, weights[part])
        return sums
    first, second = first.T.tocsr(), second.T.tocsr()
    parts = blocks(np.diff(first.indptr)[rows], _BLOCK_ENTRIES)
    return np.concatenate([(first[rows[p]] - second[columns[p]]).power(2) @ weights for p in parts])
