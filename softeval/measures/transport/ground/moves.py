"""The inner problems of the partition base against a hard clustering."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, ranges
from softeval.compute.assignment import best_matching
from softeval.measures.completions.cells import Cells
from softeval.measures.transport.ground.pooling import Pooled, pool
from softeval.measures.transport.problem import Effort
from softeval.measures.transport.sides import Rough, own_clusters

_LEAST_WORK = 5_000_000
_ROOT_WORK_PER_SQUARED_ENTRY = 1_500
_NODE_WORK_PER_ENTRY = 40_000
_MOST_ENTRIES = 5_000


def nearest(rough: Rough, labels: Ints) -> tuple[float, Ints]:
    """The least distance and its completion.

    A class is matched with one cluster, and keeps each of its objects that may join that cluster.
    """
    side, sets = rough
    n, classes = len(labels), own_clusters(labels)
    objects = np.repeat(np.arange(n), side.lengths[sets])
    choices = side.choices[ranges(side.starts[sets], side.lengths[sets])]
    clusters = own_clusters(choices)
    table = sparse.csr_array((np.ones(len(objects)), (clusters, classes[objects])))
    rows, columns = best_matching(table)
    partner = np.full(table.shape[1], -1)
    partner[columns] = rows
    is_kept = partner[classes[objects]] == clusters
    completion = rough.labels
    completion[objects[is_kept]] = choices[is_kept]
    return (n - int(is_kept.sum())) / n, completion


def farthest(rough: Rough, labels: Ints, effort: Effort) -> tuple[float, Ints | None]:
    """A bound on the greatest distance, and the best completion if the program gave one.

    The integer program runs where the work allows it, and otherwise its relaxation is rounded.
    """
    from scipy.optimize import milp

    n, classes = len(labels), own_clusters(labels)
    pooled = pool(rough, classes)
    n_entries = len(pooled.cells.entry_slot)
    if n_entries > _MOST_ENTRIES:
        return _bound_from_sure_objects(rough, classes), None
    is_integer = _ROOT_WORK_PER_SQUARED_ENTRY * n_entries**2 <= max(effort.work, _LEAST_WORK)
    nodes = min(1 + effort.work // (_NODE_WORK_PER_ENTRY * (n_entries + 10)), 2**30)
    result = milp(
        **_program(pooled, classes[rough.labels < 0]),
        integrality=int(is_integer),
        options={"node_limit": int(nodes), "mip_rel_gap": effort.slack},
    )
    if result.x is None or not (is_integer or result.success):
        return _bound_from_sure_objects(rough, classes), None
    # The margin covers the solver's tolerances.
    least_kept = math.ceil((result.mip_dual_bound if is_integer else result.fun) - 0.01)
    flow = _rounded(result.x[:n_entries], pooled.cells)
    return (n - max(least_kept, 1)) / n, pooled.completion(flow)


def program_work(n_entries: float) -> float:
    """The work of `farthest` before any branching."""
    return _LEAST_WORK + _NODE_WORK_PER_ENTRY * min(n_entries, _MOST_ENTRIES) / 4


def _program(pooled: Pooled, classes_with_outliers: Ints) -> dict[str, Any]:
    """Over flows, the least weight of the best matching.

    By duality that weight is the least sum of u and v with u[cluster] + v[class] >= T.
    """
    from scipy.optimize import Bounds, LinearConstraint

    cells = pooled.cells
    k, n_groups = cells.n_clusters, len(cells.group_weight)
    n_entries, n_slots = len(cells.entry_slot), len(cells.slot_cluster)
    entries, slots = np.arange(n_entries), np.arange(n_slots)
    slot_group = np.repeat(np.arange(n_groups), np.diff(cells.group_slots))
    rows = [cells.entry_slot, slots, slots, n_slots + cells.entry_cell]
    columns = [entries, n_entries + cells.slot_cluster, n_entries + k + slot_group, entries]
    signs = np.repeat([-1.0, 1, 1, 1], [len(part) for part in rows])
    shape = (n_slots + len(cells.size), n_entries + k + n_groups)
    constraint = LinearConstraint(
        sparse.csr_matrix((signs, (np.concatenate(rows), np.concatenate(columns))), shape=shape),
        np.concatenate([np.zeros(n_slots), cells.size]),
        np.concatenate([np.full(n_slots, np.inf), cells.size]),
    )
    least = np.zeros(shape[1])
    least[n_entries + k + 1 + classes_with_outliers] = 1  # a class can keep one outlier
    objective = np.arange(shape[1]) >= n_entries
    return {"c": objective, "bounds": Bounds(least, pooled.n), "constraints": constraint}


def _rounded(amounts: Floats, cells: Cells) -> Ints:
    """A whole flow near a fractional one. Rounding the running total keeps each cell's size."""
    ends = np.cumsum(cells.size)
    totals = np.rint(np.cumsum(np.maximum(amounts, 0)))
    totals = np.clip(totals, (ends - cells.size)[cells.entry_cell], ends[cells.entry_cell])
    totals[cells.cell_start[1:] - 1] = ends
    return np.asarray(np.diff(totals, prepend=0), dtype=np.int64)


def _bound_from_sure_objects(rough: Rough, classes: Ints) -> float:
    """Every completion keeps as many objects as the best matching of those without a choice."""
    is_sure = rough.side.lengths[rough.sets] == 1
    table = sparse.csr_array((is_sure.astype(np.float64), (own_clusters(rough.labels), classes)))
    return float(len(classes) - max(table[best_matching(table)].sum(), 1)) / len(classes)
