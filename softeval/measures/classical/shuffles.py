"""What a table of counts holds on average, over all shuffles of the objects."""

import numpy as np

from softeval.arrays import Floats, Ints, blocks, dot
from softeval.statistics.pair_sums import others

_BLOCK_ENTRIES = 1_000_000
# The counts of a cell that are left out have a probability below 2 exp(-_TAIL).
_TAIL = 50
# Past this mean count, the next term of the expansion adds under 1e-12 of either entropy.
_LARGE_MEAN = 1e6


def expected_logs(row_totals: Floats, column_totals: Floats, about_means: bool) -> float:
    """The mean of the sum over the cells of ``count * log(count)``.

    With ``about_means`` it is that of ``count * log(count / its mean)``, the mutual information.

    A cell's count is hypergeometric. Cells with the same totals are alike, and n objects have at
    most sqrt(2n) different totals a side, however many clusters there are.
    """
    n = row_totals.sum()
    rows, columns = _distinct(row_totals), _distinct(column_totals)
    a, not_a, n_rows = np.repeat(rows, columns.shape[1], axis=1)
    b, not_b, n_columns = np.tile(columns, rows.shape[1])
    means = a * b / n
    # Half the variance over the mean is the first term of the expansion about a large mean.
    logs = not_a * not_b / (2 * n * (n - 1)) + (0 if about_means else means * np.log(means))
    # The count of the opposite corner of the 2 x 2 table is this, plus the cell's own.
    corner = np.where(a > b, not_a - b, not_b - a)
    small = np.flatnonzero(means <= _LARGE_MEAN)
    logs[small] = _count_by_count(a[small], b[small], corner[small], means[small], about_means)
    return dot(n_rows * n_columns, logs)


def _distinct(totals: Floats) -> Floats:
    """In three rows: each distinct total, the sum of all the others, and how often it occurs."""
    values, firsts, counts = np.unique(totals, return_index=True, return_counts=True)
    return np.array([values, others(totals)[firsts], counts])


def _count_by_count(
    a: Floats, b: Floats, corner: Floats, means: Floats, about_means: bool
) -> Floats:
    """Each cell's mean, from the odds of each count against the one before."""
    from scipy.special import xlog1py, xlogy

    reach = np.sqrt(2 * _TAIL * means) + _TAIL  # by Bernstein's inequality
    lows = np.maximum(np.maximum(-corner, 0), means - reach).astype(np.int64)
    highs = np.minimum(np.minimum(a, b), means + reach).astype(np.int64)
    found = np.empty(len(means))
    for cells in _of_like_length(highs - lows + 1):
        low, high, mean = lows[cells, None], highs[cells, None], means[cells, None]
        counts = low + np.arange((high - low).max() + 1.0)
        before = counts[:, :-1]
        ratios = (a[cells, None] - before) * (b[cells, None] - before)
        ratios /= (before + 1) * (corner[cells, None] + before + 1)
        steps = np.log(ratios, out=np.full(ratios.shape, -np.inf), where=before < high)
        logs = np.cumsum(np.column_stack([np.zeros(len(cells)), steps]), axis=1)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        if about_means:
            gaps = counts - mean  # their mean is 0, and without them no term is negative
            terms = xlog1py(counts, gaps / mean) - gaps
        else:
            terms = xlogy(counts, counts)
        found[cells] = (odds * terms).sum(axis=1) / odds.sum(axis=1)
    return found


def _of_like_length(lengths: Ints) -> list[Ints]:
    """Blocks of cells whose lengths differ by less than half, so that they fill a matrix."""
    ranks = (2 * np.log2(lengths)).astype(np.int64)
    groups = [np.flatnonzero(ranks == rank) for rank in np.unique(ranks)]
    return [cells[part] for cells in groups for part in blocks(lengths[cells], _BLOCK_ENTRIES)]
