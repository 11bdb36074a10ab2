"""New directions that rule out tables which the program relied on but no coupling reaches.

Any direction gives a valid bound, so nothing here needs to be exact.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.lower.picks import Picks
from softeval.measures.transport.upper.plans import Planner

_CUTS_PER_CELL = 2
_STEPS = 6
_NEAR = 1e-4


class Cuts:
    """Keeps the expected tables that couplings are known to reach."""

    def __init__(self, picks: Picks, planner: Planner) -> None:
        self._picks, self._planner = picks, planner
        self._reached: list[Floats] = []

    def find(self, directions: Floats, tables: Floats, most: int, budget: Budget) -> Floats:
        """Directions with values from 0 to 1, each against one of the tables."""
        if not self._reached:
            for direction in directions:
                self._reach(direction, budget)
        cuts = []
        for table in islice(_most_different(tables), min(most, _CUTS_PER_CELL * tables.shape[1])):
            if budget.left > 0 and (cut := self._separate(table, budget)) is not None:
                cuts.append((cut - cut.min()) / np.ptp(cut))
        return np.reshape(cuts, (-1, tables.shape[1]))

    def _reach(self, direction: Floats, budget: Budget) -> Floats:
        """The expected table that is least in this direction."""
        self._reached.append(self._picks.table(self._picks.answer(self._planner, direction)))
        budget.spend(self._planner.work + 4 * self._picks.is_open.size)
        return self._reached[-1]

    def _separate(self, table: Floats, budget: Budget) -> Floats | None:
        """Head from the table to the nearest mixture of reached ones, and try to get nearer."""
        from scipy.optimize import nnls

        best, widest = None, _NEAR
        for _ in range(_STEPS):
            reached = np.array(self._reached).T
            # Each table sums to 1, so a heavy row of ones makes the weights do so too.
            system = np.vstack([reached, np.full(reached.shape[1], 10.0)]), np.append(table, 10.0)
            try:
                direction = reached @ nnls(*system)[0] - table
            except (RuntimeError, np.linalg.LinAlgError):  # it gives up on some degenerate systems
                break
            budget.spend(50_000 + 3 * reached.size * len(table))
            direction -= direction.mean()
            if (length := np.linalg.norm(direction)) < _NEAR:
                break
            gap = direction @ (self._reach(direction, budget) - table) / length
            if gap > widest:
                best, widest = direction, gap
        return best


def _most_different(tables: Floats) -> Iterator[Floats]:
    """The tables, each as far as possible from those before it, until the rest are near."""
    distances = np.ones(len(tables))
    while distances.max(initial=0) > 10 * _NEAR:
        yield (table := tables[distances.argmax()])
        distances = np.minimum(distances, np.linalg.norm(tables - table, axis=1))
