"""Masses on sets of clusters, and the views of them that measures read."""

import copy
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

import numpy as np

from softeval import arrays
from softeval.arrays import Floats, Sparse, one_hot, row_argmax, row_lengths, with_data
from softeval.partitions.checks.names import Names, unused_name

TIE = 1e-12


def kept_view(compute: Callable[[Any], Sparse]) -> Callable[[Any], Sparse]:
    """Compute a form's matrix once, and give each caller its own shell around the read-only data.

    SciPy can resize a matrix or swap its arrays in place, and that must not reach the form.
    """
    key = f"_kept_{compute.__name__}"

    @wraps(compute)
    def view(form: Any) -> Sparse:
        if key not in vars(form):
            vars(form)[key] = arrays.frozen(compute(form))
        matrix: Sparse = copy.copy(vars(form)[key])
        return matrix

    return view


class Masses:
    """What follows from the two matrices of a credal form alone.

    `CredalPartition` is this and a `Partition`. Code that a partition's own methods call takes
    this type, and so does not depend on the classes that call it.
    """

    n_objects: int
    n_clusters: int
    clusters: Names
    #: Whether the last cluster is the extra one of a three-way partition.
    has_extra_cluster: bool = False
    _rows: dict[str, Any]
    _focal: Sparse

    @property
    def n_real_clusters(self) -> int:
        """The number of clusters without the extra one of a three-way partition, which is last."""
        return self.n_clusters - self.has_extra_cluster

    @property
    def mass(self) -> Sparse:
        """Objects x focal sets, as a read-only SciPy sparse array."""
        return copy.copy(self._rows["mass"])

    @property
    def focal(self) -> Sparse:
        """The focal sets in use x clusters, as a read-only SciPy sparse array of 0/1."""
        return copy.copy(self._focal)

    @property
    def outlier_mass(self) -> Floats:
        """Each object's mass on the empty set."""
        return np.asarray(self.mass @ (row_lengths(self._focal) == 0).astype(np.float64))

    @property
    def _ambiguous_mass(self) -> Floats:
        """Each object's mass on sets of several clusters."""
        return np.asarray(self.mass @ (row_lengths(self._focal) > 1).astype(np.float64))

    @property
    def is_ambiguous(self) -> bool:
        """Whether any mass lies on a set of two or more clusters."""
        return bool((row_lengths(self._focal) > 1).any())

    @property
    def is_certain(self) -> bool:
        """Whether each object has all its mass on one set, as in a rough partition."""
        return bool(self._rows["mass"].nnz == self.n_objects)

    @property
    def is_hard(self) -> bool:
        """Whether each object is wholly in one cluster or wholly an outlier."""
        return self.is_certain and not self.is_ambiguous

    @property
    def defining_rows(self) -> Sparse:
        """A sparse row for each object, never empty, and equal where two objects' masses are."""
        return self.mass

    @property
    def _beliefs(self) -> Sparse:
        """Objects x clusters: the mass on each cluster alone."""
        alone = np.flatnonzero(row_lengths(self._focal) == 1)
        return self.mass[:, alone] @ self._focal[alone]

    @property
    def _plausibilities(self) -> Sparse:
        """Objects x clusters: the mass on the sets that hold each cluster."""
        return self.mass @ self._focal

    @property
    @kept_view
    def memberships_view(self) -> Sparse:
        """`memberships` without a copy, as a read-only SciPy sparse array."""
        shares = with_noise_cluster(equal_shares(self._focal))
        if np.array_equal(shares.indices, np.arange(shares.shape[0])):  # each set is its own column
            return arrays.widened(self.mass, shares.shape[1])
        return self.mass @ shares

    @cached_property
    def _view_names(self) -> Names:
        """The names of the columns of the memberships view."""
        noise = [unused_name("noise", self.clusters)] if self._has_noise else []
        return (*self.clusters, *noise)

    @property
    def _has_noise(self) -> bool:
        """Whether the memberships view has a noise column."""
        return bool(self.memberships_view.shape[1] > self.n_clusters)

    @property
    @kept_view
    def sets_view(self) -> Sparse:
        """`sets` without a copy, as a read-only SciPy sparse array of 0/1."""
        mass = self.mass
        greatest = np.repeat(mass.data[row_argmax(mass)], row_lengths(mass))
        joined = with_data(mass, (mass.data >= greatest - TIE).astype(np.float64)) @ self._focal
        return with_noise_cluster(with_data(joined, np.ones(joined.nnz)))


def equal_shares(focal: Sparse) -> Sparse:
    """Sets x clusters: each set's 1, shared equally among its clusters."""
    return arrays.scale_rows(focal, row_lengths(focal))


def with_noise_cluster(sets: Sparse) -> Sparse:
    """The sets, with one more cluster that holds the empty ones if there are any."""
    empty = row_lengths(sets) == 0
    return arrays.append_column(sets, empty.astype(np.float64)) if empty.any() else sets


def singletons_and_empty(n_clusters: int) -> Sparse:
    """The focal sets of a partition without ambiguity: each cluster, then the empty set."""
    return one_hot(np.append(np.arange(n_clusters), -1), n_clusters)
