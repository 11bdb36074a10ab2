"""The masses of given pairs of objects on "outlier", "same", "different" and "either"."""

from functools import cached_property

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    entry_rows,
    row_lengths,
    row_products,
    row_sums,
    with_data,
)
from softeval.partitions.beliefs import NestedSets
from softeval.partitions.masses import Masses

BLOCK_ENTRIES = 2_000_000
# Up to this many focal sets, the table of those that give "either" is kept whole.
_FEW_SETS = 1024


class PairMasses:
    """The four masses of any pairs of one partition's objects."""

    def __init__(self, form: Masses) -> None:
        self.mass, self._focal = form.mass, form.focal
        self._sizes = row_lengths(self._focal)
        self.is_ambiguous, self.outlier = form.is_ambiguous, form.outlier_mass
        # Their dot product is the mass on "same".
        is_single = self._sizes == 1
        self.singles = self.mass if is_single.all() else self.mass[:, np.flatnonzero(is_single)]
        has_many_sets = self.is_ambiguous and len(self._sizes) > _FEW_SETS
        self.nested = NestedSets.of(form) if has_many_sets else None

    def states(self, x: Ints, y: Ints) -> tuple[Floats, Floats, Floats]:
        """The masses on "outlier", "same" and "either" of each x with its y."""
        outlier = self.outlier[x] + (1 - self.outlier[x]) * self.outlier[y]
        return outlier, self._same(x, y), self.either(x, y)

    def all_four(self, x: Ints, y: Ints) -> Floats:
        """Pairs x 4: the masses on "outlier", "same", "different" and "either"."""
        outlier, same, either = self.states(x, y)
        return np.column_stack([outlier, same, np.maximum(1 - outlier - same - either, 0), either])

    def _same(self, x: Ints, y: Ints) -> Floats:
        return row_sums(self.singles[x].multiply(self.singles[y]))

    def either(self, x: Ints, y: Ints) -> Floats:
        if self.nested is not None:
            return np.maximum(self.nested.meeting(x, y) - self._same(x, y), 0)
        found = np.zeros(len(x))
        if self.is_ambiguous:
            lengths = row_lengths(self.mass)
            by_table = len(self._sizes) <= min(_FEW_SETS, 32 * lengths.mean())
            entries = np.full(len(x), len(self._sizes)) if by_table else lengths[x] * lengths[y]
            find = self._either_by_table if by_table else self._either_by_entries
            for rows in blocks(entries, BLOCK_ENTRIES):
                found[rows] = find(self.mass[x[rows]], self.mass[y[rows]])
        return found

    def _either_table(self, sets: Ints) -> Sparse:
        """These sets x all sets: 1 where the two meet and are not the same single cluster."""
        common = self._focal[sets] @ self._focal.T
        is_same = (self._sizes[sets][entry_rows(common)] == 1) & (self._sizes[common.indices] == 1)
        return with_data(common, (~is_same).astype(np.float64))

    @cached_property
    def _whole_table(self) -> Floats:
        table: Floats = self._either_table(np.arange(len(self._sizes))).toarray()
        return table

    def _either_by_table(self, ones: Sparse, others: Sparse) -> Floats:
        found: Floats = np.einsum("ij,ij->i", ones @ self._whole_table, others.toarray())
        return found

    def _either_by_entries(self, ones: Sparse, others: Sparse) -> Floats:
        rows, left, right = row_products(ones, others)
        first, second = ones.indices[left], others.indices[right]
        if len(self._sizes) <= _FEW_SETS:
            is_either = self._whole_table[first, second]
        else:
            meet = row_lengths(self._focal[first].multiply(self._focal[second])) > 0
            is_either = meet & (self._sizes[first] + self._sizes[second] > 2)
        amounts = ones.data[left] * others.data[right] * is_either
        return np.bincount(rows, amounts, ones.shape[0]).astype(np.float64)
