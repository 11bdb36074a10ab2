"""The Frobenius Rand indices of Andrews, Browne and Hvingelby.

They compare the n x n matrices ``P @ P.T`` and ``Q @ Q.T`` through tables of clusters. Each such
matrix is split into its mean and the rest. For nearly uniform memberships the rest is tiny, and
would be lost in a difference of the whole.
"""

import math

from softeval.arrays import dot
from softeval.errors import check_flag
from softeval.measures.counting import check_table_size
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.statistics.moments import Centred, Moments

_NEGLIGIBLE = 1e-12


@register_measure(
    "frobenius_rand",
    bounds=(-math.inf, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive", "extends_adjusted_rand"},
    cost="nk²",
    family="classical",
)
def frobenius_rand(
    reference: CredalPartition, candidate: CredalPartition, *, adjusted: bool = True
) -> float:
    """Frobenius adjusted Rand index: exact in linear time, even if both sides are soft.

    It is that of Andrews, Browne and Hvingelby (2022). The matrix ``A = P @ P.T`` is scaled by
    ``ΣA / ΣA²``, and so is that of Q. With D the sum of their squared differences, the index is 1
    less D over its mean under all shuffles of the objects, or 1 if that mean is below 1e-12 n².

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
    for form in reference, candidate:
        check_table_size(form.memberships_view, form.memberships_view)
    check_table_size(reference.memberships_view, candidate.memberships_view)
    n, one, other = reference.n_objects, _Gram(reference), _Gram(candidate)
    apart = (n * (one.lost - other.lost)) ** 2
    apart += one.scale**2 * one.rest + other.scale**2 * other.rest
    weight = 2 * one.scale * other.scale
    distance = max(apart - weight * one.product_of_rests(other), 0)
    if not adjusted:
        return 1 - distance / (n * (n - 1))
    by_chance = apart - weight * one.scatter * other.scatter / (n - 1)
    return 1.0 if by_chance < _NEGLIGIBLE * n**2 else 1 - distance / by_chance


class _Gram:
    """``P @ P.T``, never formed, as its mean and the rest."""

    def __init__(self, form: CredalPartition) -> None:
        self._rows, n = Centred(form.memberships_view), form.n_objects
        totals = self._rows.totals
        self.scatter, self.rest = totals.scatter, self.product_of_rests(self)
        total = n**2 * dot(totals.mean_row, totals.mean_row)
        squares = (total / n) ** 2 + self.rest
        # Scaling takes the mean to 1 - lost.
        self.scale, self.lost = total / squares, self.rest / squares

    def product_of_rests(self, other: "_Gram") -> float:
        """The sum over the n x n entries of one matrix less its mean times the other."""
        return Moments.of(self._rows, other._rows).comoment_over_all()
