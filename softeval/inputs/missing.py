"""Objects without a value: ``missing="any"`` puts them in any cluster, "apart" in their own."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Sparse, append_column, compress, entry_rows, one_hot, with_data
from softeval.errors import InputError, TooLargeError
from softeval.inputs.drafts import Draft
from softeval.inputs.labels import gap_marks
from softeval.partitions.base import MAX_DENSE_ENTRIES, Partition, StoredPartition
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import is_hashable
from softeval.partitions.credal import CredalPartition
from softeval.partitions.hard import HardPartition
from softeval.partitions.rough import RoughPartition

# Arguments that have a row for each object, as the data do.
SECOND_MATRICES = ("fringe", "lower")
# The choices of ``missing=`` under which an object may lack a value.
WITH_GAPS = ("any", "apart")
# The class that "apart" makes. As text it equals NaN, so ``ignore_label=nan`` finds it.
GAP_LABEL = "nan"
_KINDS_WITH_IGNORANCE = ("rough", "possibilistic", "three_way")


def rows_with_gaps(data: Any) -> Bools:
    """Which rows have a missing value."""
    import pandas as pd

    if sparse.issparse(data):
        return np.bincount(entry_rows(data)[np.isnan(data.data)], minlength=data.shape[0]) > 0
    return np.asarray(np.asarray(pd.isna(data)).any(axis=tuple(range(1, data.ndim))))


def plain_array(data: Any) -> Any:
    """An array, sparse or dense, that can be indexed by rows."""
    if sparse.issparse(data):
        return sparse.csr_array(data)
    is_array = hasattr(data, "ndim") and not hasattr(data, "iloc") and not hasattr(data, "mask")
    return data if is_array else as_array(data, "the partition")


def without_gaps(draft: Draft, outlier_label: Any) -> tuple[Draft, Bools]:
    """The draft with a complete row in place of each other one, and which rows those are."""
    data = plain_array(draft.data)
    others = {n: plain_array(draft.arguments[n]) for n in SECOND_MATRICES if n in draft.arguments}
    others = {name: matrix for name, matrix in others.items() if matrix.shape == data.shape}
    gaps = np.any([rows_with_gaps(matrix) for matrix in (data, *others.values())], axis=0)
    if not draft.is_literal:
        gaps |= _rows_with_marks(data, outlier_label)
    if gaps.all():
        raise InputError("every object has a missing value, so there are no clusters to be in")
    rows = np.where(gaps, np.argmin(gaps), np.arange(len(gaps)))
    filled = {name: matrix[rows] for name, matrix in others.items()}
    return draft._replace(data=data[rows]).given(**filled), gaps


def _rows_with_marks(data: Any, outlier_label: Any) -> Bools:
    """Which rows have a mark for a gap, such as ?, that the user does not give to outliers."""
    is_marked = np.zeros(data.shape[0], dtype=bool)
    if data.dtype.kind in "OU":
        rows = np.asarray(data, dtype=object).reshape(len(is_marked), -1)
        marks = set(gap_marks(set(filter(is_hashable, rows.ravel())))) - {outlier_label}
        is_marked[:] = [any(isinstance(c, str) and c in marks for c in row) for row in rows]
    return is_marked


def with_gaps_apart(partition: Partition, gaps: Bools) -> Partition:
    """These objects get a label of their own."""
    if not isinstance(partition, HardPartition):
        raise InputError(
            f"only gaps among labels can be set apart or ignored, and this is a {partition.kind} "
            'partition; use missing="any", and a sample_weight of 0 for those rows'
        )
    names = tuple(dict.fromkeys([*partition.clusters, GAP_LABEL]))
    codes = np.where(gaps, names.index(GAP_LABEL), partition.labels)
    return HardPartition._from_parts(partition._checked_ids, names, codes=codes)


def with_unknown(partition: Partition, gaps: Bools) -> Partition:
    """These objects get all their mass on the set of all clusters, in the narrowest kind."""
    ids, clusters = partition._checked_ids, partition.clusters
    if isinstance(partition, HardPartition):
        upper = one_hot(partition.labels, len(clusters))
        return RoughPartition(_everywhere(upper, gaps), ids=ids, clusters=clusters)
    if isinstance(partition, StoredPartition) and partition.kind in _KINDS_WITH_IGNORANCE:
        rows = partition._rows.items()
        filled = {name: (_cleared if name == "core" else _everywhere)(m, gaps) for name, m in rows}
        return partition._from_parts(ids, clusters, **filled)
    form = partition.to_credal()
    mass = append_column(_cleared(form.mass, gaps), gaps.astype(np.float64))
    focal = sparse.vstack([form.focal, compress(np.ones((1, form.n_clusters)))], format="csr")
    has_extra = form.n_real_clusters < form.n_clusters
    return CredalPartition(mass, focal, ids=ids, clusters=form.clusters, extra_cluster=has_extra)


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
