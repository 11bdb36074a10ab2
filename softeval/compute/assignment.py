"""The one-to-one matching of greatest gain, also for tables too large to make dense."""

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Ints, Sparse, entry_rows, layout, row_maxima
from softeval.compute.matching_kernel import add_rows
from softeval.errors import TooLargeError

MAX_DENSE_ASSIGNMENT = 100_000_000
_SMALL_ASSIGNMENT = 1_000_000


def best_matching(gains: Sparse) -> tuple[Ints, Ints]:
    """Rows and columns of a one-to-one matching of greatest gain.

    Pairs of gain 0 may be left out. With negative gains, the smaller side is matched in full.
    """
    from scipy import optimize

    n_rows, n_columns = gains.shape
    size = n_rows * n_columns
    rounding = 1e-12 * min(gains.data.max(initial=0), 1)
    if size <= _SMALL_ASSIGNMENT or (gains.data < -rounding).any():
        if size > MAX_DENSE_ASSIGNMENT:
            raise TooLargeError(
                f"matching {n_rows:,} with {n_columns:,} clusters is over the limit of "
                f"{MAX_DENSE_ASSIGNMENT:,} pairs of clusters; use a Rand index"
            )
        rows, columns = optimize.linear_sum_assignment(gains.toarray(), maximize=True)
        return rows, columns
    return sparse_matching(gains)


def sparse_matching(gains: Sparse) -> tuple[Ints, Ints]:
    """Rows and columns of the matching. No gain may be negative."""
    profit, price = np.maximum(row_maxima(gains), 0), np.zeros(gains.shape[1])
    rows, columns = _most_first_choices(gains, gains.data == profit[entry_rows(gains)])
    partner, owner = (np.full(count, -1, dtype=np.int64) for count in gains.shape)
    partner[rows], owner[columns] = columns, rows
    waiting = np.flatnonzero((partner < 0) & (profit > 0))
    if len(waiting):
        table = *layout(gains), np.array(gains.data, dtype=np.float64)
        # In pieces, between which Ctrl-C is noticed.
        for piece in np.array_split(waiting, min(len(waiting), 100)):
            add_rows(*table, piece, partner, owner, profit, price)
    rows = np.flatnonzero(partner >= 0)
    return rows, partner[rows]


def _most_first_choices(gains: Sparse, is_first_choice: Bools) -> tuple[Ints, Ints]:
    """Give as many rows as possible a column of their largest gain, by a maximum flow.

    Tables of counts are full of ties, which a flow settles much faster than one row at a time.
    """
    from scipy.sparse import csgraph

    n_rows, n_columns = gains.shape
    source, sink = n_rows + n_columns, n_rows + n_columns + 1
    tails = np.full(n_rows, source), entry_rows(gains)[is_first_choice], np.arange(n_rows, source)
    heads = np.arange(n_rows), n_rows + gains.indices[is_first_choice], np.full(n_columns, sink)
    edges = np.concatenate(tails).astype(np.int32), np.concatenate(heads).astype(np.int32)
    capacities = np.ones(len(edges[0]), dtype=np.int32)
    network = sparse.csr_matrix((capacities, edges), shape=(sink + 1, sink + 1))
    flow = csgraph.maximum_flow(network, source, sink, method="dinic").flow
    rows, columns = flow[:n_rows, n_rows:source].nonzero()
    return rows, columns
