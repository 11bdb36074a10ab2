"""Each object's share of the HRHS disagreement, from the |u - v| of its own pairs."""

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, dot, entry_rows, joint_codes
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sums_with_earlier
from softeval.compute.pairs.memberships import Memberships
from softeval.measures.pair_counting.against_labels import by_class, labels_and_memberships
from softeval.measures.pairs.merging import merged, stand_ins
from softeval.statistics.pair import AlignedPair


def disagreements(pair: AlignedPair) -> Floats:
    """Scaled so that their weighted mean is 1 less the Rand index.

    With whole weights each is a mean over the object's pairs. With fractions it can exceed 1.
    """
    if pair.reference.is_hard or pair.candidate.is_hard:
        sums = _against_labels(*labels_and_memberships(pair), pair.weights)
    else:
        sums = _by_pairs(pair)
    partners = 2 * pair.n_pairs / pair.total_weight
    return np.clip(sums / partners, 0, 1 if pair.weights is None else None)


def _against_labels(labels: Ints, memberships: Sparse, weights: Floats | None) -> Floats:
    """The sum of 1 - u within an object's class, and of u outside it."""
    rising = np.argsort(memberships.data)
    rows, values = entry_rows(memberships)[rising], memberships.data[rising]
    columns, counts = memberships.indices[rising], None if weights is None else weights[rows]
    overall = _sums_of_smaller(columns, values, counts)
    within = _sums_of_smaller(joint_codes(labels[rows], columns), values, counts)
    sums = np.bincount(labels, weights)[labels] + np.bincount(rows, overall - 2 * within)
    if weights is not None:
        # Its own weight cancels above, which may leave no correct digit of the others'.
        heaviest = np.argmax(weights)
        apart = Memberships(memberships).distances(
            np.full(len(labels), heaviest), np.arange(len(labels))
        )
        sums[heaviest] = dot(np.where(labels == labels[heaviest], apart, 1 - apart), weights)
    return sums.astype(np.float64)


def _sums_of_smaller(groups: Ints, rising: Floats, weights: Floats | None) -> Floats:
    """For each value, the weighted sum over its group of the smaller of it and the other."""
    order = by_class(groups)
    values = rising[order]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    lengths = np.diff(starts, append=len(values))
    if weights is None:
        amounts, weight_before = values, np.arange(len(values) + 1.0)
    else:
        amounts, weight_before = values * weights[order], np.append(0, np.cumsum(weights[order]))
    before = np.cumsum(amounts) - amounts
    from_here = np.repeat(weight_before[starts + lengths], lengths) - weight_before[:-1]
    sums = np.empty(len(values))
    sums[order] = before - np.repeat(before[starts], lengths) + values * from_here
    return sums


def _by_pairs(pair: AlignedPair) -> Floats:
    forms, weights, _ = pair.statistic(merged)
    groups = np.unique(pair.statistic(stand_ins), return_inverse=True)[1]
    # Alike objects do not disagree, so their pairs are left out.
    sums, own_pairs = np.zeros((2, len(weights)))
    # The loop credits a pair to its later object, so it runs in both directions.
    for order in np.arange(len(weights)), np.arange(len(weights))[::-1]:
        one, other = (Memberships(form.memberships_view[order]) for form in forms)
        _, b, c, _ = sums_with_earlier(Task.HRHS, one, other, weights[order], own_pairs)
        sums[order] += b + c
    return sums[groups]
