"""The Omega index and BCubed, which count the clusters that each pair of objects shares."""

from dataclasses import dataclass

import numpy as np

from softeval.arrays import dot, row_lengths
from softeval.measures.covers.groups import count_objects, groups_of
from softeval.measures.covers.meetings import all_meetings
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import pairs_among


@dataclass(frozen=True, slots=True, kw_only=True)
class BCubed:
    """The BCubed precision and recall, and their harmonic mean."""

    precision: float
    recall: float
    f: float


@register_measure(
    "omega_index",
    bounds=(-1, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric", "reflexive", "extends_adjusted_rand"},
    cost="nf, and the pairs of sets that meet",
    family="overlapping",
    takes_pair=True,
)
def omega_index(pair: AlignedPair) -> float:
    """Omega index: the adjusted Rand index for overlapping clusters.

    It is ``(O - E) / (1 - E)``. O is the share of pairs that share equally many clusters on both
    sides, and E is that share if the sides were independent. Where E is 1, so is the index.

    >>> round(omega_index([{0, 1, 2}, {2, 3}], [{0, 1}, {2, 3}]), 4)
    0.4
    """
    n_pairs = pairs_among(count_objects(pair, "omega_index"))
    meetings = all_meetings(pair.statistic(groups_of))
    first, second, both = (pairs.by_shared_clusters() for pairs in meetings)
    # In whole numbers, since nearly all pairs of small communities agree by sharing none.
    agree = sum(both[1:]) + n_pairs - sum(first) - sum(second) + sum(both)
    first[0], second[0] = n_pairs - sum(first), n_pairs - sum(second)
    by_chance = sum(one * other for one, other in zip(first, second, strict=False))
    if by_chance == n_pairs**2:
        return 1.0
    return float((agree * n_pairs - by_chance) / (n_pairs**2 - by_chance))


@register_measure(
    "bcubed",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric:f", "reflexive"},
    cost="nf, and the pairs of sets that meet",
    family="overlapping",
    takes_pair=True,
)
def bcubed(pair: AlignedPair) -> BCubed:
    """Extended BCubed: the precision and recall of each object's companions.

    Let two objects share x clusters in the reference and y in the candidate. An object's precision
    is the mean of ``min(x, y) / y`` over the objects with y > 0, itself included, and its recall
    swaps x and y. An object in no cluster gets one of its own.

    >>> bcubed([0, 0, 1, 1], [0, 0, 0, 0])
    BCubed(precision=0.5, recall=1.0, f=0.666...)
    """
    n, groups = count_objects(pair, "bcubed"), pair.statistic(groups_of)
    *alone, both = all_meetings(groups)
    credits = both.sums(lambda x, y: np.minimum(x, y) / x, lambda x, y: np.minimum(x, y) / y)
    lengths = [row_lengths(side.distinct)[side.of_groups] for side in groups.sides]
    # With a cluster of its own on either side, an object has credit only from itself.
    is_lone = ~np.all(lengths, axis=0)
    scores = []
    for side, meetings, credit, length in zip(groups.sides, alone, credits, lengths, strict=True):
        companions = np.maximum(meetings.sums(lambda shared: 1.0)[0], 1)[side.of_groups]
        shares = np.where(is_lone, 1 / np.maximum(length, 1), credit) / companions
        scores.append(clip_unit(dot(groups.weights, shares) / n))
    recall, precision = scores
    return BCubed(precision=precision, recall=recall, f=2 * precision * recall / sum(scores))
