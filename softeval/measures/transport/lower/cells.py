"""Lower bounds from each cell of the table of counts alone, for any number of clusters.

Cell (i, j) is at most U: the number of objects that may take i, among those for which i is the
less likely, plus the number that may take j among the rest. Each term depends on one side only,
so U has a known mean and a standard deviation of at most the sum of theirs.
"""

import numpy as np

from softeval.arrays import Floats, blocks
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.exact.closed_form import expected_rand
from softeval.measures.transport.problem import Problem
from softeval.measures.transport.upper.plans import MAX_SET_PAIRS, Planner

_BLOCK_ENTRIES = 1_000_000
_STEPS = 30
_LEAST_WORK = 20_000_000
# Leaning towards one side raises the mean of U a little, and can lower its deviation a lot.
_LEANINGS = (0.0, -0.02, 0.02, -0.1, 0.1, -1.0, 1.0)


def _moments(problem: Problem, leaning: float) -> tuple[Floats, Floats]:
    """For each cell, the mean of U and a bound on its standard deviation."""
    one, other = (side.mass @ side.focal for side in (problem.first, problem.second))
    sums = np.zeros((3, one.shape[1], other.shape[1]))
    for block in blocks(np.full(problem.n, sums[0].size), _BLOCK_ENTRIES):
        p, q = one[block].toarray(), other[block].toarray()
        by_first = (p[:, :, None] <= q[:, None, :] + leaning).astype(np.float64)
        by_second = 1 - by_first
        sums[0] += np.einsum("xij,xi->ij", by_first, p) + np.einsum("xij,xj->ij", by_second, q)
        sums[1] += np.einsum("xij,xi->ij", by_first, p * np.maximum(1 - p, 0))
        sums[2] += np.einsum("xij,xj->ij", by_second, q * np.maximum(1 - q, 0))
    return sums[0], np.sqrt(sums[1]) + np.sqrt(sums[2])


def _affordable_passes(problem: Problem, work: float) -> int:
    cells = problem.first.n_clusters * problem.second.n_clusters
    if cells == 0 or problem.first.n_sets * problem.second.n_sets > MAX_SET_PAIRS:
        return 0
    return int(max(work, _LEAST_WORK) // _pass_work(problem))


def _pass_work(problem: Problem) -> float:
    return problem.n * (10 * problem.first.n_clusters * problem.second.n_clusters + 100)


def _excess(slopes: Floats, mean: Floats, deviation: Floats) -> Floats:
    """A bound on the mean of max(U(U - slope), 0), by Cauchy-Schwarz."""
    square = mean**2 + deviation**2
    return np.asarray(
        (square - slopes * mean + np.sqrt(square * (deviation**2 + (mean - slopes) ** 2))) / 2
    )


def _best_slopes(table: Floats, mean: Floats, deviation: Floats) -> Floats:
    """The slopes that minimise ``slope * table + excess``."""
    z = np.clip((2 * table - mean) / np.maximum(np.hypot(mean, deviation), 1e-100), -0.999, 0.999)
    return np.asarray(mean - deviation * z / np.sqrt(1 - z * z))


def rand_floor(problem: Problem, budget: Budget) -> float:
    """A bound for the Rand base without ambiguity.

    For 0 <= T <= U and any slope, T² <= slope * T + max(U(U - slope), 0). What is linear in T is
    bounded object by object, and the slopes are tuned by Frank-Wolfe steps.
    """
    first, second = problem.first, problem.second
    everyone, work = Planner.of(first, second), budget.left
    passes = _affordable_passes(problem, work / 2)
    if passes == 0 or everyone.work > max(work, _LEAST_WORK):
        return 0.0
    budget.spend(work)
    sample = everyone.sample(work / (4 * _STEPS), problem.rng)
    moments = np.array([_moments(problem, leaning) for leaning in _LEANINGS[:passes]])
    means, deviations = moments[:, 0], moments[:, 1]

    def set_costs(slopes: Floats) -> Floats:
        # Counting T(T - 1) in place of T² takes 1 from each slope.
        return np.asarray(-(first.focal @ (slopes - 1) @ second.focal.T))

    def excess(slopes: Floats) -> float:
        return float(_excess(slopes, means, deviations).min(axis=0).sum())

    slopes = best_slopes = means[0]
    table, best = np.zeros(slopes.shape), np.inf
    for step in range(_STEPS):
        totals = problem.n * sample.shares(set_costs(slopes))
        cost = float((totals * set_costs(slopes)).sum())
        if excess(slopes) - cost < best:
            best, best_slopes = excess(slopes) - cost, slopes
        target = first.focal.T @ totals @ second.focal
        table += (target - table) * 2 / (step + 2)
        options = _best_slopes(table, means, deviations)
        choice = np.argmin(options * table + _excess(options, means, deviations), axis=0)
        slopes = np.take_along_axis(options, choice[None], axis=0)[0]
    most_in_both = (excess(best_slopes) - everyone.least_cost(set_costs(best_slopes))) / 2
    return expected_rand(first, second, most_in_both)


def moves_floor(problem: Problem, budget: Budget) -> float:
    """A bound on d0 for the partition base.

    Split the U of each cell of the best matching between its row and its column. No matching
    weighs more than these shares and what the other cells exceed them by.
    """
    from scipy.optimize import linear_sum_assignment

    if _affordable_passes(problem, budget.left) == 0:
        return 0.0
    budget.spend(_pass_work(problem))
    moments = np.array(_moments(problem, 0.0))
    rows, columns = linear_sum_assignment(moments[0], maximize=True)
    by_row, by_column = np.zeros_like(moments[:, :, :1]), np.zeros_like(moments[:, :1])
    by_row[:, rows, 0] = by_column[:, 0, columns] = moments[:, rows, columns]
    overflows = []
    for share in np.linspace(0, 1, 5):
        cover = share * by_row + (1 - share) * by_column
        mean, deviation = moments[0] - cover[0], moments[1] + cover[1]
        overflow = (mean + np.hypot(mean, deviation)) / 2
        overflow[rows, columns] = 0
        overflows.append(overflow.sum())
    one, other = problem.first.form.outlier_mass, problem.second.form.outlier_mass
    # An outlier is kept only if it is one on both sides, or as the only object of a match.
    outliers = min(one.sum() + other.sum(), np.minimum(one, other).sum() + sum(moments[0].shape))
    kept = moments[0, rows, columns].sum() + min(overflows) + outliers
    return float(max(1 - kept / problem.n, 0.0))
