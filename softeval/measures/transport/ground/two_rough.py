"""Bounds on the ground costs between two rough clusterings that are both ambiguous."""

from functools import cached_property

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.measures.transport.ground.against_hard import AgainstHard
from softeval.measures.transport.ground.bases import Base, Moves, Rand
from softeval.measures.transport.ground.guides import label_costs, matching_costs, starting_costs
from softeval.measures.transport.ground.options import Options
from softeval.measures.transport.problem import Bracket, Effort
from softeval.measures.transport.sides import Rough

_WORK_PER_ROUND = 5_000_000
_MOST_ROUNDS = 24
_DESCENT_STEPS = 6


class TwoRough:
    """The three ground costs. All start from a search for the two nearest completions."""

    def __init__(self, first: Rough, second: Rough, base: Base, effort: Effort) -> None:
        self._roughs, self._bases = (first, second), (base, base.swapped())
        self._options = Options(first, second)
        overhead = _WORK_PER_ROUND + 1000 * len(first.sets) + 100 * np.prod(self._options.shape)
        self._rounds = int(np.clip(effort.work // overhead, 1, _MOST_ROUNDS))
        self._work = effort.work
        self._effort = effort.split(4 + 8 * self._rounds)
        self._table, self._nearest = self._search_nearest()

    def least(self) -> Bracket:
        base, (first, second) = self._bases[0], self._nearest
        value = base.between(first, second)
        if value > 0:
            first = self._against(0, second).nearest(self._effort).completion
            value = min(value, self._against(1, first).nearest(self._effort).bracket.value)
        rand = value if isinstance(base, Rand) else Rand(base.n).between(*self._nearest)
        rand_floor, rand = self._options.search_least_rand(rand, self._work / 2)
        value = min(value, base.ceiling(rand))
        return Bracket(0, value, value).within(max(base.floor(rand_floor), self._floor), value)

    def hausdorff(self) -> Bracket:
        forward, backward = self._directed(0), self._directed(1)
        return Bracket(*np.maximum(forward, backward)).within(self._floor, np.inf)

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

    @cached_property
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
        options = Options(*self._roughs[::-1]) if which else self._options
        table = self._table.T if which else self._table
        replies = options.cheapest(label_costs(base, table), options.left_starts)
        low, value, high = 0.0, 0.0, options.ceiling(base, replies, matching_costs(table))
        reply = self._nearest[1 - which]
        tried: set[bytes] = set()
        while len(tried) < self._rounds and reply.tobytes() not in tried and low < high:
            tried.add(reply.tobytes())
            far = self._against(which, reply).farthest(self._effort)
            near = self._against(1 - which, far.completion).nearest(self._effort)
            low, value = max(low, near.bracket.low), max(value, near.bracket.value)
            high, reply = min(high, far.bracket.high), near.completion
        return Bracket(low, value, high).within(low, high)
