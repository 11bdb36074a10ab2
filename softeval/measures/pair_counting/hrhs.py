"""The pair counts of Hüllermeier, Rifqi, Henzgen and Senge."""

from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.compute.pairs.memberships import METRICS, Memberships
from softeval.compute.pairs.terms import hrhs_terms
from softeval.measures.counting import pairs_among
from softeval.measures.pair_counting.against_labels import sums_against_labels
from softeval.measures.pair_counting.counts import PairCounts, with_the_rest
from softeval.measures.pair_counting.within_classes import squares_within_classes
from softeval.measures.pairs.distances import each_block_of_distances
from softeval.measures.pairs.merging import merged
from softeval.partitions.base import CredalPartition


def is_against_labels(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> bool:
    """Whether sorting can take the place of the loop over pairs."""
    return isinstance(metric, str) and metric == "l1" and reference.is_hard != candidate.is_hard


def hrhs_counts(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> PairCounts:
    n = reference.n_objects
    if is_against_labels(reference, candidate, metric):
        sums = sums_against_labels(reference, candidate)
        a = min(squares_within_classes(reference, candidate), sums.together_within)
        only_labels, only_soft = sums.apart_within, sums.together_across
        b, c = (only_labels, only_soft) if reference.is_hard else (only_soft, only_labels)
        return with_the_rest(a, b, c, pairs_among(n))
    if callable(metric):
        return _by_function(reference, candidate, metric)
    *forms, weights = merged(reference, candidate)
    if metric == "l1":
        task, sides = Task.HRHS, [Memberships(form.memberships_view) for form in forms]
    else:
        task = Task.HRHS_BY_DISTANCE
        sides = [Memberships(form.memberships_view, METRICS[metric]) for form in forms]
    a, b, c, _ = sum_over_pairs(task, sides[0], sides[1], weights)
    return with_the_rest(min(a, pairs_among(n)), b, c, pairs_among(n))


def _by_function(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> PairCounts:
    def sums(first: Floats, second: Floats, weights: Floats) -> Floats:
        found: Floats = (np.array(hrhs_terms(1 - first, 1 - second)) * weights).sum(axis=1)
        return found

    parts: list[Floats] = []
    each_block_of_distances(reference, candidate, metric, sums, parts.append)
    a, b, c = np.sum(parts, axis=0)
    return with_the_rest(a, b, c, pairs_among(reference.n_objects))
