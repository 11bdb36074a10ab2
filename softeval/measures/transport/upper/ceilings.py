"""Upper bounds on the Rand costs of one coupling, with no search for each draw."""

import math
from typing import NamedTuple

import numpy as np

from softeval.arrays import Bools, Floats, Ints, Sparse, dot, from_lengths, row_lengths
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.exact.closed_form import expected_together
from softeval.measures.transport.ground.bases import Moves, Rand
from softeval.measures.transport.ground.costs import mix
from softeval.measures.transport.ground.expectation import sampling_reach
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.moments.certificate import Program
from softeval.measures.transport.lower.moments.noise import Noise
from softeval.measures.transport.lower.moments.search import affordable_directions, prove
from softeval.measures.transport.problem import Bracket, Problem
from softeval.measures.transport.sides import Lottery
from softeval.measures.transport.upper.coupling import Coupling, cheapest_cells
from softeval.measures.transport.upper.game import Duel, Game, best_game, mixed_plans
from softeval.results import clip_unit
from softeval.statistics.pair_sums import pairs_among

_BLOCK_ENTRIES = 1_000_000
_WORK_PER_DRAWN_OBJECT = 80
# Each is a share of the work that is left when its turn comes.
_FOR_GAMES, _FOR_PLANS, _FOR_REPLIES, _FOR_BEHIND, _FOR_LEADING = 0.3, 0.3, 0.08, 0.3, 0.75


class Ceiling(NamedTuple):
    """Estimates and upper bounds for the two costs of one coupling.

    ``hints`` are costs of pairs of labels that did well against an opponent.
    """

    least: Bracket = Bracket(0.0, 0.0, math.inf)
    far: Bracket = Bracket(0.0, 0.0, math.inf)
    is_sampled: bool = False
    hints: tuple[Floats, ...] = ()

    def at(self, alpha: float) -> Bracket:
        return mix(self.least, self.far, alpha)


def ceiling(
    problem: Problem,
    grid: Grid | None,
    nearest: Coupling | None,
    alpha: float,
    budget: Budget,
    risk: float,
    gap: float,
) -> Ceiling:
    """For a coupling that suits alpha; infinite where no bound applies.

    The search for a bound may stop within ``gap`` of its estimate.
    """
    if nearest is None or not isinstance(problem.base, Rand | Moves):
        return Ceiling()

    def least(plans: Sparse) -> Bracket:
        high = _least_ceiling(problem, plans, nearest.costs)
        return Bracket(0.0, high, high)

    if not problem.is_ambiguous:
        both = least(nearest.plans)
        return Ceiling(both, both)
    if alpha == 0:
        return Ceiling(least(nearest.plans))
    if grid is None or isinstance(problem.base, Moves):
        return Ceiling()
    game, plans = best_game(problem, grid, nearest, alpha, budget.part(_FOR_GAMES)), nearest.plans
    if not problem.has_one_coupling:
        plans = mixed_plans(problem, game, budget.part(_FOR_PLANS))
    high, is_sampled = _hausdorff_ceiling(problem, grid, game, plans, budget, risk, gap)
    costs = np.zeros(nearest.costs.shape)
    costs[grid.labels] = grid.disagree @ game.leading.table
    far = Bracket(0.0, min(game.leading.value, high), high)
    return Ceiling(least(plans) if alpha < 1 else far, far, is_sampled, (costs,))


def _least_ceiling(problem: Problem, plans: Sparse, costs: Floats) -> float:
    """The expected distance if each object takes the labels that are cheapest by these costs.

    For the partition base the costs are those of one matching, which bounds the best.
    """
    cells = cheapest_cells(problem, costs).ravel()[plans.indices]
    if isinstance(problem.base, Moves):
        return clip_unit(dot(plans.data, costs.ravel()[cells]) / problem.n)
    one, other = np.divmod(cells, costs.shape[1])

    def together(labels: Ints, is_real: Bools) -> float:
        chances = from_lengths(plans.data * is_real, labels.copy(), row_lengths(plans), costs.size)
        chances.sum_duplicates()
        return expected_together(chances)

    in_first, in_second = one < problem.first.n_clusters, other < problem.second.n_clusters
    on_each = together(one, in_first) + together(other, in_second)
    return clip_unit((on_each - 2 * together(cells, in_first & in_second)) / pairs_among(problem.n))


