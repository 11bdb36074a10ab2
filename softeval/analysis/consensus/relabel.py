"""Giving a partition the cluster names and order of another."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from softeval.arrays import Ints
from softeval.inputs.conversion import as_partition
from softeval.measures.door.admission import Door
from softeval.measures.matching_distance import best_places
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import Names, unused_name
from softeval.partitions.moving import with_clusters_at


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class ClusterMatch:
    """Where `relabel` puts each cluster of a partition.

    Attributes
    ----------
    places : numpy.ndarray
        The new position of each cluster, so that ``new_centres[places] = centres``. Spare clusters
        come after those of ``to``.
    names : dict
        The new name of each cluster, by its old one.
    clusters : tuple
        The names of the result: those of ``to``, and then new ones for the spare clusters.
    spare : tuple
        The old names of the clusters that have no match, because ``to`` has fewer.
    missing : tuple
        The clusters of ``to`` that have no match, because it has more. They stay empty.
    """

    places: Ints
    names: dict[Hashable, Hashable]
    clusters: Names
    spare: Names
    missing: Names


def match_clusters(partition: Any, to: Any, align: str | None = None) -> ClusterMatch:
    """Return the permutation that `relabel` applies, to reorder centres or colours alike.

    The matching is one to one, and that of `matching_distance`. Every cluster of the side with
    fewer gets a match, even one with which it shares no object. Outliers and the extra three-way
    cluster take no part.

    Parameters
    ----------
    partition, to, align
        As in `relabel`.

    Examples
    --------
    >>> match = match_clusters([0, 1, 1, 2, 2], to=["b", "b", "b", "a", "a"])
    >>> match.places, match.names, match.spare
    (array([2, 1, 0]), {0: 'unmatched1', 1: 'b', 2: 'a'}, (0,))
    """
    pair = Door(to, align).admit(partition).pair
    theirs, ours = (f.clusters[: f.n_real_clusters] for f in (pair.reference, pair.candidate))
    places, clusters = best_places(pair), (*theirs, *_new_names(len(ours) - len(theirs), theirs))
    return ClusterMatch(
        places=places,
        names={name: clusters[place] for name, place in zip(ours, places, strict=True)},
        clusters=clusters,
        spare=tuple(ours[j] for j in np.flatnonzero(places >= len(theirs))),
        missing=tuple(theirs[j] for j in np.setdiff1d(np.arange(len(theirs)), places)),
    )


def relabel(partition: Any, to: Any, align: str | None = None) -> Partition:
    """Put a partition's clusters in the order of another's, and under its names.

    `match_clusters` gives the matching. A cluster of ``to`` without a match is empty in
    the result, and spare clusters come last under new names. The kind and the order of the objects
    are kept; a plugin's kind stays as it does in ``partition[rows]``.

    Parameters
    ----------
    partition, to
        Anything that `as_partition` takes.
    align
        How objects are matched; see `align`.

    Examples
    --------
    >>> p = relabel([[0.1, 0.9], [0.2, 0.8], [1, 0]], to=["a", "a", "b"])
    >>> p.clusters, p.memberships()[0]
    (('a', 'b'), array([0.9, 0.1]))
    """
    source = as_partition(partition)
    match = match_clusters(source, to, align)
    return with_clusters_at(source, match.places, match.clusters)


def _new_names(count: int, taken: Names) -> Names:
    numbers = [name for name in taken if isinstance(name, int)]
    if len(numbers) == len(taken):
        first = max(numbers, default=-1) + 1
        return tuple(range(first, first + count))
    return tuple(unused_name(f"unmatched{number + 1}", taken) for number in range(count))
