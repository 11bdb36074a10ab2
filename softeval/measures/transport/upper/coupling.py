"""Finding a good coupling of two uncertain sides. Any coupling bounds transport from above."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, from_lengths
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.bases import Moves
from softeval.measures.transport.ground.guides import label_costs, starting_costs, table_shape
from softeval.measures.transport.problem import Problem
from softeval.measures.transport.sides import Side
from softeval.measures.transport.upper.plans import MAX_SET_PAIRS, Planner

_MOST_STARTS = 8
# Further starts, from the best costs so far with noise added.
_MOST_SHAKES = 24
_MOST_STEPS = 12
TIE_BREAK = 1e-3


class Coupling(NamedTuple):
    """A plan for each object, and the costs of pairs of labels that they were made for."""

    plans: Sparse
    costs: Floats


def can_be_planned(problem: Problem) -> bool:
    """Whether the focal sets are few enough to cost them in pairs."""
    return len(problem.first.choices) * len(problem.second.choices) <= MAX_SET_PAIRS


def find_coupling(problem: Problem, alpha: float, budget: Budget) -> Coupling:
    """Learn costs on a sample of the objects, then plan for all."""
    everyone = Planner.of(problem.first, problem.second)
    # Greedy plans cost far more than rough costs do, so the plans come first.
    work = float(np.clip(budget.left - everyone.work, 0.15 * budget.left, 0.4 * budget.left))
    costs = _learn_costs(problem, alpha, everyone, Budget(work, budget))
    plans = everyone.plan(_set_costs(problem, costs, alpha), budget.left)
    budget.spend(everyone.work_within(budget.left))
    return Coupling(plans, costs)


def cheapest_cells(problem: Problem, costs: Floats) -> Ints:
    """Sets x sets: the cheapest pair of labels that two sets allow, as a place in flat costs."""
    first, second = problem.first, problem.second
    order = np.argsort(costs, axis=None, kind="stable")
    ranks = np.argsort(order).reshape(costs.shape)[np.ix_(first.choices, second.choices)]
    by_first_set = np.minimum.reduceat(ranks, first.starts, axis=0)
    return np.asarray(order[np.minimum.reduceat(by_first_set, second.starts, axis=1)])


def first_costs(problem: Problem, sample: Planner, count: int) -> Iterator[Floats]:
    """Costs of pairs of labels to start from, suggested by the table of independent draws."""
    one, other = sample.first @ _shares(problem.first), sample.second @ _shares(problem.second)
    return starting_costs(problem.base, (one.T @ other).toarray() / one.shape[0], count)


def _learn_costs(problem: Problem, alpha: float, everyone: Planner, budget: Budget) -> Floats:
    """Let plans and their summed table improve each other in turn, from several starts."""
    first, second, base = problem.first, problem.second, problem.base
    shape = table_shape(first, second)
    sample = everyone.sample(budget.left / (_MOST_STARTS * _MOST_STEPS), problem.rng)
    plan_work = sample.work_within(budget.left / _MOST_STEPS)
    step_work = plan_work + 30 * len(first.choices) * len(second.choices)
    one, other = _shares(first), _shares(second)

    def follow(costs: Floats) -> tuple[float, Floats]:
        """What the plans for these costs come to, and the costs that their table sets."""
        totals = sample.shares(_set_costs(problem, costs, alpha), plan_work)
        if alpha > 0:
            new = label_costs(base, one.T @ totals @ other)
            return float((totals * _set_costs(problem, new, alpha)).sum()), new
        cells = cheapest_cells(problem, costs).ravel()
        table = np.bincount(cells, totals.ravel(), costs.size).reshape(shape).astype(np.float64)
        new = label_costs(base, table)
        return float((table * new).sum()), new

    best, best_costs = np.inf, np.zeros(shape)

    def starts() -> Iterator[Floats]:
        yield from first_costs(problem, sample, _MOST_STARTS)
        # The costs of the partition base must stay those of a matching, and for alpha > 0 the score
        # is too rough to tell close results apart.
        for _ in range(0 if alpha > 0 or isinstance(base, Moves) else _MOST_SHAKES):
            yield best_costs + np.ptp(best_costs) * problem.rng.random(shape)

    for costs in starts():
        reached = np.inf
        for _ in range(_MOST_STEPS):
            score, new = follow(costs)
            budget.spend(step_work)
            if score < best:
                best, best_costs = score, costs
            if budget.left <= 0:
                return best_costs
            if score >= reached:
                break
            reached, costs = score, new
    return best_costs


def _shares(side: Side) -> Sparse:
    """Sets x labels, with the outliers last: each set shared equally among its labels."""
    width = side.n_clusters + 1
    shares = np.repeat(1 / side.lengths, side.lengths)
    return from_lengths(shares, side.choices % width, side.lengths, width)


def _set_costs(problem: Problem, costs: Floats, alpha: float) -> Floats:
    """The ground cost between two sets of one object, from the costs of its labels."""
    first, second = problem.first, problem.second
    by_choice = costs[np.ix_(first.choices, second.choices)]
    to_second = np.minimum.reduceat(by_choice, second.starts, axis=1)
    to_first = np.minimum.reduceat(by_choice, first.starts, axis=0)
    least = np.minimum.reduceat(to_second, first.starts, axis=0)
    hausdorff = np.maximum(
        np.maximum.reduceat(to_second, first.starts, axis=0),
        np.maximum.reduceat(to_first, second.starts, axis=1),
    )
    # Of plans that tie on one cost, prefer the one that is better on the other.
    alpha = min(max(alpha, TIE_BREAK), 1 - TIE_BREAK)
    return np.asarray(alpha * hausdorff + (1 - alpha) * least)
