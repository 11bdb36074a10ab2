"""The inner problems of the partition base against a hard clustering."""

import math

import numpy as np
from scipy import sparse

from softeval.arrays import Ints, ranges
from softeval.measures.counting import best_matching
from softeval.measures.transport.pooling import pool
from softeval.measures.transport.problem import Effort
from softeval.measures.transport.sides import Rough, own_clusters

PROGRAM_WORK = 6_000_000
_WORK_PER_ENTRY_AND_NODE = 20_000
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
    """A bound on the greatest distance, and the best completion if the program gave one."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    n, classes = len(labels), own_clusters(labels)
    pooled = pool(rough, classes)
    cells = pooled.cells
    n_entries = len(cells.entry_slot)
    if n_entries > _MOST_ENTRIES:
        return _bound_from_sure_objects(rough, classes), None
    # The best matching weighs as much as the cheapest u, v with u[cluster] + v[class] >= T.
    k, n_classes, n_slots = cells.n_clusters, len(cells.group_weight), len(cells.slot_cluster)
    entries, slots = np.arange(n_entries), np.arange(n_slots)
    slot_class = np.repeat(np.arange(n_classes), np.diff(cells.group_slots))
    rows = [cells.entry_slot, slots, slots, n_slots + cells.entry_cell]
    columns = [entries, n_entries + cells.slot_cluster, n_entries + k + slot_class, entries]
    signs = np.repeat([-1.0, 1, 1, 1], [len(part) for part in rows])
    shape = (n_slots + len(cells.size), n_entries + k + n_classes)
    constraint = LinearConstraint(
        sparse.csr_matrix((signs, (np.concatenate(rows), np.concatenate(columns))), shape=shape),
        np.concatenate([np.zeros(n_slots), cells.size]),
        np.concatenate([np.full(n_slots, np.inf), cells.size]),
    )
    least = np.zeros(shape[1])
    least[n_entries + k + 1 + classes[rough.labels < 0]] = 1  # a class can keep one outlier
    nodes = min(1 + effort.work // (_WORK_PER_ENTRY_AND_NODE * n_entries), 2**30)
    result = milp(
        np.arange(shape[1]) >= n_entries,
        integrality=np.ones(shape[1]),
        bounds=Bounds(least, n),
        constraints=constraint,
        options={"node_limit": int(nodes), "mip_rel_gap": effort.slack},
    )
    flow = None if result.x is None else np.rint(result.x[:n_entries]).astype(np.int64)
    if flow is None or not np.array_equal(np.bincount(cells.entry_cell, flow), cells.size):
        return _bound_from_sure_objects(rough, classes), None
    return (n - math.ceil(max(result.mip_dual_bound - 0.01, 1))) / n, pooled.completion(flow)


def _bound_from_sure_objects(rough: Rough, classes: Ints) -> float:
    """Every completion keeps as many objects as the best matching of those without a choice."""
    is_sure = rough.side.lengths[rough.sets] == 1
    table = sparse.csr_array((is_sure.astype(np.float64), (own_clusters(rough.labels), classes)))
    return float(len(classes) - max(table[best_matching(table)].sum(), 1)) / len(classes)
