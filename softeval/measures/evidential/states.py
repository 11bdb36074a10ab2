"""The four-state masses of all pairs, laid out for the compiled loop and for products."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, blocks, column_sums, compress, row_lengths
from softeval.compute.pairs.layout import Side
from softeval.compute.pairs.packing import Rows, padded_traits, side_of
from softeval.partitions.base import CredalPartition
from softeval.partitions.pair_masses import BLOCK_ENTRIES, PairMasses

# An entry of the table of sets takes about as long as this many levels of a pair of nested sets.
_LEVELS_PER_ENTRY = 50


class PairStates(PairMasses):
    """One partition's states: in the compiled loop, for given pairs, and as products."""

    def __init__(self, form: CredalPartition) -> None:
        super().__init__(form)
        self.cost = 8 + (self.singles.nnz + self.is_ambiguous * self.mass.nnz) / form.n_objects

    def width(self, rows: int) -> int:
        if self.nested is not None:
            return int(self._focal.shape[1])
        longest = int(row_lengths(self.mass).max())
        return int(min(len(self._sizes), np.inf if self.is_ambiguous else rows * longest))

    def side(self, start: int, stop: int) -> Side:
        singles, masses, traits = self._packed
        if self.nested is not None:
            either = masses.against(compress(self.nested.plausibility[start:stop]))
        elif self.is_ambiguous:
            block = self.mass[start:stop]
            used = np.unique(block.indices)
            either = masses.against(block[:, used] @ self._either_table(used))
        else:
            either = masses.against_own(start, stop)
        is_nested = self.nested is not None
        return side_of(singles.against_own(start, stop), either, traits, is_nested=is_nested)

    @cached_property
    def _packed(self) -> tuple[Rows, Rows, Floats]:
        if self.nested is not None:
            masses = Rows(self.nested.levels(), keep_order=True)
        else:
            masses = Rows(self.mass if self.is_ambiguous else self.mass[:, :0])
        return Rows(self.singles), masses, padded_traits(self.outlier)

    @property
    def visits_pairs(self) -> bool:
        """Whether the pairs of objects are cheaper to go through than the pairs of sets."""
        if self.nested is None:
            return False
        n, levels = self.nested.order.shape
        return bool(n * n * levels / 2 < _LEVELS_PER_ENTRY * self._most_partners().sum())

    def either_blocks(self) -> Iterator[tuple[slice, Sparse]]:
        """The table for all sets, some rows at a time."""
        for rows in blocks(self._most_partners() + 1, BLOCK_ENTRIES):
            yield rows, self._either_table(np.arange(rows.start, rows.stop))

    def _most_partners(self) -> Ints:
        """At most how many sets each one meets."""
        partners = np.minimum(self._focal @ column_sums(self._focal), len(self._sizes))
        return np.asarray(partners, dtype=np.int64)
