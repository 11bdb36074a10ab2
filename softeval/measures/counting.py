"""Counting helpers that several families share."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Ints,
    Sparse,
    blocks,
    column_sums,
    compress,
    dense_if_full,
    dot,
    row_lengths,
    row_products,
    row_squares,
)
from softeval.compute.sparse_matching import sparse_matching
from softeval.errors import TooLargeError
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition
from softeval.statistics.contingency import contingency

MAX_DENSE_ASSIGNMENT = 100_000_000
MAX_TABLE_ENTRIES = 100_000_000
_SMALL_ASSIGNMENT = 1_000_000
_BLOCK_ENTRIES = 1_000_000


def pairs_among(sizes: Any) -> Any:
    """The number of unordered pairs in groups of these sizes."""
    return sizes * (sizes - 1) // 2


def equal_pairs(codes: Ints) -> int:
    """The number of unordered pairs with the same code."""
    are_few = codes.max(initial=0) < 4 * len(codes)
    sizes = np.bincount(codes) if are_few else np.unique(codes, return_counts=True)[1]
    return int(pairs_among(sizes).sum())


def in_use(view: Sparse, form: CredalPartition) -> tuple[Sparse, Ints]:
    """A view's real clusters that are not empty, and their places in it."""
    used = np.flatnonzero(column_sums(view)[: form.n_real_clusters])
    return (view if len(used) == view.shape[1] else view[:, used]), used


def clip_unit(value: float) -> float:
    """Remove what rounding has put outside [0, 1]."""
    return float(min(max(value, 0.0), 1.0))


def joint_codes(first: Ints, second: Ints) -> Ints:
    """One number for each pair of non-negative numbers."""
    codes: Ints = first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second
    return codes


def check_table_size(first: Sparse, second: Sparse) -> None:
    """Refuse a `contingency` table that may not fit in memory."""
    rows, columns = first.shape[1], second.shape[1]
    if rows * columns > MAX_TABLE_ENTRIES:
        entries = min(rows * columns, int(row_lengths(first) @ row_lengths(second)))
        if entries > MAX_TABLE_ENTRIES:
            raise TooLargeError(
                f"the table of {rows:,} against {columns:,} clusters has up to {entries:,} "
                f"entries, over the limit of {MAX_TABLE_ENTRIES:,}; drop the objects that are in "
                'very many clusters, or use region="hardened"'
            )


@shared
def soft_table(reference: CredalPartition, candidate: CredalPartition) -> Sparse:
    """The contingency table of the two memberships views."""
    return contingency(reference.memberships_view, candidate.memberships_view)


def sums_of_smaller(first: Sparse, second: Sparse) -> Sparse:
    """For every two columns, the sum over the rows of the smaller entry."""
    shape = first.shape[1], second.shape[1]
    one, other = dense_if_full(first), dense_if_full(second)
    if one is not None and other is not None:
        step = max(1, _BLOCK_ENTRIES // (shape[0] * shape[1]))
        table = np.zeros(shape)
        for start in range(0, len(one), step):
            rows = slice(start, start + step)
            table += np.minimum(one[rows, :, None], other[rows, None, :]).sum(axis=0)
        return compress(table)
    sums = sparse.csr_array(shape)
    for rows in blocks(row_lengths(first) * row_lengths(second), _BLOCK_ENTRIES):
        ones, others = first[rows], second[rows]
        _, left, right = row_products(ones, others)
        smaller = np.minimum(ones.data[left], others.data[right])
        sums += sparse.csr_array((smaller, (ones.indices[left], others.indices[right])), shape)
    return sums


def products_over_pairs(first: Sparse, second: Sparse) -> float:
    """The sum over pairs of the dot product of their rows in one matrix times that in the other."""
    table = contingency(first, second).data
    return (dot(table, table) - dot(row_squares(first), row_squares(second))) / 2


def best_matching(gains: Sparse) -> tuple[Ints, Ints]:
    """Rows and columns of a one-to-one matching of greatest gain.

    Pairs of gain 0 may be left out. With negative gains, the smaller side is matched in full.
    """
    from scipy import optimize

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
    return sparse_matching(gains)
