"""Possibilistic partitions: degrees in [0, 1] with any sum."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, distinct_sets, from_lengths, row_lengths, with_data
from softeval.errors import TooLargeError
from softeval.partitions.base import Partition, StoredPartition, dense, register_kind
from softeval.partitions.checks.matrices import OVERSHOOT, weight_matrix
from softeval.partitions.credal import CredalPartition

MAX_CUT_ENTRIES = 1_000_000_000


@register_kind("possibilistic")
class PossibilisticPartition(StoredPartition):
    """Degrees of possibility in [0, 1], with any sum.

    Each level puts its gap to the next one on the clusters that reach it, so what the largest
    degree lacks of 1 is outlier mass.

    Parameters
    ----------
    degrees
        Objects x clusters.
    ids, clusters
        Names of the objects and of the clusters.

    Examples
    --------
    >>> PossibilisticPartition([[1.0, 0.5], [0.0, 0.25]]).memberships()
    array([[0.75, 0.25, 0.  ],
           [0.  , 0.25, 0.75]])
    """

    def __init__(self, degrees: Any, *, ids: Any = None, clusters: Any = None) -> None:
        matrix = weight_matrix(degrees, "degrees", ids, clusters)
        lengths = row_lengths(matrix.values)
        entries = int((lengths * (lengths + 1) // 2).sum())
        if entries > MAX_CUT_ENTRIES:
            raise TooLargeError(
                f"the nested sets of these degrees hold up to {entries:,} entries, over the limit "
                f"of {MAX_CUT_ENTRIES:,}; set negligible degrees to 0"
            )
        data = matrix.values.data
        matrix.refuse_entries(data > 1 + OVERSHOOT, "the most is 1; rescale them to [0, 1] first")
        self._store(matrix.ids, matrix.columns, degrees=with_data(matrix.values, data.clip(max=1)))

    @property
    def degrees(self) -> Floats:
        """Objects x clusters."""
        return dense(self._rows["degrees"])

    def to_credal(self) -> CredalPartition:
        degrees = self.degrees
        order = np.argsort(-degrees, axis=1, kind="stable")
        falling = np.take_along_axis(degrees, order, axis=1)
        gaps = -np.diff(falling, axis=1, prepend=1.0, append=0.0)
        tables, blocks = [], []
        # Sets of different sizes differ, so each size is made distinct on its own.
        for size in np.flatnonzero(gaps.any(axis=0)):
            has_mass = gaps[:, size] > 0
            members = order[has_mass, :size]
            lengths = np.full(len(members), size)
            cuts = from_lengths(np.ones(members.size), members.ravel(), lengths, self.n_clusters)
            table, places = distinct_sets(cuts)
            tables.append(table)
            rows = has_mass.astype(np.int64)
            blocks.append(from_lengths(gaps[has_mass, size], places, rows, table.shape[0]))
        mass, focal = sparse.hstack(blocks, format="csr"), sparse.vstack(tables, format="csr")
        return CredalPartition._from_masses(mass, focal, self._checked_ids, self.clusters)

    def normalized(self) -> Partition:
        if super().normalized() is self:
            return self
        degrees = self.degrees
        rescaled = degrees / degrees.max(axis=1, keepdims=True)
        return PossibilisticPartition(rescaled, ids=self._checked_ids, clusters=self.clusters)
