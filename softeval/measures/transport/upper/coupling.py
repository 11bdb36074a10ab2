"""Finding a good coupling of two uncertain sides. Any coupling bounds transport from above."""

import numpy as np

from softeval.arrays import Floats, Sparse, from_lengths
from softeval.measures.transport.ground.guides import label_costs, starting_costs, table_shape
from softeval.measures.transport.problem import Problem
from softeval.measures.transport.sides import Side
from softeval.measures.transport.upper.plans import MAX_SET_PAIRS, Planner

_MOST_STARTS = 8
_MOST_STEPS = 12
_TIE_BREAK = 1e-3


def find_coupling(problem: Problem, alpha: float, work: float) -> Sparse | None:
    """A plan for each object, or None if there are too many focal sets to cost them in pairs.

    Plans and their summed table improve each other in turn, on a sample of the objects.
    """
    first, second = problem.first, problem.second
    if len(first.choices) * len(second.choices) > MAX_SET_PAIRS:
        return None
    table_shape(first, second)
    everyone = Planner.of(first, second)
    sample = everyone.sample(work / (2 * _MOST_STARTS * _MOST_STEPS), problem.rng)
    one, other = _shares(first), _shares(second)
    step_work = sample.work + 50 * len(first.choices) * len(second.choices)
    n_starts = int(np.clip(work // (2 * _MOST_STEPS * step_work), 1, _MOST_STARTS))
    independent = ((sample.first @ one).T @ (sample.second @ other)).toarray()
    best, best_costs = np.inf, np.zeros((first.n_sets, second.n_sets))
    for start in starting_costs(problem.base, independent, n_starts):
        costs, reached = _set_costs(problem, start, alpha), np.inf
        for _ in range(_MOST_STEPS):
            totals = sample.totals(sample.plan(costs)[0])
            table = one.T @ totals @ other
            used, costs = costs, _set_costs(problem, label_costs(problem.base, table), alpha)
            score = float((totals * costs).sum())
            if score < best:
                best, best_costs = score, used
            if score >= reached:
                break
            reached = score
    return everyone.plan(best_costs, optimal=everyone.work <= work)[0]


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
    alpha = min(max(alpha, _TIE_BREAK), 1 - _TIE_BREAK)
    return np.asarray(alpha * hausdorff + (1 - alpha) * least)
