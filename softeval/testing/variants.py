"""Partitions that a measure must not tell from the original."""

import numpy as np

from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.rough import RoughPartition


def relabelled(partition: Partition, rng: np.random.Generator) -> Partition:
    """The partition with its real clusters in a random order."""
    form = partition.to_credal()
    order = np.arange(form.n_clusters)
    rng.shuffle(order[: form.n_real_clusters])
    return _like(form, CredalPartition(form.mass, form.focal[:, order]))


def view_alone(view: str, partition: Partition) -> Partition:
    """Another partition with the same view."""
    form = partition.to_credal()
    if view == "memberships":
        return _like(form, FuzzyPartition(form.memberships()[:, : form.n_clusters], noise=True))
    if view == "sets":
        return _like(form, RoughPartition(form.sets()[:, : form.n_clusters]))
    return form


def _like(form: CredalPartition, other: Partition) -> CredalPartition:
    """The other's form, in which the last cluster is the extra three-way one if it was."""
    result, has_extra = other.to_credal(), form.has_extra_cluster
    return CredalPartition(result.mass, result.focal, extra_cluster=has_extra)
