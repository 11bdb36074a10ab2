"""Indices that read the partition alone, and say how decided it is."""

import math

import numpy as np

from softeval.arrays import Floats, Sparse, entry_rows, row_lengths, row_squares
from softeval.errors import InputError, check_flag, check_number, shown
from softeval.measures.validity.clusters import has_too_few, validity_index
from softeval.partitions.base import CredalPartition
from softeval.statistics.layout import in_use
from softeval.statistics.weights import weighted_mean


@validity_index(
    "partition_coefficient", bounds=(0, 1), greater_is_better=True, needs_data=False, cost="nk"
)
def partition_coefficient(
    partition: CredalPartition, *, sample_weight: Floats | None = None
) -> float:
    """Partition coefficient: the mean over objects of their squared memberships, Σu²/n.

    It is 1 for any hard partition and 1/k for equal memberships. Outlier mass earns nothing.

    >>> partition_coefficient([[1, 0], [0.5, 0.5]])
    0.75
    """
    return _mean_square(in_use(partition.memberships_view, partition)[0], sample_weight)


@validity_index(
    "modified_partition_coefficient",
    bounds=(-1, 1),
    greater_is_better=True,
    needs_data=False,
    cost="nk",
)
def modified_partition_coefficient(
    partition: CredalPartition, *, sample_weight: Floats | None = None
) -> float:
    """Modified partition coefficient: (k PC - 1)/(k - 1), which is 0 for equal memberships.

    Empty clusters do not count in k. Only outlier mass and single fringes can make it negative.

    >>> modified_partition_coefficient([[1, 0], [0.5, 0.5]])
    0.5
    """
    memberships = in_use(partition.memberships_view, partition)[0]
    k = memberships.shape[1]
    if has_too_few("modified_partition_coefficient", k, least=2):
        return math.nan
    return float((k * _mean_square(memberships, sample_weight) - 1) / (k - 1))


@validity_index(
    "partition_entropy", bounds=(0, math.inf), greater_is_better=False, needs_data=False, cost="nk"
)
def partition_entropy(
    partition: CredalPartition,
    *,
    base: float = math.e,
    normalized: bool = False,
    sample_weight: Floats | None = None,
) -> float:
    """Partition entropy: the mean over objects of the entropy of their memberships, -Σ u log u / n.

    Outlier mass is shared equally among the clusters, or between two if there is only one, so an
    outlier has the greatest entropy.

    Parameters
    ----------
    partition
        Anything that `as_partition` takes.
    base
        The base of the logarithm.
    normalized
        Divide by log k, so that the value lies in [0, 1]. Empty clusters do not count in k.

    Examples
    --------
    >>> partition_entropy([[1, 0], [0.5, 0.5]], base=2)
    0.5
    """
    from scipy.special import entr

    check_flag("normalized", normalized)
    if check_number("base", base, 1) == 1:
        raise InputError(f"base={shown(base)} must be greater than 1")
    memberships = in_use(partition.memberships_view, partition)[0]
    k = memberships.shape[1]
    if has_too_few("partition_entropy", k, least=2 if normalized else 1):
        return math.nan
    n_shares = max(k, 2)
    shares = partition.outlier_mass / n_shares
    rows = entry_rows(memberships)
    entropies = entr(shares) * (n_shares - row_lengths(memberships))
    entropies += np.bincount(
        rows, entr(np.minimum(memberships.data + shares[rows], 1)), len(shares)
    )
    return weighted_mean(entropies, sample_weight) / math.log(k if normalized else base)


def _mean_square(memberships: Sparse, sample_weight: Floats | None) -> float:
    return min(weighted_mean(row_squares(memberships), sample_weight), 1.0)
