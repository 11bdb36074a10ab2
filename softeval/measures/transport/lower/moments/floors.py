"""Lower bounds from the moments of the table, which hold under every coupling with no draws.

Each bounds the least distance that is left after an opponent's picks. With no opponent that is
d0, and with one it is at most d1.
"""

from collections.abc import Iterator

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.bases import Moves
from softeval.measures.transport.ground.grid import Grid
from softeval.measures.transport.lower.moments.certificate import Program
from softeval.measures.transport.lower.moments.cuts import Cuts
from softeval.measures.transport.lower.moments.groups import Groups, affordable_groups
from softeval.measures.transport.lower.moments.matchings import matching_floor
from softeval.measures.transport.lower.moments.search import affordable_directions, prove
from softeval.measures.transport.lower.picks import (
    Opponent,
    Picks,
    find_opponent,
    gathering_opponent,
)
from softeval.measures.transport.problem import Floors, Problem
from softeval.measures.transport.upper.coupling import first_costs
from softeval.measures.transport.upper.plans import Planner

# Each is a share of the work that is left when its turn comes.
_FOR_GROUPS, _FOR_D0, _FOR_OPPONENTS = 0.5, 0.35, 0.25
_DIRECTIONS_PER_CELL = 6
_LEAST_GAIN = 1e-4


def moment_floors(
    problem: Problem, grid: Grid, hints: list[Floats], budget: Budget, enough: Floors
) -> Floors:
    """The floors, which are 0 where the budget pays for none. Searches stop at ``enough``.

    ``hints`` are costs of pairs of labels that lead to good couplings, the last one for d0.
    """
    needs_d0 = min(problem.alphas) < 1 or not problem.is_ambiguous
    needs_d1 = max(problem.alphas) > 0 and problem.is_ambiguous
    n_directions = (needs_d0 + needs_d1) * _DIRECTIONS_PER_CELL * grid.n_cells
    groups = affordable_groups(problem, n_directions, budget.part(_FOR_GROUPS))
    if groups is None:
        return Floors(0.0, 0.0)

    def floor(opponent: Opponent, share: Budget, target: float) -> float:
        if isinstance(problem.base, Moves):
            return matching_floor(problem, grid, groups, opponent.picks, share)
        return problem.base.floor(_rand_floor(grid, groups, opponent, share, target))

    floors = Floors(0.0, 0.0)
    if needs_d0:
        picks = Picks.none(grid)
        table = picks.table(picks.descend(grid, groups.coarse, hints[-1][grid.labels], budget))
        # Under a ceiling near 0, the floor has little to add.
        worth = _FOR_D0 if enough.d0 > problem.tol / 4 else _FOR_D0 / 4
        share = budget.part(worth if needs_d1 else 1.0)
        floors = floors.raised(floor(Opponent(0, picks, table), share, enough.d0))
    if needs_d1:
        opponent = _best_opponent(problem, grid, groups.coarse, hints, budget.part(_FOR_OPPONENTS))
        floors = floors.raised(0.0, floor(opponent, budget, enough.d1))
    return floors


def _best_opponent(
    problem: Problem, grid: Grid, planner: Planner, hints: list[Floats], budget: Budget
) -> Opponent:
    sides, found = [side for side in (0, 1) if grid.has_choice(side)], []
    for done, side in enumerate(sides):
        share = budget.part(1 / (len(sides) - done))
        found.append(find_opponent(grid, side, planner, _starts(problem, grid, hints), share))
    best = max(found, key=lambda opponent: float(grid.distances(opponent.table)))
    if problem.has_one_coupling:
        return best
    starts = _starts(problem, grid, hints)
    plain = gathering_opponent(grid, best.side, planner, best.table, starts, budget)
    # The searched rule leaves many couplings tied, which costs its bound about 1/n more.
    return plain if grid.distances(plain.table) > grid.distances(best.table) - 1 / grid.n else best


def _starts(problem: Problem, grid: Grid, hints: list[Floats]) -> Iterator[Floats]:
    """Costs of cells to answer an opponent from: the hints, and then ever new matchings."""
    yield from (costs[grid.labels] for costs in hints)
    everyone = Planner.of(problem.first, problem.second)
    yield from (costs[grid.labels] for costs in first_costs(problem, everyone, 10**6))


def _rand_floor(
    grid: Grid, groups: Groups, opponent: Opponent, budget: Budget, enough: float
) -> float:
    """Solve with the usual directions, and again with cuts while they gain and the work lasts."""
    picks, best = opponent.picks, 0.0
    cuts = Cuts(picks, groups.coarse)

    def room() -> int:
        return affordable_directions(grid.n_cells, budget.left, 2, groups.planner.work)

    directions = grid.directions(opponent.table, room(), opponent.side)
    while True:
        sources = groups.moments([picks.mean_costs(row) for row in directions], budget)
        added = groups.pick_noise(picks, directions, grid.disagree @ opponent.table, budget)
        proof = prove(Program(grid.rand, directions, sources, added), budget, enough)
        has_gained, best = proof.mean > best + _LEAST_GAIN, max(best, proof.mean)
        if best >= enough or not has_gained or room() < len(directions) + grid.n_cells:
            return best
        new = cuts.find(directions, proof.tables, room() - len(directions), budget.part(0.25))
        if len(new) == 0:
            return best
        directions = np.vstack([directions, new])
