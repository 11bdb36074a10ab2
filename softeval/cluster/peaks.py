"""Density peaks, with each cluster's halo as its fringe."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from softeval.arrays import Bools, Floats, Ints, one_hot
from softeval.cluster.base import Clusterer, Clustering
from softeval.cluster.checks import check_above, check_enough_objects
from softeval.cluster.distances import distance_blocks, row_blocks
from softeval.cluster.regions import three_way_partition
from softeval.cluster.starts import check_distinct_points
from softeval.errors import TooLargeError, check_choice, check_count, check_share

MAX_OBJECTS = 50_000
MAX_PAIRS = 25_000_000


class ThreeWayDensityPeaks(Clusterer):
    """Density peaks (Rodriguez and Laio 2014), with each cluster's halo as its fringe.

    The peaks are the objects with the greatest product of their density and their distance to a
    denser object. Every other object follows its nearest denser one. A cluster's halo is what is
    less dense than its densest contact with another cluster. Time is quadratic, and more than
    50,000 objects are refused.

    Parameters
    ----------
    n_clusters
        The number of peaks.
    cutoff
        The distance within which objects are neighbours, in the data's units. By default it
        follows from ``neighbor_share``.
    neighbor_share
        The share of the pairs of distinct points that lie within the default cutoff.
    kernel
        The density is the sum of ``exp(-(D / cutoff)**2)`` over the other objects ("gaussian"),
        or the number of those that are closer than the cutoff ("count").

    Attributes
    ----------
    partition_ : ThreeWayPartition
        The cores and halos. No object is in two fringes.
    labels_ : ndarray
        Each object's cluster, halo included.
    peak_indices_ : ndarray
        The row of each cluster's peak.
    density_, separation_ : ndarray
        The axes of the decision graph: each object's density, and its distance to a denser one.
    cutoff_ : float
        The cutoff that was used.

    Examples
    --------
    >>> X = [[0], [0.1], [0.2], [0.9], [1.68], [2.5], [2.6], [2.7]]
    >>> ThreeWayDensityPeaks(2, cutoff=0.85).fit(X).partition_.core.astype(int).T
    array([[1, 1, 1, 0, 0, 0, 0, 0],
           [0, 0, 0, 0, 0, 1, 1, 1]])
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        cutoff: float | None = None,
        neighbor_share: float = 0.02,
        kernel: str = "gaussian",
    ) -> None:
        self.n_clusters = n_clusters
        self.cutoff = cutoff
        self.neighbor_share = neighbor_share
        self.kernel = kernel

    def _check_parameters(self) -> None:
        check_count("n_clusters", self.n_clusters)
        if self.cutoff is not None:
            check_above("cutoff", self.cutoff, 0)
        check_share("neighbor_share", self.neighbor_share)
        check_choice("kernel", self.kernel, ("gaussian", "count"))

    def _fit(self, X: Floats) -> Clustering:
        n, k = len(X), self.n_clusters
        check_enough_objects(n, 2, "ThreeWayDensityPeaks")
        if n > MAX_OBJECTS:
            raise TooLargeError(
                f"ThreeWayDensityPeaks would need {n:,} x {n:,} distances, several times over; "
                f"the limit is {MAX_OBJECTS:,} objects, so cluster a sample"
            )
        check_distinct_points(X, k)
        given = self.cutoff
        self.cutoff_ = _usual_cutoff(X, self.neighbor_share) if given is None else float(given)
        self.density_ = np.concatenate([self._density(*part) for part in distance_blocks(X)])
        order = np.argsort(-self.density_, kind="stable")
        leaders, gaps = _nearest_earlier(X[order])
        # The densest object has the greatest product, so every chain of leaders ends in a peak.
        peaks = np.lexsort((-gaps, -self.density_[order] * gaps))[:k]
        found = np.full(n, -1)
        found[peaks] = np.arange(k)
        for place in np.flatnonzero(found < 0):
            found[place] = found[leaders[place]]
        places = np.argsort(order)
        labels, self.separation_, self.peak_indices_ = found[places], gaps[places], order[peaks]
        is_core = self.density_ >= self._border_densities(X, labels)[labels]
        return Clustering(three_way_partition(one_hot(labels, k), is_core), labels)

    def _density(self, rows: slice, distances: Floats) -> Floats:
        np.fill_diagonal(distances[:, rows], np.inf)
        if self.kernel == "count":
            return np.asarray((distances < self.cutoff_).sum(axis=1), dtype=np.float64)
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(-((distances / self.cutoff_) ** 2)).sum(axis=1))

    def _border_densities(self, X: Floats, labels: Ints) -> Floats:
        """For each cluster, the greatest mean density of a member and a neighbour outside it."""
        borders = np.zeros(self.n_clusters)
        for rows, distances in distance_blocks(X):
            is_contact = (distances < self.cutoff_) & (labels[rows, None] != labels)
            means = (self.density_[rows, None] + self.density_) / 2
            np.maximum.at(borders, labels[rows], means.max(axis=1, where=is_contact, initial=0))
        return borders

    def _concerns(self, X: Floats) -> Iterator[str]:
        if not self.density_.any():
            yield f"found no neighbours within cutoff={self.cutoff_:g}, so its peaks are arbitrary"


def _usual_cutoff(X: Floats, share: float) -> float:
    """The distance at this share of the sorted pairs. Duplicate rows would pull it down to 0."""
    points = np.unique(X, axis=0)
    count = max(1, int(share * len(points) * (len(points) - 1) / 2 + 0.5))
    if count > MAX_PAIRS:
        raise TooLargeError(
            f"neighbor_share={share:g} would keep {count:,} distances, over the limit of "
            f"{MAX_PAIRS:,}; lower it, or give cutoff"
        )
    if len(points) == 1:
        return 1.0
    kept, bound = [], np.inf
    for distances, is_earlier in _to_earlier(points):
        kept.append(distances[is_earlier & (distances < bound)])
        if sum(map(len, kept)) > 2 * count:
            kept = [np.partition(np.concatenate(kept), count - 1)[:count]]
            bound = kept[0][-1]
    return float(np.partition(np.concatenate(kept), count - 1)[count - 1])


def _nearest_earlier(X: Floats) -> tuple[Ints, Floats]:
    """For each row, the nearest of those before it, and how far. The first gets the largest gap."""
    nearest, distances_to_it = [], []
    for distances, is_earlier in _to_earlier(X):
        distances[~is_earlier] = np.inf
        nearest.append(distances.argmin(axis=1))
        distances_to_it.append(distances.min(axis=1))
    gaps = np.concatenate(distances_to_it)
    gaps[0] = gaps[1:].max()
    return np.concatenate(nearest), gaps


def _to_earlier(X: Floats) -> Iterator[tuple[Floats, Bools]]:
    """Blocks of rows of the distances, and which entries lie below the diagonal."""
    for rows in row_blocks(len(X), len(X)):
        distances = cdist(X[rows], X[: rows.stop])
        yield distances, np.arange(distances.shape[1]) < np.arange(len(X))[rows, None]
