"""The correlation, over pairs of objects, of being together on one side and on the other."""

import math
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Sparse, dense_if_full, dot
from softeval.errors import InputError
from softeval.measures.door.registration import register_measure
from softeval.partitions.beliefs import real_memberships
from softeval.statistics.moments import SecondMoments, centred_sides
from softeval.statistics.moments_by_object import comoments_by_object
from softeval.statistics.pair import AlignedPair, Size
from softeval.statistics.weights import own_pairs

# A side with a smaller standard deviation is constant.
_LEAST_DEVIATION = 1e-10
# The sums over pairs are those over all n x n entries less the diagonal. As a share of the
# diagonal, what is left may be mere rounding, or have few correct digits, below these.
_ROUNDING = 1e-11
_FEW_DIGITS = 1e-5
_TOO_FEW_DIGITS = 1e-7
_MOST_OBJECTS_PAIR_BY_PAIR = 2000


class _OverPairs(NamedTuple):
    means: tuple[float, float]
    variances: tuple[float, float]
    covariance: float
    is_pair_by_pair: bool


@register_measure(
    "pair_correlation",
    bounds=(-1, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive", "extends_hubert_gamma"},
    wins_contests=True,
    cost="nk²",
    family="pair counting",
    takes_pair=True,
)
def pair_correlation(pair: AlignedPair) -> float:
    """Pair correlation: agreement on which objects go together; fair to all kinds, 0 by chance.

    With P and Q the memberships in the real clusters, a pair of distinct objects is together to
    the degrees ``u = P(x)·P(y)`` and ``v = Q(x)·Q(y)``. The value is Pearson's correlation of u and
    v over the pairs. Its mean over all shuffles of the objects is 0, and blurring every row alike
    does not change it. Outliers and the extra three-way cluster join no pair.

    A side whose standard deviation is under 1e-10 is constant, as one cluster, singletons and
    total ignorance are. The value is then 1 if both are constant and equal, and otherwise 0.

    Hardness, caution and the number of clusters earn nothing by themselves. But large classes weigh
    most, so report `accuracy` too where some are rare, and `calibration_error` for the degrees.

    On hard partitions this is Hubert's Γ, ``(ad - bc) / √((a + b)(a + c)(d + b)(d + c))`` of the
    `pair_counts`. The extension to soft ones is softeval's own.

    The sums come from tables of clusters, in linear time. The columns are centred first, so a
    nearly collapsed fit keeps its digits. Rounding still limits a side whose clusters are almost
    all single objects, and weights that put all but 1e-7 of the total on a few objects. Up to 2,000
    objects, the pairs are then visited one by one. Past that, and in an `Accumulator`, such weights
    are refused, and such a side counts as constant if its standard deviation is under about
    3e-6/√n.

    Examples
    --------
    >>> round(pair_correlation([0, 0, 1, 1], [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0, 1]]), 3)
    0.922
    >>> pair_correlation([0, 0, 1, 1], [[1, 1], [1, 1], [1, 1], [1, 1]])
    0.0
    """
    return _correlation(_over_pairs(pair))


def shortfalls(pair: AlignedPair) -> Floats:
    """Each object's sum of (u - v)²/2 over its own pairs, with both standardised.

    It is divided by the mean number of partners, so the weighted mean is 1 less the value.
    """
    found = _over_pairs(pair)
    if min(found.variances) < _LEAST_DEVIATION**2:
        return np.full(pair.size.n_objects, 1 - _correlation(found))
    if found.is_pair_by_pair:
        shares, (_, u), (_, v) = _deviations(pair)
        shares *= pair.total_weight / (1 if pair.weights is None else pair.weights[:, None])
        uu, vv, uv = ((shares * a * b).sum(axis=1) for a, b in ((u, u), (v, v), (u, v)))
    else:
        p, q = centred_sides(pair, real_only=True)
        uu, vv, uv = (comoments_by_object(a, b, pair.weights) for a, b in ((p, p), (q, q), (p, q)))
    one, other = found.variances
    return np.asarray(((uu / one + vv / other) / 2 - uv / math.sqrt(one * other)).clip(min=0))


def _correlation(found: _OverPairs) -> float:
    if min(found.variances) < _LEAST_DEVIATION**2:
        are_equal = abs(found.means[0] - found.means[1]) < _LEAST_DEVIATION
        return float(are_equal and max(found.variances) < _LEAST_DEVIATION**2)
    return min(max(found.covariance / math.sqrt(math.prod(found.variances)), -1.0), 1.0)


def _over_pairs(pair: AlignedPair) -> _OverPairs:
    moments, n_entries = pair.summed(SecondMoments.of, real_only=True), 2 * pair.n_pairs
    can_visit = pair.has_objects and pair.size.n_objects <= _MOST_OBJECTS_PAIR_BY_PAIR
    variances = []
    for side in moments.reference, moments.candidate:
        squares = side.comoment_over_pairs()
        if squares < _FEW_DIGITS * side.taken_out and can_visit:
            return _pair_by_pair(pair)
        if squares < _TOO_FEW_DIGITS * side.taken_out and _few_hold_the_weight(pair.size):
            raise InputError(
                "a few objects hold nearly all the weight, so rounding hides the pairs of the "
                "others from pair_correlation; cap the largest weights"
            )
        variances.append(squares / n_entries if squares > _ROUNDING * side.taken_out else 0.0)
    across = moments.across
    return _OverPairs(
        (across.first.mean_over_pairs, across.second.mean_over_pairs),
        (variances[0], variances[1]),
        across.comoment_over_pairs() / n_entries,
        is_pair_by_pair=False,
    )


def _few_hold_the_weight(size: Size) -> bool:
    # So many equal objects would have as many pairs for each of them.
    effective_number = 1 + 2 * size.n_pairs / size.diagonal
    return effective_number < min(20, 0.7 * size.n_objects)


def _pair_by_pair(pair: AlignedPair) -> _OverPairs:
    """For a side that is nearly constant off the diagonal, as with nearly as many clusters as n."""
    shares, (mean_u, u), (mean_v, v) = _deviations(pair)
    uu, vv, uv = (float(np.einsum("ij,ij,ij->", shares, a, b)) for a, b in ((u, u), (v, v), (u, v)))
    return _OverPairs((mean_u, mean_v), (uu, vv), uv, is_pair_by_pair=True)


def _deviations(pair: AlignedPair) -> tuple[Floats, tuple[float, Floats], tuple[float, Floats]]:
    """Each of the n x n entries' share of the pairs. Then for each side, u's mean and the rest."""
    weights = np.ones(pair.size.n_objects) if pair.weights is None else pair.weights
    shares = np.outer(weights, weights / (2 * pair.n_pairs))
    np.fill_diagonal(shares, own_pairs(weights) / pair.n_pairs)

    def about_its_mean(view: Sparse) -> tuple[float, Floats]:
        full = dense_if_full(view)
        together: Floats = (view @ view.T).toarray() if full is None else full @ full.T
        mean = dot(shares.ravel(), together.ravel())
        together -= mean
        return mean, together

    first, second = real_memberships(pair.reference), real_memberships(pair.candidate)
    return shares, about_its_mean(first), about_its_mean(second)
