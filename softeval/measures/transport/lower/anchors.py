"""A lower bound on d1 from how differently the two sides look from a hard clustering.

For a metric base, the least and the greatest distance to a fixed clustering each change by no more
than the Hausdorff cost. So d1 is at least the difference of their expectations on the two sides.
"""

from dataclasses import replace

import numpy as np

from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground.expectation import Expectation
from softeval.measures.transport.problem import Answer, Problem
from softeval.measures.transport.sides import Side
from softeval.partitions.base import HardPartition

_ENDS = (0.0, 1.0)
_PILOT_DRAWS = 8
_PILOT_SHARE = 0.3
# One draw for each of the six pilots and the two bounds.
_LEAST_WORK_PER_OBJECT = 2000


def anchor_floor(
    problem: Problem, budget: Budget, risk: float, to_beat: float
) -> tuple[float, bool]:
    """The bound, which is 0 if a pilot finds none likely to be useful, and whether it is sampled.

    The pilot only picks the anchor; the bound comes from fresh draws.
    """
    sides, work = (problem.first, problem.second), budget.left
    if work < _LEAST_WORK_PER_OBJECT * problem.n:
        return 0.0, False
    one_cluster = HardPartition(np.zeros(problem.n, dtype=np.int64))
    problem = replace(problem, confidence=1 - risk)
    anchors = [
        Side(hard.to_credal())
        for hard in (one_cluster, *(side.form.harden("first") for side in sides))
    ]

    def estimates(anchor: Side, side: Side) -> list[float]:
        view = replace(problem, first=anchor, second=side, alphas=_ENDS, n_samples=None)
        share = _PILOT_SHARE * work / (2 * len(anchors))
        answer = Expectation(view, None, share, _PILOT_DRAWS).bound(_ENDS)
        return [bracket.value for bracket in answer.brackets]

    def bounds(anchor: Side, side: Side, alpha: float) -> Answer:
        # With one alpha, each of the two one-sided statements below gets half the risk.
        view = replace(problem, first=anchor, second=side, alphas=(alpha,))
        return Expectation(view, None, (1 - _PILOT_SHARE) * work / 2).bound((alpha,))

    # Axes: anchor, side, end.
    pilots = np.array([[estimates(anchor, side) for side in sides] for anchor in anchors])
    gaps = pilots[:, 0] - pilots[:, 1]
    anchor, end = np.unravel_index(np.argmax(np.abs(gaps)), gaps.shape)
    if abs(gaps[anchor, end]) <= to_beat:
        budget.spend(_PILOT_SHARE * work)
        return 0.0, False
    budget.spend(work)
    farther, nearer = (
        bounds(anchors[anchor], side, _ENDS[end])
        for side in (sides if gaps[anchor, end] > 0 else sides[::-1])
    )
    floor = farther.brackets[0].low - nearer.brackets[0].high
    return floor, farther.is_sampled or nearer.is_sampled
