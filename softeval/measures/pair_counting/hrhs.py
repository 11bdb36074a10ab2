"""The pair counts of Hüllermeier, Rifqi, Henzgen and Senge (HRHS), by visiting the pairs."""

from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import METRICS, Memberships
from softeval.compute.pairs.terms import hrhs_terms
from softeval.measures.pair_counting.counts import PairCounts, with_the_rest
from softeval.measures.pairs.distances import each_block_of_distances
from softeval.measures.pairs.merging import merged
from softeval.statistics.pair import AlignedPair


def hrhs_counts(pair: AlignedPair, metric: Any) -> PairCounts:
    if callable(metric):
        return _by_function(pair, metric)
    forms, weights, own_pairs = pair.statistic(merged)
    if metric == "l1":
        task, sides = Task.HRHS, [Memberships(form.memberships_view) for form in forms]
    else:
        task = Task.HRHS_BY_DISTANCE
        sides = [Memberships(form.memberships_view, METRICS[metric]) for form in forms]
    a, b, c, _ = sum_over_pairs(task, sides[0], sides[1], weights, own_pairs)
    return with_the_rest(min(a, pair.n_pairs), b, c, pair.n_pairs)


def _by_function(pair: AlignedPair, metric: Any) -> PairCounts:
    def sums(first: Floats, second: Floats, weights: Floats) -> Floats:
        found: Floats = (np.array(hrhs_terms(1 - first, 1 - second)) * weights).sum(axis=1)
        return found

    parts: list[Floats] = []
    each_block_of_distances(pair.statistic(merged), metric, sums, parts.append)
    a, b, c = np.sum(parts, axis=0)
    return with_the_rest(a, b, c, pair.n_pairs)
