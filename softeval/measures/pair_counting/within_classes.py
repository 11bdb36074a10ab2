"""The HRHS counts against labels, of which a is the sum of u² over the pairs within classes.

With u the sum over clusters of the smaller membership, u² has a term for every two clusters. Each
takes one sweep in the order of the first, with a Fenwick tree over the second. Small classes are
quicker done pair by pair.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, blocks, dot, row_lengths
from softeval.compute.jobs import Job, results_of
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import Memberships
from softeval.measures.pair_counting.against_labels import by_class, sums_against_labels
from softeval.measures.pair_counting.counts import PairCounts, with_the_rest
from softeval.measures.pair_counting.sweep_kernel import sweep
from softeval.measures.pairs.exact_sums import sums_before
from softeval.measures.pairs.merging import Merged, merged
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import pairs_among

# A step of a sweep takes as long as this many products in the loop over pairs.
_STEP_COST = 500
_STEPS_PER_JOB = 2_000_000


def counts_against_labels(pair: AlignedPair) -> PairCounts:
    sums = pair.statistic(sums_against_labels)
    a = min(_squares_within_classes(pair.statistic(merged)), sums.together_within)
    only_labels, only_soft = sums.apart_within, sums.together_across
    b, c = (only_labels, only_soft) if pair.reference.is_hard else (only_soft, only_labels)
    return with_the_rest(a, b, c, pair.n_pairs)


def _squares_within_classes(groups: Merged) -> float:
    (first, second), weights, own_pairs = groups
    views = first.memberships_view, second.memberships_view
    hard, soft = views if first.is_hard else views[::-1]
    labels = hard.indices
    order, sizes = by_class(labels), np.bincount(labels)
    lengths = row_lengths(soft)
    by_pairs = sizes / 2 * np.bincount(labels, lengths + 8)
    is_large = _STEP_COST * np.bincount(labels, pairs_among(lengths) + 2 * lengths) < by_pairs
    total = own_pairs[is_large[labels]].sum()  # alike objects have u = 1
    if len(small := order[~is_large[labels[order]]]):
        kept = sizes[~is_large]
        starts = np.repeat(np.cumsum(kept) - kept, kept)
        sides = Memberships(hard[small]), Memberships(soft[small])
        counts = weights[small], own_pairs[small]
        total += sum_over_pairs(Task.HRHS, *sides, *counts, group_starts=starts)[0]
    if is_large.any():
        # Compiles here, where Ctrl-C can stop it and the forecast of the time does not count it.
        sweep(np.zeros(0, dtype=np.int64), np.zeros(0), np.zeros(0), np.zeros(0))
        ends = np.cumsum(sizes)
        classes = [
            order[end - size : end]
            for end, size in zip(ends[is_large], sizes[is_large], strict=True)
        ]
        jobs = (job for rows in classes for job in _sweeps(soft[rows], weights[rows]))
        total += sum(results_of(jobs, "sweeping", sizes[is_large].sum()))
    return float(total)


def _sweeps(memberships: Sparse, weights: Floats) -> Iterator[Job[float]]:
    """The jobs for one class. Their work adds up to its number of objects."""
    columns = memberships.T.tocsr()
    # For each cluster, its objects and their memberships, in falling order.
    members: list[Ints] = []
    values: list[Floats] = []
    for start, stop in zip(columns.indptr[:-1], columns.indptr[1:], strict=True):
        if start < stop:
            falling = start + np.argsort(-columns.data[start:stop])
            members.append(columns.indices[falling].astype(np.int64))
            values.append(columns.data[falling])

    def with_itself() -> float:
        total = 0.0
        for objects, own in zip(members, values, strict=True):
            counts = weights[objects]
            total += dot(own * own * counts, sums_before(counts))
        return total

    def with_earlier(j: int, earlier: slice) -> float:
        ranks = np.zeros(len(weights), dtype=np.int64)
        ranks[members[j]] = np.arange(1, len(members[j]) + 1)
        counts = weights[members[j]]
        pairs = zip(members[earlier], values[earlier], strict=True)
        return 2 * sum(sweep(ranks[objects], own, values[j], counts) for objects, own in pairs)

    yield Job(with_itself, len(weights) / len(members))
    lengths = np.array([len(objects) for objects in members])
    for j in range(1, len(members)):
        for earlier in blocks(lengths[:j] + lengths[j], _STEPS_PER_JOB):
            share = 2 * (earlier.stop - earlier.start) / len(members) ** 2
            yield Job(partial(with_earlier, j, earlier), share * len(weights))
