"""The distance between two partitions once their clusters are matched."""

import math

import numpy as np

from softeval.arrays import Ints, dot
from softeval.measures.counting import best_matching, clip_unit, soft_table
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.partitions.moving import moved_columns


@register_measure(
    "matching_distance",
    bounds=(0, 1),
    greater_is_better=False,
    view="memberships",
    properties={"symmetric", "reflexive", "triangle"},
    cost="nk² + k³",
    family="matching",
)
def matching_distance(reference: CredalPartition, candidate: CredalPartition) -> float:
    """Matching distance: the Euclidean distance between the memberships, with clusters matched.

    It is the least ‖A - BΠ‖ over permutations Π of the clusters, divided by √(2n). That is 1 less
    CLUMPP's G'. The side with fewer clusters gets empty ones. Noise is matched only with noise, and
    the extra three-way cluster with its like.

    >>> matching_distance([0, 0, 1, 1], [1, 1, 0, 1])
    0.5
    """
    k = max(reference.n_real_clusters, candidate.n_real_clusters)
    places = common_columns(candidate, k)
    places[: candidate.n_real_clusters] = best_places(reference, candidate)
    first = moved_columns(reference.memberships_view, common_columns(reference, k), k + 2)
    # From the differences, since a sum of products would lose half the digits of a small distance.
    gaps = (first - moved_columns(candidate.memberships_view, places, k + 2)).data
    return clip_unit(math.sqrt(dot(gaps, gaps) / (2 * reference.n_objects)))


def best_places(reference: CredalPartition, candidate: CredalPartition) -> Ints:
    """For each real cluster of the candidate, its match. Spare ones follow the reference's."""
    ours, theirs = candidate.n_real_clusters, reference.n_real_clusters
    matches, matched = best_matching(soft_table(reference, candidate)[:theirs][:, :ours])
    places = np.full(ours, -1)
    places[matched] = matches
    free = np.setdiff1d(np.arange(max(ours, theirs)), matches)
    places[places < 0] = free[: ours - len(matched)]
    return places


def common_columns(form: CredalPartition, k: int) -> Ints:
    """Where the memberships go among k clusters, then the extra three-way cluster and noise."""
    last = [k, k + 1] if form.has_extra_cluster else [k + 1]
    return np.append(np.arange(form.n_real_clusters), last)[: form.memberships_view.shape[1]]
