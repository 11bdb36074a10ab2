"""Indices of lower regions and boundaries, and the classical ones that they extend."""

import math

import numpy as np

from softeval.arrays import (
    Floats,
    Sparse,
    dot,
    entry_rows,
    row_lengths,
    row_sums,
    with_data,
)
from softeval.errors import check_flag, check_number, check_share, warn
from softeval.measures.validity.centres import Centres, lengths
from softeval.measures.validity.clusters import has_too_few, ratio, validity_index
from softeval.partitions.base import CredalPartition
from softeval.statistics.layout import in_use
from softeval.statistics.weights import weighted_mean

_POSITIVE = (0, math.inf)


@validity_index(
    "rough_alpha", bounds=(0, 1), greater_is_better=True, view="sets", needs_data=False, cost="nf"
)
def rough_alpha(
    partition: CredalPartition,
    *,
    w_lower: float = 0.5,
    pooled: bool = False,
    sample_weight: Floats | None = None,
) -> float:
    """Rough alpha: the mean over clusters of the weighted share of the lower region.

    That share is w|L| / (w|L| + (1 - w)|B|), for the lower region L and the boundary B. The mean is
    multiplied by the share of objects that are no outliers. The formula is attributed to Maji and
    Pal, and is not checked against their paper or another program.

    Parameters
    ----------
    partition
        Anything that `as_partition` takes.
    w_lower
        The weight w, between 0 and 1.
    pooled
        Sum above and below over the clusters first, which gives the index called alpha star.

    Examples
    --------
    >>> rough_alpha([[1, 0], [1, 1], [0, 1]])
    0.5
    """
    check_flag("pooled", pooled)
    regions = _Regions(partition, w_lower, sample_weight)
    if has_too_few("rough_alpha", regions.k, least=2):
        return math.nan
    lower = w_lower * regions.lower_sizes
    upper = lower + (1 - w_lower) * regions.boundary_sizes
    share = lower.sum() / upper.sum() if pooled else (lower / upper).mean()
    return float(regions.clustered_share * share)


@validity_index(
    "rough_davies_bouldin", bounds=_POSITIVE, greater_is_better=False, view="sets", cost="nkp"
)
def rough_davies_bouldin(
    X: Floats,
    partition: CredalPartition,
    *,
    w_lower: float = 0.7,
    power: float = 1,
    sample_weight: Floats | None = None,
) -> float:
    """Rough Davies-Bouldin index: the mean over clusters j of max (S_j + S_l)/‖v_j - v_l‖.

    A centre v is w mean(L) + (1 - w) mean(B), for the lower region L and the boundary B; where one
    is empty, the other has the weight 1. The scatter S is the same weighted mean of the distances
    to v. The formula is attributed to Mitra. It is not checked against the paper, and against
    another program only on hard partitions.

    If a share s of the objects are outliers, s of each scatter is replaced by their scatter about
    the mean of the data, and the index is divided by 1 - s.

    Parameters
    ----------
    X
        The data, objects x features. A DataFrame is matched by its ids.
    partition
        Anything that `as_partition` takes.
    w_lower
        The weight w, between 0 and 1.
    power
        The power of the distances in S.

    Examples
    --------
    >>> rough_davies_bouldin([[0], [5], [10]], [[1, 0], [1, 1], [0, 1]])
    0.6
    """
    power = check_number("power", power, 1)
    return _davies_bouldin(
        "rough_davies_bouldin", X, _Regions(partition, w_lower, sample_weight), power
    )


@validity_index("rough_dunn", bounds=_POSITIVE, greater_is_better=True, view="sets", cost="nkp")
def rough_dunn(
    X: Floats,
    partition: CredalPartition,
    *,
    w_lower: float = 0.7,
    power: float = 1,
    sample_weight: Floats | None = None,
) -> float:
    """Rough Dunn index: the least distance between centres over the greatest scatter.

    It is multiplied by the share of objects that are no outliers. `rough_davies_bouldin` explains
    the centres, the scatter and the parameters. The formula is attributed to Mitra, and is not
    checked against the paper or another program.

    >>> rough_dunn([[0], [5], [10]], [[1, 0], [1, 1], [0, 1]])
    3.333...
    """
    power, regions = check_number("power", power, 1), _Regions(partition, w_lower, sample_weight)
    if has_too_few("rough_dunn", regions.k, least=2):
        return math.nan
    centres, scatters = regions.centres_and_scatters(X, power)
    separation = regions.clustered_share * centres.extreme_separations[0]
    return ratio("rough_dunn", separation, scatters.max())


