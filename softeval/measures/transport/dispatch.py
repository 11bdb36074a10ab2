"""Choosing the method."""

from softeval.errors import TooLargeError
from softeval.measures.transport.bounding import bound
from softeval.measures.transport.exact.closed_form import independent_rand
from softeval.measures.transport.exact.enumeration import MAX_PAIRS, MAX_PER_SIDE, Enumeration
from softeval.measures.transport.exact.relabelling import same_up_to_relabelling
from softeval.measures.transport.ground.bases import Custom
from softeval.measures.transport.ground.expectation import Expectation
from softeval.measures.transport.problem import Answer, Bracket, Problem
from softeval.measures.transport.sampling import sample

_ALTERNATIVE = 'use method="auto" for an estimate with proved bounds'


def solve(problem: Problem) -> Answer:
    """Answer the problem by the method that it asks for."""
    if problem.method == "sampling":
        return sample(problem)
    value = _shortcut(problem)
    if value is not None:
        method = "bounds" if problem.method == "bounds" else "exact"
        return Answer([Bracket.at(value)] * len(problem.alphas), method)
    if problem.method == "bounds":
        return bound(problem)
    enumeration = Enumeration(problem)
    if enumeration.work <= problem.max_work:
        return enumeration.solve()
    if problem.method == "exact" and not _can_be_searched(problem):
        raise _refusal(problem, enumeration)
    answer = bound(problem)
    if answer.is_exact:
        return answer._replace(method="exact")
    if problem.method == "exact":
        raise TooLargeError(
            f"the search over {enumeration.describe_size()} did not finish within "
            f"max_work={problem.max_work:.3g}; raise it, or {_ALTERNATIVE}"
        )
    return answer


def _shortcut(problem: Problem) -> float | None:
    """The value for every alpha, where it is known in closed form."""
    first, second, base = problem.first, problem.second, problem.base
    labels = first.first_draw().labels
    if first.form.is_hard and second.form.is_hard and problem.weights is None:
        return base.between(labels, second.first_draw().labels)
    if problem.is_sum_over_pairs:
        return independent_rand(first, second, problem.weights)
    if problem.is_independent or not same_up_to_relabelling(first, second):
        return None
    return None if isinstance(base, Custom) and base.between(labels, labels) > 0 else 0.0


def _can_be_searched(problem: Problem) -> bool:
    """Whether the outcomes are few and each has an exact search, however many completions."""
    return (
        problem.has_one_coupling
        and problem.has_exact_search
        and Expectation(problem, None, problem.max_work).can_be_summed
    )


def _refusal(problem: Problem, enumeration: Enumeration) -> TooLargeError:
    size = f"exact transport is too large: it would enumerate {enumeration.describe_size()}"
    if enumeration.fits:
        return TooLargeError(
            f"{size}, which needs max_work={enumeration.work * 1.01:.3g}; raise it from "
            f"{problem.max_work:.3g}, or {_ALTERNATIVE}"
        )
    return TooLargeError(
        f"{size}, and the limits are {MAX_PAIRS:,} pairs and {MAX_PER_SIDE:,} a side; "
        f"{_ALTERNATIVE}"
    )
