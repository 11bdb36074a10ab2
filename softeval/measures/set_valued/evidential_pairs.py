"""Precision, recall and the Rand index of the pairs on which a partition commits itself."""

from dataclasses import dataclass

import numpy as np

from softeval.arrays import Sparse, joint_codes, row_lengths
from softeval.measures.covers.groups import Groups
from softeval.measures.covers.meetings import all_meetings
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.statistics.pair_sums import equal_pairs, pairs_among


@dataclass(frozen=True, slots=True, kw_only=True)
class EvidentialPairs:
    """The evidential precision, recall and Rand index."""

    precision: float
    recall: float
    rand: float


@register_measure(
    "evidential_pairs",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric:rand", "extends_rand:rand"},
    cost="nf, and the pairs of sets that meet",
    family="set-valued",
)
def evidential_pairs(reference: CredalPartition, candidate: CredalPartition) -> EvidentialPairs:
    """Evidential precision, recall and Rand index, which count only the pairs that are decided.

    A pair is "same" if both sets are the same single cluster, and "different" if they are disjoint
    and not empty. Let a pairs be same on both sides, and d different on both. The precision is a
    over the candidate's same pairs, the recall is a over the reference's, and the Rand index is
    a + d over all pairs. A 0/0 is 1 if neither side has a same pair, and otherwise 0. The extra
    three-way cluster counts as a cluster.

    >>> evidential_pairs([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]])
    EvidentialPairs(precision=1.0, recall=0.5, rand=0.5)
    """
    first, second = (form.sets_view[:, : form.n_clusters] for form in (reference, candidate))
    single_1, single_2 = (np.flatnonzero(row_lengths(sets) == 1) for sets in (first, second))
    both = np.flatnonzero((row_lengths(first) == 1) & (row_lengths(second) == 1))
    same_1, same_2 = equal_pairs(first[single_1].indices), equal_pairs(second[single_2].indices)
    same = equal_pairs(joint_codes(first[both].indices, second[both].indices))
    nothing_same = float(same_1 == same_2 == 0)
    return EvidentialPairs(
        precision=same / same_2 if same_2 else nothing_same,
        recall=same / same_1 if same_1 else nothing_same,
        rand=(same + _different_on_both(first, second)) / pairs_among(reference.n_objects),
    )


def _different_on_both(first: Sparse, second: Sparse) -> int:
    inliers = np.flatnonzero((row_lengths(first) > 0) & (row_lengths(second) > 0))
    if len(inliers) < 2:
        return 0
    meetings = all_meetings(Groups(first[inliers], second[inliers]))
    in_first, in_second, in_both = (sum(pairs.by_shared_clusters()) for pairs in meetings)
    return int(pairs_among(len(inliers)) - in_first - in_second + in_both)
