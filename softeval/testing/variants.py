"""Partitions that a measure must not tell from the original."""

from functools import lru_cache
from itertools import product

import numpy as np

from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.rough import RoughPartition
from softeval.registry import VIEWS
from softeval.testing.samples import BUILT_IN_KINDS, random_partition


class Sample:
    """A random pair of two kinds, its variants, and a third partition of any kind."""

    def __init__(self, kinds: tuple[str, ...], n_objects: int, rng: np.random.Generator) -> None:
        self.first, self.second, self.third = (
            random_partition(
                kind, n_objects, int(rng.integers(2, 4)), outliers=rng.random() < 0.4, rng=rng
            )
            for kind in (*kinds, str(rng.choice(BUILT_IN_KINDS)))
        )
        first, second = self.first._form, self.second._form
        self.order = rng.permutation(n_objects)
        self.reordered = first._take(self.order, None), second._take(self.order, None)
        self.relabelled = relabelled(first, rng), relabelled(second, rng)
        self.views = {view: (view_alone(view, first), view_alone(view, second)) for view in VIEWS}


@lru_cache(maxsize=2)
def samples_of_all_kinds(n_objects: int, seed: int) -> list[Sample]:
    """One for each pair of kinds. They are kept, as drawing takes longer than most measures do."""
    rng = np.random.default_rng(seed)
    return [Sample(kinds, n_objects, rng) for kinds in product(BUILT_IN_KINDS, repeat=2)]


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
