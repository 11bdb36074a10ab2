"""The Hausdorff cost as a game, played on expected tables to find good strategies.

We couple the sides. An opponent picks a label out of one side's set for each object, and we reply
with a label out of the other's. Our strategies lead to the upper bound on d1, and the opponent's to
the lower. No bound rests on how well either has played.
"""

from itertools import chain

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Sparse, one_hot
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.grid import Grid, softmax
from softeval.measures.transport.problem import Problem
from softeval.measures.transport.upper.coupling import TIE_BREAK, Coupling, first_costs
from softeval.measures.transport.upper.plans import Planner

_MOST_STARTS = 6
_OPENING_ROUNDS, _MOST_ROUNDS = 8, 80
_STEPS_PER_ROUND = 5
_ROUNDS_FOLLOWED = 24
_MOST_COPIES = 8
# Over the root of n, about how much a direction varies from draw to draw.
_CLOSE = 0.12


class Duel:
    """One direction of the Hausdorff cost: the opponent picks on this side, 0 or 1.

    Arrays have the axes: first side's set, second side's set, label picked. An axis that does not
    matter has length 1. Several opponents play, each starting from another favourite label.
    """

    def __init__(self, grid: Grid, side: int, costs: Floats) -> None:
        self._grid, self.side = grid, side
        self._may_pick = grid.may_pick(side)
        self._labels = np.arange(self._may_pick.shape[2])
        self._open = grid.open_after_pick(side)
        # The chance that our reply leads to each cell.
        self._replies = self._best_replies(costs)
        favourites = 1 + 100 * np.eye(len(self._labels) + 1, len(self._labels))
        picks = self._may_pick * favourites[:, None, None]
        shape = len(picks), *grid.options.shape[:2], len(self._labels)
        self._picks = np.broadcast_to(picks / picks.sum(axis=3, keepdims=True), shape)
        self._leader = 0
        self.table, self.value = np.zeros(grid.n_cells), 0.0
        self.work = _STEPS_PER_ROUND * (100_000 + 25.0 * self._picks.size)

    def let_opponents_improve(self, totals: Floats) -> None:
        """Frank-Wolfe steps towards a greater distance, given the share of each two sets."""
        disagree = self._grid.disagree
        tables = self._tables(self._picks, totals)
        for _ in range(_STEPS_PER_ROUND):
            slopes = tables @ disagree
            gains = np.einsum("abpc,oc->oabp", self._replies, slopes)
            best = (
                np.where(self._may_pick, gains, -np.inf).argmax(axis=3)[..., None] == self._labels
            )
            moves = self._tables(best, totals) - tables
            rise, bend = (slopes * moves).sum(axis=1), (moves @ disagree * moves).sum(axis=1)
            steps = np.clip(rise / np.maximum(-bend, 1e-12), 0, 1)
            tables = tables + steps[:, None] * moves
            self._picks = self._picks + steps[:, None, None, None] * (best - self._picks)
        values = self._grid.distances(tables)
        self._leader = int(values.argmax())
        self.table, self.value = tables[self._leader], float(values[self._leader])

    def improve_replies(self, step: float) -> None:
        best = self._best_replies(self._grid.disagree @ self.table)
        self._replies = self._replies + step * (best - self._replies)

    def settle(self, totals: Floats, budget: Budget) -> None:
        """Play on against a fixed coupling, and keep the replies that did best."""
        best = np.inf, self._replies, self.table
        for done in range(_MOST_ROUNDS):
            self.let_opponents_improve(totals)
            if self.value < best[0]:
                best = self.value, self._replies, self.table
            self.improve_replies(1 / (done + 5))
            budget.spend(self.work)
            if budget.left <= 0:
                break
        self.value, self._replies, self.table = best

    def least_costs(self, costs: Floats) -> Floats:
        """Sets x sets: the least cost that a pick can lead to, as a mean over our reply."""
        least = np.where(self._may_pick, self._replies @ costs, np.inf).min(axis=2)
        return np.asarray(least)

    def _best_replies(self, costs: Floats) -> Floats:
        best = np.where(self._open, costs, np.inf).argmin(axis=3)
        return np.asarray(np.eye(len(costs))[best])

    def _tables(self, picks: Floats, totals: Floats) -> Floats:
        shares = (picks * totals[..., None]).sum(axis=1 + self.side)
        return np.asarray(
            shares.reshape(len(picks), -1) @ self._replies.reshape(-1, self._grid.n_cells)
        )


