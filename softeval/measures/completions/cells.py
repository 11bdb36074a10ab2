"""Objects pooled into cells, laid out for the compiled searches."""

from typing import Any, NamedTuple

import numpy as np

from softeval.arrays import Ints


class Cells(NamedTuple):
    """Cells of interchangeable objects, in groups.

    A cell has an entry for each cluster that its objects may join. A slot is a cluster within one
    group; its load T is the number of the group's objects in that cluster. A flow gives each
    entry a number of objects.
    """

    size: Ints
    cell_start: Ints
    entry_cell: Ints
    entry_slot: Ints
    slot_cluster: Ints
    slot_start: Ints
    slot_entries: Ints
    group_cells: Ints
    group_slots: Ints
    group_weight: Ints
    n_clusters: int


def build_cells(
    counts: Ints, lengths: Ints, members: Ints, groups: Ints, weights: Ints, n_clusters: int
) -> Cells:
    """Lay out cells, given in the order of their groups, with their clusters in ``members``."""
    entry_cell = np.repeat(np.arange(len(counts)), lengths)
    slots, entry_slot = np.unique(groups[entry_cell] * n_clusters + members, return_inverse=True)
    every_group = np.arange(len(weights) + 1)
    arrays = (
        counts,
        _starts(lengths),
        entry_cell,
        entry_slot,
        slots % n_clusters,
        _starts(np.bincount(entry_slot)),
        np.argsort(entry_slot, kind="stable"),
        np.searchsorted(groups, every_group),
        np.searchsorted(slots // n_clusters, every_group),
        weights,
    )
    return Cells._make([*(np.array(array, dtype=np.int64) for array in arrays), int(n_clusters)])


def is_small(cells: Cells, *_: Any) -> bool:
    """Whether a search will be short even in plain Python."""
    return cells.n_clusters <= 6 and len(cells.entry_slot) <= 100 and cells.size.sum() <= 1000


def _starts(lengths: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths)])
