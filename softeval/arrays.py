"""Array types, and the sparse-matrix helpers that every layer shares."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array

# So many numbers fit the processor's cache.
CACHE_ENTRIES = 2**15


def from_lengths(data: NDArray[Any], columns: NDArray[Any], lengths: Ints, width: int) -> Sparse:
    """Build a sparse matrix from its entries in row order and the length of each row."""
    starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return sparse.csr_array((data, columns, starts), shape=(len(lengths), width))


def compress(dense: NDArray[Any]) -> Sparse:
    """Copy a dense matrix to a sparse one, several times faster than SciPy's constructor."""
    n, width = dense.shape
    stored = dense != 0
    count = np.count_nonzero(stored)
    if 4 * count <= 3 * dense.size:
        columns = np.broadcast_to(np.arange(width), dense.shape)[stored]
        return from_lengths(dense[stored], columns, stored.sum(axis=1), width)
    parts = dense.flatten(), np.tile(np.arange(width), n), np.arange(0, dense.size + 1, width)
    matrix = sparse.csr_array(parts, shape=dense.shape)
    matrix.has_canonical_format = True
    if count < dense.size:
        matrix.eliminate_zeros()
    return matrix


def dense_if_full(matrix: Sparse) -> Floats | None:
    """The dense matrix, not to be written to, if it is no larger than the sparse one."""
    n, width = matrix.shape
    if matrix.nnz == n * width and matrix.has_canonical_format:
        values: Floats = matrix.data.reshape(n, width)
        return values
    return matrix.toarray() if 2 * matrix.nnz >= n * width else None


def dot(first: Floats, second: Floats) -> float:
    """The dot product without BLAS, whose last digits change with its number of threads."""
    return float(np.einsum("i,i->", first, second))


def joint_codes(first: Ints, second: Ints) -> Ints:
    """One number for each pair of non-negative numbers."""
    codes: Ints = first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second
    return codes


def one_hot(columns: Ints, width: int) -> Sparse:
    """A 1 in each row at the given column; a negative column leaves the row empty."""
    used = columns >= 0
    if used.all():
        parts = np.ones(len(columns)), np.array(columns), np.arange(len(columns) + 1)
        return sparse.csr_array(parts, shape=(len(columns), width))
    return from_lengths(np.ones(used.sum()), columns[used], used.astype(np.int64), width)


def append_column(matrix: Sparse, column: NDArray[Any]) -> Sparse:
    """The matrix with one more column."""
    return sparse.hstack([matrix, compress(column[:, None])], format="csr")


def widened(matrix: Sparse, width: int) -> Sparse:
    """The matrix with empty columns added or cut off at this width, sharing its data."""
    return on_pattern_of(matrix, matrix.data, width)


def on_pattern_of(matrix: Sparse, data: NDArray[Any], width: int) -> Sparse:
    """These values at the places of the matrix's own. Nothing is copied."""
    result = sparse.csr_array((data, matrix.indices, matrix.indptr), shape=(matrix.shape[0], width))
    result.has_canonical_format = matrix.has_canonical_format
    return result


def row_lengths(matrix: Sparse) -> Ints:
    """The number of stored entries in each row."""
    return np.asarray(np.diff(matrix.indptr), dtype=np.int64)


def entry_rows(matrix: Sparse) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), row_lengths(matrix))


def entries_at(matrix: Sparse, rows: NDArray[Any], columns: NDArray[Any]) -> Floats:
    """The entry at each row and column, stored or not."""
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.zeros(0)


def row_sums(matrix: Sparse) -> Floats:
    """The sum of each row."""
    sums: Floats = matrix @ np.ones(matrix.shape[1])
    return sums


def row_squares(matrix: Sparse) -> Floats:
    """The sum of the squares in each row."""
    full = dense_if_full(matrix)
    return row_sums(matrix.power(2)) if full is None else np.einsum("ij,ij->i", full, full)


def row_maxima(matrix: Sparse) -> Floats:
    """The largest entry of each row of a non-negative matrix."""
    is_used = row_lengths(matrix) > 0
    largest = np.zeros(matrix.shape[0])
    largest[is_used] = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][is_used])
    return largest


