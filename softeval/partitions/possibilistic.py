"""Possibilistic partitions: degrees in [0, 1] with any sum."""

from typing import Any

from softeval.arrays import Floats, with_data
from softeval.partitions.base import (
    CredalPartition,
    Partition,
    StoredPartition,
    dense,
    register_kind,
)
from softeval.partitions.checks.matrices import OVERSHOOT, weight_matrix
from softeval.partitions.nested import NestedForm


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
        data = matrix.values.data
        matrix.refuse_entries(data > 1 + OVERSHOOT, "the most is 1; rescale them to [0, 1] first")
        self._store(matrix.ids, matrix.columns, degrees=with_data(matrix.values, data.clip(max=1)))

    @property
    def degrees(self) -> Floats:
        """Objects x clusters."""
        return dense(self._rows["degrees"])

    def to_credal(self) -> CredalPartition:
        return NestedForm._from_parts(self._checked_ids, self.clusters, **self._rows)

    def normalized(self) -> Partition:
        if (form := super().normalized()) is self:
            return self
        degrees = form.plausibility(sparse=True)
        return PossibilisticPartition(degrees, ids=self._checked_ids, clusters=self.clusters)
