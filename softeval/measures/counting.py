"""Counting helpers that several families share."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, row_lengths
from softeval.errors import TooLargeError
from softeval.partitions.credal import CredalPartition

MAX_DENSE_ASSIGNMENT = 100_000_000
_SMALL_ASSIGNMENT = 1_000_000


def pairs_among(sizes: Any) -> Any:
    """The number of unordered pairs in groups of these sizes."""
    return sizes * (sizes - 1) // 2


def clip_unit(value: float) -> float:
    """Remove what rounding has put outside [0, 1]."""
    return float(min(max(value, 0.0), 1.0))


def joint_codes(first: Ints, second: Ints) -> Ints:
    """One number for each pair of non-negative numbers."""
    codes: Ints = first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second
    return codes


def distinct_objects(first: Sparse, second: Sparse) -> tuple[Ints, Floats]:
    """Objects to visit and how many each stands for, given two matrices of masses.

    Where both sides are certain, objects with the same two sets are merged.
    """
    n = first.shape[0]
    if first.nnz > n or second.nnz > n:
        return np.arange(n), np.ones(n)
    codes = joint_codes(first.indices, second.indices)
    _, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    return rows, counts.astype(np.float64)


def contingency(first: Sparse, second: Sparse) -> Sparse:
    """The sparse table ``first.T @ second``."""
    return (first.T @ second).tocsr()


def singleton_masses(form: CredalPartition) -> Sparse:
    """Objects x clusters: the mass on each cluster alone."""
    alone = np.flatnonzero(row_lengths(form.focal) == 1)
    return form.mass[:, alone] @ form.focal[alone]


def best_matching(gains: Sparse) -> tuple[Ints, Ints]:
    """Rows and columns of a one-to-one matching of greatest gain.

    Pairs of gain 0 may be left out. With negative gains, the smaller side is matched in full.
    """
    from scipy import optimize, sparse
    from scipy.sparse import csgraph

    n_rows, n_columns = gains.shape
    size = n_rows * n_columns
    if size <= _SMALL_ASSIGNMENT or (gains.data < -1e-12).any():
        if size > MAX_DENSE_ASSIGNMENT:
            raise TooLargeError(
                f"matching {n_rows:,} with {n_columns:,} clusters is over the limit of "
                f"{MAX_DENSE_ASSIGNMENT:,} pairs of clusters; use a Rand index"
            )
        rows, columns = optimize.linear_sum_assignment(gains.toarray(), maximize=True)
        return rows, columns
    # The sparse solver matches every row and takes no zeros, so each row gets a spare column
    # and every gain is raised by 1.
    raised = gains.astype(np.float64)
    raised.data += 1
    padded = sparse.hstack([raised, sparse.identity(n_rows)], format="csr")
    padded = sparse.csr_matrix((padded.data, padded.indices, padded.indptr), shape=padded.shape)
    rows, columns = csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    return rows[columns < n_columns], columns[columns < n_columns]
