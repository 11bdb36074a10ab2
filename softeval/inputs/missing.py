"""Objects without a value, which ``missing="any"`` lets be in any cluster."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Sparse, append_column, compress, entry_rows, one_hot, with_data
from softeval.errors import InputError, TooLargeError
from softeval.inputs.drafts import Draft
from softeval.partitions.base import MAX_DENSE_ENTRIES, Partition
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.credal import CredalPartition
from softeval.partitions.hard import HardPartition
from softeval.partitions.possibilistic import PossibilisticPartition
from softeval.partitions.rough import RoughPartition
from softeval.partitions.three_way import ThreeWayPartition

# Arguments that have a row for each object, as the data do.
SECOND_MATRICES = ("fringe", "lower")


def rows_with_gaps(data: Any) -> Bools:
    """Which rows have a missing value."""
    import pandas as pd

    if sparse.issparse(data):
        matrix = sparse.csr_array(data)
        rows = entry_rows(matrix)[np.isnan(matrix.data)]
        return np.bincount(rows, minlength=matrix.shape[0]) > 0
    return np.asarray(np.asarray(pd.isna(data)).any(axis=tuple(range(1, data.ndim))))


def plain_array(data: Any) -> Any:
    """An array, sparse or dense, that can be indexed by rows."""
    is_array = hasattr(data, "ndim") and not hasattr(data, "iloc") and not hasattr(data, "mask")
    return data if is_array else as_array(data, "the partition")


def without_gaps(draft: Draft) -> tuple[Draft, Bools]:
    """The draft with a complete row in place of each other one, and which rows those are."""
    data = plain_array(draft.data)
    others = {n: plain_array(draft.arguments[n]) for n in SECOND_MATRICES if n in draft.arguments}
    others = {name: matrix for name, matrix in others.items() if matrix.shape == data.shape}
    gaps = np.any([rows_with_gaps(matrix) for matrix in (data, *others.values())], axis=0)
    if gaps.all():
        raise InputError("every object has a missing value, so there are no clusters to be in")
    rows = np.where(gaps, np.argmin(gaps), np.arange(len(gaps)))

    def filled(matrix: Any) -> Any:
        return (matrix.tocsr() if sparse.issparse(matrix) else matrix)[rows]

    return draft._replace(data=filled(data)).given(
        **{n: filled(m) for n, m in others.items()}
    ), gaps


def with_unknown(partition: Partition, gaps: Bools) -> Partition:
    """These objects get all their mass on the set of all clusters, in the narrowest kind."""
    names: dict[str, Any] = {"ids": partition._checked_ids, "clusters": partition.clusters}
    if isinstance(partition, HardPartition):
        upper = one_hot(partition.labels, partition.n_clusters)
        return RoughPartition(_everywhere(upper, gaps), **names)
    if isinstance(partition, RoughPartition):
        return RoughPartition(_everywhere(partition._rows["upper"], gaps), **names)
    if isinstance(partition, PossibilisticPartition):
        return PossibilisticPartition(np.where(gaps[:, None], 1.0, partition.degrees), **names)
    if isinstance(partition, ThreeWayPartition):
        core, fringe = partition._rows["core"], partition._rows["fringe"]
        parts = {"core": _cleared(core, gaps), "fringe": _everywhere(fringe, gaps)}
        return ThreeWayPartition._from_parts(partition._checked_ids, partition.clusters, **parts)
    form = partition.to_credal()
    mass = append_column(_cleared(form.mass, gaps), gaps.astype(np.float64))
    focal = sparse.vstack([form.focal, compress(np.ones((1, form.n_clusters)))], format="csr")
    return CredalPartition(mass, focal, ids=partition._checked_ids, clusters=form.clusters)


def _cleared(matrix: Sparse, gaps: Bools) -> Sparse:
    return with_data(matrix, matrix.data * ~gaps[entry_rows(matrix)])


def _everywhere(matrix: Sparse, gaps: Bools) -> Sparse:
    n_missing, width = int(gaps.sum()), matrix.shape[1]
    if n_missing * width > MAX_DENSE_ENTRIES:
        raise TooLargeError(
            f"{n_missing:,} objects in each of {width:,} clusters are over the limit of "
            f"{MAX_DENSE_ENTRIES:,} entries; drop the objects from both partitions"
        )
    return _cleared(matrix, gaps) + compress(gaps[:, None] * 1.0) @ compress(np.ones((1, width)))
