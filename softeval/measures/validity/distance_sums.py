"""Sums of distances from objects to whole clusters, a tile at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.errors import InputError, check_choice, shown

Metric = str | Callable[[Any, Any], float]

# SciPy's names. Those that it fits to the data, such as "mahalanobis", would differ by tile.
METRICS = (
    *("euclidean", "sqeuclidean", "manhattan", "cityblock", "chebyshev", "cosine"),
    *("correlation", "canberra", "braycurtis", "hamming", "jaccard", "precomputed"),
)
# A tile of this size stays in the processor's cache.
TILE_ROWS, _TILE_COLUMNS = 192, 384
# Below this share of the squared lengths, a matrix product loses too many digits of a distance.
_TOO_CLOSE = 1e-6


def check_metric(metric: Any) -> None:
    if not callable(metric):
        check_choice("metric", metric, METRICS, ", or a function of two rows")


class SortedClusters:
    """The objects in the order of their clusters. Those with a negative label are left out."""

    def __init__(
        self, X: Floats, labels: Ints, metric: Metric, sample_weight: Floats | None = None
    ) -> None:
        self.order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        # Numbered anew, so that no cluster is empty.
        self.labels: Ints = np.cumsum(np.diff(labels[self.order], prepend=-1) > 0) - 1
        self.starts: Ints = np.flatnonzero(np.diff(self.labels, prepend=-1))
        self.weights = np.ones(len(self)) if sample_weight is None else sample_weight[self.order]
        self.sizes = np.bincount(self.labels, self.weights).astype(np.float64)
        self.metric = "cityblock" if metric == "manhattan" else metric
        self.X = X if metric == "precomputed" else X[self.order]
        if metric in ("euclidean", "sqeuclidean") and len(self):
            self.X -= np.median(self.X, axis=0)
        if metric == "euclidean":
            # With these two more terms, one matrix product gives squared distances.
            self._squares = np.einsum("ij,ij->i", self.X, self.X)
            self._extended = np.vstack([-2 * self.X.T.copy(), np.ones(len(self)), self._squares])

    def __len__(self) -> int:
        return len(self.order)

    def means_and_gaps(self) -> tuple[Floats, Floats]:
        """Each cluster's mean, and each object less the mean of its cluster."""
        # Measured from one of them, the mean of identical objects has no rounding error.
        anchors = self.X[self.starts]
        gaps = self.X - anchors[self.labels]
        shifts = np.add.reduceat(gaps * self.weights[:, None], self.starts) / self.sizes[:, None]
        gaps -= shifts[self.labels]
        return anchors + shifts, gaps

    def sums_to_clusters(self, rows: Ints) -> Floats:
        """These objects x all clusters."""
        return self._swept(rows, 0, None)

    def sums_both_ways(self, rows: Ints) -> tuple[Floats, Floats]:
        """For a run of objects, the sums forwards and backwards.

        Forwards is the run x all clusters, without the objects before the run. Backwards is the
        clusters in the run x the later objects, over the run alone.
        """
        backwards = np.empty((np.ptp(self.labels[rows]) + 1, len(self) - rows[0]))
        return self._swept(rows, rows[0], backwards), backwards[:, len(rows) :]

    def _swept(self, rows: Ints, first: int, backwards: Floats | None) -> Floats:
        forwards = np.zeros((len(rows), len(self.sizes)))
        distances_to, own_labels = self._distances_from(rows), self.labels[rows]
        for start in range(first, len(self), _TILE_COLUMNS):
            columns = slice(start, start + _TILE_COLUMNS)
            tile, labels = distances_to(columns), self.labels[columns]
            forwards[:, labels[0] : labels[-1] + 1] += _sums_by_label(
                tile, labels, self.weights[columns]
            )
            if backwards is not None:
                places = slice(start - first, columns.stop - first)
                backwards[:, places] = _sums_by_label(tile.T, own_labels, self.weights[rows]).T
        if not np.isfinite(forwards).all():
            raise InputError(
                f"metric={shown(self.metric)} gives no finite distance between some rows of X; "
                "look for rows that are constant or all 0, or rescale the data"
            )
        return forwards

    def _distances_from(self, rows: Ints) -> Callable[[slice], Floats]:
        from scipy.spatial.distance import cdist

        if self.metric == "precomputed":
            return lambda columns: self.X[np.ix_(self.order[rows], self.order[columns])]
        points = self.X[rows]
        if self.metric != "euclidean":
            return lambda columns: cdist(points, self.X[columns], self.metric)
        extended = np.column_stack([points, self._squares[rows], np.ones(len(rows))])
        floors = _TOO_CLOSE * self._squares[rows]
        highest_floor = floors.max()

        def euclidean(columns: slice) -> Floats:
            tile: Floats = extended @ self._extended[:, columns]
            if tile.min() <= highest_floor:
                inside = np.flatnonzero((rows >= columns.start) & (rows < columns.stop))
                to_itself = inside, rows[inside] - columns.start
                tile[to_itself] = np.inf
                unsafe = tile.min(axis=1) <= floors
                tile[unsafe] = cdist(points[unsafe], self.X[columns], "sqeuclidean")
                tile[to_itself] = 0
            return np.sqrt(tile, out=tile)

        return euclidean


def _sums_by_label(tile: Floats, labels: Ints, weights: Floats) -> Floats:
    """Add up the weighted columns that share a label. The labels are sorted."""
    if labels[0] == labels[-1]:  # the usual case, and several times faster
        return (tile @ weights)[:, None]
    return np.add.reduceat(tile * weights, np.flatnonzero(np.diff(labels, prepend=-1)), axis=1)
