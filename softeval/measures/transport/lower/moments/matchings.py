"""The moment bound for the partition base, which needs no program.

Each matching of clusters is a direction, and the distance is the least of them. So it is at least
that of the matching that is best on average, less what each other one can undercut it by.
"""

import math
from itertools import permutations

import numpy as np

from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.moments.groups import Groups
from softeval.measures.transport.lower.picks import Picks
from softeval.measures.transport.problem import Problem

_MOST_MATCHINGS = 720
_PADDING = 1e-9


def matching_floor(
    problem: Problem, grid: Grid, groups: Groups, picks: Picks, budget: Budget
) -> float:
    """The bound, or 0 if the matchings are too many."""
    k, m = problem.first.n_clusters, problem.second.n_clusters
    n_matchings = math.perm(max(k, m), min(k, m))
    if n_matchings > min(_MOST_MATCHINGS, budget.left / groups.planner.work):
        return 0.0
    fewer, more = grid.labels if k <= m else grid.labels[::-1]
    # The two outlier labels are matched with each other.
    partners = np.array([(*p, max(k, m)) for p in permutations(range(max(k, m)), min(k, m))])
    moved = (partners[:, fewer] != more).astype(np.float64)
    sources = groups.moments([picks.mean_costs(row) for row in moved], budget)
    means = np.sum([source.mean - source.mean_error for source in sources], axis=0)
    best, deviations = int(means.argmin()), np.zeros(n_matchings)
    for source in sources:
        own, shared = source.covariance.diagonal(), source.covariance[best]
        variances = np.maximum(own + own[best] - 2 * shared, 0)
        deviations += np.sqrt(variances + 8 * source.covariance_error)
    # A random pick changes one object's lead, which lies in [-1, 1], so by a variance of at most 1.
    is_random = picks.chances.max(axis=2) < 1
    deviations = np.sqrt(
        deviations**2 + groups.most(is_random.astype(np.float64), budget) / problem.n
    )
    leads = means - means[best]
    # A variable of mean m and deviation s has a mean negative part of at most (√(m² + s²) - m) / 2.
    undercuts = np.delete(np.hypot(leads, deviations) - leads, best).sum() / 2
    # A cluster can also keep one of the other side's outliers.
    outliers = (float(side.form.outlier_mass.sum()) for side in (problem.second, problem.first))
    lone = sum(map(min, (k, m), outliers)) / problem.n
    return max(float(means[best] - undercuts - lone) - _PADDING, 0.0)
