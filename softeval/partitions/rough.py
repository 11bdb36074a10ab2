"""Rough partitions (orthopartitions): lower regions and shared boundaries."""

from typing import Any, Self

from softeval.arrays import Bools, row_lengths
from softeval.partitions.base import CredalPartition, StoredPartition, dense, register_kind
from softeval.partitions.checks.matrices import binary_matrix, binary_pair


@register_kind("rough")
class RoughPartition(StoredPartition):
    """Upper approximations: one cluster is a lower region, several a boundary, none an outlier.

    Parameters
    ----------
    upper
        Objects x clusters of 0/1, dense or sparse.
    ids, clusters
        Names of the objects and of the clusters.

    Examples
    --------
    >>> RoughPartition([[1, 0], [1, 1]]).lower
    array([[ True, False],
           [False, False]])
    """

    def __init__(self, upper: Any, *, ids: Any = None, clusters: Any = None) -> None:
        matrix = binary_matrix(upper, "upper", ids, clusters)
        self._store(matrix.ids, matrix.columns, upper=matrix.values)

    @classmethod
    def from_approximations(
        cls, lower: Any, upper: Any, *, ids: Any = None, clusters: Any = None
    ) -> Self:
        """Build from both approximations, each objects x clusters of 0/1, and check they agree."""
        inner, outer = binary_pair({"lower": lower, "upper": upper}, ids, clusters)
        n_lower, n_upper = row_lengths(inner.values), row_lengths(outer.values)
        inner.refuse_rows(
            n_lower > 1,
            inner.values,
            "is in the lower regions of clusters {}; an object may be in one at most, "
            "so leave it in their upper approximations only",
        )
        outside = inner.values > outer.values
        inner.refuse_rows(
            row_lengths(outside) > 0,
            outside,
            "is in the lower region of cluster {} but not in its upper approximation; "
            "upper must hold the lower region as well as the boundary",
        )
        outer.refuse_rows(
            (n_lower == 1) & (n_upper > 1),
            outer.values > inner.values,
            "is in a lower region and also in the boundary of cluster {}; remove it from one",
        )
        outer.refuse_rows(
            (n_lower == 0) & (n_upper == 1),
            outer.values,
            "is in the boundary of cluster {} alone, which a rough partition forbids; "
            'use ThreeWayPartition (kind="three_way")',
        )
        return cls._from_parts(outer.ids, outer.columns, upper=outer.values)

    @property
    def upper(self) -> Bools:
        """The upper approximations, objects x clusters."""
        return dense(self._rows["upper"].astype(bool))

    @property
    def lower(self) -> Bools:
        """The lower approximations, objects x clusters."""
        lower: Bools = self.upper & (row_lengths(self._rows["upper"]) == 1)[:, None]
        return lower

    def to_credal(self) -> CredalPartition:
        return CredalPartition._from_sets(self._rows["upper"], self._checked_ids, self.clusters)
