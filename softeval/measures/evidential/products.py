"""Sums over pairs of one partition's state times another's, without the compiled loop."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from softeval.arrays import Floats, Sparse, compress, row_squares
from softeval.compute.jobs import Job, results_of
from softeval.measures.evidential.states import PairStates
from softeval.measures.pairs.distances import pair_weights
from softeval.measures.pairs.products import PairProducts
from softeval.partitions.beliefs import NestedSets
from softeval.statistics.weights import own_pairs

# A tile of this many objects a side stays in the processor's cache.
_TILE = 192


def state_sums(side: PairStates, pairs: PairProducts, *factors: Sparse) -> Floats:
    """For each factor, the sums of "same", "different" and "either" over pairs.

    A pair's masses are multiplied by the dot product of its two rows of the factor.
    """
    inliers, same = (
        np.array([pairs.sum(factor, masses) for factor in factors])
        for masses in (inlier_column(side), side.singles)
    )
    if side.nested is not None and side.visits_pairs:
        either = _meeting_by_pairs(side.nested, pairs.weights, factors) - same
    else:
        either = _either_by_sets(side, pairs, factors)
    return np.column_stack([same, inliers - same - either, either]).clip(min=0)


def _either_by_sets(side: PairStates, pairs: PairProducts, factors: Sequence[Sparse]) -> Floats:
    both_ways = np.zeros(len(factors))
    if side.is_ambiguous:
        tables = [pairs.tables(side.mass, factor) for factor in factors]
        for sets, block in side.either_blocks():
            both_ways += [left[sets].multiply(block @ right).sum() for left, right in tables]
        every = np.arange(len(side.outlier))
        with_itself = side.either(every, every)
        both_ways -= [pairs.diagonal(row_squares(factor), with_itself) for factor in factors]
    return both_ways / 2


def _meeting_by_pairs(
    nested: NestedSets, weights: Floats | None, factors: Sequence[Sparse]
) -> Floats:
    n = len(nested.order)
    counts = None if weights is None else (weights, own_pairs(weights))

    def with_earlier(start: int) -> list[float]:
        stop = min(start + _TILE, n)
        xs = np.arange(start, stop)
        ys = [slice(first, min(first + _TILE, n)) for first in range(0, stop, _TILE)]
        meeting = np.vstack([nested.meeting(xs, tile).T for tile in ys])
        if counts is None:
            meeting[start:] = np.triu(meeting[start:], 1)
        else:
            meeting *= pair_weights(*counts, slice(0, stop), slice(start, stop))
        return [_times_products(meeting, factor[:stop], factor[xs]) for factor in factors]

    starts = range(0, n, _TILE)
    jobs = (Job(partial(with_earlier, start), start + _TILE) for start in starts)
    sums: Floats = np.sum(results_of(jobs, "pairs", sum(starts) + _TILE * len(starts)), axis=0)
    return sums


def _times_products(values: Floats, of_rows: Sparse, of_columns: Sparse) -> float:
    """The sum of each value times the dot product of its row's and its column's factors."""
    used = np.unique(of_columns.indices)
    return float(of_columns[:, used].T.multiply(of_rows[:, used].T @ values).sum())


def inlier_column(side: PairStates) -> Sparse:
    """The product of two rows is the pair's mass on all states but "outlier"."""
    return compress(1 - side.outlier[:, None])


def ones_column(side: PairStates) -> Sparse:
    return compress(np.ones((len(side.outlier), 1)))
