"""The Frobenius Rand indices of Andrews, Browne and Hvingelby.

They compare the n x n matrices ``P @ P.T`` and ``Q @ Q.T`` through tables of clusters. Each such
matrix is split into its mean and the rest. For nearly uniform memberships the rest is tiny, and
would be lost in a difference of the whole.
"""

import math

from softeval.arrays import dot
from softeval.errors import check_flag
from softeval.measures.door.registration import register_measure
from softeval.statistics.moments import Moments, SecondMoments
from softeval.statistics.pair import AlignedPair

_NEGLIGIBLE = 1e-12


@register_measure(
    "frobenius_rand",
    bounds=(-math.inf, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive", "extends_adjusted_rand"},
    cost="nk²",
    family="classical",
    takes_pair=True,
)
def frobenius_rand(pair: AlignedPair, *, adjusted: bool = True) -> float:
    """Frobenius adjusted Rand index: exact in linear time, even if both sides are soft.

    It is that of Andrews, Browne and Hvingelby (2022). The matrix ``A = P @ P.T`` is scaled by
    ``ΣA / ΣA²``, and so is that of Q. With D the sum of their squared differences, the index is 1
    less D over its mean under all shuffles of the objects, or 1 if that mean is below 1e-12 n².
    With weights, a shuffle trades pairs with pairs, and the diagonal with itself.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    adjusted
        False gives ``1 - D / (n (n - 1))``, which extends the Rand index.

    Examples
    --------
    >>> round(frobenius_rand([0, 0, 1, 1], [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0, 1]]), 3)
    0.666
    """
    check_flag("adjusted", adjusted)
    moments, size = pair.summed(SecondMoments.of, real_only=False), pair.size
    one, other, off_diagonal = _Gram(moments.reference), _Gram(moments.candidate), 2 * size.n_pairs
    apart = (size.weight * (one.lost - other.lost)) ** 2
    apart += one.scale**2 * one.rest + other.scale**2 * other.rest
    weight = 2 * one.scale * other.scale
    distance = max(apart - weight * moments.across.comoment_over_all(), 0)
    if not adjusted:
        return 1 - distance / off_diagonal
    # What the diagonal has above the mean, the other entries lack.
    by_chance = apart - weight * one.scatter * other.scatter * (
        1 / size.diagonal + 1 / off_diagonal
    )
    # This is n², unless one object has nearly all the weight and so is in no pair for most of it.
    n_entries = off_diagonal + min(size.diagonal, 2 * off_diagonal)
    return 1.0 if by_chance < _NEGLIGIBLE * n_entries else 1 - distance / by_chance


class _Gram:
    """``P @ P.T``, never formed, as its mean and the rest."""

    def __init__(self, moments: Moments) -> None:
        totals, n = moments.first, moments.first.size.weight
        self.scatter, self.rest = totals.scatter, moments.comoment_over_all()
        total = n**2 * dot(totals.mean_row, totals.mean_row)
        squares = (total / n) ** 2 + self.rest
        # Scaling takes the mean to 1 - lost.
        self.scale, self.lost = total / squares, self.rest / squares
