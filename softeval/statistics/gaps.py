"""The squared Euclidean distance between each column of one side and each of the other's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, Sparse, blocks, dense_if_full, entries_at, entry_rows
from softeval.statistics.contingency import sizes_of_columns
from softeval.statistics.layout import Move, moved_table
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
    # The contingency table, and the squared distance for each of its entries.
    table: Sparse
    squares: Sparse

    @classmethod
    def of(cls, pair: AlignedPair) -> Self:
        views, table = (
            (pair.reference.memberships_view, pair.candidate.memberships_view),
            pair.table,
        )
        first, second = (sizes_of_columns(view.power(2), pair.weights) for view in views)
        rows, columns = entry_rows(table), table.indices
        both = first[rows] + second[columns]
        squares = both - 2 * table.data
        if len(close := np.flatnonzero(squares < _CLOSE * both)):
            squares[close] = _from_differences(*views, rows[close], columns[close], pair.weights)
        return cls(first, second, table, sparse.csr_array((squares, (rows, columns)), table.shape))

    def under_matching(self, rows: Ints, columns: Ints) -> float:
        """The sum over these pairs of columns. Each other column is held against an empty one."""
        rest = np.delete(self.first, rows).sum() + np.delete(self.second, columns).sum()
        return float(self._at(rows, columns).sum() + rest)

    def moved(self, rows: Move, columns: Move) -> "Gaps":
        table, squares = (moved_table(cells, rows, columns) for cells in (self.table, self.squares))
        return Gaps(rows.of(self.first), columns.of(self.second), table, squares)

    def __add__(self, other: "Gaps") -> "Gaps":
        table = self.table + other.table
        cells = entry_rows(table), table.indices
        squares = sparse.csr_array((self._at(*cells) + other._at(*cells), cells), table.shape)
        return Gaps(self.first + other.first, self.second + other.second, table, squares)

    def _at(self, rows: Ints, columns: Ints) -> Floats:
        share_objects = entries_at(self.table, rows, columns) > 0
        apart = self.first[rows] + self.second[columns]
        return np.where(share_objects, entries_at(self.squares, rows, columns), apart)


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
            gaps = one[part][:, rows] - other[part][:, columns]
            sums += np.einsum("ij,ij,i->j", gaps, gaps, weights[part])
        return sums
    first, second = first.T.tocsr(), second.T.tocsr()
    parts = blocks(np.diff(first.indptr)[rows], _BLOCK_ENTRIES)
    return np.concatenate([(first[rows[p]] - second[columns[p]]).power(2) @ weights for p in parts])
