"""Both partitions' distances for every pair, block by block."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from softeval.arrays import Floats
from softeval.compute.jobs import Job, run_jobs
from softeval.compute.pairs.loop import SOONER, block_rows, distances_in
from softeval.compute.pairs.memberships import Memberships, under_metric
from softeval.measures.pairs.merging import Merged

T = TypeVar("T")

_PAIRS_PER_BLOCK = 1 << 17
_SIDE_FOR_A_FUNCTION = 64


def each_block_of_distances(
    groups: Merged,
    metric: Any,
    prepare: Callable[[Floats, Floats, Floats], T],
    take: Callable[[T], object],
) -> None:
    """Call ``take(prepare(first, second, weights))`` for blocks that cover every pair once.

    A pair's weight is the number of pairs that it stands for. ``prepare`` may run on any thread.
    """
    one, other = (under_metric(form.memberships_view, metric) for form in groups.forms)
    n = len(groups.weights)

    def block(xs: slice, ys: slice) -> T:
        counts = pair_weights(groups.weights, groups.own_pairs, xs, ys)
        if isinstance(one, Memberships) and isinstance(other, Memberships):
            first, second = distances_in(one, other, xs, ys)
            if xs.stop <= ys.start:
                return prepare(first.ravel(), second.ravel(), counts.ravel())
            both = np.arange(max(xs.start, ys.start), xs.stop)
            for side in first, second:  # 1 less an object's overlap with itself may round above 0
                side[both - xs.start, both - ys.start] = 0
            return prepare(first[counts > 0], second[counts > 0], counts[counts > 0])
        x, y = np.nonzero(counts)
        pairs = x + xs.start, y + ys.start
        return prepare(one.distances(*pairs), other.distances(*pairs), counts[x, y])

    rows = columns = _SIDE_FOR_A_FUNCTION
    if isinstance(one, Memberships) and isinstance(other, Memberships):
        rows = block_rows(one, other, min(n, 1024))
        columns = _PAIRS_PER_BLOCK // rows
        distances_in(one, other, slice(0, 1), slice(0, 1))  # compiles where Ctrl-C can stop it
    jobs = (
        Job(partial(block, xs, ys), (xs.stop - xs.start) * (ys.stop - ys.start))
        for xs, ys in _blocks(n, rows, columns)
    )
    # The user's function may not be safe under threads.
    run_jobs(jobs, take, "pairs", n * (n + min(n, rows)) / 2, not callable(metric), SOONER)


def _blocks(n: int, rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Ranges of objects x and y whose products cover the pairs x <= y."""
    for start in range(0, n, rows):
        stop = min(start + rows, n)
        for first in range(0, stop, columns):
            yield slice(first, min(first + columns, stop)), slice(start, stop)


def pair_weights(weights: Floats, own_pairs: Floats, xs: slice, ys: slice) -> Floats:
    """How many pairs each x and y stand for: none where x > y."""
    counts = np.outer(weights[xs], weights[ys])
    if xs.stop > ys.start:
        counts = np.triu(counts, xs.start - ys.start + 1)
        both = np.arange(max(xs.start, ys.start), xs.stop)
        counts[both - xs.start, both - ys.start] = own_pairs[both]
    return counts
