"""Indices that weigh the scatter about fuzzy centres against their separation.

Outlier mass is scatter that nothing explains: it is charged at its distance from the mean of the
data. A ratio is also worsened by the share of the mass that is clustered, or two far objects and
nothing but noise would have the best separation.
"""

import math
from typing import Any

import numpy as np

from softeval.arrays import Floats, dot, row_sums
from softeval.errors import InputError, check_number, warn
from softeval.measures.validity.centres import FuzzyCentres, lengths
from softeval.measures.validity.clusters import has_too_few, ratio, validity_index
from softeval.partitions.base import CredalPartition
from softeval.statistics.weights import weighted_sum

# A correlation matrix with an eigenvalue below this is singular but for rounding.
_SINGULAR = 1e-12
_LARGEST_LOGARITHM = 690
_POSITIVE = (0, math.inf)


@validity_index("xie_beni", bounds=_POSITIVE, greater_is_better=False, cost="nkp")
def xie_beni(
    X: Floats,
    partition: CredalPartition,
    *,
    m: float = 2,
    exponent: float | None = None,
    centers: Any = None,
    sample_weight: Floats | None = None,
) -> float:
    """Xie-Beni index: the mean scatter over the least squared distance between centres, J/(nδ²).

    J is Σ u^e d², over the memberships u and the distances d from objects to centres. Outlier mass
    adds its squared distance from the mean of the data to J, and does not count in n. Centres that
    coincide score infinity, and one cluster is NaN.

    Parameters
    ----------
    X
        The data, objects x features. A DataFrame is matched by its ids.
    partition
        Anything that `as_partition` takes.
    m
        A centre is the mean of the objects, weighted by their memberships to this power. Empty
        clusters, noise and the extra three-way cluster have none.
    exponent
        e; by default ``m``.
    centers
        Clusters x features, in place of those means.

    Examples
    --------
    >>> xie_beni([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.01
    """
    centres, e = FuzzyCentres(X, partition, m, centers, sample_weight), _exponent(exponent, m)
    if has_too_few("xie_beni", centres.k, least=2):
        return math.nan
    separation = centres.clustered_share * centres.extreme_separations[0] ** 2
    return ratio("xie_beni", centres.total_scatter(e, power=2), centres.total_weight * separation)


@validity_index("kwon", bounds=_POSITIVE, greater_is_better=False, cost="nkp")
def kwon(
    X: Floats,
    partition: CredalPartition,
    *,
    m: float = 2,
    exponent: float = 2,
    centers: Any = None,
    sample_weight: Floats | None = None,
) -> float:
    """Kwon's index: Xie-Beni with a penalty that keeps it from falling as clusters multiply.

    It is (J + mean ‖v - x̄‖²)/δ², for the centres v and the mean x̄ of the data, over the share of
    the mass that is clustered. `xie_beni` explains J, δ and the parameters.

    >>> kwon([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.29
    """
    centres, e = FuzzyCentres(X, partition, m, centers, sample_weight), _exponent(exponent, 2)
    if has_too_few("kwon", centres.k, least=2):
        return math.nan
    scatter = centres.total_scatter(e, power=2) + lengths(centres.positions, 2).mean()
    return ratio("kwon", scatter, centres.clustered_share * centres.extreme_separations[0] ** 2)


@validity_index(
    "fukuyama_sugeno", bounds=(-math.inf, math.inf), greater_is_better=False, cost="nkp"
)
def fukuyama_sugeno(
    X: Floats,
    partition: CredalPartition,
    *,
    m: float = 2,
    centers: Any = None,
    sample_weight: Floats | None = None,
) -> float:
    """Fukuyama-Sugeno index: the scatter within clusters less that between them.

    It is Σ u^m (d² - ‖v - x̄‖²), for the centres v and the mean x̄ of the data. Outlier mass adds
    its squared distance from x̄. `xie_beni` explains the parameters.

    >>> fukuyama_sugeno([[0], [2], [10], [12]], [0, 0, 1, 1])
    -96.0
    """
    centres = FuzzyCentres(X, partition, m, centers, sample_weight)
    if has_too_few("fukuyama_sugeno", centres.k, least=1):
        return math.nan
    between = dot(row_sums(centres.powers(m)), lengths(centres.positions, 2))
    return centres.total_scatter(m, power=2) - between


