"""The bounds from the moments of the table hold, however their searches go.

They are called directly: `transport` would hide a wrong floor by clipping it to the ceiling.
SOFTEVAL_TRANSPORT_CASES=3000 runs that many seeded cases in place of the usual few.
"""

import os
from itertools import product

import numpy as np
import pytest
from support import all_sets

import softeval as se
from softeval.arrays import compress
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.exact.enumeration import Enumeration
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.moments import floors, search
from softeval.measures.transport.lower.moments.groups import affordable_groups
from softeval.measures.transport.lower.moments.noise import Noise
from softeval.measures.transport.lower.picks import Opponent, Picks
from softeval.measures.transport.problem import Floors, pose
from softeval.measures.transport.upper.ceilings import ceiling
from softeval.measures.transport.upper.coupling import find_coupling

N_CASES = int(os.environ.get("SOFTEVAL_TRANSPORT_CASES", "24"))
NEVER_ENOUGH = Floors(1.0, 1.0)


def posed(r, c, base="rand", rng=0):
    forms = (se.as_partition(p).to_credal() for p in (r, c))
    return pose(
        "transport",
        se.AlignedPair(*forms),
        (0.0, 1.0),
        False,
        base,
        "bounds",
        0.95,
        0.01,
        1e11,
        None,
        rng,
    )


def mostly_sure(labels, k, uncertain, rng):
    """These objects get mass on two or three sets, which may be empty or ambiguous."""
    sets = all_sets(k)
    sizes = sets.sum(axis=1)
    may_use = (
        (sizes == 1) | (sizes == 0) & (rng.random() < 0.4) | (sizes > 1) & (rng.random() < 0.7)
    )
    mass = np.eye(2**k)[1 << labels]
    for x in uncertain:
        used = rng.permutation(np.flatnonzero(may_use))[: rng.integers(2, 4)]
        mass[x] = 0
        mass[x, used] = rng.dirichlet(np.ones(len(used)))
    return se.CredalPartition(mass, sets)


def enumerable_problem(rng, base="rand"):
    """Up to four objects a side are uncertain, among 20 to 200 or, one time in five, among few."""
    n = rng.integers(20, 201) if rng.random() < 0.8 else rng.integers(2, 9)
    k, m = rng.choice([2, 3, 4], size=2, p=[0.45, 0.45, 0.1])
    first = rng.choice(k, n, p=rng.dirichlet(np.full(k, 3)))
    second = np.where(rng.random(n) < rng.random() ** 2, rng.integers(m, size=n), first % m)
    uncertain = [rng.permutation(min(n, 5))[: rng.integers(fewest, 5)] for fewest in (0, 2)]
    sides = mostly_sure(first, k, uncertain[0], rng), mostly_sure(second, m, uncertain[1], rng)
    return posed(*sides[:: rng.choice([1, -1])], base, rng)


def exact_ends(problem):
    return np.array([bracket.value for bracket in Enumeration(problem).solve().brackets])


def unclipped_bounds(problem, work):
    """The floors and the ceilings of d0 and d1."""
    grid, nearest = Grid(problem.first, problem.second), find_coupling(problem, 0, Budget(1e7))
    low = floors.moment_floors(problem, grid, [nearest.costs], Budget(work), NEVER_ENOUGH)
    near, far = (ceiling(problem, grid, nearest, a, Budget(work / 2), 1e-6, 0) for a in (0, 1))
    return np.array([low.d0, low.d1]), np.array([near.least.high, far.far.high])


def test_the_bounds_contain_the_exact_value_and_are_close_to_it(rng):
    gaps = []
    for case in range(N_CASES):
        base = ["rand", "partition", "rand", "rand", "jaccard", "rand", "rand", "vi"][case % 8]
        problem = enumerable_problem(rng, base)
        exact = exact_ends(problem)
        low, high = unclipped_bounds(problem, rng.choice([5e7, 2e8, 4e8]))
        assert (low <= exact + 1e-13).all(), (case, low, exact)
        assert (exact <= high + 1e-13).all(), (case, high, exact)
        if base == "rand" and problem.n >= 20:
            gaps.append(np.array([exact - low, high - exact]) * problem.n)
    # One object moves the distance by up to 2/n, so loose bounds would have proved little.
    assert np.quantile(gaps, 0.3, axis=0).max() < 0.1


# What a faulty search might hand in, made from the multipliers and the guess of a sound one.
FAULTS = {
    "overstated": lambda found, guess: (found, guess._replace(constant=guess.constant + 0.02)),
    "blind to noise": lambda found, guess: (found, guess._replace(weights=0 * guess.weights)),
    "negative": lambda found, guess: (found - 1, guess._replace(constant=1.0)),
    "not a number": lambda found, guess: (np.nan * found, guess._replace(constant=np.inf)),
}


@pytest.mark.parametrize("fault", ["cut short", *FAULTS])
def test_a_solver_that_is_cut_short_or_fails_only_widens_the_bounds(fault, rng, monkeypatch):
    problems = [enumerable_problem(rng) for _ in range(3)]
    exact = np.array([exact_ends(problem) for problem in problems])
    sound = np.array([unclipped_bounds(problem, 1e8)[0] for problem in problems])
    climb, check = search._climb, search.certified
    if fault == "cut short":
        monkeypatch.setattr(search, "_climb", lambda *given: climb(*given[:3], Budget(0)))
    else:
        monkeypatch.setattr(search, "certified", lambda p, *found: check(p, *FAULTS[fault](*found)))
    low, high = np.swapaxes([unclipped_bounds(problem, 1e8) for problem in problems], 0, 1)
    assert (low <= exact).all()
    assert (exact <= high + 1e-13).all()
    assert low.sum() < sound.sum()


def test_random_picks_are_charged_for_their_noise(rng):
    # Against picks from every set, there is nothing to choose: the value is that of a fuzzy side.
    for n in (6, 20, 60):
        labels, upper = np.arange(n) % 2, np.ones((n, 3))
        problem = posed(labels, se.RoughPartition(upper))
        grid, chances = Grid(problem.first, problem.second), rng.dirichlet(np.ones(3), (2, 1))
        picks = Picks(chances, grid.open_after_pick(1))
        groups = affordable_groups(problem, 1, Budget(1e9))
        opponent = Opponent(1, picks, picks.table(picks.answer(groups.coarse, np.zeros(6))))
        u = chances[problem.first.first_draw().sets, 0]
        together, same = u @ u.T, labels[:, None] == labels
        value = np.abs(same - together)[np.triu_indices(n, 1)].mean()
        floor = floors._rand_floor(grid, groups, opponent, Budget(1e8), 1)
        assert value - 0.1 / n < floor <= value


def test_the_moments_are_those_of_all_outcomes(rng):
    chances, values = rng.dirichlet(np.ones(3), 5), rng.normal(size=(4, 3))
    outcomes = np.array(list(product(range(3), repeat=5)))
    weights, means = chances[range(5), outcomes].prod(axis=1), values[:, outcomes].mean(axis=2)
    moments = Noise(compress(chances)).moments(values)
    assert moments.mean == pytest.approx(means @ weights)
    assert moments.covariance == pytest.approx(np.cov(means, aweights=weights, bias=True))
