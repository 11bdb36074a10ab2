"""R-Rand, Lower-Rand and coverage."""

import math

from softeval.arrays import Floats
from softeval.errors import warn
from softeval.measures.door.registration import register_measure
from softeval.measures.pair_counting.counts import frigui_counts, rand
from softeval.measures.samplers import in_closed_form
from softeval.partitions.base import CredalPartition
from softeval.partitions.regions import covered
from softeval.statistics.pair import AlignedPair


@register_measure(
    "rough_rand",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "extends_rand"},
    cost="nk²",
    family="rough and three-way",
    takes_pair=True,
    sampler=in_closed_form,
)
def rough_rand(pair: AlignedPair) -> float:
    """R-Rand: the expected Rand index when each boundary object picks one of its clusters.

    It is Frigui's Rand index. A soft partition scores below 1 against itself.

    >>> rough_rand([0, 0, 1], [[1, 0], [1, 1], [0, 1]])
    0.666...
    """
    return rand(*frigui_counts(pair))


@register_measure(
    "lower_rand",
    bounds=(0, 1),
    greater_is_better=True,
    view="masses",
    properties={"extends_rand"},
    cost="nk²",
    family="rough and three-way",
    covered_only=True,
    takes_pair=True,
    sampler=in_closed_form,
)
def lower_rand(pair: AlignedPair) -> float:
    """Lower-Rand: R-Rand on the objects that the candidate puts in one cluster.

    Report it beside `coverage`, since leaving out the hard objects raises it. With fewer than two
    such objects it is NaN, with a warning.

    >>> lower_rand([0, 0, 1], [[1, 0], [1, 1], [0, 1]])
    1.0
    """
    rows = covered(pair.candidate)
    if 0 < len(rows) < pair.candidate.n_objects:
        pair = pair.take(rows)
    if not (len(rows) and pair.size.has_a_pair):
        warn(f"Lower-Rand is NaN: it needs two covered objects, and the candidate has {len(rows)}")
        return math.nan
    return rand(*frigui_counts(pair))


@register_measure(
    "coverage",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    descriptive=True,
    n_partitions=1,
    is_mean=True,
    cost="nf",
    family="rough and three-way",
)
def coverage(partition: CredalPartition, *, sample_weight: Floats | None = None) -> float:
    """Coverage: the share of objects in one cluster, and so in no boundary, fringe or noise.

    >>> coverage([[1, 0], [1, 1], [0, 1], [0, 0]])
    0.5
    """
    rows = covered(partition)
    if sample_weight is None:
        return len(rows) / partition.n_objects
    return min(float(sample_weight[rows].sum() / sample_weight.sum()), 1.0)
