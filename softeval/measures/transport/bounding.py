"""Bounds at any size: which run, in which order, and on what share of the budget."""

from dataclasses import replace

from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.bases import Custom, Rand
from softeval.measures.transport.ground.expectation import FEW_OUTCOMES, Expectation
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.floors import simple_floors
from softeval.measures.transport.lower.moments.floors import moment_floors
from softeval.measures.transport.lower.moments.search import affordable_grid
from softeval.measures.transport.problem import Answer, Bracket, Floors, Problem
from softeval.measures.transport.sides import Lottery
from softeval.measures.transport.upper.ceilings import Ceiling, ceiling
from softeval.measures.transport.upper.coupling import Coupling, can_be_planned, find_coupling

# Each is a share of the work that is left when its turn comes.
_FOR_COUPLING, _FOR_CEILINGS, _FOR_MOMENTS = 0.15, 0.36, 0.8
_FOR_FIRST_DRAWS, _FOR_ANOTHER_COUPLING = 0.42, 0.2
# What is set aside if draws may follow.
_FOR_DRAWS = 0.65
# About the share of `max_work` that a ceiling's program can get.
_FOR_ONE_CEILING = 0.08
# Draws that take less work than this are quicker than the moments.
_QUICK_DRAWS, _QUICK_PER_OBJECT = 1e8, 2000
# The shares of `tol` at which a search stops short of the other bound. Over couplings a gap is
# left anyway, so searches go on while they gain.
_GAP_WITH_ONE_COUPLING, _GAP_OVER_COUPLINGS = 0.7, 0.05
# The share of the risk for a ceiling that needs to know which direction is the larger.
_RISK_FOR_CEILINGS = 0.1
_ROUNDING = 1e-13


def bound(problem: Problem) -> Answer:
    """A bracket for each alpha."""
    if problem.has_one_coupling:
        answer = _bound_one_coupling(problem)
    else:
        answer = _bound_over_couplings(problem)
    brackets = answer.brackets
    if len(brackets) == 2:  # d0 <= d1
        least = brackets[0].within(0, brackets[1].high)
        far = brackets[1].within(least.low, problem.base.top)
        brackets = [least._replace(value=min(least.value, far.value)), far]
    if not answer.is_sampled:
        brackets = [Bracket.at(b.value) if b.high - b.low < _ROUNDING else b for b in brackets]
    return answer._replace(brackets=brackets)


def _bound_one_coupling(problem: Problem) -> Answer:
    """By the moments where they apply, and by draws for any end that those leave too wide."""
    draws = Expectation(problem, None, problem.max_work)
    if not _moments_beat_draws(problem, draws):
        return draws.bound(problem.alphas)
    budget = Budget(problem.max_work)
    share = budget.part(1 - _FOR_DRAWS)
    nearest = find_coupling(problem, 0.0, share.part(_FOR_COUPLING))
    gap = _GAP_WITH_ONE_COUPLING * problem.tol
    floors, ceilings = _without_searches(problem, nearest, share, gap)
    ends = {
        a: c.at(a).within(floors.at(a), 1) for a, c in zip(problem.alphas, ceilings, strict=True)
    }
    is_sampled = any(found.is_sampled for found in ceilings)
    if wide := tuple(alpha for alpha, end in ends.items() if end.high - end.low > problem.tol):
        drawn = Expectation(_with_risk_left(problem), None, budget.left).bound(wide)
        for alpha, bracket in zip(wide, drawn.brackets, strict=True):
            ends[alpha] = bracket.within(ends[alpha].low, ends[alpha].high)
        is_sampled |= drawn.is_sampled
    return Answer(list(ends.values()), "bounds", is_sampled)


def _moments_beat_draws(problem: Problem, draws: Expectation) -> bool:
    """Whether they bound the costs that are asked for, in less time than draws would."""
    is_greatest = problem.is_independent and not problem.has_hard_side
    if is_greatest or not isinstance(problem.base, Rand) or problem.n_samples:
        return False
    is_quick = draws.is_summed or draws.work <= _QUICK_DRAWS + _QUICK_PER_OBJECT * problem.n
    return not is_quick and _grid_for_ceilings(problem) is not None


def _grid_for_ceilings(problem: Problem) -> Grid | None:
    """A program that runs out of work gives a higher ceiling than draws would."""
    return affordable_grid(problem, _FOR_ONE_CEILING * problem.max_work, n_sources=1)


