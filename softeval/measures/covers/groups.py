"""Covers, and the groups of objects that are alike in two of them."""

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, distinct_sets, joint_codes
from softeval.errors import TooLargeError
from softeval.partitions.base import CredalPartition
from softeval.statistics.layout import in_use
from softeval.statistics.pair import AlignedPair
from softeval.statistics.weights import check_whole

# The pairs among so many objects can still be counted exactly in floats.
MAX_TOTAL_WEIGHT = 90_000_000


def count_objects(pair: AlignedPair, measure: str) -> int:
    """The number of objects with their copies, for a measure that counts in whole numbers."""
    check_whole(pair.weights, measure)
    if pair.weights is not None and pair.total_weight > MAX_TOTAL_WEIGHT:
        raise TooLargeError(
            f"{measure} counts objects exactly, and the weights make {pair.total_weight:,.0f} of "
            f"them, over the limit of {MAX_TOTAL_WEIGHT:,}; use smaller weights"
        )
    return int(pair.total_weight)


def covers_of(pair: AlignedPair) -> tuple[Sparse, Sparse]:
    return _cover_of(pair.reference), _cover_of(pair.candidate)


def _cover_of(form: CredalPartition) -> Sparse:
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

    def __init__(self, first: Sparse, second: Sparse, weights: Floats | None = None) -> None:
        (sets_1, places_1), (sets_2, places_2) = distinct_sets(first), distinct_sets(second)
        of_objects = joint_codes(places_1, places_2)
        codes, counts = np.unique(of_objects, return_counts=True)
        if weights is not None:
            counts = np.bincount(np.searchsorted(codes, of_objects), weights)
        in_first, in_second = np.divmod(codes, sets_2.shape[0])
        self.weights: Floats = counts.astype(np.float64)
        self.sides = Sets(sets_1, in_first, self.weights), Sets(sets_2, in_second, self.weights)


def groups_of(pair: AlignedPair) -> Groups:
    return Groups(*pair.statistic(covers_of), pair.weights)
