"""Weighted centres, the objects' distances to them, and their distances from each other."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, dot, row_maxima, row_sums, scale_rows, with_data
from softeval.errors import InputError, check_number
from softeval.inputs.data import as_data
from softeval.measures.validity.clusters import clustered_share
from softeval.measures.validity.widths import BLOCK_ENTRIES, runs
from softeval.partitions.base import CredalPartition
from softeval.statistics.layout import in_use
from softeval.statistics.weights import weighted_sum

# A gap below this share of a feature's range is taken for the rounding error of a mean.
_ROUNDING = 1e-13
# Between these ranges, a fourth power neither overflows nor vanishes.
_LEAST_RANGE, _GREATEST_RANGE = 1e-50, 1e50


class Centres:
    """A centre for each cluster. Positions are measured from the mean of the data.

    ``members`` is clusters x objects, with no empty row: how far each object belongs.
    """

    def __init__(
        self,
        X: Floats,
        members: Sparse,
        sample_weight: Floats | None,
        m: float = 1,
        given: Any = None,
    ) -> None:
        lowest, ranges = X.min(axis=0), checked_ranges(X)
        # In two steps, so that a constant feature becomes exactly 0.
        self.X = X - lowest
        mean = np.average(self.X, axis=0, weights=sample_weight)
        self.X -= mean
        self.members, self.k, self._rounding = members, members.shape[0], _ROUNDING * ranges
        self.sample_weight = sample_weight
        self.total_weight = float(len(X) if sample_weight is None else sample_weight.sum())
        self.positions: Floats = self.shares(m) @ self.X if given is None else given - lowest - mean

    def powers(self, exponent: float) -> Sparse:
        """The memberships to this power, times the weights of the objects."""
        return self._weighted_powers(self.members, exponent)

    def shares(self, exponent: float) -> Sparse:
        """`powers`, scaled so that each cluster's sum to 1."""
        # Scaled first, or a high power of small memberships would leave nothing.
        powers = self._weighted_powers(scale_rows(self.members, row_maxima(self.members)), exponent)
        return scale_rows(powers, row_sums(powers))

    def _weighted_powers(self, members: Sparse, exponent: float) -> Sparse:
        powers = members.data**exponent
        if self.sample_weight is not None:
            powers *= self.sample_weight[members.indices]
        return with_data(members, powers)

    def deviations(self, weights: Sparse) -> Iterator[tuple[Floats, Floats]]:
        """For each cluster: its objects' weights, and those objects less its centre."""
        for cluster, position in enumerate(self.positions):
            entries = slice(*weights.indptr[cluster : cluster + 2])
            gaps = self.X.take(weights.indices[entries], axis=0)
            gaps -= position
            # Where all of a cluster's objects share a value, so does its centre.
            if (np.abs(gaps[:1]) <= self._rounding).any():
                gaps[:, np.abs(gaps).max(axis=0) <= self._rounding] = 0
            yield weights.data[entries], gaps

    def scatters(self, weights: Sparse, power: float) -> Floats:
        """For each cluster, the weighted sum of the distances to its centre, to this power."""
        return np.array([dot(w, lengths(gaps, power)) for w, gaps in self.deviations(weights)])

    def separations(self) -> Iterator[tuple[Ints, Floats]]:
        """Runs of centres, and their distances to all centres, with NaN for that to itself."""
        from scipy.spatial.distance import cdist

        for rows in runs(self.k, max(1, BLOCK_ENTRIES // self.k)):
            distances = cdist(self.positions[rows], self.positions)
            distances[distances <= np.linalg.norm(self._rounding)] = 0
            distances[rows - rows[0], rows] = np.nan
            yield rows, distances

    @cached_property
    def extreme_separations(self) -> tuple[float, float]:
        """The least and the greatest distance between two centres."""
        least, greatest = math.inf, 0.0
        for _, distances in self.separations():
            least, greatest = min(least, np.nanmin(distances)), max(greatest, np.nanmax(distances))
        return float(least), float(greatest)


class FuzzyCentres(Centres):
    """The centres of a memberships view, and what its outlier mass costs."""

    def __init__(
        self, X: Floats, form: CredalPartition, m: float, centers: Any, sample_weight: Floats | None
    ) -> None:
        memberships, used = in_use(form.memberships_view, form)
        given = None if centers is None else _checked_centres(centers, form, X.shape[1])[used]
        super().__init__(X, memberships.T.tocsr(), sample_weight, check_number("m", m, 1), given)
        self._outlier_mass = form.outlier_mass
        self.clustered_share = clustered_share(form, sample_weight)

    def total_scatter(self, exponent: float, power: float) -> float:
        """Σ u^exponent d^power, and the outlier mass at its distance from the mean of the data."""
        unclustered = weighted_sum(self._outlier_mass * lengths(self.X, power), self.sample_weight)
        return float(self.scatters(self.powers(exponent), power).sum()) + unclustered


def lengths(vectors: Floats, power: float) -> Floats:
    """The Euclidean length of each row, to this power."""
    powers: Floats = np.einsum("ij,ij->i", vectors, vectors) ** (power / 2)
    return powers


def checked_ranges(X: Floats) -> Floats:
    """The range of each feature."""
    halves: Floats = X.max(axis=0) / 2 - X.min(axis=0) / 2
    if halves.any() and not _LEAST_RANGE <= 2 * float(halves.max()) <= _GREATEST_RANGE:
        raise InputError(
            f"X varies by {2 * float(halves.max()):g}, outside {_LEAST_RANGE:g} to "
            f"{_GREATEST_RANGE:g}; rescale the data"
        )
    return 2 * halves


def _checked_centres(centers: Any, form: CredalPartition, n_features: int) -> Floats:
    wanted = f"a row of {n_features} finite numbers for each of the {form.n_real_clusters} clusters"
    try:
        given = as_data(centers).values
    except InputError:
        raise InputError(f"centers= must hold {wanted}") from None
    if given.shape != (form.n_real_clusters, n_features):
        raise InputError(f"centers= has the shape {given.shape}; give {wanted}")
    return given
