"""Bounds at any size: which run, in which order, and on what share of the budget."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.bases import Custom, Rand
from softeval.measures.transport.ground.costs import mix
from softeval.measures.transport.ground.expectation import FEW_OUTCOMES, Expectation
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.floors import simple_floors
from softeval.measures.transport.lower.moments.floors import moment_floors
from softeval.measures.transport.lower.moments.search import affordable_grid
from softeval.measures.transport.problem import Answer, Bracket, Floors, Problem
from softeval.measures.transport.sides import Lottery
from softeval.measures.transport.upper.ceilings import ceiling
from softeval.measures.transport.upper.coupling import Coupling, can_be_planned, find_coupling

# Each is a share of the work that is left when its turn comes.
_FOR_COUPLING, _FOR_CEILINGS, _FOR_MOMENTS = 0.15, 0.36, 0.8
# What is set aside if draws may follow.
_FOR_DRAWS = 0.65
# Draws that take less work than this are quicker than the moments.
_QUICK_DRAWS = 3e8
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
    draws, grid = Expectation(problem, None, problem.max_work), affordable_grid(problem)
    is_greatest = problem.is_independent and not problem.has_hard_side
    is_quick = draws.is_summed or draws.work <= _QUICK_DRAWS
    if (
        not grid
        or not isinstance(problem.base, Rand)
        or is_greatest
        or is_quick
        or problem.n_samples
    ):
        return draws.bound(problem.alphas)
    budget = Budget(problem.max_work)
    share = budget.part(1 - _FOR_DRAWS)
    nearest = find_coupling(problem, 0.0, share.part(_FOR_COUPLING))
    found = _without_searches(problem, grid, nearest, share)
    ends = dict(zip(problem.alphas, found.brackets, strict=True))
    wide = tuple(alpha for alpha, end in ends.items() if end.high - end.low > problem.tol)
    if not wide:
        return found
    drawn = Expectation(_with_risk_left(problem), None, budget.left).bound(wide)
    for alpha, bracket in zip(wide, drawn.brackets, strict=True):
        ends[alpha] = bracket.within(ends[alpha].low, ends[alpha].high)
    return Answer(list(ends.values()), "bounds", found.is_sampled or drawn.is_sampled)


def _bound_over_couplings(problem: Problem) -> Answer:
    """From above by one good coupling for each alpha, and from below by what holds for all."""
    copies = 1 if problem.is_ambiguous else len(problem.alphas)
    if copies > 1:  # without ambiguity, every alpha has the same value
        answer = _bound_over_couplings(replace(problem, alphas=(0.0,)))
        return answer._replace(brackets=answer.brackets * copies)
    budget, grid, nearest = Budget(problem.max_work), affordable_grid(problem), None
    if can_be_planned(problem):
        nearest = find_coupling(problem, 0.0, budget.part(_FOR_COUPLING))
    needs_draws = _needs_draws(problem, grid, nearest)
    found = _without_searches(problem, grid, nearest, budget.part(1 - _FOR_DRAWS * needs_draws))
    brackets, is_sampled = list(found.brackets), found.is_sampled
    problem = _with_risk_left(problem)
    for done, alpha in enumerate(problem.alphas if needs_draws else ()):
        share, coupling = budget.part(1 / (len(brackets) - done)), nearest
        if nearest and alpha > 0 and problem.is_ambiguous:
            coupling = find_coupling(problem, alpha, share.part(1.5 * _FOR_COUPLING))
        draws = Expectation(problem, coupling.plans if coupling else None, share.left)
        drawn, known = draws.bound((alpha,)), brackets[done]
        share.spend(share.left)
        _, value, high = drawn.brackets[0]
        if high <= known.high:
            brackets[done] = Bracket(0.0, value, high).within(known.low, high)
            is_sampled |= drawn.is_sampled
    return Answer(brackets, "bounds", is_sampled)


def _needs_draws(problem: Problem, grid: Grid | None, nearest: Coupling | None) -> bool:
    """Whether a search for each draw can lower the ceilings."""
    if nearest is None or not isinstance(problem.base, Rand):
        return True
    if not problem.is_ambiguous:
        return False  # the ceiling is the exact cost of its coupling
    # Such searches gain about one object's share, and chance then takes back half of `tol`.
    is_small = problem.n * problem.tol < 1 or Lottery(nearest.plans).has_at_most(FEW_OUTCOMES)
    return not grid or is_small or problem.n_samples is not None


def _without_searches(
    problem: Problem, grid: Grid | None, nearest: Coupling | None, budget: Budget
) -> Answer:
    """All bounds that need no search for each draw. Where none applies, the trivial ones."""
    base, alphas = problem.base, problem.alphas
    if isinstance(base, Custom):
        return Answer([Bracket(0.0, 0.0, base.top)] * len(alphas), "bounds")
    gap = problem.tol * (
        _GAP_WITH_ONE_COUPLING if problem.has_one_coupling else _GAP_OVER_COUPLINGS
    )
    risk, share = _RISK_FOR_CEILINGS * (1 - problem.confidence), budget.part(_FOR_CEILINGS)
    # The searches would turn a last digit that depends on the thread count into another result.
    with threadpool_limits(1, user_api="blas"):
        ceilings = [
            ceiling(problem, grid, nearest, alpha, share, risk, gap / 2) for alpha in alphas
        ]
        enough = Floors(ceilings[0].least.high - gap, ceilings[-1].far.high - gap)
        floors = Floors(0.0, 0.0)
        if grid and nearest:
            hints = [costs for found in ceilings for costs in found.hints]
            floors = moment_floors(
                problem, grid, [*hints, nearest.costs], budget.part(_FOR_MOMENTS), enough
            )
    if not problem.has_one_coupling and (floors.d0 < enough.d0 or floors.d1 < enough.d1):
        floors = simple_floors(problem, budget, floors)
    brackets = [
        mix(found.least, found.far, alpha).within(alpha * floors.d1 + (1 - alpha) * floors.d0, 1.0)
        for alpha, found in zip(alphas, ceilings, strict=True)
    ]
    is_sampled = floors.is_sampled or any(found.is_sampled for found in ceilings)
    return Answer(brackets, "bounds", is_sampled)


def _with_risk_left(problem: Problem) -> Problem:
    """The problem for the draws, less the risk that a ceiling may have taken."""
    taken = _RISK_FOR_CEILINGS * (1 - problem.confidence) * problem.is_doubly_ambiguous
    return replace(problem, confidence=problem.confidence + taken)
