"""Giving a partition the cluster names and order of another."""

from typing import Any

from softeval.inputs.conversion import as_partition
from softeval.measures.door.admission import Door
from softeval.measures.matching_distance import best_places
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import Names, unused_name
from softeval.partitions.moving import with_clusters_at
from softeval.statistics.pair import AlignedPair


def relabel(partition: Any, to: Any, align: str | None = None) -> Partition:
    """Put a partition's clusters in the order of another's, and under its names.

    The matching is that of `matching_distance`. A cluster of ``to`` without a match is empty in
    the result, and spare clusters come last under new names. The kind and the order of the objects
    are kept, except that a plugin's kind gives its credal form.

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
    pair = Door(to, align).admit(source).pair
    target, form = pair.reference, pair.candidate
    names = target.clusters[: target.n_real_clusters]
    spare = _new_names(form.n_real_clusters - len(names), names)
    return with_clusters_at(source, best_places(AlignedPair(target, form)), (*names, *spare))


def _new_names(count: int, taken: Names) -> Names:
    numbers = [name for name in taken if isinstance(name, int)]
    if len(numbers) == len(taken):
        first = max(numbers, default=-1) + 1
        return tuple(range(first, first + count))
    return tuple(unused_name(f"unmatched{number + 1}", taken) for number in range(count))
