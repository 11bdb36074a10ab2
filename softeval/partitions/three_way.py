"""Three-way partitions (interval sets): a core and a fringe for each cluster."""

from typing import Any

import numpy as np

from softeval.arrays import Bools, append_column, column_sums, row_lengths
from softeval.errors import some, warn
from softeval.partitions.base import CredalPartition, StoredPartition, dense, register_kind
from softeval.partitions.checks.matrices import binary_pair


@register_kind("three_way")
class ThreeWayPartition(StoredPartition):
    """A core and a fringe for each cluster; an object in neither is an outlier.

    An object in exactly one fringe may or may not belong to that cluster. The credal form says
    so with one extra cluster, whose boundary all such objects share.

    Parameters
    ----------
    core, fringe
        Objects x clusters of 0/1, dense or sparse.
    ids, clusters
        Names of the objects and of the clusters.

    Examples
    --------
    >>> ThreeWayPartition([[1], [0]], [[0], [1]]).memberships()
    array([[1. , 0. ],
           [0.5, 0.5]])
    """

    def __init__(self, core: Any, fringe: Any, *, ids: Any = None, clusters: Any = None) -> None:
        cores, fringes = binary_pair({"core": core, "fringe": fringe}, ids, clusters)
        n_cores = row_lengths(cores.values)
        cores.refuse_rows(
            n_cores > 1,
            cores.values,
            "is in the cores of clusters {}; an object may be in one core (lower region) at most, "
            "so move it to their fringes",
        )
        fringes.refuse_rows(
            (n_cores == 1) & (row_lengths(fringes.values) > 0),
            fringes.values,
            "is in a core and also in the fringe of cluster {}; remove it from one",
        )
        empty = [cores.columns[i] for i in np.flatnonzero(column_sums(cores.values) == 0)]
        if empty:
            warn(f"the three-way partition has an empty core in cluster {some(empty)}")
        self._store(cores.ids, cores.columns, core=cores.values, fringe=fringes.values)

    @property
    def core(self) -> Bools:
        """The cores, objects x clusters."""
        return dense(self._rows["core"].astype(bool))

    @property
    def fringe(self) -> Bools:
        """The fringes, objects x clusters."""
        return dense(self._rows["fringe"].astype(bool))

    def to_credal(self) -> CredalPartition:
        sets = self._rows["core"] + self._rows["fringe"]
        in_one_fringe = row_lengths(self._rows["fringe"]) == 1
        if in_one_fringe.any():
            sets = append_column(sets, in_one_fringe.astype(np.float64))
        return CredalPartition._from_sets(sets, self._checked_ids, self.clusters)
