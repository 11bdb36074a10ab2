"""Bounds on the ground costs between two rough clusterings that are both ambiguous."""

import numpy as np

from softeval.arrays import Floats, Ints, range_products, segment_argmax
from softeval.errors import TooLargeError
from softeval.measures.counting import joint_codes, pairs_among
from softeval.measures.transport.against_hard import AgainstHard
from softeval.measures.transport.bases import Base, Moves, Rand
from softeval.measures.transport.guides import (
    label_costs,
    matching_costs,
    starting_costs,
    table_shape,
)
from softeval.measures.transport.problem import Bracket, Effort
from softeval.measures.transport.sides import Rough

MAX_OPTIONS = 50_000_000
_MOST_COMPARISONS = 200_000_000
_BLOCK_ENTRIES = 2_000_000
_WORK_PER_ROUND = 5_000_000
_MOST_ROUNDS = 24
_DESCENT_STEPS = 6


class _Options:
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

    def table(self, options: Ints, weights: Floats | Ints) -> Floats:
        table = np.zeros(self.shape)
        np.add.at(table, (self.left[options], self.right[options]), weights)
        return table

    def cheapest(self, costs: Floats, starts: Ints) -> Ints:
        return segment_argmax(-costs[self.left, self.right], starts)

    def rand_bound(self, options: Ints, extreme: np.ufunc) -> float:
        """Bound the Rand distance of all completions within these options, from one side.

        Each object takes its extreme option while every partner takes its extreme one in reply.
        """
        left, right, cell = self.left[options], self.right[options], self.cell[options]
        _, distinct, places = np.unique(
            joint_codes(left + 1, right + 1), return_index=True, return_inverse=True
        )
        if len(distinct) * len(options) > _MOST_COMPARISONS:
            return float(extreme is np.maximum)
        starts = np.flatnonzero(np.diff(cell, prepend=-1))
        partners = np.empty(len(options))
        height = max(1, _BLOCK_ENTRIES // len(options))
        for top in range(0, len(distinct), height):
            i, j = (labels[distinct[top : top + height], None] for labels in (left, right))
            disagree = ((i == left) & (i >= 0)) != ((j == right) & (j >= 0))
            by_cell = extreme.reduceat(disagree, starts, axis=1)
            own = np.flatnonzero((places >= top) & (places < top + height))
            rows = places[own] - top
            partners[own] = (by_cell @ self.counts)[rows] - by_cell[rows, cell[own]]
        pairs = extreme.reduceat(partners, starts) @ self.counts / 2
        whole = np.floor(pairs) if extreme is np.maximum else np.ceil(pairs)
        return float(whole / pairs_among(len(self.cell_of)))

    def ceiling(self, base: Base, options: Ints, matching: Floats) -> float:
        """Bound the distance of all completions within these options from above."""
        is_off = matching[self.left[options], self.right[options]] > 0
        may_move = int(self.counts[np.unique(self.cell[options][is_off])].sum())
        by_moves = may_move * base.step() if may_move else base.ceiling(0.0)
        return min(by_moves, base.ceiling(self.rand_bound(options, np.maximum)))


class TwoRough:
    """The three ground costs. All start from a search for the two nearest completions."""

    def __init__(self, first: Rough, second: Rough, base: Base, effort: Effort) -> None:
        self._roughs, self._bases = (first, second), (base, base.swapped())
        self._options = _Options(first, second)
        overhead = _WORK_PER_ROUND + 1000 * len(first.sets) + 100 * np.prod(self._options.shape)
        self._rounds = int(np.clip(effort.work // overhead, 1, _MOST_ROUNDS))
        self._effort = effort.split(2 + 4 * self._rounds)
        self._table, self._nearest = self._search_nearest()

    def least(self) -> Bracket:
        base, (first, second) = self._bases[0], self._nearest
        value = base.between(first, second)
        if value > 0:
            first = self._against(0, second).nearest(self._effort).completion
            value = min(value, self._against(1, first).nearest(self._effort).bracket.value)
        return Bracket(0, value, value).within(self._floor(), value)

    def hausdorff(self) -> Bracket:
        forward, backward = self._directed(0), self._directed(1)
        return Bracket(*np.maximum(forward, backward)).within(self._floor(), np.inf)

    def greatest(self) -> Bracket:
        base, options, value = self._bases[0], self._options, 0.0
        for which in (0, 1):
            labels, reached = self._nearest[1 - which], -1.0
            for turn in range(which, which + 2 * self._rounds):
                found = self._against(turn % 2, labels).farthest(self._effort)
                if found.bracket.value <= reached:
                    break
                labels, reached = found.completion, found.bracket.value
            value = max(value, reached)
        high = options.ceiling(base, options.every, matching_costs(self._table))
        return Bracket(value, value, max(value, high))

    def _against(self, which: int, labels: Ints) -> AgainstHard:
        return AgainstHard(self._roughs[which], labels, self._bases[which])

    def _floor(self) -> float:
        """A lower bound on the distance between any two completions."""
        base, options = self._bases[0], self._options
        floor = base.floor(options.rand_bound(options.every, np.minimum))
        if isinstance(base, Moves):
            # No completions have a larger table than that of all options at once.
            table = options.table(options.every, options.counts[options.cell])
            floor = max(floor, float(base.of_tables(table)))
        return floor

    def _search_nearest(self) -> tuple[Floats, tuple[Ints, Ints]]:
        """Let every cell take its cheapest option, recount, and repeat, from several starts."""
        base, options = self._bases[0], self._options
        guide = base if isinstance(base, Moves) else Rand(base.n)
        spread = options.table(options.every, (options.counts / options.sizes)[options.cell])
        visited: dict[bytes, tuple[float, Ints]] = {}
        for costs in starting_costs(base, spread, self._rounds):
            for _ in range(_DESCENT_STEPS):
                chosen = options.cheapest(costs, options.cell_starts)
                if chosen.tobytes() in visited:
                    break
                table = options.table(chosen, options.counts)
                visited[chosen.tobytes()] = float(guide.of_tables(table)), chosen
                costs = label_costs(base, table)
        best = min(visited.values(), key=lambda visit: visit[0])[1]
        of_objects = best[options.cell_of]
        completions = options.left[of_objects], options.right[of_objects]
        return options.table(best, options.counts), completions

    def _directed(self, which: int) -> Bracket:
        """The greatest distance from a completion of one side to the nearest of the other.

        From above: fix a reply to each choice, object by object, or reply with one completion to
        all. From below: try far completions and find the nearest reply to each.
        """
        base = self._bases[which]
        options = _Options(*self._roughs[::-1]) if which else self._options
        table = self._table.T if which else self._table
        replies = options.cheapest(label_costs(base, table), options.left_starts)
        low, value, high = 0.0, 0.0, options.ceiling(base, replies, matching_costs(table))
        reply, tried = self._nearest[1 - which], set()
        while len(tried) < self._rounds and reply.tobytes() not in tried and low < high:
            tried.add(reply.tobytes())
            far = self._against(which, reply).farthest(self._effort)
            near = self._against(1 - which, far.completion).nearest(self._effort)
            low, value = max(low, near.bracket.low), max(value, near.bracket.value)
            high, reply = min(high, far.bracket.high), near.completion
        return Bracket(low, value, high).within(low, high)