@validity_index(
    "davies_bouldin",
    bounds=_POSITIVE,
    greater_is_better=False,
    view="masses",
    region="lower",
    cost="np",
)
def davies_bouldin(
    X: Floats, partition: CredalPartition, *, sample_weight: Floats | None = None
) -> float:
    """Davies-Bouldin index: the mean similarity of each cluster to the one most like it.

    It is `rough_davies_bouldin` of a hard partition, by default the lower region. Centres that
    coincide score infinity.

    >>> davies_bouldin([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.2
    """
    return _davies_bouldin("davies_bouldin", X, _Regions(partition, 0.5, sample_weight), power=1)


@validity_index(
    "calinski_harabasz",
    bounds=_POSITIVE,
    greater_is_better=True,
    view="masses",
    region="lower",
    cost="np",
)
def calinski_harabasz(
    X: Floats, partition: CredalPartition, *, sample_weight: Floats | None = None
) -> float:
    """Calinski-Harabasz index: the variance between clusters over that within them.

    It is B(n - k) / (W(k - 1)) for the two sums of squares, by default on the lower region. With
    weights, n is their sum, so they must be on the scale of counts.

    >>> calinski_harabasz([[0], [2], [10], [12]], [0, 0, 1, 1])
    50.0
    """
    members = in_use(partition.sets_view, partition)[0].T.tocsr()
    k = members.shape[0]
    if has_too_few("calinski_harabasz", k, least=2):
        return math.nan
    centres = Centres(X, members, sample_weight)
    if (n := centres.total_weight) <= k and sample_weight is not None:
        warn(
            f"calinski_harabasz is NaN: it counts objects, and the weights sum to {n:.3g} for {k} "
            "clusters; scale them to a mean of 1"
        )
        return math.nan
    between = dot(row_sums(centres.powers(1)), lengths(centres.positions, 2))
    within = centres.scatters(centres.powers(1), power=2).sum()
    return ratio("calinski_harabasz", between * (n - k), within * (k - 1))


class _Regions:
    """The lower region and the boundary of each cluster that is not empty."""

    def __init__(self, form: CredalPartition, w_lower: float, sample_weight: Floats | None) -> None:
        self._w_lower, view = check_share("w_lower", w_lower), form.sets_view
        self._sets = in_use(view, form)[0]
        self.k: int = self._sets.shape[1]
        self._is_outlier = row_lengths(self._sets) == 0
        self._sample_weight = sample_weight
        self.clustered_share = 1 - weighted_mean(self._is_outlier, sample_weight)
        # Counted in the whole view, where an object in a single fringe has two clusters.
        rows = entry_rows(self._sets)
        self._is_lower = (row_lengths(view) == 1)[rows]
        weights = 1.0 if sample_weight is None else sample_weight[rows]
        self.lower_sizes, self.boundary_sizes = (
            np.bincount(self._sets.indices, is_in * weights, self.k)
            for is_in in (self._is_lower, ~self._is_lower)
        )

    def centres_and_scatters(self, X: Floats, power: float) -> tuple[Centres, Floats]:
        centres = Centres(X, self._members(), self._sample_weight)
        own = centres.scatters(centres.shares(1), power)
        of_outliers = weighted_mean(
            self._is_outlier * lengths(centres.X, power), self._sample_weight
        )
        return centres, self.clustered_share * own + of_outliers

    def _members(self) -> Sparse:
        """Clusters x objects: each region's weight, shared among its objects."""
        w, clusters = self._w_lower, self._sets.indices
        sizes = np.where(self._is_lower, self.lower_sizes[clusters], self.boundary_sizes[clusters])
        return with_data(self._sets, np.where(self._is_lower, w, 1 - w) / sizes).T.tocsr()


def _davies_bouldin(name: str, X: Floats, regions: _Regions, power: float) -> float:
    if has_too_few(name, regions.k, least=2):
        return math.nan
    centres, scatters = regions.centres_and_scatters(X, power)
    total = 0.0
    for rows, distances in centres.separations():
        if (distances == 0).any():
            return ratio(name, float(scatters.max()), 0)
        total += np.nanmax((scatters[rows, None] + scatters) / distances, axis=1).sum()
    return float(total / regions.k / regions.clustered_share)
