"""The credal form of possibility degrees, which lists its focal sets only when asked for them.

An object with k degrees has k nested sets, with k²/2 members in all. Its views follow from the
degrees alone, so the measures that read a view take memory in proportion to the degrees.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from softeval import arrays
from softeval.arrays import Floats, Ints, Sparse, row_lengths, row_maxima, with_data
from softeval.errors import TooLargeError
from softeval.partitions.base import CredalPartition, StoredPartition
from softeval.partitions.checks.names import AnyIds
from softeval.partitions.masses import TIE, kept_view, with_noise_cluster

MAX_CUT_ENTRIES = 1_000_000_000


class NestedForm(CredalPartition):
    """Each degree puts its gap to the next smaller one on the clusters that reach it."""

    @property
    def _degrees(self) -> Sparse:
        return self._rows["degrees"]

    def _levels(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For the objects with so many degrees: their rows, and two arrays of objects x levels.

        These are the places of the degrees in the matrix's data, from the largest down, and the
        mass on the set of all clusters up to each level.
        """
        degrees, lengths = self._degrees, row_lengths(self._degrees)
        for length in np.unique(lengths[lengths > 0]):
            rows = np.flatnonzero(lengths == length)
            starts = degrees.indptr[rows, None].astype(np.int64)
            values = degrees.data[starts + np.arange(length)]
            places = starts + np.argsort(-values, axis=1, kind="stable")
            yield rows, places, -np.diff(degrees.data[places], axis=1, append=0.0)

    @cached_property
    def _listed(self) -> CredalPartition:
        """The same partition with a table of its focal sets."""
        lengths = row_lengths(self._degrees)
        if (entries := int((lengths * (lengths + 1) // 2).sum())) > MAX_CUT_ENTRIES:
            raise TooLargeError(
                f"the nested sets of these degrees hold up to {entries:,} entries, over the limit "
                f"of {MAX_CUT_ENTRIES:,}; set negligible degrees to 0, or use a measure of "
                "memberships"
            )
        order = np.zeros((self.n_objects, lengths.max()), dtype=np.int64)
        gaps = np.zeros((self.n_objects, lengths.max() + 1))
        gaps[:, 0] = self.outlier_mass
        for rows, places, masses in self._levels():
            order[rows, : places.shape[1]] = self._degrees.indices[places]
            gaps[rows, 1 : places.shape[1] + 1] = masses
        tables, blocks = [], []
        # Sets of different sizes differ, so each size is made distinct on its own.
        for size in np.flatnonzero(gaps.any(axis=0)):
            has_mass = gaps[:, size] > 0
            members, sizes = order[has_mass, :size].ravel(), np.full(has_mass.sum(), size)
            cuts = arrays.from_lengths(np.ones(len(members)), members, sizes, self.n_clusters)
            table, places = arrays.distinct_sets(cuts)
            tables.append(table)
            counts = has_mass.astype(np.int64)
            blocks.append(arrays.from_lengths(gaps[has_mass, size], places, counts, table.shape[0]))
        mass, focal = sparse.hstack(blocks, format="csr"), sparse.vstack(tables, format="csr")
        return CredalPartition._from_masses(mass, focal, self._checked_ids, self.clusters)

    @property
    def mass(self) -> Sparse:
        return self._listed.mass

    @cached_property
    def _focal(self) -> Sparse:
        return self._listed._focal

    def _with_mass(self, mass: Sparse, ids: AnyIds) -> CredalPartition:
        return self._listed._with_mass(mass, ids)

    def _class_of_parts(self) -> type[Self]:
        return type(self)

    def _take(self, rows: Ints | None, ids: AnyIds) -> Self:
        return StoredPartition._take(self, rows, ids)

    @property
    def defining_rows(self) -> Sparse:
        return arrays.append_column(self._degrees, self.outlier_mass)

    @property
    def outlier_mass(self) -> Floats:
        return 1 - row_maxima(self._degrees)

    @property
    def _ambiguous_mass(self) -> Floats:
        second_largest = np.zeros(self.n_objects)
        for rows, places, _ in self._levels():
            if places.shape[1] > 1:
                second_largest[rows] = self._degrees.data[places[:, 1]]
        return second_largest

    @property
    def is_ambiguous(self) -> bool:
        return bool((row_lengths(self._degrees) > 1).any())

    @property
    def is_certain(self) -> bool:
        return bool((self._degrees.data == 1).all())

    @property
    def _beliefs(self) -> Sparse:
        alone = np.zeros(self._degrees.nnz)
        for _, places, masses in self._levels():
            alone[places[:, 0]] = masses[:, 0]
        return with_data(self._degrees, alone)

    @property
    def _plausibilities(self) -> Sparse:
        return self._degrees.copy()

    @property
    @kept_view
    def memberships_view(self) -> Sparse:
        shares = np.zeros(self._degrees.nnz)
        for _, places, masses in self._levels():
            # A cluster has an equal share of the set at its own level, and of each larger one.
            masses /= np.arange(1, masses.shape[1] + 1)
            shares[places[:, ::-1]] = masses[:, ::-1].cumsum(axis=1)
        view, noise = with_data(self._degrees, shares), self.outlier_mass
        return arrays.append_column(view, noise) if noise.any() else view

    @property
    @kept_view
    def sets_view(self) -> Sparse:
        members, noise = np.zeros(self._degrees.nnz), self.outlier_mass
        for rows, places, masses in self._levels():
            greatest = np.maximum(masses.max(axis=1), noise[rows])
            is_tied = masses >= greatest[:, None] - TIE
            members[places[:, ::-1]] = np.logical_or.accumulate(is_tied[:, ::-1], axis=1)
        return with_noise_cluster(with_data(self._degrees, members))

    def _conditioned(self) -> CredalPartition:
        degrees = self._rescaled(self._degrees, row_maxima(self._degrees))
        return self._from_parts(self._checked_ids, self.clusters, degrees=degrees)

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, CredalPartition.__name__)
