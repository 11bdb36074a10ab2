"""The distance between two partitions once their clusters are matched."""

import math

import numpy as np

from softeval.arrays import Ints
from softeval.compute.assignment import best_matching
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.gaps import Gaps
from softeval.statistics.layout import Layout
from softeval.statistics.pair import AlignedPair


@register_measure(
    "matching_distance",
    bounds=(0, 1),
    greater_is_better=False,
    view="memberships",
    properties={"symmetric", "reflexive", "triangle"},
    cost="nk² + k³",
    family="matching",
    takes_pair=True,
)
def matching_distance(pair: AlignedPair) -> float:
    """Matching distance: the Euclidean distance between the memberships, with clusters matched.

    It is the least ‖A - BΠ‖ over permutations Π of the clusters, divided by √(2n). That is 1 less
    CLUMPP's G'. The side with fewer clusters gets empty ones. Noise is matched only with noise, and
    the extra three-way cluster with its like.

    >>> matching_distance([0, 0, 1, 1], [1, 1, 0, 1])
    0.5
    """
    first, second = pair.layouts
    k = max(first.n_real, second.n_real)
    places = common_columns(second, k)
    places[: second.n_real] = best_places(pair)
    _, rows, columns = np.intersect1d(common_columns(first, k), places, return_indices=True)
    squares = pair.summed(Gaps.of).under_matching(rows, columns)
    return clip_unit(math.sqrt(squares / (2 * pair.total_weight)))


def best_places(pair: AlignedPair) -> Ints:
    """For each real cluster of the candidate, its match. Spare ones follow the reference's."""
    theirs, ours = (layout.n_real for layout in pair.layouts)
    table = pair.table
    matches, matched = best_matching(
        table if table.shape == (theirs, ours) else table[:theirs, :ours]
    )
    places = np.full(ours, -1)
    places[matched] = matches
    free = np.setdiff1d(np.arange(max(ours, theirs)), matches)
    places[places < 0] = free[: ours - len(matched)]
    return places


def common_columns(layout: Layout, k: int) -> Ints:
    """Where the memberships go among k clusters, then the extra three-way cluster and noise."""
    return np.append(np.arange(layout.n_real), layout.others_in(Layout(k, True, True)))
