"""Searching for multipliers that prove a high bound."""

from bisect import bisect
from collections import deque
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.grid import Grid, n_labels
from softeval.measures.transport.lower.moments.certificate import Program, Quadratic, certified
from softeval.measures.transport.lower.moments.dual import Dual, Point, point_work
from softeval.measures.transport.problem import Problem

_MOST_CELLS, _MOST_SET_PAIRS = 100, 2**12
_MOST_DIRECTIONS = 1000
_STEPS_PER_STAGE = 50
_FEWEST_STAGES, _MOST_STAGES = 6, 12
# What the barrier costs the bound, in the first stage and in the last.
_FIRST_BARRIER, _LAST_BARRIER = 0.07, 2e-4
_STEPS_PER_CHECK = 6
_MEMORY = 5
_PATIENCE = 8
_WANTED_STEPS, _MORE_STEPS_PER_CELL = 200, 5
_LEAST_SLACK = 1e-3


class Proof(NamedTuple):
    """A function of the noise that never exceeds the objective, and a bound on its mean."""

    below: Quadratic
    mean: float
    # Tables that the program could not rule out: the mean table, weighted by each slack.
    tables: Floats


def affordable_grid(problem: Problem, work: float, n_sources: int) -> Grid | None:
    """The grid, if the clusters and focal sets are few enough for a program within this work."""
    first, second = problem.first, problem.second
    n_cells = n_labels(first) * n_labels(second)
    is_small = 1 < n_cells <= _MOST_CELLS and first.n_sets * second.n_sets <= _MOST_SET_PAIRS
    if is_small and affordable_directions(n_cells, work, n_sources) > n_cells:
        return Grid(first, second)
    return None


def affordable_directions(n_cells: int, work: float, n_sources: int, work_each: float = 0) -> int:
    """The most directions for which this much work pays for their own and for enough steps."""

    def total(count: int) -> float:
        rank = count // 2 * (n_sources - 1)
        n_steps = _WANTED_STEPS + _MORE_STEPS_PER_CELL * n_cells
        return count * work_each + n_steps * point_work(count + n_cells, n_cells, rank)

    return bisect(range(_MOST_DIRECTIONS), work, key=total)


def prove(program: Program, budget: Budget, enough: float) -> Proof:
    """The best proof found until the work is spent or its mean is ``enough``.

    Each stage climbs under a lower barrier than the last, and has its result checked.
    """
    dual, proofs = Dual(program), []
    n_steps = budget.left / dual.work
    n_stages = int(np.clip(n_steps / _STEPS_PER_STAGE, _FEWEST_STAGES, _MOST_STAGES))
    barriers = np.geomspace(_FIRST_BARRIER, _LAST_BARRIER, n_stages) / len(program.objective)
    multipliers = _start(program, dual)
    for stage, barrier in enumerate(barriers):
        share = budget.part(1 / (n_stages - stage))
        share.spend(_STEPS_PER_CHECK * dual.work)
        multipliers, point = _climb(dual, multipliers, barrier, share)
        below = certified(program, multipliers, point.guess)
        weighted = point.products[:, : len(program.objective)]
        weighted = weighted[weighted.sum(axis=1) > _LEAST_SLACK]
        tables = weighted / weighted.sum(axis=1, keepdims=True)
        proofs.append(Proof(below, below.least_mean(program), tables))
        if proofs[-1].mean >= enough or budget.left <= 0:
            break
    return max(proofs, key=lambda proof: proof.mean)


def _start(program: Program, dual: Dual) -> Floats:
    """Products of cells alone can take away all of F, and leave a convex remainder."""
    objective, size = program.objective, len(program.slacks)
    on_cells = objective - objective.min() + 0.3 * (1 - np.eye(len(objective)))
    multipliers, others = np.pad(on_cells, (0, size - len(objective))), 1e-3 / size
    while dual.at(multipliers + 2 * others, 1.0) is None:
        others /= 2
    return np.asarray(multipliers + others)


def _climb(dual: Dual, multipliers: Floats, barrier: float, budget: Budget) -> tuple[Floats, Point]:
    """L-BFGS on the square roots of the multipliers, which keeps them positive.

    SciPy's cannot step back from a point where the function is undefined, as this must.
    """
    point = dual.at(multipliers, barrier)
    assert point is not None
    roots, scales = np.sqrt(multipliers), _scales(multipliers, point)
    slope = -2 * roots * point.products
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    values = [point.value]
    step = 0.1 * scales * slope
    while budget.left > 0 and len(values) <= 4 * _STEPS_PER_STAGE:
        # Rounding makes steps lopsided, and the climb would then gain what no proof can keep.
        step = (step + step.T) / 2
        trial = np.square(roots + step)
        reached = dual.at(trial, barrier)
        budget.spend(dual.work if reached else dual.work / 4)
        promised = float(np.vdot(slope, step))
        if reached is None or not reached.value >= point.value + 1e-4 * promised:
            if not promised > 1e-14:
                break
            step = 0.4 * step
            continue
        multipliers, roots, point = trial, roots + step, reached
        slope, old_slope = -2 * roots * point.products, slope
        if (bend := float(np.vdot(step, old_slope - slope))) > 0:
            history.append((step, old_slope - slope, bend))
        step = _quasi_newton(slope, scales, history)
        values.append(point.value)
        if len(values) > _PATIENCE and point.value - values[-_PATIENCE] < 0.01 * barrier:
            break
    return multipliers, point


def _scales(multipliers: Floats, point: Point) -> Floats:
    """Roughly the inverse of the second derivative in each root."""
    squares = np.abs(point.products.diagonal())
    reach = point.leverage @ point.leverage.T
    bend = np.outer(squares, reach.diagonal())
    bend = np.maximum(bend + bend.T + 2 * point.products * reach, 0)
    least = 0.01 * np.sqrt(np.outer(squares, squares)) + 1e-14
    return np.asarray(1 / (4 * multipliers * bend + 2 * np.abs(point.products) + least))


def _quasi_newton(
    slope: Floats, scales: Floats, history: deque[tuple[Floats, Floats, float]]
) -> Floats:
    """The two-loop recursion, over past steps, their changes of slope and the product of both."""
    if not history:
        return 0.1 * scales * slope
    direction, amounts = slope.copy(), []
    for step, change, bend in reversed(history):
        amounts.append(np.vdot(step, direction) / bend)
        direction -= amounts[-1] * change
    _, change, bend = history[-1]
    direction *= scales * (bend / np.vdot(change, scales * change))
    for step, change, bend in history:
        direction += (amounts.pop() - np.vdot(change, direction) / bend) * step
    return direction
