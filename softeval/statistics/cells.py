"""The entries of a table as plain arrays, which are much quicker to make than a sparse matrix."""

from typing import NamedTuple, Self

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, entry_rows
from softeval.statistics.layout import Move


class Cells(NamedTuple):
    """Each cell is listed once, in the order of the rows and then of the columns."""

    rows: Ints
    columns: Ints
    amounts: Floats

    @classmethod
    def of(cls, table: Sparse) -> Self:
        """From a table in canonical form."""
        return cls(entry_rows(table), table.indices.astype(np.int64), table.data)

    def at(self, rows: Ints, columns: Ints, otherwise: Floats | float = 0.0) -> Floats:
        """The amounts in these cells, or ``otherwise`` where one is not listed."""
        listed, wanted = np.append(_codes(self.rows, self.columns), -1), _codes(rows, columns)
        places = np.searchsorted(listed[:-1], wanted)
        return np.where(listed[places] == wanted, np.append(self.amounts, 0)[places], otherwise)

    def union(self, other: "Cells") -> tuple[Ints, Ints]:
        """The rows and columns of the cells that either lists."""
        codes = np.union1d(_codes(self.rows, self.columns), _codes(other.rows, other.columns))
        return codes >> 32, codes & (2**32 - 1)

    def moved(self, first: Move, second: Move) -> "Cells":
        rows, columns = first.places[self.rows], second.places[self.columns]
        order = np.argsort(_codes(rows, columns))
        return Cells(rows[order], columns[order], self.amounts[order])


def _codes(rows: Ints, columns: Ints) -> Ints:
    return rows.astype(np.int64) << 32 | columns
