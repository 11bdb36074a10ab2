"""One tiny transport problem for each object: a POT call for each would take minutes."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jit import helper, kernel_unless

Masses = tuple[Ints, Ints, Floats]

_FEW_ENTRIES = 2000


@helper
def _shortest_paths(costs: Floats, supply: Floats, demand: Floats, plan: Floats, v: Floats) -> None:
    """Ship each row's supply along shortest paths; ``v`` becomes the columns' potentials."""
    p, q = costs.shape
    u, distance, row_distance = np.zeros(p), np.empty(q), np.empty(p)
    from_row, from_column = np.empty(q, np.int64), np.empty(p, np.int64)
    is_done = np.empty(q, np.bool_)
    for source in range(p):
        for _ in range(8 * (p + q)):  # a guard against cycling on rounding noise
            if supply[source] <= 0:
                break
            for j in range(q):
                distance[j], from_row[j], is_done[j] = (
                    costs[source, j] - u[source] - v[j],
                    source,
                    False,
                )
            for i in range(p):
                from_column[i] = -1
            from_column[source], row_distance[source] = q, 0.0
            while True:
                end = -1
                for j in range(q):
                    if not is_done[j] and (end < 0 or distance[j] < distance[end]):
                        end = j
                if end < 0:
                    return
                if demand[end] > 0:
                    break
                is_done[end] = True
                for i in range(p):
                    if from_column[i] < 0 and plan[i, end] > 0:
                        from_column[i], row_distance[i] = end, distance[end]
                        for j in range(q):
                            through = distance[end] + costs[i, j] - u[i] - v[j]
                            if not is_done[j] and through < distance[j]:
                                distance[j], from_row[j] = through, i
            for i in range(p):
                if from_column[i] >= 0:
                    u[i] += distance[end] - row_distance[i]
            for j in range(q):
                if is_done[j]:
                    v[j] -= distance[end] - distance[j]
            amount, i = min(supply[source], demand[end]), from_row[end]
            while i != source:
                amount, i = min(amount, plan[i, from_column[i]]), from_row[from_column[i]]
            i = from_row[end]
            plan[i, end] += amount
            while i != source:
                j = from_column[i]
                plan[i, j] -= amount
                i = from_row[j]
                plan[i, j] += amount
            supply[source] -= amount
            demand[end] -= amount


@helper
def _ship_greedily(costs: Floats, supply: Floats, demand: Floats, plan: Floats) -> None:
    """Let the rows take turns at their cheapest open column until nothing is left."""
    p, q = costs.shape
    has_shipped = True
    while has_shipped:
        has_shipped = False
        for i in range(p):
            best = -1
            for j in range(q if supply[i] > 0 else 0):
                if demand[j] > 0 and (best < 0 or costs[i, j] < costs[i, best]):
                    best = j
            if best >= 0:
                amount, has_shipped = min(supply[i], demand[best]), True
                plan[i, best] += amount
                supply[i] -= amount
                demand[best] -= amount


def _is_small(
    first: Masses, second: Masses, costs: Floats, n_optimal: int, plans: Floats, *_: Any
) -> bool:
    return len(plans) <= _FEW_ENTRIES


@kernel_unless(_is_small)
def plan_each(
    first: Masses,
    second: Masses,
    costs: Floats,
    n_optimal: int,
    plans: Floats,
    u: Floats,
    v: Floats,
) -> None:
    """Write each object's plan, row by row, and a potential for each mass. All must hold zeros.

    The first ``n_optimal`` plans are optimal and the rest greedy. Either way, two potentials never
    add up to more than their cost.
    """
    (starts, sets, masses), (other_starts, other_sets, other_masses) = first, second
    offset = 0
    for x in range(len(starts) - 1):
        a, b = starts[x], other_starts[x]
        p, q = starts[x + 1] - a, other_starts[x + 1] - b
        own = np.empty((p, q))
        for i in range(p):
            for j in range(q):
                own[i, j] = costs[sets[a + i], other_sets[b + j]]
        supply, demand = masses[a : a + p].copy(), other_masses[b : b + q].copy()
        plan = plans[offset : offset + p * q].reshape(p, q)
        if x < n_optimal:
            _shortest_paths(own, supply, demand, plan, v[b : b + q])
        _ship_greedily(own, supply, demand, plan)
        for i in range(p):
            least = np.inf
            for j in range(q):
                least = min(least, own[i, j] - v[b + j])
            u[a + i] = least
        offset += p * q
