"""Covers, and the groups of objects that are alike in two of them."""

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, distinct_sets
from softeval.measures.counting import in_use, joint_codes
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition


@shared
def cover_of(form: CredalPartition) -> Sparse:
    """Objects x clusters of 0/1: the real clusters of each object's set, less the empty ones."""
    return in_use(form.sets_view, form)[0]


class Sets:
    """The distinct sets of one cover, and for each group its own."""

    def __init__(self, distinct: Sparse, of_groups: Ints, weights: Floats) -> None:
        self.distinct, self.of_groups = distinct, of_groups
        self.weights: Floats = np.bincount(of_groups, weights).astype(np.float64)

    def by_group(self) -> Sparse:
        """Groups x clusters."""
        return self.distinct[self.of_groups]


class Groups:
    """The objects of two covers, merged where both their sets are the same."""

    def __init__(self, first: Sparse, second: Sparse) -> None:
        (sets_1, places_1), (sets_2, places_2) = distinct_sets(first), distinct_sets(second)
        codes, counts = np.unique(joint_codes(places_1, places_2), return_counts=True)
        in_first, in_second = np.divmod(codes, sets_2.shape[0])
        self.weights: Floats = counts.astype(np.float64)
        self.sides = Sets(sets_1, in_first, self.weights), Sets(sets_2, in_second, self.weights)


@shared
def groups_of(reference: CredalPartition, candidate: CredalPartition) -> Groups:
    return Groups(cover_of(reference), cover_of(candidate))