class Game:
    """Fictitious play on a sample of the objects: each round answers the average of those before.

    It starts from costs of cells, and weighs the Hausdorff cost by alpha against ``least``, the
    costs between sets that suit d0.
    """

    def __init__(
        self, grid: Grid, sample: Planner, start: Floats, least: Floats, alpha: float
    ) -> None:
        self._grid, self._sample, self._least, self._alpha = grid, sample, least, alpha
        # Where a side has no choice, its direction is the least cost, which is never the larger.
        self.duels = [Duel(grid, side, start) for side in (0, 1) if grid.has_choice(side)]
        self._totals = np.zeros(least.shape)
        self._costs = grid.least_costs(grid.options, start)
        # The costs between sets that the coupling answered in each round.
        self.rounds: list[Floats] = []

    @property
    def leading(self) -> Duel:
        return max(self.duels, key=lambda duel: duel.value)

    @property
    def value(self) -> float:
        least = float((self._least * self._totals).sum())
        return self._alpha * self.leading.value + (1 - self._alpha) * least

    def play(self, n_rounds: int, budget: Budget) -> None:
        grid, sample = self._grid, self._sample
        for _ in range(n_rounds):
            step = 2 / (len(self.rounds) + 2)
            self.rounds.append(self._costs)
            self._totals += step * (sample.shares(self._costs) - self._totals)
            for duel in self.duels:
                duel.let_opponents_improve(self._totals)
                duel.improve_replies(step / (1 + step))
            # Chance can make either direction the larger, so a close second counts too.
            values = np.array([duel.value for duel in self.duels])
            weights = softmax(values * np.sqrt(grid.n) / _CLOSE)
            far = -sum(
                weight * duel.least_costs(-grid.disagree @ duel.table)
                for weight, duel in zip(weights, self.duels, strict=True)
            )
            self._costs = self._alpha * far + (1 - self._alpha) * self._least
            budget.spend(sample.work + sum(duel.work for duel in self.duels))
            if budget.left <= 0:
                return


def best_game(
    problem: Problem, grid: Grid, nearest: Coupling, alpha: float, budget: Budget
) -> Game:
    """Open games from several starts, the first being the coupling for d0, and finish the best."""
    everyone = Planner.of(problem.first, problem.second)
    sample = everyone.sample(budget.left / (2 * _MOST_ROUNDS), problem.rng)
    costs = nearest.costs[grid.labels]
    least = grid.least_costs(grid.options, costs)
    others = first_costs(problem, sample, _MOST_STARTS)
    games, openings = [], budget.part(0.5)
    for start in chain([costs], (start[grid.labels] for start in others)):
        games.append(Game(grid, sample, start, least, min(alpha, 1 - TIE_BREAK)))
        games[-1].play(_OPENING_ROUNDS, openings)
        if openings.left <= 0:
            break
    best = min(games, key=lambda game: game.value)
    best.play(_MOST_ROUNDS, budget)
    return best


def mixed_plans(problem: Problem, game: Game, budget: Budget) -> Sparse:
    """Plans for all objects that add up to about the game's running average.

    Each object averages its plans for a few rounds, as many as the work allows.
    """
    everyone, n = Planner.of(problem.first, problem.second), problem.n
    copies = int(np.clip(budget.left // everyone.work, 1, _MOST_COPIES))
    objects = np.concatenate([problem.rng.permutation(n) for _ in range(copies)])
    shares = np.array_split(objects, min(_ROUNDS_FOLLOWED, len(game.rounds), n))
    # The running average weighs each round by its number.
    rounds = (len(game.rounds) * np.sqrt((np.arange(len(shares)) + 0.5) / len(shares))).astype(int)
    work, parts = budget.left / len(shares), []
    for rows, number in zip(shares, rounds, strict=True):
        planner = everyone.of_objects(rows)
        parts.append(planner.plan(game.rounds[number], work))
        budget.spend(planner.work_within(work))
    return (one_hot(objects, n).T @ sparse.vstack(parts, format="csr") / copies).tocsr()
