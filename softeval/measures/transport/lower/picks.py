"""An opponent who picks one side's labels by a fixed rule, which bounds d1 from below.

The Hausdorff cost is at least the least distance to any one completion, so to a random one too.
Any rule gives a valid bound. The search here only looks for a good one.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from softeval.arrays import Bools, Floats, Ints
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.grid import Grid, softmax
from softeval.measures.transport.upper.plans import Planner

_MOST_ROUNDS = 30
_FEW_STARTS = 5
_DESCENT_STEPS = 3
_ASCENT_STEPS = 10
_ASCENT_RATE = 2.0
_ANSWERS_KEPT = 16
# Answers within about this of the best one share the opponent's attention.
_CLOSE = 0.003
# Rarer picks add more noise than distance.
_LEAST_CHANCE = 0.03


class Answer(NamedTuple):
    """A coupling, as the share of each two sets, and the cell that follows each pick."""

    shares: Floats
    cells: Ints


class Picks(NamedTuple):
    """The chance of each pick, and the cells that stay open after it.

    The axes are: first side's set, second side's set, pick, and for ``is_open`` the cell.
    """

    chances: Floats
    is_open: Bools

    @classmethod
    def none(cls, grid: Grid) -> "Picks":
        """No opponent, as for d0: one pick that leaves all cells open."""
        return cls(np.ones((*grid.options.shape[:2], 1)), grid.options[:, :, None])

    def costs_after(self, costs: Floats) -> Floats:
        """The cost of the cheapest open cell after each pick."""
        return np.asarray(np.where(self.is_open, costs, np.inf).min(axis=3))

    def mean_costs(self, costs: Floats) -> Floats:
        """Sets x sets: that cost, as a mean over the picks."""
        return np.asarray((self.chances * self.costs_after(costs)).sum(axis=2))

    def answer(self, planner: Planner, costs: Floats) -> Answer:
        """The cheapest coupling and replies, for these costs of cells."""
        cells = np.where(self.is_open, costs, np.inf).argmin(axis=3)
        shares = planner.shares(self.mean_costs(costs))
        return Answer(shares, np.broadcast_to(cells, self.chances.shape))

    def table(self, answer: Answer) -> Floats:
        """The expected table."""
        weights = self.chances * answer.shares[..., None]
        table = np.bincount(answer.cells.ravel(), weights.ravel(), self.is_open.shape[3])
        return np.asarray(table, dtype=np.float64)

    def descend(self, grid: Grid, planner: Planner, costs: Floats, budget: Budget) -> Answer:
        """Answer the costs, let the table set new ones, and repeat."""
        for _ in range(_DESCENT_STEPS):
            answer = self.answer(planner, costs)
            costs = grid.disagree @ self.table(answer)
            budget.spend(planner.work + 4 * self.is_open.size)
        return answer


class Opponent(NamedTuple):
    """A rule for one side, and the expected table of the best answer found to it."""

    side: int
    picks: Picks
    table: Floats


def find_opponent(
    grid: Grid, side: int, planner: Planner, starts: Iterator[Floats], budget: Budget
) -> Opponent:
    """Collect good answers to the rule so far, and adjust the rule to the best of them, in turn."""
    is_open = grid.open_after_pick(side)
    scores = np.where(grid.may_pick(side), np.zeros(grid.options.shape[:2])[..., None], -np.inf)
    answers: list[Answer] = []
    costs = next(starts)
    for done in range(_MOST_ROUNDS):
        picks = Picks(softmax(scores), is_open)
        answers += [picks.descend(grid, planner, start, budget) for start in (costs, next(starts))]
        tables = np.array([picks.table(answer) for answer in answers])
        # Of answers with about the same table, one is enough.
        distinct = np.unique(np.round(tables / _CLOSE), axis=0, return_index=True)[1]
        order = distinct[np.argsort(grid.distances(tables[distinct]), kind="stable")]
        answers = [answers[place] for place in order[:_ANSWERS_KEPT]]
        scores, costs = _ascend(grid, scores, answers, _ASCENT_RATE / np.sqrt(1 + done / 4))
        budget.spend(_ASCENT_STEPS * (100_000 + 20 * len(answers) * scores.size))
        if budget.left <= 0:
            break
    chances = softmax(scores)
    chances *= chances >= _LEAST_CHANCE * chances.max(axis=2, keepdims=True)
    picks = Picks(chances / chances.sum(axis=2, keepdims=True), is_open)
    answers.append(picks.descend(grid, planner, costs, budget))
    tables = np.array([picks.table(answer) for answer in answers])
    return Opponent(side, picks, tables[grid.distances(tables).argmin()])


def gathering_opponent(
    grid: Grid, side: int, planner: Planner, table: Floats, starts: Iterator[Floats], budget: Budget
) -> Opponent:
    """Out of each set, always pick the label that is the largest in this table."""
    sizes = np.bincount(grid.labels[side], table)
    chosen = np.where(grid.may_pick(side), sizes, -1).argmax(axis=2)
    chances = np.eye(len(sizes))[np.broadcast_to(chosen, grid.options.shape[:2])]
    picks = Picks(chances, grid.open_after_pick(side))
    answers = (picks.descend(grid, planner, costs, budget) for costs in islice(starts, _FEW_STARTS))
    tables = np.array([picks.table(answer) for answer in answers])
    return Opponent(side, picks, tables[grid.distances(tables).argmin()])


def _ascend(
    grid: Grid, scores: Floats, answers: list[Answer], rate: float
) -> tuple[Floats, Floats]:
    """Favour the picks that cost the best answers most. Also gives the costs that the best sets."""
    shares = np.array([answer.shares for answer in answers])[..., None]
    places = np.array([answer.cells + row * grid.n_cells for row, answer in enumerate(answers)])
    for _ in range(_ASCENT_STEPS):
        amounts = (shares * softmax(scores)).ravel()
        totals = np.bincount(places.ravel(), amounts, len(answers) * grid.n_cells)
        tables = totals.reshape(len(answers), -1).astype(np.float64)
        costs, distances = tables @ grid.disagree, grid.distances(tables)
        # Two sets that no answer joins need a good pick too, or a new answer would join them.
        weights = softmax(-distances / _CLOSE)[:, None, None, None] * (shares + 1e-4)
        scores = scores + rate * (weights * costs.ravel()[places]).sum(axis=0) / weights.sum(axis=0)
    return scores, costs[distances.argmin()]
