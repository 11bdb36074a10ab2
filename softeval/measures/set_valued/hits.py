"""Whether each object's set holds the cluster that is matched with its class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from softeval.arrays import Bools, Floats, Ints, Sparse, entry_rows, row_lengths, with_data
from softeval.compute.assignment import best_matching
from softeval.errors import check_choice
from softeval.measures.door.registration import register_measure
from softeval.partitions.hardening import without_extra_cluster
from softeval.partitions.regions import hardened
from softeval.results import clip_unit
from softeval.statistics.contingency import contingency
from softeval.statistics.pair import AlignedPair
from softeval.statistics.weights import weighted_mean

# What a hit earns, from the size of its set.
_UTILITIES: dict[str, Callable[[Ints], Floats]] = {
    "u65": lambda size: (8 * size - 3) / (5 * size**2),
    "u80": lambda size: (11 * size - 6) / (5 * size**2),
    "discounted": lambda size: 1 / size,
}
# With fractional weights, a gain in hits below one part in this many counts as a tie.
_RESOLUTION = 1e10


@dataclass(frozen=True, slots=True, kw_only=True)
class CredalRates:
    """The shares of all objects that are misses, and that are hits with several clusters."""

    error: float
    imprecision: float


@register_measure(
    "set_accuracy",
    bounds=(0, 1),
    greater_is_better=True,
    view="masses",
    properties={"extends_partition_distance"},
    cost="nf, and a matching",
    family="set-valued",
    takes_pair=True,
)
def set_accuracy(pair: AlignedPair, *, utility: str = "u65") -> float:
    """Accuracy for sets of clusters: partial credit for a set that holds the right class.

    The hardened reference's classes are matched one to one with the candidate's clusters and its
    noise, in the way that scores best. An object is a hit if its set holds the match of its class,
    and a miss earns 0. The size s of a set counts the extra three-way cluster, and is 1 for an
    outlier. Total ignorance between two clusters earns 0.65, and so beats many a real clustering.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    utility
        What a hit earns: "u65" is 1.6/s - 0.6/s², "u80" is 2.2/s - 1.2/s², and "discounted" is 1/s,
        as much as a guess. The first two are named for what a set of two earns.

    Examples
    --------
    >>> round(set_accuracy([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]]), 4)
    0.9125
    """
    check_choice("utility", utility, _UTILITIES)
    hits = pair.statistic(_Hits)
    earned = _UTILITIES[utility](hits.sizes)
    return clip_unit(weighted_mean(earned * hits.under_best_matching(earned), pair.weights))


@register_measure(
    "credal_rates",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    properties={"extends_partition_distance:error"},
    cost="nf, and a matching",
    family="set-valued",
    takes_pair=True,
)
def credal_rates(pair: AlignedPair) -> CredalRates:
    """Error rate and imprecision rate: the misses, and the hits that name several clusters.

    Hits are those of `set_accuracy`. The matching gives the most hits, and then the most with a
    single cluster. Both rates are shares of all objects.

    >>> credal_rates([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [1, 0]])
    CredalRates(error=0.25, imprecision=0.25)
    """
    hits, weights = pair.statistic(_Hits), pair.weights
    # One more hit outweighs any number of single clusters.
    has_fractions = weights is not None and (weights % 1).any()
    for_a_hit = _RESOLUTION if has_fractions else pair.total_weight + 1
    is_hit = hits.under_best_matching(for_a_hit + (hits.sizes == 1))
    return CredalRates(
        error=clip_unit(weighted_mean(~is_hit, weights)),
        imprecision=clip_unit(weighted_mean(is_hit & (hits.sizes > 1), weights)),
    )


class _Hits:
    def __init__(self, pair: AlignedPair) -> None:
        self._classes: Sparse = hardened(pair.reference).form().memberships_view
        self.sizes = row_lengths(pair.candidate.sets_view)
        self._sets = without_extra_cluster(pair.candidate.sets_view, pair.candidate)
        self._weights = 1.0 if pair.weights is None else pair.weights

    def under_best_matching(self, earned: Floats) -> Bools:
        """Which objects are hits, if each hit earns so much."""
        objects = entry_rows(self._sets)
        gains = contingency(self._classes, with_data(self._sets, (earned * self._weights)[objects]))
        match = np.full(gains.shape[0], -1)
        classes, clusters = best_matching(gains)
        match[classes] = clusters
        is_hit = np.zeros(len(self.sizes), dtype=bool)
        is_hit[objects[match[self._classes.indices[objects]] == self._sets.indices]] = True
        return is_hit
