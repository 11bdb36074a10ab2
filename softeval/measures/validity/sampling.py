"""A weighted sum of silhouettes from a sample of objects, with a proved confidence interval.

One exact silhouette costs a distance to every object, so the sample must be small. Each object
first gets proved limits on its silhouette, which are cheap. The sample then only has to find where
between their limits the silhouettes lie on average: the mean of a term in [0, 1], which gets the
empirical Bernstein bound of Maurer and Pontil (2009). The size of a sample is fixed before it is
drawn, and each sample spends a share of the risk.
"""

from typing import Any

import numpy as np

from softeval.arrays import Floats, dot
from softeval.compute.drawing import RISK_SPENT, bernstein_margin, own_generator
from softeval.measures.validity.distance_sums import SortedClusters
from softeval.measures.validity.widths import BLOCK_ENTRIES, own_and_nearest, runs, width, widths_at
from softeval.results import Estimate

_PILOT = 64
# Up to this many objects, the exact value takes a moment.
_FEW_OBJECTS = 2000
# The limits are widened by this much, for the rounding in them and in the silhouettes.
_ROUNDING = 1e-9


def estimated_sum(
    clusters: SortedClusters, weights: Floats, error: float, confidence: float, seed: int
) -> Estimate | None:
    """The sum within ``error``, or None if the exact one is as cheap."""
    if len(clusters) <= _FEW_OBJECTS or clusters.metric == "sqeuclidean":
        return None
    lows, highs = silhouette_limits(clusters)
    gaps = weights * (highs - lows)
    floor, span = dot(weights, lows), float(gaps.sum())
    rng = own_generator(seed)

    def draw(size: int) -> Floats:
        drawn = rng.choice(len(gaps), size, p=gaps / span)
        rows, places = np.unique(drawn, return_inverse=True)
        terms: Floats = (widths_at(clusters, rows)[places] - lows[drawn]) / (highs - lows)[drawn]
        return np.clip(terms, 0, 1)

    terms, risk = draw(_PILOT), 1 - confidence
    while True:
        spent, risk = risk * RISK_SPENT, risk * (1 - RISK_SPENT)
        size, variance = 2 * len(terms), float(terms.var(ddof=1))
        # The exact value takes each distance once for two objects.
        while (
            2 * size < len(clusters)
            and span * bernstein_margin(variance, size, spent) > 0.9 * error
        ):
            size += size // 16
        if 2 * size >= len(clusters):
            return None
        terms = draw(size)
        mean, margin = float(terms.mean()), float(bernstein_margin(terms.var(ddof=1), size, spent))
        if span * margin <= error:
            return Estimate(
                value=floor + span * mean,
                low=max(floor + span * max(mean - margin, 0), -1.0),
                high=min(floor + span * min(mean + margin, 1), 1.0),
                confidence=confidence,
            )


def silhouette_limits(clusters: SortedClusters) -> tuple[Floats, Floats]:
    """For each object, the least and the greatest silhouette that it can have."""
    n = len(clusters)
    lows, highs = np.full(n, -1.0), np.ones(n)
    if clusters.metric != "euclidean":
        return lows, highs
    means, gaps = clusters.means_and_gaps()
    by_cluster = (np.split(rows, clusters.starts[1:]) for rows in (gaps, clusters.weights))
    moments = list(map(_Moments, means, *by_cluster))
    for rows in runs(n, max(1, BLOCK_ENTRIES // max(means.shape))):
        points = clusters.X[rows]
        limits = np.stack([cluster.mean_distances(points) for cluster in moments], axis=2)
        least, most = (own_and_nearest(clusters, rows, side * clusters.sizes) for side in limits)
        # A silhouette falls with the distance to the own cluster, and rises with the other.
        lows[rows], highs[rows] = width(most[0], least[1]), width(least[0], most[1])
    return lows - _ROUNDING, highs + _ROUNDING


class _Moments:
    """What gives the mean of d² and of d⁴ from any point to a cluster's objects."""

    def __init__(self, mean: Floats, gaps: Floats, weights: Floats) -> None:
        squares, shares = np.einsum("ij,ij->i", gaps, gaps), weights / weights.sum()
        self._mean, self._scatter = mean, dot(shares, squares)
        # With the point at z and an object at g, d² is ‖z‖² + ‖g‖² - 2z·g, so its variance is a
        # quadratic form in (1, z).
        factors = np.column_stack([squares - self._scatter, -2 * gaps])
        self._root: Any = np.linalg.qr(factors * np.sqrt(shares)[:, None], mode="r")

    def mean_distances(self, points: Floats) -> Floats:
        """The least and the greatest mean of d, for each point."""
        z = points - self._mean
        to_mean = np.einsum("ij,ij->i", z, z)
        second = to_mean + self._scatter
        projected = z @ self._root[:, 1:].T + self._root[:, 0]
        variance = np.einsum("ij,ij->i", projected, projected)
        # Hölder's inequality: (E d)² ≥ (E d²)³ / E d⁴. Jensen's gives the other two.
        safe = np.where(second > 0, second, 1)
        by_holder = second / (1 + variance / safe / safe)
        return np.sqrt([np.maximum(by_holder, to_mean), second])
