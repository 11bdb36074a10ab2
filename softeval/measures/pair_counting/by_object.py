"""Each object's share of the HRHS disagreement: the mean |u - v| over its own pairs."""

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, entry_rows
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sums_with_earlier
from softeval.compute.pairs.memberships import Memberships
from softeval.measures.counting import joint_codes
from softeval.measures.pairs.merging import merged, stand_ins
from softeval.measures.sharing import sharing
from softeval.partitions.base import CredalPartition


def disagreements(reference: CredalPartition, candidate: CredalPartition) -> Floats:
    if reference.is_hard or candidate.is_hard:
        hard, soft = (reference, candidate) if reference.is_hard else (candidate, reference)
        sums = _against_labels(hard.memberships_view.indices, soft.memberships_view)
    else:
        sums = _by_pairs(reference, candidate)
    return np.clip(sums / (reference.n_objects - 1), 0, 1)


def _against_labels(labels: Ints, memberships: Sparse) -> Floats:
    """The sum of 1 - u within an object's class, and of u outside it."""
    rising = np.argsort(memberships.data)
    rows, values = entry_rows(memberships)[rising], memberships.data[rising]
    columns = memberships.indices[rising]
    overall = _sums_of_smaller(columns, values)
    within = _sums_of_smaller(joint_codes(labels[rows], columns), values)
    sums = np.bincount(labels)[labels] + np.bincount(rows, overall - 2 * within)
    return sums.astype(np.float64)


def _sums_of_smaller(groups: Ints, rising: Floats) -> Floats:
    """For each value, the sum over its group of the smaller of it and the other."""
    # NumPy sorts short integers by radix.
    order = np.argsort(groups.astype(np.min_scalar_type(groups.max())), kind="stable")
    values = rising[order]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    lengths = np.diff(starts, append=len(values))
    before = np.cumsum(values) - values
    from_here = np.repeat(starts + lengths, lengths) - np.arange(len(values))
    sums = np.empty(len(values))
    sums[order] = before - np.repeat(before[starts], lengths) + values * from_here
    return sums


def _by_pairs(reference: CredalPartition, candidate: CredalPartition) -> Floats:
    with sharing():
        first, second, weights = merged(reference, candidate)
        groups = np.unique(stand_ins(reference, candidate), return_inverse=True)[1]
    sums = np.zeros(len(weights))
    # The loop credits a pair to its later object, so it runs in both directions.
    for order in np.arange(len(weights)), np.arange(len(weights))[::-1]:
        one, other = (Memberships(form.memberships_view[order]) for form in (first, second))
        _, b, c, _ = sums_with_earlier(Task.HRHS, one, other, weights[order])
        sums[order] += b + c
    return sums[groups]
