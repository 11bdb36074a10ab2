"""Sums over pairs of a soft partition, within and across the classes of a hard one, by sorting.

In a sorted column, the sum over pairs of the smaller value, or of the difference, is a weighted
sum of the values.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, dense_if_full, entry_rows
from softeval.compute.jobs import Job, results_of
from softeval.measures.counting import pairs_among
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition

_ROWS_IN_CACHE = 4096
_VALUES_PER_JOB = 1 << 19


class LabelSums(NamedTuple):
    """The number of pairs within classes, and sums of the soft side's u and 1 - u."""

    pairs_within: int
    together_within: float
    apart_within: float
    together_across: float
    together: float
    apart: float

    @property
    def disagreement(self) -> float:
        """The sum of |u - v|."""
        return self.apart_within + self.together_across


class _Runs(NamedTuple):
    """Runs of a flat array. Each is a column of some objects, perhaps without its zeros."""

    starts: Ints
    lengths: Ints
    populations: Ints


def by_class(labels: Ints) -> Ints:
    """The objects, class by class."""
    # NumPy sorts short integers by radix.
    return np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")


@shared
def sums_against_labels(reference: CredalPartition, candidate: CredalPartition) -> LabelSums:
    hard, soft = (reference, candidate) if reference.is_hard else (candidate, reference)
    labels, memberships = hard.memberships_view.indices, soft.memberships_view
    sizes = np.bincount(labels)
    values, columns, cells = _columns_by_class(memberships, by_class(labels), sizes)
    # Each sorts in place, so the cells go first.
    together_within, apart_within = _pair_sums(values, cells)
    together, apart = _pair_sums(values, columns)
    within, every = int(pairs_among(sizes).sum()), pairs_among(len(labels))
    across = min(max(together - together_within, 0.0), every - within)
    return LabelSums(
        within, min(together_within, within), min(apart_within, within), across, together, apart
    )


def _columns_by_class(memberships: Sparse, order: Ints, sizes: Ints) -> tuple[Floats, _Runs, _Runs]:
    """The values column by column and class by class, and the runs of either."""
    n, k = memberships.shape
    full = dense_if_full(memberships)
    if full is not None:
        values = np.empty((k, n))
        for start in range(0, n, _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            values[:, rows] = full.take(order[rows], axis=0).T
        columns, cells = np.full(k, n), np.tile(sizes, k)
        return values.reshape(-1), _runs(columns, columns), _runs(cells, cells)
    by_column = memberships[order].T.tocsr()
    classes = np.repeat(np.arange(len(sizes)), sizes)[by_column.indices]
    starts = np.flatnonzero(np.diff(entry_rows(by_column) * len(sizes) + classes, prepend=-1))
    cell_runs = _runs(np.diff(starts, append=len(classes)), sizes[classes[starts]])
    return by_column.data, _runs(np.diff(by_column.indptr), np.full(k, n)), cell_runs


def _runs(lengths: Ints, populations: Ints) -> _Runs:
    return _Runs(np.cumsum(lengths) - lengths, lengths, populations)


def _pair_sums(values: Floats, runs: _Runs) -> tuple[float, float]:
    """Over the pairs of each run: the sum of the smaller values, and half that of the gaps."""
    jobs = (
        Job(partial(_sums_of_equal_runs, values, runs, chosen), runs.lengths[chosen].sum())
        for chosen in _of_equal_length(runs.lengths)
    )
    smaller, gaps = np.sum(results_of(jobs, "sorting", len(values)), axis=0)
    return float(smaller), float(gaps) / 2


def _of_equal_length(lengths: Ints) -> Iterator[Ints]:
    order = np.argsort(lengths, kind="stable")
    order = order[lengths[order] > 0]
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        step = max(1, _VALUES_PER_JOB // int(lengths[group[0]]))
        yield from np.split(group, range(step, len(group), step))


def _sums_of_equal_runs(values: Floats, runs: _Runs, chosen: Ints) -> tuple[float, float]:
    length, starts = int(runs.lengths[chosen[0]]), runs.starts[chosen]
    if len(chosen) == 1:
        rows = values[None, starts[0] : starts[0] + length]
    else:
        rows = np.lib.stride_tricks.sliding_window_view(values, length)[starts]
    rows.sort(axis=1)
    above = np.arange(length - 1, -1, -1, dtype=np.float64)
    smaller = np.einsum("ij,j->", rows, above)
    # Each step between neighbours lies in the gap of every pair with an object on either side.
    steps = np.einsum("ij,j->", np.diff(rows, axis=1), above[:-1] * (length - above[:-1]))
    zeros = runs.populations[chosen] - length
    return smaller, steps + ((rows.sum(axis=1) * zeros).sum() if zeros.any() else 0.0)