@validity_index("pbmf", bounds=_POSITIVE, greater_is_better=True, cost="nkp")
def pbmf(
    X: Floats,
    partition: CredalPartition,
    *,
    m: float = 2,
    exponent: float | None = None,
    centers: Any = None,
    sample_weight: Floats | None = None,
) -> float:
    """Fuzzy PBM index of Pakhira, Bandyopadhyay and Maulik: (Δ Σ‖x - x̄‖ / (k Σ u^e d))².

    Δ is the greatest distance between centres, and x̄ the mean of the data. Outlier mass adds its
    distance from x̄ to Σ u^e d, and the index is multiplied by the share of the mass that is
    clustered. It is 0 if two centres coincide. `xie_beni` explains the parameters.

    >>> pbmf([[0], [2], [10], [12]], [0, 0, 1, 1])
    625.0
    """
    centres, e = FuzzyCentres(X, partition, m, centers, sample_weight), _exponent(exponent, m)
    if has_too_few("pbmf", centres.k, least=2):
        return math.nan
    least, greatest = centres.extreme_separations
    # Halving a cluster halves its Σ u² d, which the formula alone could reward.
    spread = greatest * weighted_sum(lengths(centres.X, 1), sample_weight) if least > 0 else 0.0
    root = ratio("pbmf", spread, centres.k * centres.total_scatter(e, power=1))
    return centres.clustered_share * root * root


@validity_index("fuzzy_hypervolume", bounds=_POSITIVE, greater_is_better=False, cost="nkp²")
def fuzzy_hypervolume(
    X: Floats,
    partition: CredalPartition,
    *,
    m: float = 2,
    exponent: float = 1,
    centers: Any = None,
    sample_weight: Floats | None = None,
) -> float:
    """Fuzzy hypervolume of Gath and Geva: the sum of the clusters' volumes, Σ √det F.

    F is the covariance about the centre, weighted by u^e. A singular one would add 0 and look
    ideal, so it makes the index NaN. The share of outlier mass adds that share of the volume of all
    the data, and the sum is divided by the share that is clustered. `xie_beni` explains the
    parameters.

    >>> fuzzy_hypervolume([[0], [2], [10], [12]], [0, 0, 1, 1])
    2.0
    """
    centres, e = FuzzyCentres(X, partition, m, centers, sample_weight), _exponent(exponent, 1)
    if has_too_few("fuzzy_hypervolume", centres.k, least=1):
        return math.nan
    volumes = [_volume(*cluster) for cluster in centres.deviations(centres.shares(e))]
    if n_flat := volumes.count(0):
        warn(
            f"fuzzy_hypervolume is NaN: {n_flat} of {centres.k} clusters have a singular "
            "covariance; a cluster needs more objects than features, and no feature "
            "may be constant in it or follow from the others"
        )
        return math.nan
    if (share := centres.clustered_share) < 1:
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        volumes.append((1 - share) * _volume(weights / centres.total_weight, centres.X))
    return ratio("fuzzy_hypervolume", math.fsum(volumes), share)


def _exponent(exponent: Any, default: float) -> float:
    return default if exponent is None else check_number("exponent", exponent, 1)


def _volume(shares: Floats, gaps: Floats) -> float:
    covariance = (gaps.T * shares) @ gaps
    spreads = np.sqrt(covariance.diagonal())
    if not spreads.all():
        return 0.0
    # Taken apart from the spreads, so that the units of the features do not decide what is flat.
    eigenvalues = np.linalg.eigvalsh(covariance / np.outer(spreads, spreads))
    if eigenvalues[0] < _SINGULAR:
        return 0.0
    logarithm = np.log(spreads).sum() + np.log(eigenvalues).sum() / 2
    if abs(logarithm) > _LARGEST_LOGARITHM:
        raise InputError(
            f"a cluster's volume is about 1e{logarithm / math.log(10):.0f}, beyond the range of "
            "floating point; rescale the data, or use fewer features"
        )
    return math.exp(logarithm)
