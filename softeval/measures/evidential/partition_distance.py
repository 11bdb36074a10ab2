"""The partition distance: transport between the four-state masses of objects in clusters."""

import math

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    column_sums,
    dot,
    entries_at,
    entry_rows,
    row_lengths,
    row_products,
    with_data,
)
from softeval.compute.assignment import best_matching
from softeval.errors import check_number
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.statistics.pair import AlignedPair

_BLOCK_ENTRIES = 1_000_000


@register_measure(
    "partition_distance",
    bounds=(0, math.inf),
    greater_is_better=False,
    view="masses",
    properties={"symmetric", "reflexive", "extends_partition_distance"},
    family="evidential",
    cost="nk², and a matching",
    takes_pair=True,
)
def partition_distance(pair: AlignedPair, *, alpha: float = 0.5) -> float:
    """Share of objects that must move, for masses, in which ambiguity costs alpha.

    An object has masses on "outlier", "in", "out" and "either" for each cluster, with the costs
    of `rand_alpha`. The distance is the cost of the best one-to-one matching of clusters, over 2n,
    with the smaller side padded by empty clusters. Outlier mass counts once for each cluster, so
    with outliers the value can reach half the number of clusters and is no metric.

    >>> partition_distance([0, 0, 1, 1], ["a", "a", "a", "b"])
    0.25
    """
    alpha = check_number("alpha", alpha, 0, 1)
    one, other = _ClusterStates(pair.reference), _ClusterStates(pair.candidate)
    n = pair.candidate.n_objects
    # With a mean of 1, since the matching's allowance for rounding is absolute.
    weights = np.ones(n) if pair.weights is None else pair.weights / pair.weights.mean()
    rows, columns = best_matching(_matching_gains(one, other, weights, alpha))
    # Matched clusters get the same column. The others fill the free columns in any order, since
    # they cost as much against each other as against empty clusters.
    width = max(one.width, other.width)
    place = np.full(width, -1)
    place[columns] = rows
    place[place < 0] = np.flatnonzero(np.bincount(rows, minlength=width) == 0)
    first = one.spread(np.arange(width), width)
    second = other.spread(place, width)
    touched = first[0] + first[1] + second[0] + second[1]
    objects, clusters = entry_rows(touched), touched.indices
    states = [
        _states(side.outlier[objects], *(entries_at(part, objects, clusters) for part in parts))
        for side, parts in ((one, first), (other, second))
    ]
    untouched = dot(np.abs(one.outlier - other.outlier), weights * (width - row_lengths(touched)))
    return (dot(_costs(states[0], states[1], alpha), weights[objects]) + untouched) / (2 * n)


class _ClusterStates:
    """Each object's "in" and "either" mass for the clusters that have mass, on one pattern."""

    def __init__(self, form: CredalPartition) -> None:
        plausible = form.plausibility(sparse=True, extra_cluster=True)
        used = np.flatnonzero(column_sums(plausible))
        self.plausible = plausible[:, used].sorted_indices()
        self.width = len(used)
        self.outlier = form.outlier_mass
        rows, columns = entry_rows(self.plausible), self.plausible.indices
        self.inside = entries_at(
            form.belief(sparse=True, extra_cluster=True)[:, used], rows, columns
        )
        self.either = np.maximum(self.plausible.data - self.inside, 0)

    def spread(self, place: Ints, width: int) -> list[Sparse]:
        """The two masses as matrices, with each cluster moved to its place."""
        pattern = self.plausible
        places = (place[pattern.indices], pattern.indptr)
        moved = sparse.csr_array((pattern.data, *places), shape=(len(self.outlier), width))
        return [with_data(moved, part) for part in (self.inside, self.either)]


def _states(outlier: Floats, inside: Floats, either: Floats) -> Floats:
    return np.column_stack([outlier, inside, either])


def _costs(first: Floats, second: Floats, alpha: float) -> Floats:
    from softeval.compute.pairs.terms import alpha_cost

    costs: Floats = alpha_cost(tuple(first.T), tuple(second.T), alpha)
    return costs


def _matching_gains(
    one: _ClusterStates, other: _ClusterStates, weights: Floats, alpha: float
) -> Sparse:
    """What matching two clusters saves over matching each with an empty one.

    Only objects with mass in both save anything, which keeps the table sparse.
    """
    gains = sparse.csr_array((one.width, other.width))
    for block in blocks(row_lengths(one.plausible) * row_lengths(other.plausible), _BLOCK_ENTRIES):
        rows, left, right = row_products(one.plausible[block], other.plausible[block])
        rows += block.start
        left += one.plausible.indptr[block.start]
        right += other.plausible.indptr[block.start]
        p = _states(one.outlier[rows], one.inside[left], one.either[left])
        q = _states(other.outlier[rows], other.inside[right], other.either[right])
        empty_p, empty_q = p * [1, 0, 0], q * [1, 0, 0]
        saved = _costs(p, empty_q, alpha) + _costs(empty_p, q, alpha)
        saved -= _costs(p, q, alpha) + _costs(empty_p, empty_q, alpha)
        places = (one.plausible.indices[left], other.plausible.indices[right])
        gains = gains + sparse.csr_array((saved * weights[rows], places), shape=gains.shape)
    return gains
