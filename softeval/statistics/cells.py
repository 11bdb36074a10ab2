"""The entries of a table as plain arrays, which are much quicker to make than a sparse matrix."""

from typing import NamedTuple, Self

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, entry_rows
from softeval.statistics.layout import Move

_WIDER_THAN_ANY = 2**32


class Cells(NamedTuple):
    """Each cell is listed once, by its row times the width plus its column, in rising order."""

    codes: Ints
    width: int
    amounts: Floats

    @classmethod
    def listing(cls, rows: Ints, columns: Ints, amounts: Floats) -> Self:
        """From cells that are in order."""
        return cls(_codes(rows, columns), _WIDER_THAN_ANY, amounts)

    @classmethod
    def of(cls, table: Sparse) -> Self:
        """From a table in canonical form."""
        return cls.listing(entry_rows(table), table.indices, table.data)

    @property
    def places(self) -> tuple[Ints, Ints]:
        """The rows and the columns."""
        rows = self.codes // self.width
        return rows, self.codes - rows * self.width

    def at(self, rows: Ints, columns: Ints, otherwise: Floats | float = 0.0) -> Floats:
        """The amounts in these cells, or ``otherwise`` where one is not listed."""
        listed, wanted = np.append(_codes(*self.places), -1), _codes(rows, columns)
        found = np.searchsorted(listed[:-1], wanted)
        return np.where(listed[found] == wanted, np.append(self.amounts, 0)[found], otherwise)

    def union(self, other: "Cells") -> tuple[Ints, Ints]:
        """The rows and columns of the cells that either lists."""
        return np.divmod(np.union1d(_codes(*self.places), _codes(*other.places)), _WIDER_THAN_ANY)

    def moved(self, first: Move, second: Move) -> "Cells":
        rows, columns = self.places
        codes = _codes(first.places[rows], second.places[columns])
        order = np.argsort(codes)
        return Cells(codes[order], _WIDER_THAN_ANY, self.amounts[order])


def _codes(rows: Ints, columns: Ints) -> Ints:
    return rows.astype(np.int64) * _WIDER_THAN_ANY + columns