class _Directed:
    """A bound on one direction of the Hausdorff cost: on its mean, and on its value in any draw."""

    def __init__(self, grid: Grid, duel: Duel, noise: Noise, budget: Budget, enough: float) -> None:
        most = affordable_directions(grid.n_cells, budget.left, n_sources=1)
        directions = grid.directions(duel.table, most, duel.side, sign=-1)
        self._values = np.array([duel.least_costs(row).ravel() for row in directions])
        self._moments = noise.moments(self._values)
        budget.spend(noise.work(len(directions)))
        # Replies are random, so t is a mean of chances. Pairing each object with itself too can
        # only add to the distance.
        objective = -grid.disagree * grid.n / (grid.n - 1)
        self._proof = prove(Program(objective, directions, [self._moments]), budget, -enough)
        self.mean = min(-self._proof.mean, 1.0)
        self.work = 0.1 * self._values.size + 0.2 * len(directions) ** 2

    def in_draws(self, shares: Floats) -> Floats:
        """The bound for each row: the shares of the objects that drew each two sets."""
        noises = shares @ self._values.T - self._moments.mean
        return np.minimum(-self._proof.below.at(noises), 1.0)


def _hausdorff_ceiling(
    problem: Problem, grid: Grid, game: Game, plans: Sparse, budget: Budget, risk: float, gap: float
) -> tuple[float, bool]:
    """A bound on the expected Hausdorff cost under these plans, and whether it is sampled."""
    noise = Noise(plans)
    for duel in game.duels:
        duel.settle(noise.shares.reshape(grid.options.shape[:2]), budget.part(_FOR_REPLIES))
    leading = game.leading

    def directed(duel: Duel, share: float) -> _Directed:
        # A direction that is far behind need only be shown to stay behind.
        enough = duel.value + max(gap, (leading.value - duel.value) / 4)
        return _Directed(grid, duel, noise, budget.part(share), enough)

    if len(game.duels) == 1:
        return directed(leading, 1.0).mean, False
    behind = directed(next(duel for duel in game.duels if duel is not leading), _FOR_BEHIND)
    both = behind, directed(leading, _FOR_LEADING)
    return _mean_of_larger(problem, plans, both, budget.part(0.5), risk), True


def _mean_of_larger(
    problem: Problem, plans: Sparse, both: tuple[_Directed, _Directed], budget: Budget, risk: float
) -> float:
    """Which direction is larger depends on the draw, so draw, and allow for chance."""
    lottery, n, width = Lottery(plans), problem.n, plans.shape[1]
    reach = sampling_reach(problem, lottery, risk)
    draw_work = _WORK_PER_DRAWN_OBJECT * n + sum(directed.work for directed in both)
    wanted = (reach / max(problem.tol / 10, 1e-9)) ** 2
    n_draws = problem.n_samples or max(1, int(min(wanted, budget.left / draw_work)))
    budget.spend(n_draws * draw_work)
    total, height = 0.0, max(1, _BLOCK_ENTRIES // max(n, width))
    for done in range(0, n_draws, height):
        size = min(height, n_draws - done)
        columns = lottery.columns_at(lottery.draw_places(problem.rng, size))
        places = columns + width * np.arange(size)[:, None]
        shares = np.bincount(places.ravel(), minlength=size * width).reshape(size, width) / n
        total += np.maximum(*(directed.in_draws(shares) for directed in both)).sum()
    return min(total / n_draws + reach / math.sqrt(n_draws), 1.0)
