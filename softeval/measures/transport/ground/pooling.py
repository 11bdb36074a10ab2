"""Pooling the objects of a rough clustering by their set and their class on the other side."""

from typing import NamedTuple

import numpy as np

from softeval.arrays import Ints, ranges
from softeval.measures.completions.cells import Cells, build_cells
from softeval.measures.transport.sides import Rough


class Pooled(NamedTuple):
    """Cells, their objects in order, and the number of all objects, the outliers included."""

    cells: Cells
    objects: Ints
    n: int

    def completion(self, flow: Ints) -> Ints:
        labels = np.full(self.n, -1, dtype=np.int64)
        labels[self.objects] = np.repeat(self.cells.slot_cluster[self.cells.entry_slot], flow)
        return labels


def pool(rough: Rough, classes: Ints) -> Pooled:
    """Make class j the group j + 1, of weight 2.

    The other side's outliers share no class: they form group 0, of weight 0, with a cell for each
    one that has a choice.
    """
    side, sets = rough
    objects = np.flatnonzero(rough.labels >= 0)
    keys = (classes[objects] + 1) * side.n_sets + sets[objects]
    order = np.argsort(keys, kind="stable")
    objects, keys = objects[order], keys[order]
    is_first = (keys < side.n_sets) & (side.lengths[sets[objects]] > 1)
    is_first[1:] |= keys[1:] != keys[:-1]
    is_first[:1] = True
    firsts = np.flatnonzero(is_first)
    groups, cell_sets = np.divmod(keys[firsts], side.n_sets)
    lengths = side.lengths[cell_sets]
    members = side.choices[ranges(side.starts[cell_sets], lengths)]
    weights = np.full(classes.max() + 2, 2)
    weights[0] = 0
    counts = np.diff(firsts, append=len(keys))
    cells = build_cells(counts, lengths, members, groups, weights, side.n_clusters)
    return Pooled(cells, objects, len(classes))
