"""Lower bounds for the Rand base, from letting each pair of objects have a coupling of its own."""

import math

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.problem import Floors, Problem
from softeval.measures.transport.sides import Side
from softeval.statistics.pair_sums import pairs_among

_MOST_SETS = 1024
_MOST_LEVELS = 16
_BLOCK_ENTRIES = 500_000
_LEAST_WORK = 20_000_000


class _Levels:
    """A pair's chance of being together if each of its objects picks from its set at random.

    The chances fall into rising levels: "different", then those of "either", then "same".
    """

    def __init__(self, side: Side) -> None:
        self._mass = side.mass
        chances = (side.focal @ side.focal.T).toarray() / np.outer(side.lengths, side.lengths)
        distinct = np.union1d(chances, [0.0, 1.0])
        between = distinct[1:-1]
        bands = np.array_split(between, min(len(between), _MOST_LEVELS)) if len(between) else []
        self.lowest = np.array([0.0, *(band[0] for band in bands), 1.0])
        self.highest = np.array([0.0, *(band[-1] for band in bands), 1.0])
        self._level = np.searchsorted(self.highest, chances)
        self.pair_work = len(self.lowest) * (side.n_sets**2 / 8 + 3 * side.n_sets + 30)

    def masses(self, xs: Ints, ys: Ints) -> Floats:
        """Pairs x levels."""
        left, right = self._mass[xs].toarray(), self._mass[ys].toarray()
        levels = ((self._level == level).astype(np.float64) for level in range(len(self.lowest)))
        return np.column_stack([np.einsum("pf,pf->p", left @ level, right) for level in levels])

    def disagreement(self, own: Floats, other: Floats) -> Floats:
        """The least chance that a random pick contradicts the other side's definite answer.

        The other's "different" is best met by the lowest levels, and its "same" by the highest.
        """
        apart = _filled(own, other[:, 0]) @ self.lowest
        together = _filled(own[:, ::-1], other[:, -1]) @ (1 - self.highest[::-1])
        return np.asarray(apart + together)


def _filled(capacities: Floats, amounts: Floats) -> Floats:
    """Pour each amount into its row of capacities, from the left."""
    before = np.cumsum(capacities, axis=1) - capacities
    return np.clip(amounts[:, None] - before, 0, capacities)


def pair_floors(problem: Problem, budget: Budget, risk: float) -> Floors:
    """Average over all pairs if the work allows, and otherwise over a sample of them."""
    n_sets = max(problem.first.n_sets, problem.second.n_sets)
    if n_sets > _MOST_SETS:
        return Floors(0.0, 0.0, False)
    one, other = _Levels(problem.first), _Levels(problem.second)
    n, n_pairs = problem.n, pairs_among(problem.n)
    pair_work = one.pair_work + other.pair_work + 300
    affordable = int(max(budget.left, _LEAST_WORK) / pair_work)
    is_sampled = n_pairs > affordable
    count = max(affordable, 1) if is_sampled else n_pairs
    budget.spend(count * pair_work)
    height = max(1, _BLOCK_ENTRIES // max(n_sets, _MOST_LEVELS))
    totals = np.zeros(3)
    for start in range(0, count, height):
        size = min(height, count - start)
        numbers = (
            problem.rng.integers(n_pairs, size=size) if is_sampled else start + np.arange(size)
        )
        # Pairs by their distance around a circle: the first N of these are all distinct.
        steps, xs = np.divmod(numbers, n)
        ys = (xs + steps + 1) % n
        p, q = one.masses(xs, ys), other.masses(xs, ys)
        conflict = np.maximum(p[:, -1] + q[:, 0] - 1, 0) + np.maximum(q[:, -1] + p[:, 0] - 1, 0)
        totals += [conflict.sum(), one.disagreement(p, q).sum(), other.disagreement(q, p).sum()]
    # Hoeffding, with a third of the risk for each mean.
    margin = math.sqrt(math.log(3 / risk) / (2 * count)) if is_sampled else 0.0
    floors = np.maximum(totals / count - margin, 0)
    return Floors(float(floors[0]), float(floors.max()), is_sampled)
