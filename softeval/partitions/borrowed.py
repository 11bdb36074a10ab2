"""The credal form of a caller's dense memberships, read where they lie for the length of a call.

Copying a large array into a sparse one takes several times longer than the contingency table.
So the table reads the array itself, and the sparse masses are made only if something asks.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Floats, Ints, Sparse, compress, row_blocks
from softeval.partitions.base import CredalPartition
from softeval.partitions.checks.matrices import Matrix
from softeval.partitions.checks.names import AnyIds
from softeval.partitions.checks.row_sums import EXACT, FLOAT32, unit_rows
from softeval.partitions.masses import singletons_and_empty


@dataclass(eq=False)
class Loan:
    """Memberships that are still the caller's. Whoever lends them must `end` the loan."""

    array: NDArray[np.floating[Any]]
    # What each row is multiplied by to sum to 1, or None if all do so as they are.
    scales: Floats | None

    @classmethod
    def if_plainly_valid(cls, array: NDArray[np.floating[Any]]) -> Self | None:
        """None leaves the array to `FuzzyPartition`, which accepts all that passes here."""
        ones, scales = np.ones(array.shape[1]), None
        for rows in row_blocks(*array.shape):
            block = array[rows].astype(np.float64, copy=False)
            if not block.min() >= 0:  # NaN fails too
                return None
            with np.errstate(over="ignore", invalid="ignore"):
                sums = block @ ones
            miss = max(sums.max() - 1, 1 - sums.min())
            if not miss <= FLOAT32 / 2:  # half, as a sum in another order rounds differently
                return None
            if miss > EXACT:
                scales = np.ones(len(array)) if scales is None else scales
                scales[rows] = 1 / sums
        return cls(array, scales)

    def end(self) -> None:
        """Take a copy, for a form that outlives the call."""
        self.array = self.array.copy()

    def at(self, rows: Ints) -> Self:
        """A copy of some rows."""
        return type(self)(self.array[rows], None if self.scales is None else self.scales[rows])


class BorrowedForm(CredalPartition):
    """Equal to the credal form of ``FuzzyPartition(loan.array)``."""

    loan: Loan

    @classmethod
    def of(cls, loan: Loan, ids: AnyIds = None) -> Self:
        form = cls._from_parts(ids, tuple(range(loan.array.shape[1])), memberships=loan.array)
        # Only the loan may hold the array, and `_rows` is to hold the sparse masses.
        del vars(form)["_rows"]
        vars(form)["loan"] = loan
        return form

    @cached_property
    def _listed(self) -> CredalPartition:
        """The same partition with sparse masses of its own."""
        values = compress(self.loan.array.astype(np.float64, copy=False))
        mass = unit_rows(Matrix(values, "memberships", None, self.clusters), False, "")
        focal = singletons_and_empty(self.n_clusters)[:-1]
        return CredalPartition._from_masses(mass, focal, None, self.clusters)

    @cached_property
    def _rows(self) -> dict[str, Any]:  # type: ignore[override]
        return self._listed._rows

    @cached_property
    def _focal(self) -> Sparse:
        return self._listed._focal

    def _with_mass(self, mass: Sparse, ids: AnyIds) -> CredalPartition:
        return self._listed._with_mass(mass, ids)

    def _take(self, rows: Ints | None, ids: AnyIds) -> Self:
        if "_listed" in vars(self):
            return cast(Self, self._listed._take(rows, ids))
        return self.of(self.loan if rows is None else self.loan.at(rows), ids)

    @property
    def outlier_mass(self) -> Floats:
        return np.zeros(self.n_objects)

    @property
    def _has_noise(self) -> bool:
        return False

    @property
    def is_ambiguous(self) -> bool:
        return False

    @property
    def is_certain(self) -> bool:
        blocks = (self.loan.array[rows] for rows in row_blocks(*self.loan.array.shape))
        return all(np.count_nonzero(block) == len(block) for block in blocks)

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, CredalPartition.__name__)
