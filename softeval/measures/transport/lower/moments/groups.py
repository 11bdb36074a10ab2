"""What every coupling must pay for a cost between sets, at a price that does not grow with n."""

import heapq

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    compress,
    entry_rows,
    from_lengths,
    one_hot,
    row_lengths,
)
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.lower.moments.certificate import AddedNoise
from softeval.measures.transport.lower.moments.noise import Moments, Noise
from softeval.measures.transport.lower.picks import Picks
from softeval.measures.transport.problem import Problem
from softeval.measures.transport.upper.plans import Planner, greedy_work, optimising_work

_SPLIT_WORK = 60_000
_WORK_PER_MASS = 120
_MOST_COARSE = 48
# Far more than rounding can do to a sum over the directions, whose costs are at most 1.
_ROUNDING = 1e-10
_MOST_MASSES = 100_000_000
_MOST_POTENTIALS = 20_000_000


class Groups:
    """Objects with similar masses share their dual potentials, those of their summed masses.

    Any potentials hold for any object, so a poor grouping only weakens the bound. ``coarse``
    plans for fewer groups, for the searches that no bound rests on.
    """

    def __init__(self, problem: Problem, group_of: Ints, coarse_group_of: Ints) -> None:
        masses, count = (problem.first.mass, problem.second.mass), int(group_of.max()) + 1
        self._n = problem.n
        self._noises = [Noise(_by_group(mass, group_of, count)) for mass in masses]
        sums = [noise.shares.reshape(count, -1) for noise in self._noises]
        self._is_used = [(shares > 0).ravel() for shares in sums]
        self.planner = Planner(compress(sums[0]), compress(sums[1]))
        members = one_hot(coarse_group_of, int(coarse_group_of.max()) + 1).T.tocsr()
        self._independent = (masses[0].T @ masses[1]).toarray() / problem.n
        self.coarse = Planner(members @ masses[0], members @ masses[1])

    def moments(self, costs: list[Floats], budget: Budget) -> list[Moments]:
        """For each side, the moments of its mean potential under each of the costs."""
        values = [np.zeros((len(costs), len(is_used))) for is_used in self._is_used]
        for row, cost in enumerate(costs):
            for side, potentials in enumerate(self.planner.potentials(cost)):
                values[side][row, self._is_used[side]] = potentials
        budget.spend(sum(noise.work(len(costs)) for noise in self._noises))
        budget.spend(len(costs) * self.planner.work)
        return [noise.moments(own) for noise, own in zip(self._noises, values, strict=True)]

    def most(self, values: Floats, budget: Budget) -> float:
        """The most that the mean of these values of two sets can be, under any coupling."""
        return float(sum(s.mean_error - s.mean[0] for s in self.moments([-values], budget)))

    def pick_noise(
        self, picks: Picks, directions: Floats, costs: Floats, budget: Budget
    ) -> AddedNoise | None:
        """What random picks add to the noise. ``costs`` of cells suggest the coupling."""
        first, second, pick = np.nonzero((picks.chances > 0) & (picks.chances < 1))
        if len(pick) == 0:
            return None
        chances = picks.chances[first, second]
        shape, rows = picks.chances.shape, np.arange(len(pick))
        after = [
            np.broadcast_to(picks.costs_after(row), shape)[first, second] for row in directions
        ]
        deviations = np.array([own[rows, pick] - (own * chances).sum(axis=1) for own in after]).T
        deviations *= np.sqrt(chances[rows, pick] / self._n)[:, None]
        # Some weight on the independent coupling keeps the search from relying on this one.
        likely = (picks.answer(self.planner, costs).shares + self._independent) / 2

        def most_square(weights: Floats) -> float:
            squares = np.zeros(likely.shape)
            np.add.at(squares, (first, second), (deviations @ weights * deviations).sum(axis=1))
            budget.spend(0.1 * deviations.size * len(weights))
            return self.most(squares, budget) + _ROUNDING * float(np.abs(weights).sum()) / self._n

        return AddedNoise(deviations.T * likely[first, second] @ deviations, most_square)


def affordable_groups(problem: Problem, n_costs: int, budget: Budget) -> Groups | None:
    """As many groups as the budget can find and then solve so many costs for, if any.

    Only the finding is spent here.
    """
    n, p, q = problem.n, problem.first.n_sets, problem.second.n_sets
    for side in (problem.first, problem.second):
        if side.form.is_certain:  # objects that are sure of the same set lose nothing as a group
            sets = np.unique(side.first_draw().sets, return_inverse=True)[1]
            budget.spend(n * 3 * (p * p + q * q))
            return Groups(problem, sets, sets)
    # A group holds the sets of all its objects, which can be far more than one object has.
    plan_work = greedy_work(p, q) + optimising_work(p, q)
    passes = n * (_WORK_PER_MASS * (p + q) + 3 * (p * p + q * q))
    affordable = (budget.left - passes) / (_SPLIT_WORK + n_costs * plan_work)
    count = int(min(affordable, n, _MOST_POTENTIALS / (n_costs * (p + q))))
    if count < 1 or n * (p + q) > _MOST_MASSES:
        return None
    points = np.hstack([side.mass.toarray() for side in (problem.first, problem.second)])
    group_of, parents = _similar_rows(points, count)
    budget.spend(passes + len(parents) * _SPLIT_WORK)
    # Undoing the later splits leaves the coarse groups.
    ancestors = list(range(len(parents)))
    for group in range(min(_MOST_COARSE, count // 4 + 1), len(parents)):
        ancestors[group] = ancestors[parents[group]]
    return Groups(problem, group_of, np.array(ancestors)[group_of])


def _by_group(mass: Sparse, group_of: Ints, count: int) -> Sparse:
    """The masses, with columns of its own for each group."""
    columns = group_of[entry_rows(mass)] * mass.shape[1] + mass.indices
    return from_lengths(mass.data, columns, row_lengths(mass), count * mass.shape[1])


def _similar_rows(points: Floats, most: int) -> tuple[Ints, list[int]]:
    """Keep halving the most scattered group across its widest column.

    Returns the group of each row, and for each group the one that it was split from.
    """
    group_of, parents = np.zeros(len(points), dtype=np.int64), [0]
    waiting: list[tuple[float, int, Ints, Ints]] = []

    def offer(group: int, rows: Ints) -> None:
        centred = points[rows]
        centred -= centred.mean(axis=0)
        scatter = np.einsum("ij,ij->j", centred, centred)
        above = centred[:, scatter.argmax()] > 0
        if 0 < np.count_nonzero(above) < len(rows):
            heapq.heappush(waiting, (-scatter.sum(), group, rows[~above], rows[above]))

    offer(0, np.arange(len(points)))
    for new in range(1, most):
        if not waiting:
            break
        _, group, kept, moved = heapq.heappop(waiting)
        group_of[moved] = new
        parents.append(group)
        offer(group, kept)
        offer(new, moved)
    return group_of, parents
