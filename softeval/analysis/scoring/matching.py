"""Which candidate cluster goes with which reference class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    column_sums,
    entries_at,
    row_argmax,
    row_lengths,
    row_sums,
)
from softeval.compute.assignment import best_matching
from softeval.partitions.base import CredalPartition

if TYPE_CHECKING:
    import pandas as pd

_NOBODY = -1


def matches(table: Sparse, reference: CredalPartition, candidate: CredalPartition) -> pd.DataFrame:
    """The table of `Explanation.clusters`, from the soft contingency table."""
    import pandas as pd

    classes, clusters = _one_to_one(table, reference, candidate)
    spare_classes = np.setdiff1d(np.arange(table.shape[0]), classes)
    spare_clusters = np.setdiff1d(np.arange(table.shape[1]), clusters)
    counts = len(classes), len(spare_clusters), len(spare_classes)
    rows = np.concatenate([classes, _largest(table.T.tocsr())[spare_clusters], spare_classes])
    columns = np.concatenate([clusters, spare_clusters, _largest(table)[spare_classes]])
    overlaps = np.where(
        (rows == _NOBODY) | (columns == _NOBODY), 0.0, entries_at(table, rows, columns)
    )

    def share_of(sizes: Floats) -> Any:
        return np.divide(overlaps, sizes, out=np.zeros(len(sizes)), where=overlaps > 0)

    return pd.DataFrame(
        {
            "candidate": _named(columns, candidate),
            "reference": _named(rows, reference),
            "match": np.repeat(["one-to-one", "leftover cluster", "leftover class"], counts),
            "overlap": overlaps,
            "precision": share_of(column_sums(table)[columns]),
            "recall": share_of(row_sums(table)[rows]),
        }
    )


def _one_to_one(
    table: Sparse, reference: CredalPartition, candidate: CredalPartition
) -> tuple[Ints, Ints]:
    """Only the users' own clusters are matched, and noise with noise. A pair must overlap."""
    rows, columns = best_matching(
        table[: reference.n_real_clusters][:, : candidate.n_real_clusters]
    )
    if reference.outlier_mass.any() and candidate.outlier_mass.any():
        rows, columns = np.append(rows, table.shape[0] - 1), np.append(columns, table.shape[1] - 1)
    order = np.argsort(columns)
    order = order[entries_at(table, rows[order], columns[order]) > 0]
    return rows[order], columns[order]


def _largest(table: Sparse) -> Ints:
    """The column of each row's largest entry."""
    used = np.flatnonzero(row_lengths(table))
    columns, rows = np.full(table.shape[0], _NOBODY), table[used].sorted_indices()
    columns[used] = rows.indices[row_argmax(rows)]
    return columns


def _named(places: Ints, partition: CredalPartition) -> pd.Series[Any]:
    """As objects, so that a None beside them does not turn whole numbers into floats."""
    import pandas as pd

    names = partition._view_names
    return pd.Series([None if i == _NOBODY else names[i] for i in places.tolist()], dtype=object)
