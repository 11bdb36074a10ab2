"""Couplings made object by object: for each, a transport plan between its two mass functions."""

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Sparse,
    blocks,
    column_sums,
    from_lengths,
    layout,
    row_lengths,
    row_products,
)
from softeval.measures.transport.sides import Side

MAX_SET_PAIRS = 2**24
_BLOCK_ENTRIES = 2_000_000
_LEARNING_OBJECTS = 2000
_CALL_WORK = 500_000


class Planner:
    """Plans for some objects. A plan is a row whose column ``a * n_sets + b`` joins two sets."""

    def __init__(self, first: Sparse, second: Sparse) -> None:
        self.first, self.second = first, second
        p, q = row_lengths(first), row_lengths(second)
        self._sizes = p * q
        self.greedy_work = float(_CALL_WORK + 300 * len(p) + 30 * self._sizes.sum())
        self.work = float(self.greedy_work + 2 * self._sizes @ (p + q))

    @classmethod
    def of(cls, first: Side, second: Side) -> "Planner":
        return cls(first.mass, second.mass)

    def sample(self, work: float, rng: np.random.Generator) -> "Planner":
        """A planner for few enough objects that one pass takes about this much work."""
        n = self.first.shape[0]
        size = int(np.clip(n * work / self.work, min(n, 50), min(n, _LEARNING_OBJECTS)))
        rows = np.sort(rng.choice(n, size, replace=False))
        return Planner(self.first[rows], self.second[rows])

    def plan(self, costs: Floats, optimal: bool = True) -> tuple[Sparse, float]:
        """The cheapest plans, or greedy ones, and a lower bound on the total cost of any."""
        from softeval.measures.transport.upper.plan_kernel import plan_each

        costs = np.array(costs, dtype=np.float64, order="C")
        parts, bound = [], 0.0
        for block in blocks(self._sizes, _BLOCK_ENTRIES):
            one, other = self.first[block], self.second[block]
            rows, left, right = row_products(one, other)
            amounts = np.zeros(len(rows))
            masses = [(*layout(side), np.array(side.data)) for side in (one, other)]
            bound += plan_each(masses[0], masses[1], costs, amounts, optimal)
            used = np.flatnonzero(amounts)
            columns = masses[0][1][left[used]] * costs.shape[1] + masses[1][1][right[used]]
            lengths = np.bincount(rows[used], minlength=one.shape[0])
            parts.append(from_lengths(amounts[used], columns, lengths, costs.size))
        return sparse.vstack(parts, format="csr"), bound

    def totals(self, plans: Sparse) -> Floats:
        """The mass that all plans together put on each two sets."""
        shape = self.first.shape[1], self.second.shape[1]
        return column_sums(plans).reshape(shape)
