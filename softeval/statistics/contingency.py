"""Tables of sums over the objects, with a row for each column of one side and a column for each
of the other's. An object counts as much as its weight."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import (
    CACHE_ENTRIES,
    Floats,
    Sparse,
    blocks,
    compress,
    dense_if_full,
    on_pattern_of,
    row_blocks,
    row_lengths,
    row_products,
)
from softeval.errors import TooLargeError
from softeval.partitions.base import CredalPartition
from softeval.partitions.borrowed import BorrowedForm

MAX_TABLE_ENTRIES = 100_000_000
_BLOCK_ENTRIES = 1_000_000


def table_of_memberships(
    first: CredalPartition, second: CredalPartition, weights: Floats | None
) -> Sparse:
    """The `contingency` table of the two memberships views. Borrowed arrays are read in place."""
    n_cells = first.n_clusters * second.n_clusters
    factors: list[Any] = []
    for form in first, second:
        if isinstance(form, BorrowedForm) and n_cells <= form.loan.array.size:
            factors.append(form.loan.array)
            if (scales := form.loan.scales) is not None:
                weights = scales if weights is None else weights * scales
        else:
            factors.append(form.memberships_view)
    one, other = factors
    if not (sparse.issparse(one) and sparse.issparse(other)):
        return _product_by_blocks(one, other, weights)
    check_table_size(one, other)
    return contingency(one, other, weights)


def _product_by_blocks(first: Any, second: Any, weights: Floats | None) -> Sparse:
    """For at least one dense factor, of which only a block at a time is weighted or widened."""
    if sparse.issparse(second) or (not sparse.issparse(first) and first.shape[1] > second.shape[1]):
        return _product_by_blocks(second, first, weights).T.tocsr()
    table = np.zeros((first.shape[1], second.shape[1]))
    # Cutting a sparse matrix is slow, and adding a block's table must not outweigh its product.
    entries = max(_BLOCK_ENTRIES if sparse.issparse(first) else CACHE_ENTRIES, 8 * table.size)
    for rows in row_blocks(len(second), second.shape[1], entries):
        one, other = (factor[rows].astype(np.float64, copy=False) for factor in (first, second))
        table += weighted_rows(one, None if weights is None else weights[rows]).T @ other
    return compress(table)


def contingency(first: Sparse, second: Sparse, weights: Floats | None = None) -> Sparse:
    """The sparse table ``first.T @ second``."""
    if first.nnz > second.nnz:
        return contingency(second, first, weights).T.tocsr()
    # A dense factor is several times faster, if the table is no larger than the factors.
    is_small = first.shape[1] * second.shape[1] <= second.nnz
    full = dense_if_full(second) if is_small else None
    if full is not None and first.nnz == first.shape[0] * first.shape[1]:
        return _product_by_blocks(dense_if_full(first), full, weights)
    first = weighted_rows(first, weights)
    if full is not None:
        return compress(first.T @ full)
    if is_small and first.nnz == first.shape[0] and (row_lengths(first) == 1).all():
        lengths, width = row_lengths(second), second.shape[1]
        cells = np.repeat(first.indices.astype(np.int64) * width, lengths) + second.indices
        amounts = np.repeat(first.data, lengths) * second.data
        return compress(np.bincount(cells, amounts, first.shape[1] * width).reshape(-1, width))
    return (first.T @ second).tocsr()


def weighted_rows(matrix: Any, weights: Floats | None) -> Any:
    """Each row of a dense or a sparse matrix times its weight."""
    if weights is None:
        return matrix
    if isinstance(matrix, np.ndarray):
        return matrix * weights[:, None]
    data = matrix.data * np.repeat(weights, row_lengths(matrix))
    return on_pattern_of(matrix, data, matrix.shape[1])


def sizes_of_columns(matrix: Sparse, weights: Floats | None) -> Floats:
    """The weighted sum of each column."""
    sizes: Floats = matrix.T @ (np.ones(matrix.shape[0]) if weights is None else weights)
    return sizes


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


def sums_of_smaller(first: Sparse, second: Sparse, weights: Floats | None = None) -> Sparse:
    """For every two columns, the sum over the rows of the smaller entry."""
    first, second = weighted_rows(first, weights), weighted_rows(second, weights)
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
