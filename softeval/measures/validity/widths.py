"""Each object's silhouette, exactly, in memory that is linear in the number of objects."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jobs import Job, run_jobs
from softeval.measures.validity.distance_sums import TILE_ROWS, SortedClusters

T = TypeVar("T")

BLOCK_ENTRIES = 1 << 18
# Up to this many objects, threads cost more than they save.
_FEW_OBJECTS = 2000
_SOONER = (
    "softeval.estimate (--estimate) samples the silhouettes, and with metric=sqeuclidean they are "
    "exact in linear time"
)


def all_widths(clusters: SortedClusters) -> Floats:
    """The silhouettes of the objects, in their sorted order."""
    if clusters.metric == "sqeuclidean":
        return _widths_by_squares(clusters)
    if clusters.metric == "precomputed":  # which need not be symmetric
        return widths_at(clusters, np.arange(len(clusters)))
    n, sweep = len(clusters), _Sweep(clusters)
    jobs = (Job(partial(sweep.measure, rows), n - rows[0]) for rows in runs(n, TILE_ROWS))
    _run(clusters, jobs, sweep.take, sum(range(n, 0, -TILE_ROWS)), _SOONER)
    return sweep.widths


def widths_at(clusters: SortedClusters, rows: Ints) -> Floats:
    """The silhouettes of some objects, each from its distances to all."""

    def widths(part: Ints) -> Floats:
        return width(*own_and_nearest(clusters, part, clusters.sums_to_clusters(part)))

    parts: list[Floats] = []
    jobs = (Job(partial(widths, rows[run]), len(run)) for run in runs(len(rows), TILE_ROWS))
    _run(clusters, jobs, parts.append, len(rows))
    return np.concatenate(parts)


def own_and_nearest(clusters: SortedClusters, rows: Ints, sums: Floats) -> tuple[Floats, Floats]:
    """The mean distances to the rest of the own cluster, and to the nearest other one.

    The first is NaN for an object that is alone in its cluster.
    """
    own = np.arange(len(rows)), clusters.labels[rows]
    # An object's own copies are its mates too, and one with a weight below 1 has none.
    mates = clusters.sizes[clusters.labels[rows]] - np.minimum(clusters.weights[rows], 1)
    means = sums / clusters.sizes
    means[own] = np.inf
    return sums[own] / np.where(mates > 0, mates, np.nan), means.min(axis=1)


def width(own: Floats, nearest: Floats) -> Floats:
    """(b - a) / max(a, b); 0 for an object that is alone, and where both means are 0."""
    larger = np.maximum(own, nearest)
    widths: Floats = np.divide(nearest - own, larger, out=np.zeros(len(own)), where=larger > 0)
    return widths


def runs(count: int, length: int) -> Iterator[Ints]:
    return (np.arange(start, min(start + length, count)) for start in range(0, count, length))


def _widths_by_squares(clusters: SortedClusters) -> Floats:
    """A sum of squared distances to a cluster follows from its mean and its scatter."""
    from scipy.spatial.distance import cdist

    means, gaps = clusters.means_and_gaps()
    scatters = np.add.reduceat(
        np.einsum("ij,ij->i", gaps, gaps) * clusters.weights, clusters.starts
    )
    widths = np.empty(len(clusters))
    for rows in runs(len(clusters), max(1, BLOCK_ENTRIES // len(means))):
        sums = clusters.sizes * cdist(clusters.X[rows], means, "sqeuclidean") + scatters
        widths[rows] = width(*own_and_nearest(clusters, rows, sums))
    return widths


def _run(
    clusters: SortedClusters,
    jobs: Iterator[Job[T]],
    take: Callable[[T], object],
    work: float,
    advice: str = "",
) -> None:
    from threadpoolctl import threadpool_limits

    threaded = len(clusters) > _FEW_OBJECTS and not callable(clusters.metric)
    # Each of our threads multiplies matrices, so the library that does it must start none.
    with threadpool_limits(1, user_api="blas") if threaded else nullcontext():
        run_jobs(jobs, take, "silhouettes", work, threaded, advice)


class _Sweep:
    """Visits each pair once. A run of objects meets the later ones, and leaves them its sums."""

    def __init__(self, clusters: SortedClusters) -> None:
        self._clusters, n = clusters, len(clusters)
        self.widths = np.empty(n)
        # Each object's least mean distance to a cluster that the sweep has passed,
        self._nearest_passed = np.full(n, np.inf)
        # and its sum over the passed part of the cluster that the sweep is in.
        self._unfinished = np.zeros(n)

    def measure(self, rows: Ints) -> tuple[Ints, Floats, Floats]:
        return rows, *self._clusters.sums_both_ways(rows)

    def take(self, measured: tuple[Ints, Floats, Floats]) -> None:
        rows, forwards, backwards = measured
        clusters, later = self._clusters, slice(rows[-1] + 1, None)
        first = clusters.labels[rows[0]]
        forwards[:, first] += self._unfinished[rows]
        forwards[:, :first] = np.inf
        own, nearest = own_and_nearest(clusters, rows, forwards)
        self.widths[rows] = width(own, np.minimum(nearest, self._nearest_passed[rows]))
        if later.start == len(self.widths):
            return
        backwards[0] += self._unfinished[later]
        n_finished = clusters.labels[later.start] - first
        self._unfinished[later] = backwards[n_finished:].sum(axis=0)
        means = backwards[:n_finished] / clusters.sizes[first : first + n_finished, None]
        passed = self._nearest_passed[later]
        np.minimum(passed, means.min(axis=0, initial=np.inf), out=passed)
