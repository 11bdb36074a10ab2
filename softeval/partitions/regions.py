"""Regions: hard partitions that stand for a soft one, so that classical scores apply."""

from typing import NamedTuple

import numpy as np

from softeval.arrays import (
    Bools,
    Ints,
    Sparse,
    distinct_sets,
    entry_rows,
    row_lengths,
    row_maxima,
    with_data,
)
from softeval.partitions.checks.names import Names, unused_name
from softeval.partitions.credal import CredalPartition
from softeval.partitions.hard import HardPartition
from softeval.partitions.views import TIE

REGIONS = ("hardened", "lower", "upper")


class Region(NamedTuple):
    """The objects that count, some perhaps several times, and the label of each."""

    rows: Ints
    # Positions in `names`: the real clusters, then any sets of tied clusters. An outlier has -1.
    labels: Ints
    names: Names

    def at(self, rows: Ints) -> "Region":
        """The given objects of a region that holds each object once."""
        return Region(rows, self.labels[rows], self.names)

    def form(self) -> CredalPartition:
        """The hard partition that a measure gets, in which outliers share an ordinary label."""
        labels, names = self.labels, self.names
        if (labels < 0).any():
            labels = np.where(labels < 0, len(names), labels)
            names = (*names, unused_name("noise", names))
        return HardPartition._from_parts(None, names, codes=labels)._form


def region_of(form: CredalPartition, region: str) -> Region:
    """One of `REGIONS`."""
    if region == "hardened":
        return hardened(form)
    sets, k = form.sets_view, form.n_real_clusters
    if region == "lower":
        rows = covered(form)
        return Region(rows, sets.indices[sets.indptr[rows]].astype(np.int64), form.clusters[:k])
    counts = ~_is_extra(form, sets)
    labels = sets.indices[counts].astype(np.int64)
    return Region(entry_rows(sets)[counts], np.where(labels < k, labels, -1), form.clusters[:k])


def covered(form: CredalPartition) -> Ints:
    """The objects whose set is one real cluster."""
    sets = form.sets_view
    is_real = sets.indices[sets.indptr[:-1]] < form.n_real_clusters
    return np.flatnonzero(is_real & (row_lengths(sets) == 1))


def winners(form: CredalPartition) -> Sparse:
    """Each object's largest memberships, as 0/1. The extra three-way cluster never wins."""
    view = without_extra_cluster(form.memberships_view, form)
    largest = np.repeat(row_maxima(view), row_lengths(view))
    return with_data(view, (view.data >= largest - TIE).astype(np.float64))


def hardened(form: CredalPartition, ties: str = "apart") -> Region:
    """Each object in the cluster of its largest membership. `Partition.harden` explains ties."""
    best, k = form.memberships_view if form.is_hard else winners(form), form.n_real_clusters
    labels, names = best.indices[best.indptr[:-1]].astype(np.int64), form.clusters[:k]
    labels[labels >= k] = -1
    tied = np.flatnonzero(row_lengths(best) > 1)
    if len(tied) and ties == "apart":
        sets, places = distinct_sets(best[tied])
        labels[tied], names = k + places, (*names, *_names_of_ties(sets, form._view_names))
    return Region(np.arange(form.n_objects), labels, names)


def without_extra_cluster(view: Sparse, form: CredalPartition) -> Sparse:
    """A view of the form, with nothing in the column of the extra three-way cluster."""
    return with_data(view, view.data * ~_is_extra(form, view)) if form.has_extra_cluster else view


def _is_extra(form: CredalPartition, view: Sparse) -> Bools:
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