def column_sums(matrix: Sparse) -> Floats:
    """The sum of each column."""
    return row_sums(matrix.T)


def with_data(matrix: Sparse, data: NDArray[Any]) -> Sparse:
    """A new matrix of the same pattern with other values, less those that are 0."""
    result = sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape, copy=True)
    result.eliminate_zeros()
    return result


def scale_rows(matrix: Sparse, divisors: NDArray[Any]) -> Sparse:
    """Divide each row by its own number."""
    return with_data(matrix, matrix.data / np.repeat(divisors, row_lengths(matrix)))


def segment_argmax(values: NDArray[Any], starts: Ints) -> Ints:
    """Where each non-empty segment of the values has its first largest one."""
    largest = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))
    places = np.where(values == largest, np.arange(len(values)), len(values))
    return np.minimum.reduceat(places, starts).astype(np.int64)


def row_argmax(matrix: Sparse) -> Ints:
    """Where in ``matrix.data`` each row has its first largest entry. No row may be empty."""
    return segment_argmax(matrix.data, matrix.indptr[:-1])


def blocks(costs: Ints, budget: int) -> list[slice]:
    """Cut the rows into runs whose costs add up to about the budget."""
    totals = np.cumsum(costs)
    cuts = np.unique(np.searchsorted(totals, np.arange(budget, totals[-1], budget)))
    return [slice(a, b) for a, b in pairwise([0, *cuts[cuts > 0].tolist(), len(costs)])]


def row_blocks(n_rows: int, width: int, entries: int = CACHE_ENTRIES) -> list[slice]:
    """Cut a dense matrix into runs of rows with about so many entries."""
    step = max(1, entries // max(width, 1))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate ``arange(start, start + length)`` over all starts."""
    offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.asarray(offsets + np.arange(len(offsets)), dtype=np.int64)


def distinct_sets(sets: Sparse) -> tuple[Sparse, Ints]:
    """The distinct rows of a 0/1 matrix, and for each row its place among them."""
    width = sets.shape[1]
    if width < 63:
        codes = sets.astype(np.int64) @ (np.int64(1) << np.arange(width, dtype=np.int64))
    else:
        codes = _row_codes(sets.sorted_indices())
    _, first, places = np.unique(codes, return_index=True, return_inverse=True)
    return sets[first].sorted_indices(), places.astype(np.int64)


def _row_codes(sets: Sparse) -> Ints:
    """Equal numbers for equal rows, without a dense row for each."""
    lengths = row_lengths(sets)
    codes = np.zeros(len(lengths), dtype=np.int64)
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        members = sets.indices[sets.indptr[rows, None] + np.arange(length)]
        keys = members.view(f"V{members.itemsize * length}") if length > 1 else members
        codes[rows] = codes.max() + 1 + np.unique(keys.ravel(), return_inverse=True)[1]
    return codes


def frozen(matrix: Sparse) -> Sparse:
    """Put a matrix that nobody else holds in canonical form, and make it read-only."""
    matrix.sum_duplicates()
    for part in (matrix.data, matrix.indices, matrix.indptr):
        part.flags.writeable = False
    return matrix


def layout(matrix: Sparse) -> tuple[Ints, Ints]:
    """Row starts and columns as writable int64 copies: a kernel compiles anew for other types."""
    return np.array(matrix.indptr, dtype=np.int64), np.array(matrix.indices, dtype=np.int64)


def range_products(
    first_starts: Ints, first_lengths: Ints, second_starts: Ints, second_lengths: Ints
) -> tuple[Ints, Ints, Ints]:
    """For each two ranges, all their pairs: the number of the ranges and a place in either."""
    sizes = first_lengths * second_lengths
    owners = np.repeat(np.arange(len(sizes)), sizes)
    left, right = np.divmod(ranges(np.zeros_like(sizes), sizes), second_lengths[owners])
    return owners, first_starts[owners] + left, second_starts[owners] + right


def row_products(first: Sparse, second: Sparse) -> tuple[Ints, Ints, Ints]:
    """Every pair of stored entries that share a row: the row and a place in either's data."""
    return range_products(first.indptr, row_lengths(first), second.indptr, row_lengths(second))
