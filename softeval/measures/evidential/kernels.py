"""Compiled costs between four-state masses, each given as (outlier, same, either)."""

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.measures.jit import kernel

State = tuple[float, float, float]
Operand = tuple[Floats, Floats, Ints, Ints, Floats, Floats]


@kernel
def _cost(p: State, q: State, alpha: float) -> float:
    """The optimal transport cost. Shared mass stays, and what is left costs 1 with two savings."""
    sign = 1.0 if p[2] >= q[2] else -1.0  # so that the first side has "either" to spare
    outlier, same, either = sign * (p[0] - q[0]), sign * (p[1] - q[1]), sign * (p[2] - q[2])
    different = -(outlier + same + either)
    moved = (abs(outlier) + abs(same) + abs(different) + either) / 2
    surplus = max(same, 0.0) + max(different, 0.0)
    deficit = max(-same, 0.0) + max(-different, 0.0)
    direct = min(either, deficit)
    through_either = min(surplus, deficit - direct, p[2], q[2])
    return max(moved - (1 - alpha) * direct - max(1 - 2 * alpha, 0.0) * through_either, 0.0)


@kernel
def state_costs(first: Floats, second: Floats, alpha: float) -> Floats:
    """The cost between each two rows."""
    costs = np.empty(len(first))
    for row in range(len(first)):
        p, q = first[row], second[row]
        costs[row] = _cost((p[0], p[1], p[2]), (q[0], q[1], q[2]), alpha)
    return costs


@kernel
def _fill_states(side: Operand, start: int, x: int, states: Floats) -> None:
    """The state of x with each y from x on."""
    equals, meets, starts, sets, masses, outlier = side
    equal, meet = equals[x - start], meets[x - start]
    for y in range(x, len(outlier)):
        same, plausible = 0.0, 0.0
        for entry in range(starts[y], starts[y + 1]):
            same += masses[entry] * equal[sets[entry]]
            plausible += masses[entry] * meet[sets[entry]]
        states[y, 0] = outlier[x] + outlier[y] - outlier[x] * outlier[y]
        states[y, 1], states[y, 2] = same, max(plausible - same, 0.0)


@kernel
def pair_costs(one: Operand, other: Operand, weights: Floats, start: int, alpha: float) -> float:
    """The summed cost of the pairs x < y whose x is in the operands' block."""
    n, total = len(weights), 0.0
    p, q = np.empty((n, 3)), np.empty((n, 3))
    for x in range(start, start + len(one[0])):
        _fill_states(one, start, x, p)
        _fill_states(other, start, x, q)
        row = 0.0
        for y in range(x, n):
            # Objects that were merged into x pair up among themselves too.
            partners = weights[y] if y > x else (weights[x] - 1) / 2
            row += partners * _cost((p[y, 0], p[y, 1], p[y, 2]), (q[y, 0], q[y, 1], q[y, 2]), alpha)
        total += weights[x] * row
    return total
