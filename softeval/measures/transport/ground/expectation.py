"""The expected ground costs under one coupling: summed if the outcomes are few, else sampled."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, Sparse, widened
from softeval.measures.transport.ground.bases import pairs_together
from softeval.measures.transport.ground.costs import ground_costs, ground_work
from softeval.measures.transport.problem import Answer, Bracket, Effort, Problem
from softeval.measures.transport.sides import Lottery, Rough

# Of the width that `tol` allows, this goes to the gaps of the searches and the rest to chance.
_SEARCH_SHARE = 0.15
# Few outcomes are worth summing even where fewer draws would meet the tolerance.
FEW_OUTCOMES = 256
_SHARE_FOR_EXACTNESS = 0.2


class Expectation:
    """Draws pairs of rough clusterings by the given plans, or without them independently."""

    def __init__(
        self, problem: Problem, plans: Sparse | None, work: float, most_draws: float = math.inf
    ) -> None:
        self._problem, self._work, self._is_planned = problem, work, plans is not None
        if plans is None:
            sides = problem.first.mass, problem.second.mass
            width = max(mass.shape[1] for mass in sides)
            plans = sparse.vstack([widened(mass, width) for mass in sides], format="csr")
        self._lottery = Lottery(plans)
        self._draw_work = ground_work(problem) + 30 * problem.n
        # Half of the work is kept for the searches, if there are any.
        affordable = work / self._draw_work / (1 + problem.is_ambiguous)
        self._affordable = max(1, int(min(affordable, most_draws)))
        self._reach = reach = sampling_reach(problem, self._lottery, problem.risk)
        allowed = max((1 - _SEARCH_SHARE) * problem.tol / 2, 1e-9)
        wanted = (reach / allowed) ** 2 if reach < math.inf else 0.25 / allowed**2
        self._n_draws = problem.n_samples or max(1, math.ceil(min(wanted, self._affordable)))

    @property
    def can_be_summed(self) -> bool:
        return self._lottery.has_at_most(self._affordable)

    @property
    def is_summed(self) -> bool:
        problem = self._problem
        worth_summing = self._n_draws if problem.n_samples else max(self._n_draws, FEW_OUTCOMES)
        is_wanted = problem.method == "exact" or self._lottery.has_at_most(worth_summing)
        return self.can_be_summed and is_wanted

    @property
    def work(self) -> float:
        """The work of the draws, besides their searches."""
        return self._n_draws * self._draw_work

    def bound(self, alphas: tuple[float, ...]) -> Answer:
        if self.is_summed:
            return Answer(self._summed(alphas), "bounds")
        problem, lottery, n_draws = self._problem, self._lottery, self._n_draws
        margin = self._reach / math.sqrt(n_draws)
        slack = _SEARCH_SHARE * max(problem.tol, min(2 * margin, 0.1))
        draws = (lottery.columns_at(lottery.draw_places(problem.rng)) for _ in range(n_draws))
        effort = self._effort(slack, n_draws)
        means = _mean((self._costs(draw, alphas, effort), 1.0) for draw in draws)
        brackets = [
            Bracket(low - margin, value, high + margin).within(0, problem.base.top)
            for low, value, high in means
        ]
        return Answer(brackets, "bounds", is_sampled=margin < math.inf)

    def _effort(self, slack: float, n_draws: float) -> Effort:
        return Effort(slack, max(self._work / n_draws - self._draw_work, 0))

    def _summed(self, alphas: tuple[float, ...]) -> list[Bracket]:
        """Spend part of the work on closing every gap, and the rest only to meet the tolerance."""
        problem = self._problem
        n_outcomes = math.exp(self._lottery.log_outcomes)
        full = self._effort(0.0 if problem.method == "exact" else problem.tol / 10, n_outcomes)
        brief = Effort(0.0, _SHARE_FOR_EXACTNESS * full.work)

        def costs(outcome: Ints) -> Floats:
            found = self._costs(outcome, alphas, brief)
            if problem.has_exact_search and (found[:, 2] - found[:, 0] > full.slack).any():
                again = self._costs(outcome, alphas, Effort(full.slack, full.work - brief.work))
                return np.array(
                    [Bracket(*b).within(a[0], a[2]) for a, b in zip(found, again, strict=True)]
                )
            return found

        means = _mean((costs(outcome), chance) for outcome, chance in self._lottery.every_outcome())
        return [Bracket(*row).within(0, problem.base.top) for row in means]

    def _costs(self, columns: Ints, alphas: tuple[float, ...], effort: Effort) -> Floats:
        problem = self._problem
        if self._is_planned:
            one, other = np.divmod(columns, problem.second.n_sets)
        else:
            one, other = columns[: problem.n], columns[problem.n :]
        first, second = Rough(problem.first, one), Rough(problem.second, other)
        return ground_costs(problem, first, second, alphas, effort)


def sampling_reach(problem: Problem, lottery: Lottery, risk: float) -> float:
    """McDiarmid: the mean cost of s draws is more than this over sqrt(s) too low with that risk.

    The same holds for too high.
    """
    n_random = np.count_nonzero(np.bincount(lottery.random_rows % problem.n))
    hard = [side for side in (problem.first, problem.second) if side.form.is_hard]
    together = pairs_together(hard[0].first_draw().labels) if hard else 0
    step = problem.base.step(together)
    spread = min(step * math.sqrt(n_random), problem.base.top) if n_random else 0.0
    return spread * math.sqrt(math.log(1 / risk) / 2)


def _mean(weighted: Iterable[tuple[Floats, float]]) -> Floats:
    total, weights = np.zeros(()), 0.0
    for values, weight in weighted:
        if weight > 0:  # a product of tiny masses can underflow, and a bound can be infinite
            total, weights = total + weight * values, weights + weight
    return total / weights
