"""The memberships in the real clusters, and the masses that plausibility alone describes."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    entry_rows,
    from_lengths,
    row_lengths,
    with_data,
)
from softeval.partitions.masses import Masses

# Nested sets are held as dense objects x clusters, so at least this share must be plausible.
_LEAST_FILL = 1 / 16


def real_memberships(form: Masses) -> Sparse:
    """The memberships view without the extra three-way cluster and the noise."""
    view, k = form.memberships_view, form.n_real_clusters
    return view if view.shape[1] == k else view[:, :k]


class NestedSets:
    """A partition in which each object's sets are nested, as those of possibility degrees are.

    A set meets such an object's own with the largest plausibility of the set's clusters. So a pair
    takes one pass over the clusters, however many sets the partition has.

    Attributes
    ----------
    order
        Objects x levels: each object's clusters, the most plausible first.
    masses
        Objects x levels: the mass on the set of all clusters up to this level.
    plausibility
        Objects x clusters.
    """

    def __init__(self, form: Masses, depths: Sparse) -> None:
        mass, self._lengths = form.mass, row_lengths(depths)
        self.order = np.argsort(-depths.toarray(), axis=1, kind="stable")[:, : self._lengths.max()]
        sizes = row_lengths(form.focal)[mass.indices]
        by_size = np.zeros((form.n_objects, self.order.shape[1] + 1))
        by_size[entry_rows(mass), sizes] = mass.data
        self.masses = by_size[:, 1:]
        self.plausibility = form._plausibilities.toarray()

    @classmethod
    def of(cls, form: Masses) -> Self | None:
        """The nested sets, or None if some object's are not nested or most clusters are unused."""
        mass = form.mass
        if row_lengths(mass).max() > form.n_clusters + 1:
            return None
        # In how many of an object's sets each cluster is.
        depths = with_data(mass, np.ones(mass.nnz)) @ form.focal
        if depths.nnz < _LEAST_FILL * form.n_objects * form.n_clusters:
            return None
        # Over all pairs of an object's sets, |A ∩ B| adds up to the squares of its depths. That
        # reaches the sum of min(|A|, |B|) only if the sets are nested.
        rows, sizes = entry_rows(mass), row_lengths(form.focal)[mass.indices]
        ranks = np.arange(mass.nnz) - mass.indptr[rows]
        smaller = sizes[np.lexsort((-sizes, rows))] * (2 * ranks + 1)
        is_nested = smaller.sum() == (depths.data.astype(np.int64) ** 2).sum()
        return cls(form, depths) if is_nested else None

    def levels(self) -> Sparse:
        """`masses` at the columns in `order`. The entries keep that order, zeros included."""
        used = np.arange(self.order.shape[1]) < self._lengths[:, None]
        width = self.plausibility.shape[1]
        return from_lengths(self.masses[used], self.order[used], self._lengths, width)

    def meeting(self, x: Ints, y: Ints | slice) -> Floats:
        """The mass on which two objects' sets meet: each x with its y, or with a whole slice."""
        masses = self.masses[x, :, None] if isinstance(y, slice) else self.masses[x]
        highest: Any = 0.0
        total: Any = 0.0
        for level, clusters in enumerate(self.order[x].T):
            highest = np.maximum(highest, self._by_cluster[clusters, y])
            total += masses[:, level] * highest
        return np.asarray(total)

    @cached_property
    def _by_cluster(self) -> Floats:
        return np.ascontiguousarray(self.plausibility.T)
