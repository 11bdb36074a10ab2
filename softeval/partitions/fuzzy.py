"""Fuzzy partitions: memberships that sum to 1, perhaps with a noise cluster."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from softeval.arrays import Sparse, append_column, row_sums, scale_rows, widened
from softeval.errors import InputError, shown, some
from softeval.partitions.base import CredalPartition, Partition, StoredPartition, register_kind
from softeval.partitions.checks.matrices import Matrix, weight_matrix
from softeval.partitions.checks.row_sums import EXACT, sums_to_one, unit_rows
from softeval.partitions.ids import name_key
from softeval.partitions.masses import singletons_and_empty

_WAY_OUT = (
    'for possibility degrees use kind="possibilistic"; if the rest is noise use noise=True; '
    "to rescale the rows use normalize=True"
)


@register_kind("fuzzy")
class FuzzyPartition(StoredPartition):
    """Memberships that sum to 1 for each object.

    Parameters
    ----------
    memberships
        Objects x clusters, dense or sparse.
    noise
        True if what a row lacks of 1 is outlier mass, or the name of the column that holds it.
    ids, clusters
        Names of the objects and of the columns.
    normalize
        Rescale rows to sum to 1, however far from it they are.

    Examples
    --------
    >>> FuzzyPartition([[0.75, 0.25], [0.25, 0.25]], noise=True).memberships()
    array([[0.75, 0.25, 0.  ],
           [0.25, 0.25, 0.5 ]])
    """

    def __init__(
        self,
        memberships: Any,
        noise: Hashable = False,
        *,
        ids: Any = None,
        clusters: Any = None,
        normalize: bool = False,
    ) -> None:
        matrix = weight_matrix(memberships, "memberships", ids, clusters)
        names = matrix.columns
        if noise is None or isinstance(noise, bool | np.bool_):
            if noise and normalize:
                raise InputError("normalize=True would erase what noise=True keeps; choose one")
            if noise:
                weights = _with_remainder(matrix)
            else:
                weights = widened(unit_rows(matrix, normalize, _WAY_OUT), len(names) + 1)
        elif name_key(noise) not in (keys := list(map(name_key, names))):
            raise InputError(
                f"noise={shown(noise)} names no column ({some(names)}); "
                "name the noise column, or use noise=True for what each row lacks of 1"
            )
        else:
            column = keys.index(name_key(noise))
            others = [place for place in range(len(names)) if place != column]
            weights = unit_rows(matrix, normalize, _WAY_OUT)[:, [*others, column]]
            names = tuple(names[place] for place in others)
        self._store(matrix.ids, names, weights=weights)

    def to_credal(self) -> CredalPartition:
        mass, focal = self._rows["weights"], singletons_and_empty(self.n_clusters)
        return CredalPartition._from_masses(mass, focal, self._checked_ids, self.clusters)

    def normalized(self) -> Partition:
        conditioned = super().normalized()
        if conditioned is self:
            return self
        weights = widened(conditioned.memberships(sparse=True), self.n_clusters + 1)
        return FuzzyPartition._from_parts(self._checked_ids, self.clusters, weights=weights)


def _with_remainder(matrix: Matrix) -> Sparse:
    sums = row_sums(matrix.values)
    problem = ', more than 1; for possibility degrees use kind="possibilistic"'
    matrix.refuse_sums((sums > 1) & ~sums_to_one(matrix.values), sums, problem)
    weights = scale_rows(matrix.values, np.where(sums > 1 + EXACT, sums, 1.0))
    return append_column(weights, np.where(sums < 1 - EXACT, 1 - sums, 0.0))
