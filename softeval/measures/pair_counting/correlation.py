"""The correlation, over pairs of objects, of being together on one side and on the other."""

import math
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Sparse, dense_if_full, dot
from softeval.measures.counting import check_table_size
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.partitions.beliefs import real_memberships
from softeval.statistics.moments import Centred, Moments
from softeval.statistics.moments_by_object import comoments_by_object

# A side with a smaller standard deviation is constant.
_LEAST_DEVIATION = 1e-10
# The sums over pairs are those over all n x n entries less the diagonal. As a share of the
# diagonal, what is left may be mere rounding, or have few correct digits, below these.
_ROUNDING = 1e-11
_FEW_DIGITS = 1e-5
_MOST_OBJECTS_PAIR_BY_PAIR = 2000


class _OverPairs(NamedTuple):
    means: tuple[float, float]
    variances: tuple[float, float]
    covariance: float
    # None if the pairs were visited one by one.
    sides: tuple[Centred, Centred] | None


@register_measure(
    "pair_correlation",
    bounds=(-1, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive", "extends_hubert_gamma"},
    wins_contests=True,
    cost="nk²",
    family="pair counting",
)
def pair_correlation(reference: CredalPartition, candidate: CredalPartition) -> float:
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
    all single objects: up to 2,000 objects its pairs are visited one by one, and past that it
    counts as constant if its standard deviation is under about 3e-6/√n.

    Examples
    --------
    >>> round(pair_correlation([0, 0, 1, 1], [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0, 1]]), 3)
    0.922
    >>> pair_correlation([0, 0, 1, 1], [[1, 1], [1, 1], [1, 1], [1, 1]])
    0.0
    """
    return _correlation(_over_pairs(real_memberships(reference), real_memberships(candidate)))


def shortfalls(reference: CredalPartition, candidate: CredalPartition) -> Floats:
    """Each object's mean of (u - v)²/2, with both standardised. Their mean is 1 less the value."""
    first, second, n = real_memberships(reference), real_memberships(candidate), reference.n_objects
    found = _over_pairs(first, second)
    if min(found.variances) < _LEAST_DEVIATION**2:
        return np.full(n, 1 - _correlation(found))
    if found.sides is None:
        u, v = (_deviations(view)[1] for view in (first, second))
        uu, vv, uv = ((a * b).sum(axis=1) for a, b in ((u, u), (v, v), (u, v)))
    else:
        p, q = found.sides
        uu, vv, uv = (comoments_by_object(a, b) for a, b in ((p, p), (q, q), (p, q)))
    one, other = found.variances
    sums = (uu / one + vv / other) / 2 - uv / math.sqrt(one * other)
    return np.asarray(sums.clip(min=0) / (n - 1))


def _correlation(found: _OverPairs) -> float:
    if min(found.variances) < _LEAST_DEVIATION**2:
        are_equal = abs(found.means[0] - found.means[1]) < _LEAST_DEVIATION
        return float(are_equal and max(found.variances) < _LEAST_DEVIATION**2)
    return min(max(found.covariance / math.sqrt(math.prod(found.variances)), -1.0), 1.0)


def _over_pairs(first: Sparse, second: Sparse) -> _OverPairs:
    for views in (first, first), (second, second), (first, second):
        check_table_size(*views)
    n, one, other = first.shape[0], Centred(first), Centred(second)
    variances = []
    for side in one, other:
        moments = Moments.of(side, side)
        squares = moments.comoment_over_pairs()
        if squares < _FEW_DIGITS * moments.diagonal and n <= _MOST_OBJECTS_PAIR_BY_PAIR:
            return _pair_by_pair(first, second)
        variances.append(squares / (n * (n - 1)) if squares > _ROUNDING * moments.diagonal else 0.0)
    return _OverPairs(
        (one.totals.mean_over_pairs, other.totals.mean_over_pairs),
        (variances[0], variances[1]),
        Moments.of(one, other).comoment_over_pairs() / (n * (n - 1)),
        (one, other),
    )


def _pair_by_pair(first: Sparse, second: Sparse) -> _OverPairs:
    """For a side that is nearly constant off the diagonal, as with nearly as many clusters as n."""
    (mean_u, u), (mean_v, v), n = _deviations(first), _deviations(second), first.shape[0]
    uu, vv, uv = (dot(a.ravel(), b.ravel()) / (n * (n - 1)) for a, b in ((u, u), (v, v), (u, v)))
    return _OverPairs((mean_u, mean_v), (uu, vv), uv, None)


def _deviations(view: Sparse) -> tuple[float, Floats]:
    """The mean of u over the pairs, and n x n: u less that mean, with 0 on the diagonal."""
    full, n = dense_if_full(view), view.shape[0]
    together: Floats = (view @ view.T).toarray() if full is None else full @ full.T
    np.fill_diagonal(together, 0)
    mean = float(together.sum()) / (n * (n - 1))
    together -= mean
    np.fill_diagonal(together, 0)
    return mean, together
