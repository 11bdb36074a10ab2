"""Sums over pairs of a soft partition, within and across the classes of a hard one, by sorting.

In a sorted column, the sum over pairs of the smaller value, or of the difference, is a weighted
sum of the values.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, dense_if_full, dot, entry_rows
from softeval.compute.jobs import Job, results_of
from softeval.measures.pairs.exact_sums import exact_parts, pairs_in_groups, sums_after, sums_before
from softeval.statistics.pair import AlignedPair
from softeval.statistics.weights import own_pairs

_ROWS_IN_CACHE = 4096
_VALUES_PER_JOB = 1 << 19
_VALUES_WORTH_THREADS = 1 << 16


class LabelSums(NamedTuple):
    """The pairs within and across classes, and sums over them of the soft side's u and 1 - u."""

    pairs_within: float
    pairs_across: float
    together_within: float
    apart_within: float
    together_across: float
    together: float
    apart: float

    @property
    def mean_gap(self) -> float:
        """The mean of |u - v|."""
        return (self.apart_within + self.together_across) / (self.pairs_within + self.pairs_across)

    @property
    def expected_gap(self) -> float:
        """The mean of |u - v| if u and v come from independent pairs."""
        n_pairs = self.pairs_within + self.pairs_across
        within, across = self.pairs_within / n_pairs, self.pairs_across / n_pairs
        return (within * self.apart + across * self.together) / n_pairs


class _Runs(NamedTuple):
    """Runs of a flat array. Each holds one cluster's memberships, of all objects or of a class."""

    values: Floats
    weights: Floats | None  # for each value, that of its object
    lengths: Ints
    zeros: Floats  # for each run, the weight of the objects whose 0 is not stored


def labels_and_memberships(pair: AlignedPair) -> tuple[Ints, Sparse]:
    """Those of the hard side and of the other, whichever is the reference."""
    forms = pair.reference, pair.candidate
    hard, soft = forms if pair.reference.is_hard else forms[::-1]
    return hard.memberships_view.indices, soft.memberships_view


def by_class(labels: Ints) -> Ints:
    """The objects, class by class."""
    # NumPy sorts short integers by radix.
    return np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")


def sums_against_labels(pair: AlignedPair) -> LabelSums:
    (labels, memberships), weights = labels_and_memberships(pair), pair.weights
    cells, columns = _runs(labels, memberships, weights)
    # The runs are sorted in place, so the cells must go first.
    together_within, apart_within = _pair_sums(cells)
    together, apart = _pair_sums(columns)
    sizes = np.bincount(labels, weights).astype(np.float64)
    in_classes = sizes * (sizes - 1) / 2 if weights is None else pairs_in_groups(labels, weights)
    within, across = float(in_classes.sum()), dot(sizes[1:], np.cumsum(sizes[:-1]))
    # Where most pairs lie within classes, the second difference loses fewer digits.
    together_across = (
        together - together_within if within <= across else across - (apart - apart_within)
    )
    return LabelSums(
        within,
        across,
        min(together_within, within),
        min(apart_within, within),
        min(max(together_across, 0.0), across),
        together,
        apart,
    )


def _runs(labels: Ints, memberships: Sparse, weights: Floats | None) -> tuple[_Runs, _Runs]:
    """The cells of a cluster and a class, and the whole columns, as runs of one array."""
    (n, k), order, sizes = memberships.shape, by_class(labels), np.bincount(labels)
    weights = None if weights is None else weights[order]
    full = dense_if_full(memberships)
    if full is not None:
        values = np.empty((k, n))
        for start in range(0, n, _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            values[:, rows] = full.take(order[rows], axis=0).T
        flat = values.reshape(-1), None if weights is None else np.tile(weights, k)
        cells = np.tile(sizes, k)
        return _Runs(*flat, cells, np.zeros(len(cells))), _Runs(*flat, np.full(k, n), np.zeros(k))
    by_column = memberships[order].T.tocsr()
    objects, classes = by_column.indices, np.repeat(np.arange(len(sizes)), sizes)
    of_entries, clusters = classes[objects], entry_rows(by_column)
    starts = np.flatnonzero(np.diff(clusters * len(sizes) + of_entries, prepend=-1))
    cells, columns = np.diff(starts, append=len(objects)), np.diff(by_column.indptr)
    if weights is None:
        flat, zeros = (by_column.data, None), (sizes[of_entries[starts]] - cells, n - columns)
    else:
        flat, zeros = (by_column.data, weights[objects]), (np.zeros(len(cells)), np.zeros(k))
        for part in exact_parts(weights):
            in_cells = np.add.reduceat(part[objects], starts)
            zeros[0][:] += np.bincount(classes, part)[of_entries[starts]] - in_cells
            zeros[1][:] += part.sum() - np.bincount(clusters[starts], in_cells, k)
    return _Runs(*flat, cells, zeros[0]), _Runs(*flat, columns, zeros[1])


def _pair_sums(runs: _Runs) -> tuple[float, float]:
    """Over the pairs of each run: the sum of the smaller values, and half that of the gaps."""
    starts = np.cumsum(runs.lengths) - runs.lengths
    jobs = (
        Job(partial(_sums_of_equal_runs, runs, starts, chosen), runs.lengths[chosen].sum())
        for chosen in _of_equal_length(runs.lengths)
    )
    if len(runs.values) < _VALUES_WORTH_THREADS:
        smaller, gaps = np.sum([job.run() for job in jobs], axis=0)
    else:
        smaller, gaps = np.sum(results_of(jobs, "sorting", len(runs.values)), axis=0)
    return float(smaller), float(gaps) / 2


def _of_equal_length(lengths: Ints) -> Iterator[Ints]:
    order = np.argsort(lengths, kind="stable")
    order = order[lengths[order] > 0]
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        step = max(1, _VALUES_PER_JOB // int(lengths[group[0]]))
        yield from np.split(group, range(step, len(group), step))


def _sums_of_equal_runs(runs: _Runs, starts: Ints, chosen: Ints) -> tuple[float, float]:
    """A step between sorted neighbours is in the gap of every pair with an object on each side."""
    length, zeros = int(runs.lengths[chosen[0]]), runs.zeros[chosen]
    rows = _as_rows(runs.values, starts[chosen], length)
    if runs.weights is None:
        rows.sort(axis=1)
        above = np.arange(length - 1, -1, -1, dtype=np.float64)
        smaller = np.einsum("ij,j->", rows, above)
        steps = np.einsum("ij,j->", np.diff(rows, axis=1), above[:-1] * (length - above[:-1]))
        return smaller, steps + ((rows.sum(axis=1) * zeros).sum() if zeros.any() else 0.0)
    rising = np.argsort(rows, axis=1) + starts[chosen, None]
    rows, weights = runs.values[rising], runs.weights[rising]
    above = sums_after(weights)
    smaller = (rows * (weights * above + own_pairs(weights))).sum()
    steps = (np.diff(rows, axis=1) * above[:, :-1] * sums_before(weights)[:, 1:]).sum()
    return smaller, steps + dot((rows * weights).sum(axis=1), zeros)


def _as_rows(values: Floats, starts: Ints, length: int) -> Floats:
    """A single run is not copied, since it may be long."""
    if len(starts) == 1:
        return values[None, starts[0] : starts[0] + length]
    rows: Floats = np.lib.stride_tricks.sliding_window_view(values, length)[starts]
    return rows
