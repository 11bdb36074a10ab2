"""Objects without a value: ``missing="any"`` puts them in any cluster, "apart" in their own."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Sparse, append_column, compress, entry_rows, one_hot, with_data
from softeval.errors import InputError, TooLargeError
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.labels import gap_marks
from softeval.inputs.plain import plain_array
from softeval.partitions.base import (
    MAX_DENSE_ENTRIES,
    CredalPartition,
    HardPartition,
    Partition,
    StoredPartition,
)
from softeval.partitions.checks.names import is_hashable
from softeval.partitions.ids import name_key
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


def without_gaps(draft: Draft, choices: Choices) -> tuple[Draft, Bools]:
    """The draft in which a complete row stands in for each one with a gap, and which rows do."""
    draft = draft._replace(data=plain_array(draft.data))
    others = {n: plain_array(draft.arguments[n]) for n in SECOND_MATRICES if n in draft.arguments}
    others = {name: matrix for name, matrix in others.items() if matrix.shape == draft.data.shape}
    gaps = np.any([rows_with_gaps(matrix) for matrix in (draft.data, *others.values())], axis=0)
    if marks := _marks_in(draft, choices):
        gaps |= _rows_with_labels(draft, marks)
        draft = without_columns(draft, marks) if draft.has_labelled_columns else draft
    if gaps.all() and choices.missing == "apart" and draft.data.size == len(gaps):
        return draft._replace(data=np.full(len(gaps), GAP_LABEL)), gaps  # a batch may be all void
    if gaps.all():
        raise InputError("every object has a missing value, so there are no clusters to be in")
    rows = np.where(gaps, np.argmin(gaps), np.arange(len(gaps)))
    filled = {name: matrix[rows] for name, matrix in others.items()}
    return draft._replace(data=draft.data[rows]).given(**filled), gaps


def _marks_in(draft: Draft, choices: Choices) -> list[Hashable]:
    """The labels that mark a gap, such as ?, unless they are those of the outliers."""
    if draft.is_literal:
        return []
    if draft.has_labelled_columns:
        labels = set() if "focal" in draft.arguments else set(draft.arguments["clusters"])
    elif draft.data.dtype.kind in "OUS":
        labels = set(filter(is_hashable, np.asarray(draft.data, dtype=object).ravel()))
    else:
        return []
    named = (choices.label_of_outliers, draft.arguments.get("outlier_label"))
    taken = {name_key(label) for label in named if label is not None}
    return gap_marks([label for label in labels if name_key(label) not in taken])


def _rows_with_labels(draft: Draft, labels: list[Hashable]) -> Bools:
    data = draft.data
    if draft.has_labelled_columns:
        columns = [draft.arguments["clusters"].index(label) for label in labels]
        return np.bincount(data[:, columns].nonzero()[0], minlength=data.shape[0]) > 0
    rows = np.asarray(data, dtype=object).reshape(len(data), -1)
    return np.array([any(isinstance(c, str | bytes) and c in labels for c in row) for row in rows])


def without_columns(draft: Draft, labels: list[Any]) -> Draft:
    """A draft with a column for each label, less those of these labels."""
    names = draft.arguments["clusters"]
    kept = [place for place, name in enumerate(names) if name not in labels]
    return draft._replace(data=draft.data[:, kept]).given(clusters=[names[place] for place in kept])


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
    has_extra = form.has_extra_cluster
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
