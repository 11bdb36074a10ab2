"""The silhouette, and the fuzzy silhouette of Campello and Hruschka."""

import math

import numpy as np

from softeval.arrays import Floats, dot, row_argmax, row_lengths, row_maxima, with_data
from softeval.errors import check_number
from softeval.measures.validity.centres import checked_ranges
from softeval.measures.validity.clusters import clustered_share, has_too_few, validity_index
from softeval.measures.validity.distance_sums import Metric, SortedClusters, check_metric
from softeval.measures.validity.sampling import estimated_sum
from softeval.measures.validity.widths import all_widths
from softeval.partitions.base import CredalPartition
from softeval.partitions.masses import TIE
from softeval.results import Estimate
from softeval.statistics.layout import in_use

_COST = "n²p; np for sqeuclidean"


def _sampled(
    X: Floats,
    partition: CredalPartition,
    *,
    error: float,
    confidence: float,
    rng: int,
    metric: Metric,
    alpha: float = 1,
    sample_weight: Floats | None = None,
) -> Estimate | None:
    clusters, weights = _weighted_clusters(X, partition, metric, alpha, sample_weight)
    if len(clusters.sizes) < 2:
        return None
    return estimated_sum(clusters, weights, error, confidence, rng)


@validity_index(
    "fuzzy_silhouette", bounds=(-1, 1), greater_is_better=True, cost=_COST, sampler=_sampled
)
def fuzzy_silhouette(
    X: Floats,
    partition: CredalPartition,
    *,
    alpha: float = 1,
    metric: Metric = "euclidean",
    sample_weight: Floats | None = None,
) -> float:
    """Fuzzy silhouette: the mean silhouette, in which the more decided objects weigh more.

    It is Σws/Σw. s is an object's `silhouette` in the cluster of its largest membership, and w is
    that membership less the second largest, to the power ``alpha``. Tied objects, such as those in
    a boundary, are removed before any distance is taken. Outlier mass scores 0: the mean is
    multiplied by the share of the mass that is clustered. For many objects use `estimate`.

    Parameters
    ----------
    X
        The data, objects x features. A DataFrame is matched by its ids.
    partition
        Anything that `as_partition` takes.
    alpha
        With 0, all objects weigh the same.
    metric
        "euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation", "canberra",
        "braycurtis", "hamming" or "jaccard", as in SciPy; a symmetric function of two rows; or
        "precomputed" if X holds the dissimilarities.

    Examples
    --------
    >>> fuzzy_silhouette([[0], [2], [10], [12]], [[1, 0], [0.8, 0.2], [0.2, 0.8], [0, 1]])
    0.803...
    """
    return _mean_width(
        "fuzzy_silhouette", *_weighted_clusters(X, partition, metric, alpha, sample_weight)
    )


@validity_index(
    "silhouette",
    bounds=(-1, 1),
    greater_is_better=True,
    view="masses",
    region="lower",
    cost=_COST,
    sampler=_sampled,
)
def silhouette(
    X: Floats,
    partition: CredalPartition,
    *,
    metric: Metric = "euclidean",
    sample_weight: Floats | None = None,
) -> float:
    """Silhouette: the mean over objects of (b - a)/max(a, b), by default on the lower region.

    a is an object's mean distance to the rest of its cluster, and b that to the nearest other
    cluster. An object that is alone scores 0. `fuzzy_silhouette` lists the metrics.

    >>> silhouette([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.797...
    """
    return _mean_width("silhouette", *_weighted_clusters(X, partition, metric, 1, sample_weight))


def _weighted_clusters(
    X: Floats, form: CredalPartition, metric: Metric, alpha: float, sample_weight: Floats | None
) -> tuple[SortedClusters, Floats]:
    """The objects that have one largest membership, and the weight of each in the index."""
    check_metric(metric)
    checked_ranges(X)
    alpha, memberships = check_number("alpha", alpha, 0), in_use(form.memberships_view, form)[0]
    labels, leads = np.full(form.n_objects, -1), np.zeros(form.n_objects)
    if len(rows := np.flatnonzero(row_lengths(memberships))):
        memberships = memberships[rows]
        largest, others = row_argmax(memberships), memberships.data.copy()
        others[largest] = 0
        leads[rows] = memberships.data[largest] - row_maxima(with_data(memberships, others))
        labels[rows] = np.where(leads[rows] > TIE, memberships.indices[largest], -1)
    clusters = SortedClusters(X, labels, metric, sample_weight)
    weights = clusters.weights * (leads[clusters.order] / leads.max()) ** alpha
    return clusters, weights / weights.sum() * clustered_share(form, sample_weight)


def _mean_width(name: str, clusters: SortedClusters, weights: Floats) -> float:
    if has_too_few(name, len(clusters.sizes), least=2):
        return math.nan
    return min(max(dot(weights, all_widths(clusters)), -1.0), 1.0)
