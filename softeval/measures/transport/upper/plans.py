"""Couplings made object by object: for each, a transport plan between its two mass functions."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    dot,
    from_lengths,
    layout,
    row_lengths,
)
from softeval.measures.transport.sides import Side
from softeval.measures.transport.upper.plan_kernel import plan_each

MAX_SET_PAIRS = 2**24
_BLOCK_ENTRIES = 2_000_000
_FEWEST_OBJECTS, _MOST_OBJECTS = 8, 2000
_CALL_WORK = 300_000


def greedy_work(p: Any, q: Any) -> Any:
    """The work of a greedy plan between p and q sets."""
    return 300 + 15 * p * q


def optimising_work(p: Any, q: Any) -> Any:
    """What an optimal plan takes beyond that."""
    return 3 * p * q * (p + q)


class Planner:
    """Plans for some objects. A plan is a row whose column ``a * n_sets + b`` joins two sets."""

    def __init__(self, first: Sparse, second: Sparse) -> None:
        self.first, self.second = first, second
        p, q = row_lengths(first), row_lengths(second)
        self._sizes = p * q
        self._starts = np.concatenate([[0], np.cumsum(self._sizes)])
        self.greedy_work = float(_CALL_WORK + greedy_work(p, q).sum())
        self.work = float(self.greedy_work + optimising_work(p, q).sum())

    @classmethod
    def of(cls, first: Side, second: Side) -> "Planner":
        return cls(first.mass, second.mass)

    def of_objects(self, rows: Ints | slice) -> "Planner":
        return Planner(self.first[rows], self.second[rows])

    def sample(self, work: float, rng: np.random.Generator) -> "Planner":
        """A planner for few enough objects that one pass takes about this much work."""
        n = self.first.shape[0]
        size = int(np.clip(n * work / self.work, min(n, _FEWEST_OBJECTS), min(n, _MOST_OBJECTS)))
        return self.of_objects(np.sort(rng.choice(n, size, replace=False)))

    def plan(self, costs: Floats, work: float = np.inf) -> Sparse:
        """The cheapest plans for as many objects as the work allows; greedy ones for the rest."""
        parts = []
        for block in self._blocks():
            amounts = block._solve(costs, self._optimal_share(work))[0]
            used = np.flatnonzero(amounts)
            lengths = np.diff(np.searchsorted(used, block._starts))
            parts.append(from_lengths(amounts[used], block._columns(used), lengths, costs.size))
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")

    def potentials(self, costs: Floats) -> tuple[Floats, Floats]:
        """A dual solution: for each side a value for each stored mass.

        Two values of one object never add up to more than the cost between their sets.
        """
        _, first, second = zip(*(b._solve(costs, 1.0) for b in self._blocks()), strict=True)
        return np.concatenate(first), np.concatenate(second)

    def least_cost(self, costs: Floats) -> float:
        """A lower bound on the total cost of any plans."""
        first, second = self.potentials(costs)
        return dot(first, self.first.data) + dot(second, self.second.data)

    def work_within(self, work: float) -> float:
        """What `plan` spends of this much work. It cannot do with less than the greedy plans."""
        return min(max(work, self.greedy_work), self.work)

    def shares(self, costs: Floats, work: float = np.inf) -> Floats:
        """Sets x sets: the share of all mass that those plans put on each two sets."""
        totals = np.zeros(costs.size)
        for block in self._blocks():
            amounts = block._solve(costs, self._optimal_share(work))[0]
            used = np.flatnonzero(amounts)
            totals += np.bincount(block._columns(used), amounts[used], costs.size)
        return np.reshape(totals / totals.sum(), costs.shape)

    def _optimal_share(self, work: float) -> float:
        return (self.work_within(work) - self.greedy_work) / (self.work - self.greedy_work)

    def _columns(self, entries: Ints) -> Ints:
        """The columns of some entries of the plans, which are numbered object by object."""
        (first_starts, first_sets, _), (second_starts, second_sets, _) = self._masses
        rows = np.searchsorted(self._starts, entries, "right") - 1
        left, right = np.divmod(entries - self._starts[rows], np.diff(second_starts)[rows])
        columns = first_sets[first_starts[rows] + left] * self.second.shape[1]
        return np.asarray(columns + second_sets[second_starts[rows] + right])

    def _blocks(self) -> Iterable["Planner"]:
        if self._sizes.sum() <= _BLOCK_ENTRIES:
            return [self]
        return map(self.of_objects, blocks(self._sizes, _BLOCK_ENTRIES))

    @cached_property
    def _masses(self) -> list[tuple[Ints, Ints, Floats]]:
        return [(*layout(side), np.array(side.data)) for side in (self.first, self.second)]

    def _solve(self, costs: Floats, optimal_share: float) -> tuple[Floats, Floats, Floats]:
        """The entries of all plans, and the potentials of each side."""
        p, q = row_lengths(self.first), row_lengths(self.second)
        if p.max() == 1 or q.max() == 1:  # each object has one plan only
            paid, zeros = (
                costs.ravel()[self._columns(np.arange(self._starts[-1]))],
                np.zeros(len(p)),
            )
            if p.max() == 1:
                return self.second.data, zeros, paid
            return self.first.data, paid, zeros
        costs = np.array(costs, dtype=np.float64, order="C")
        amounts, u, v = map(np.zeros, (self._sizes.sum(), self.first.nnz, self.second.nnz))
        n_optimal = round(optimal_share * len(self._sizes))
        plan_each(self._masses[0], self._masses[1], costs, n_optimal, amounts, u, v)
        return amounts, u, v
