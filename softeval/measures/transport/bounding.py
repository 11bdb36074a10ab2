"""Bounds at any size."""

import numpy as np

from softeval.arrays import Sparse, with_data
from softeval.measures.transport.exact.closed_form import expected_rand, expected_together
from softeval.measures.transport.ground.bases import Custom, Moves, Rand
from softeval.measures.transport.ground.expectation import Expectation
from softeval.measures.transport.lower.anchors import anchor_floor
from softeval.measures.transport.lower.pairs import Floors, pair_floors
from softeval.measures.transport.lower.table import moves_floor, rand_floor
from softeval.measures.transport.problem import Answer, Bracket, Problem
from softeval.measures.transport.upper.coupling import find_coupling

# Shares of the work where the coupling must be searched for.
_FOR_FLOORS, _FOR_COUPLINGS, _FOR_DRAWS = 0.3, 0.15, 0.55
_ROUNDING = 1e-13


def bound(problem: Problem) -> Answer:
    """A bracket for each alpha."""
    if problem.has_one_coupling:
        answer = Expectation(problem, None, problem.max_work).bound(problem.alphas)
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


def _bound_over_couplings(problem: Problem) -> Answer:
    """From above by one good coupling for each alpha, and from below by what holds for all."""
    is_closed_form = isinstance(problem.base, Rand) and not problem.is_ambiguous
    # The closed form needs no draws, which leaves their share to the rest.
    max_work = problem.max_work / (1 - _FOR_DRAWS * is_closed_form)
    floors = _floors(problem, _FOR_FLOORS * max_work)
    alphas = problem.alphas if problem.is_ambiguous else (0.0,)
    work = max_work / len(alphas)
    brackets, is_sampled = [], floors.is_sampled
    for alpha in alphas:
        plans = find_coupling(problem, alpha, _FOR_COUPLINGS * work)
        if plans is not None and is_closed_form:
            coupled = Answer([Bracket.at(_planned_rand(problem, plans))], "bounds")
        else:
            coupled = Expectation(problem, plans, _FOR_DRAWS * work).bound((alpha,))
        _, value, high = coupled.brackets[0]
        floor = alpha * floors.d1 + (1 - alpha) * floors.d0
        brackets.append(Bracket(0.0, value, high).within(floor, high))
        is_sampled |= coupled.is_sampled
    return Answer(brackets * (len(problem.alphas) // len(alphas)), "bounds", is_sampled)


def _planned_rand(problem: Problem, plans: Sparse) -> float:
    first, second = problem.first, problem.second
    one, other = np.divmod(plans.indices, second.n_sets)
    is_real = (first.first_choice[one] >= 0) & (second.first_choice[other] >= 0)
    return expected_rand(first, second, expected_together(with_data(plans, plans.data * is_real)))


def _floors(problem: Problem, work: float) -> Floors:
    """The best of the lower bounds that apply. A sampled one that loses takes its risk with it."""
    base = problem.base
    if isinstance(base, Custom):
        return Floors(0.0, 0.0, False)
    # The lower bounds have half of the risk, and the two that draw share it.
    risk = (1 - problem.confidence) / 4
    d0, d1, is_sampled = pair_floors(problem, work / 4, risk)
    if not problem.is_ambiguous:
        by_table = rand_floor(problem, 3 * work / 4)
        is_sampled &= by_table < d0
        d0 = d1 = max(d0, by_table)
    d0, d1 = base.floor(d0), base.floor(d1)
    if isinstance(base, Moves):
        d0 = max(d0, moves_floor(problem, work / 4))
    d1 = max(d0, d1)
    if problem.is_ambiguous and max(problem.alphas) > 0:
        by_anchor, anchor_is_sampled = anchor_floor(problem, 3 * work / 4, risk, d1)
        if by_anchor > d1:
            d1, is_sampled = by_anchor, is_sampled or anchor_is_sampled
    return Floors(d0, d1, is_sampled)
