"""Regions: hard partitions that stand for a soft one, so that classical scores apply."""

from typing import NamedTuple

import numpy as np

from softeval.arrays import (
    Ints,
    entry_rows,
    row_lengths,
)
from softeval.partitions.base import CredalPartition, HardPartition
from softeval.partitions.checks.names import Names, unused_name
from softeval.partitions.hardening import hardened_labels, in_extra_cluster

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
    counts = ~in_extra_cluster(form, sets)
    labels = sets.indices[counts].astype(np.int64)
    return Region(entry_rows(sets)[counts], np.where(labels < k, labels, -1), form.clusters[:k])


def covered(form: CredalPartition) -> Ints:
    """The objects whose set is one real cluster."""
    sets = form.sets_view
    is_real = sets.indices[sets.indptr[:-1]] < form.n_real_clusters
    return np.flatnonzero(is_real & (row_lengths(sets) == 1))


def hardened(form: CredalPartition, ties: str = "apart") -> Region:
    """Each object in the cluster of its largest membership. `Partition.harden` explains ties."""
    return Region(np.arange(form.n_objects), *hardened_labels(form, ties))
