"""Which column of a memberships view is which, and moving a batch's columns to those of all."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, Sparse, column_sums
from softeval.partitions.base import CredalPartition


class Layout(NamedTuple):
    """The real clusters come first, then the extra three-way cluster, and then the noise."""

    n_real: int
    has_extra: bool
    has_noise: bool

    @classmethod
    def of(cls, form: CredalPartition) -> Self:
        return cls(form.n_real_clusters, form.has_extra_cluster, form._has_noise)

    @property
    def width(self) -> int:
        return self.n_real + self.has_extra + self.has_noise

    def others_in(self, wider: "Layout") -> Ints:
        """Where the columns after the real clusters are in a layout that has them too."""
        places = np.array([wider.n_real, wider.width - 1])
        return places[[self.has_extra, self.has_noise]]


class Move(NamedTuple):
    """Column j goes to ``places[j]`` of ``width`` columns. The others are empty."""

    places: Ints
    width: int
    # How many of the columns are real clusters, before and after.
    n_real: tuple[int, int]

    @property
    def real(self) -> "Move":
        """The move of the real clusters alone."""
        return Move(self.places[: self.n_real[0]], self.n_real[1], self.n_real)

    def of(self, values: Floats, empty: Any = 0.0) -> Floats:
        """Move an array whose first axis runs over the columns."""
        moved = np.full((self.width, *values.shape[1:]), empty, dtype=np.float64)
        moved[self.places] = values
        return moved


def moved_table(table: Any, rows: Move, columns: Move) -> Sparse:
    """A dense or a sparse table, with both its axes moved."""
    cells = sparse.coo_array(table)
    places = rows.places[cells.row], columns.places[cells.col]
    return sparse.csr_array((cells.data, places), shape=(rows.width, columns.width))


def in_use(view: Sparse, form: CredalPartition) -> tuple[Sparse, Ints]:
    """A view's real clusters that are not empty, and their places in it."""
    used = np.flatnonzero(column_sums(view)[: form.n_real_clusters])
    return (view if len(used) == view.shape[1] else view[:, used]), used
