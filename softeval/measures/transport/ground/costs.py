"""Bounds on the ground costs between two rough clusterings, by the cheapest route."""

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.ground.against_hard import AgainstHard
from softeval.measures.transport.ground.bases import Moves, Rand
from softeval.measures.transport.ground.moves import program_work
from softeval.measures.transport.ground.two_rough import TwoRough
from softeval.measures.transport.problem import Bracket, Effort, Problem
from softeval.measures.transport.sides import Rough


def ground_costs(
    problem: Problem, first: Rough, second: Rough, alphas: tuple[float, ...], effort: Effort
) -> Floats:
    """A row of (low, value, high) for each alpha."""
    base = problem.base
    needs_least, needs_far = min(alphas) < 1, max(alphas) > 0
    least = far = Bracket.at(0.0)
    is_ambiguous = first.is_ambiguous, second.is_ambiguous
    if all(is_ambiguous):
        both = TwoRough(first, second, base, effort)
        if needs_least:
            least = both.least()
        if needs_far:
            far = both.greatest() if problem.is_independent else both.hausdorff()
    elif any(is_ambiguous):
        if is_ambiguous[0]:
            against = AgainstHard(first, second.labels, base)
        else:
            against = AgainstHard(second, first.labels, base.swapped())
        if needs_least:
            least = against.nearest(effort.split(2)).bracket
        if needs_far:
            far = against.farthest(effort.split(2)).bracket
    else:
        least = far = Bracket.at(base.between(first.labels, second.labels))
    if needs_least and needs_far and least.value > far.value:
        # Each is the distance between some two completions, so the smaller is the better least.
        least, far = least._replace(value=far.value), far._replace(value=least.value)
    return np.array([mix(least, far, alpha) for alpha in alphas])


def mix(least: Bracket, far: Bracket, alpha: float) -> Bracket:
    """The bracket of alpha * far + (1 - alpha) * least."""
    if alpha in (0, 1) or least == far:  # 0 times an infinite bound is no number
        return far if alpha else least
    return Bracket(*(alpha * b + (1 - alpha) * a for a, b in zip(least, far, strict=True)))


def ground_work(problem: Problem) -> float:
    """The work of one call of `ground_costs`, besides its searches."""
    base, first, second = problem.base, problem.first, problem.second
    if not problem.is_ambiguous:
        return base.call_work()
    work = 200_000 + 200.0 * problem.n
    for side, other in ((first, second), (second, first)):
        if side.form.is_ambiguous:
            n_entries = min(problem.n, side.n_sets * (other.n_clusters + 1)) * side.mean_length
            work += n_entries * (100 + 60 * side.mean_length)
            work += program_work(n_entries) * isinstance(base, Moves)
    if not isinstance(base, Rand):
        work += 2 * base.call_work()
    if problem.is_doubly_ambiguous:
        n_cells = min(problem.n, first.n_sets * second.n_sets)
        n_options = n_cells * first.mean_length * second.mean_length
        n_pairs = (first.n_clusters + 1) * (second.n_clusters + 1)
        work = 4 * work + n_options * (300 + 5 * min(n_pairs, n_options)) + 200 * n_pairs
    return float(work)