def _bound_over_couplings(problem: Problem) -> Answer:
    """From above by one good coupling for each alpha, and from below by what holds for all."""
    if len(problem.alphas) > 1 and not problem.is_ambiguous:  # every alpha has the same value
        answer = _bound_over_couplings(replace(problem, alphas=(0.0,)))
        return answer._replace(brackets=answer.brackets * len(problem.alphas))
    budget, nearest = Budget(problem.max_work), None
    if can_be_planned(problem):
        nearest = find_coupling(problem, 0.0, budget.part(_FOR_COUPLING))
    needs_draws = _needs_draws(problem, nearest)
    share, gap = budget.part(1 - _FOR_DRAWS * needs_draws), _GAP_OVER_COUPLINGS * problem.tol
    floors, ceilings = _without_searches(problem, nearest, share, gap)
    brackets, is_sampled = [], floors.is_sampled
    for alpha, found in zip(problem.alphas, ceilings, strict=True):
        best = Answer([found.at(alpha)], "bounds", found.is_sampled)
        if needs_draws:
            share = budget if alpha == problem.alphas[-1] else budget.part(_FOR_FIRST_DRAWS)
            drawn = _drawn_ceiling(problem, nearest, alpha, share)
            best = min(drawn, best, key=lambda answer: answer.brackets[0].high)
        _, value, high = best.brackets[0]
        brackets.append(Bracket(0.0, value, high).within(floors.at(alpha), high))
        is_sampled |= best.is_sampled
    return Answer(brackets, "bounds", is_sampled)


def _drawn_ceiling(
    problem: Problem, coupling: Coupling | None, alpha: float, budget: Budget
) -> Answer:
    """The cost of a coupling, by a search for each draw. ``coupling`` is the one for d0."""
    if coupling and alpha > 0 and problem.is_ambiguous:
        coupling = find_coupling(problem, alpha, budget.part(_FOR_ANOTHER_COUPLING))
    draws = Expectation(_with_risk_left(problem), coupling.plans if coupling else None, budget.left)
    budget.spend(budget.left)
    return draws.bound((alpha,))


def _needs_draws(problem: Problem, nearest: Coupling | None) -> bool:
    """Whether a search for each draw can lower the ceilings."""
    if nearest is None or not isinstance(problem.base, Rand):
        return True
    if not problem.is_ambiguous:
        return False  # the ceiling is the exact cost of its coupling
    # Such searches gain about one object's share, and chance then takes back half of `tol`.
    is_small = problem.n * problem.tol < 1 or Lottery(nearest.plans).has_at_most(FEW_OUTCOMES)
    return is_small or problem.n_samples is not None or _grid_for_ceilings(problem) is None


def _without_searches(
    problem: Problem, nearest: Coupling | None, budget: Budget, gap: float
) -> tuple[Floors, list[Ceiling]]:
    """All bounds that need no search for each draw. They may stop within ``gap`` of each other."""
    from threadpoolctl import threadpool_limits

    floors, alphas = Floors(0.0, 0.0), problem.alphas
    if isinstance(problem.base, Custom):
        return floors, [Ceiling()] * len(alphas)
    risk, share = _RISK_FOR_CEILINGS * (1 - problem.confidence), budget.part(_FOR_CEILINGS)
    # The searches would turn a last digit that depends on the thread count into another result.
    with threadpool_limits(1, user_api="blas"):
        grid = _grid_for_ceilings(problem)
        ceilings = [ceiling(problem, grid, nearest, a, share, risk, gap / 2) for a in alphas]
        enough = Floors(ceilings[0].least.high - gap, ceilings[-1].far.high - gap)
        grid = affordable_grid(problem, budget.left, n_sources=2)
        if grid and nearest:
            hints = [*ceilings[-1].hints, nearest.costs]
            floors = moment_floors(problem, grid, hints, budget.part(_FOR_MOMENTS), enough)
    # Even under a tiny ceiling, a floor above 0 shows that the partitions differ.
    is_low = floors.d0 < enough.d0 or floors.d1 < enough.d1 or floors.d1 == 0
    if is_low and not problem.has_one_coupling:
        floors = simple_floors(problem, budget, floors)
    return floors, ceilings


def _with_risk_left(problem: Problem) -> Problem:
    """The problem for the draws, less the risk that a ceiling may have taken."""
    taken = _RISK_FOR_CEILINGS * (1 - problem.confidence) * problem.is_doubly_ambiguous
    return replace(problem, confidence=problem.confidence + taken)
