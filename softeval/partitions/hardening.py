"""One label for each object, from its largest membership."""

import numpy as np

from softeval.arrays import Bools, Ints, Sparse, distinct_sets, row_lengths, row_maxima, with_data
from softeval.partitions.checks.names import Names
from softeval.partitions.masses import TIE, Masses


def _winners(form: Masses) -> Sparse:
    """Each object's largest memberships, as 0/1. The extra three-way cluster never wins."""
    view = without_extra_cluster(form.memberships_view, form)
    largest = np.repeat(row_maxima(view), row_lengths(view))
    return with_data(view, (view.data >= largest - TIE).astype(np.float64))


def hardened_labels(form: Masses, ties: str) -> tuple[Ints, Names]:
    """Each object in the cluster of its largest membership. `Partition.harden` explains ties."""
    best, k = form.memberships_view if form.is_hard else _winners(form), form.n_real_clusters
    labels, names = best.indices[best.indptr[:-1]].astype(np.int64), form.clusters[:k]
    labels[labels >= k] = -1
    tied = np.flatnonzero(row_lengths(best) > 1)
    if len(tied) and ties == "apart":
        sets, places = distinct_sets(best[tied])
        labels[tied], names = k + places, (*names, *_names_of_ties(sets, form._view_names))
    return labels, names


def without_extra_cluster(view: Sparse, form: Masses) -> Sparse:
    """A view of the form, with nothing in the column of the extra three-way cluster."""
    return (
        with_data(view, view.data * ~in_extra_cluster(form, view))
        if form.has_extra_cluster
        else view
    )


def in_extra_cluster(form: Masses, view: Sparse) -> Bools:
    """Which stored entries of a view are those of the extra three-way cluster."""
    is_extra: Bools = (view.indices >= form.n_real_clusters) & (view.indices < form.n_clusters)
    return is_extra


def _names_of_ties(sets: Sparse, columns: Names) -> Names:
    taken, names = set(columns), []
    for members in np.split(sets.indices, sets.indptr[1:-1]):
        name = "|".join(str(columns[member]) for member in members)
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name)
    return tuple(names)
