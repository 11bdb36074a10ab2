"""The pairs of labels that objects may take when both sides are ambiguous."""

import numpy as np

from softeval.arrays import Bools, Floats, Ints, joint_codes, range_products, ranges, segment_argmax
from softeval.errors import TooLargeError
from softeval.measures.transport.ground.bases import Base
from softeval.measures.transport.ground.choice_kernel import cheapest_choice
from softeval.measures.transport.ground.guides import table_shape
from softeval.measures.transport.sides import Rough
from softeval.statistics.pair_sums import pairs_among

MAX_OPTIONS = 50_000_000
_MOST_COMPARISONS = 200_000_000
_BLOCK_ENTRIES = 2_000_000
_MOST_SEARCHED = 2000


class Options:
    """Objects pooled by their two sets, and for each such cell every pair of labels it may take."""

    def __init__(self, first: Rough, second: Rough) -> None:
        self.shape = table_shape(first.side, second.side)
        _, objects, self.cell_of, self.counts = np.unique(
            joint_codes(first.sets, second.sets),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        one, other = first.sets[objects], second.sets[objects]
        self.sizes = first.side.lengths[one] * second.side.lengths[other]
        if self.sizes.sum() > MAX_OPTIONS:
            raise TooLargeError(
                f"the sets of these partitions allow {self.sizes.sum():,} pairs of labels, over "
                f"the limit of {MAX_OPTIONS:,} for transport; use rand_alpha, or harden one"
            )
        self.cell, left, right = range_products(
            first.side.starts[one],
            first.side.lengths[one],
            second.side.starts[other],
            second.side.lengths[other],
        )
        self.left, self.right = first.side.choices[left], second.side.choices[right]
        self.cell_starts = np.cumsum(self.sizes) - self.sizes
        self.left_starts = np.flatnonzero(right == second.side.starts[other][self.cell])
        self.every = np.arange(len(self.cell))
        self._n_pairs = pairs_among(len(self.cell_of))

    def table(self, options: Ints, weights: Floats | Ints) -> Floats:
        table = np.zeros(self.shape)
        np.add.at(table, (self.left[options], self.right[options]), weights)
        return table

    def cheapest(self, costs: Floats, starts: Ints) -> Ints:
        return segment_argmax(-costs[self.left, self.right], starts)

    def ceiling(self, base: Base, options: Ints, matching: Floats) -> float:
        """Bound the distance of all completions within these options from above."""
        is_off = matching[self.left[options], self.right[options]] > 0
        may_move = int(self.counts[np.unique(self.cell[options][is_off])].sum())
        by_moves = may_move * base.step() if may_move else base.ceiling(0.0)
        return min(by_moves, base.ceiling(self.rand_bound(options, np.maximum)))

    def rand_bound(self, options: Ints, extreme: np.ufunc) -> float:
        """Bound the Rand distance of all completions within these options, from one side.

        Each object takes its extreme option while every partner takes its extreme one in reply.
        A pair is charged to the object that has a choice, or else half to each.
        """
        cell = self.cell[options]
        codes = joint_codes(self.left[options] + 1, self.right[options] + 1)
        _, distinct, places = np.unique(codes, return_index=True, return_inverse=True)
        if len(distinct) * len(options) > _MOST_COMPARISONS:
            return float(extreme is np.maximum)
        starts = np.flatnonzero(np.diff(cell, prepend=-1))
        is_free = np.diff(starts, append=len(options)) > 1
        # Column 0 weighs the partners of an object without a choice, column 1 of one with.
        weights = self.counts[:, None] * np.where(is_free[:, None], [0, 0.5], [0.5, 1])
        charges = np.empty(len(options))
        height = max(1, _BLOCK_ENTRIES // len(options))
        for top in range(0, len(distinct), height):
            disagree = self._disagree(options[distinct[top : top + height]], options)
            by_cell = extreme.reduceat(disagree, starts, axis=1)
            own = np.flatnonzero((places >= top) & (places < top + height))
            rows, column = places[own] - top, is_free[cell[own]].astype(np.int64)
            charges[own] = (by_cell @ weights)[rows, column] - by_cell[rows, cell[own]] / 2
        pairs = extreme.reduceat(charges, starts) @ self.counts
        return float((np.floor(pairs) if extreme is np.maximum else np.ceil(pairs)) / self._n_pairs)

    def search_least_rand(self, found: float, work: float) -> tuple[float, float]:
        """A lower bound on the least Rand distance, and a distance of at most the one ``found``."""
        # Cells move whole, except where one side makes the objects outliers and the other not.
        is_split = ((self.left < 0) != (self.right < 0))[self.cell_starts] & (self.sizes > 1)
        copies = np.where(is_split, self.counts, 1)
        if copies @ self.sizes > min(_MOST_SEARCHED, (work / 20) ** 0.5):
            return 0.0, found
        counts = self.counts // copies
        order = np.lexsort((-counts, self.sizes > 1))
        cells = np.repeat(order, copies[order])
        options = ranges(self.cell_starts[cells], self.sizes[cells])
        weights = counts[self.cell[options]]
        disagree = self._disagree(options, options)
        costs = disagree * np.outer(weights, weights)
        within = disagree.diagonal() * pairs_among(weights)
        starts = np.concatenate([[0], np.cumsum(self.sizes[cells])])
        low, high = cheapest_choice(costs, within, starts, round(found * self._n_pairs), int(work))
        return low / self._n_pairs, high / self._n_pairs

    def _disagree(self, rows: Ints, columns: Ints) -> Bools:
        """Whether two objects that take these options are together on exactly one side."""
        left, right = (
            (labels[rows, None] == labels[columns]) & (labels[columns] >= 0)
            for labels in (self.left, self.right)
        )
        return np.asarray(left != right)
