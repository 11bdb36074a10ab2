"""Credal partitions: a kind of their own, and the form that every other kind converts to."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from typing import Any, Self

import numpy as np

from softeval import arrays
from softeval.arrays import Floats, Ints, Sparse, frozen, one_hot, row_lengths
from softeval.errors import InputError, check_flag, shown
from softeval.partitions.base import StoredPartition, register_kind
from softeval.partitions.checks.labels import in_order, places_among
from softeval.partitions.checks.matrices import binary_matrix, weight_matrix
from softeval.partitions.checks.names import AnyIds, Names, check_names, row_name, unused_name
from softeval.partitions.checks.row_sums import unit_rows
from softeval.partitions.views import kept_view, memberships_view, sets_view


@register_kind("credal")
class CredalPartition(StoredPartition):
    """Masses on sets of clusters; mass on the empty set marks an outlier.

    Parameters
    ----------
    mass
        Objects x focal sets, dense or sparse. Each row sums to 1.
    focal
        The set of each column: a focal sets x clusters matrix of 0/1, or a list of Python sets.
    ids, clusters
        Names of the objects and of the clusters.
    normalize
        Rescale rows to sum to 1, however far from it they are.
    extra_cluster
        Whether the last cluster is the extra one of a three-way partition, and so no real one.

    Examples
    --------
    >>> p = CredalPartition([[0.5, 0.5, 0], [0, 0.2, 0.8]], [{"a"}, {"a", "b"}, set()])
    >>> p.memberships()
    array([[0.75, 0.25, 0.  ],
           [0.1 , 0.1 , 0.8 ]])
    """

    _focal: Sparse
    #: Whether the last cluster is the extra one of a three-way partition.
    has_extra_cluster: bool = False

    def __init__(
        self,
        mass: Any,
        focal: Any,
        *,
        ids: Any = None,
        clusters: Any = None,
        normalize: bool = False,
        extra_cluster: bool = False,
    ) -> None:
        matrix = weight_matrix(mass, "mass", ids)
        sets, names = focal_table(focal, clusters)
        if sets.shape[0] != matrix.values.shape[1]:
            raise InputError(
                f"mass has {matrix.values.shape[1]} columns but focal has {sets.shape[0]} sets; "
                "give one set for each column, in the same order"
            )
        advice = "add a column for the empty set if the rest is outlier mass, or use normalize=True"
        masses = unit_rows(matrix, normalize, advice)
        table, places = arrays.distinct_sets(sets)
        if table.shape[0] < sets.shape[0]:  # a set that is listed twice gets the sum
            masses, sets = masses @ one_hot(places, table.shape[0]), table
        check_flag("extra_cluster", extra_cluster)
        vars(self)["has_extra_cluster"] = bool(extra_cluster)
        self._store_masses(masses, sets, matrix.ids, names)

    @classmethod
    def _from_masses(cls, mass: Sparse, focal: Sparse, ids: AnyIds, clusters: Names) -> Self:
        """Build from positive masses on distinct sets, known to be valid.

        A column of ``focal`` after the clusters is the extra one of a three-way partition.
        """
        form = cls.__new__(cls)
        if focal.shape[1] > len(clusters):
            clusters = (*clusters, unused_name("elsewhere", clusters))
            vars(form)["has_extra_cluster"] = True
        form._store_masses(mass, focal, ids, clusters)
        return form

    @classmethod
    def _from_sets(cls, sets: Sparse, ids: AnyIds, clusters: Names) -> Self:
        """Build from the one set that holds all of each object's mass."""
        focal, places = arrays.distinct_sets(sets)
        return cls._from_masses(one_hot(places, focal.shape[0]), focal, ids, clusters)

    def _store_masses(self, mass: Sparse, focal: Sparse, ids: AnyIds, names: Names) -> None:
        used = np.flatnonzero(arrays.column_sums(mass))
        if len(used) < focal.shape[0]:
            mass = arrays.widened(mass, len(used)) if used[-1] == len(used) - 1 else mass[:, used]
            focal = focal[used]
        self._store(ids, names, mass=frozen(mass))
        vars(self)["_focal"] = frozen(focal)

    def _take(self, rows: Ints | None, ids: AnyIds) -> CredalPartition:
        return self._with_mass(self.mass if rows is None else self.mass[rows], ids)

    def _with_mass(self, mass: Sparse, ids: AnyIds) -> CredalPartition:
        """Other masses on the same sets of the same clusters."""
        return self._from_masses(mass, self._focal, ids, self.clusters[: self.n_real_clusters])

    def to_credal(self) -> CredalPartition:
        return self

    @property
    def _form(self) -> CredalPartition:
        # Caching it would make a reference cycle, and large forms would outlive their use.
        return self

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
        """A row for each object, never empty, that is equal where two objects' masses are."""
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
        return memberships_view(self.mass, self._focal)

    @cached_property
    def _view_names(self) -> Names:
        """The names of the columns of the memberships view."""
        has_noise = self.outlier_mass.any()
        return (*self.clusters, unused_name("noise", self.clusters)) if has_noise else self.clusters

    @property
    @kept_view
    def sets_view(self) -> Sparse:
        """`sets` without a copy, as a read-only SciPy sparse array of 0/1."""
        return sets_view(self.mass, self._focal)

    def _conditioned(self) -> CredalPartition:
        mass = self.mass
        kept = arrays.with_data(mass, mass.data * (row_lengths(self._focal) > 0)[mass.indices])
        return self._with_mass(self._rescaled(kept, arrays.row_sums(kept)), self._checked_ids)

    def _rescaled(self, matrix: Sparse, totals: Floats) -> Sparse:
        """Each row over the object's mass that is no outlier mass."""
        if not totals.all():
            row = int(np.argmin(totals))
            raise InputError(
                f"{row_name(row, self.ids)} has all its mass on the empty set, so nothing is left "
                "to normalize; keep the outlier mass, or drop the object",
                row,
            )
        return arrays.scale_rows(matrix, totals)


def focal_table(focal: Any, clusters: Any = None) -> tuple[Sparse, Names]:
    """Sets x clusters of 0/1 and the clusters' names, from a matrix or from Python sets."""
    if isinstance(focal, str | Set) or not isinstance(focal, Iterable):
        raise InputError(f"focal= must be a 0/1 matrix or a list of sets, not {shown(focal)}")
    if not (isinstance(focal, Sequence) and any(isinstance(item, Set) for item in focal)):
        matrix = binary_matrix(focal, "focal", columns=clusters)
        return matrix.values, matrix.columns
    for place, item in enumerate(focal):
        if not isinstance(item, Set) and not (isinstance(item, dict) and not item):  # `{}`
            raise InputError(f"focal set {place} is {shown(item)}; write every one as a set")
    members = in_order(set().union(*focal))
    names = check_names("clusters", members if clusters is None else clusters, None)
    column = dict(zip(members, places_among(members, names), strict=True))
    columns = np.array([column[member] for item in focal for member in item], dtype=np.int64)
    lengths = np.array([len(item) for item in focal], dtype=np.int64)
    return arrays.from_lengths(np.ones(len(columns)), columns, lengths, len(names)), names


def singletons_and_empty(n_clusters: int) -> Sparse:
    """The focal sets of a partition without ambiguity: each cluster, then the empty set."""
    return one_hot(np.append(np.arange(n_clusters), -1), n_clusters)
