"""Sums over pairs of one partition's state times another's, without the compiled loop."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from softeval.arrays import Floats, Sparse, compress, dot, row_squares
from softeval.compute.jobs import Job, results_of
from softeval.measures.counting import products_over_pairs
from softeval.measures.evidential.states import PairStates
from softeval.partitions.beliefs import NestedSets
from softeval.statistics.contingency import contingency

# A tile of this many objects a side stays in the processor's cache.
_TILE = 192


def weighted_states(side: PairStates, *weightings: Sparse) -> Floats:
    """For each weighting, the sums of "same", "different" and "either" over pairs.

    Each pair counts as much as the dot product of its two rows of the weighting.
    """
    inliers, same = (
        np.array([products_over_pairs(weights, factor) for weights in weightings])
        for factor in (inlier_column(side), side.singles)
    )
    if side.nested is not None and side.visits_pairs:
        either = _meeting_by_pairs(side.nested, weightings) - same
    else:
        either = _either_by_sets(side, weightings)
    return np.column_stack([same, inliers - same - either, either]).clip(min=0)


def _either_by_sets(side: PairStates, weightings: Sequence[Sparse]) -> Floats:
    both_ways = np.zeros(len(weightings))
    if side.is_ambiguous:
        tables = [contingency(side.mass, weights) for weights in weightings]
        for sets, block in side.either_blocks():
            both_ways += [table[sets].multiply(block @ table).sum() for table in tables]
        every = np.arange(len(side.outlier))
        with_itself = side.either(every, every)
        both_ways -= [dot(row_squares(weights), with_itself) for weights in weightings]
    return both_ways / 2


def _meeting_by_pairs(nested: NestedSets, weightings: Sequence[Sparse]) -> Floats:
    n = len(nested.order)

    def with_earlier(start: int) -> list[float]:
        stop = min(start + _TILE, n)
        xs = np.arange(start, stop)
        ys = [slice(first, min(first + _TILE, n)) for first in range(0, stop, _TILE)]
        meeting = np.vstack([nested.meeting(xs, tile).T for tile in ys])
        meeting[start:] = np.triu(meeting[start:], 1)
        return [_weighted_sum(meeting, weights[:stop], weights[xs]) for weights in weightings]

    starts = range(0, n, _TILE)
    jobs = (Job(partial(with_earlier, start), start + _TILE) for start in starts)
    sums: Floats = np.sum(results_of(jobs, "pairs", sum(starts) + _TILE * len(starts)), axis=0)
    return sums


def _weighted_sum(values: Floats, of_rows: Sparse, of_columns: Sparse) -> float:
    """The sum of each value times the dot product of its row's and its column's weights."""
    used = np.unique(of_columns.indices)
    return float(of_columns[:, used].T.multiply(of_rows[:, used].T @ values).sum())


def inlier_column(side: PairStates) -> Sparse:
    """The product of two rows is the pair's mass on all states but "outlier"."""
    return compress(1 - side.outlier[:, None])


def ones_column(side: PairStates) -> Sparse:
    return compress(np.ones((len(side.outlier), 1)))
