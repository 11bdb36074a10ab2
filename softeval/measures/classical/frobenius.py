"""The Frobenius Rand indices of Andrews, Browne and Hvingelby.

They compare the n x n matrices ``P @ P.T`` and ``Q @ Q.T`` through tables of clusters. Each such
matrix is split into its mean and the rest. For nearly uniform memberships the rest is tiny, and
would be lost in a difference of the whole.
"""

import math
from typing import Any

import numpy as np

from softeval.arrays import Floats, column_sums, dense_if_full, dot
from softeval.errors import check_flag
from softeval.measures.counting import check_table_size
from softeval.measures.decorator import register_measure
from softeval.partitions.credal import CredalPartition

_NEGLIGIBLE = 1e-12
_BLOCK_ROWS = 2048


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
        check_table_size(form._memberships, form._memberships)
    check_table_size(reference._memberships, candidate._memberships)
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
        view, self._n = form._memberships, form.n_objects
        self._means = column_sums(view) / self._n
        # A sparse matrix would fill up if it were centred, so it keeps its means as offsets.
        full = dense_if_full(view)
        self._rows: Any = view if full is None else full - self._means
        self._offsets = self._means if full is None else np.zeros_like(self._means)
        # The sum of the squared distances of the rows from their mean.
        values = _entries(self._rows)
        self.scatter = dot(values, values) - self._n * dot(self._offsets, self._offsets)
        self.rest = self.product_of_rests(self)
        total = self._n**2 * dot(self._means, self._means)
        squares = (total / self._n) ** 2 + self.rest
        # Scaling takes the mean to 1 - lost.
        self.scale, self.lost = total / squares, self.rest / squares

    def product_of_rests(self, other: "_Gram") -> float:
        """The sum over the n x n entries of one matrix less its mean times the other."""
        n, mine, theirs = self._n, self._offsets, other._offsets
        # The covariances, times n, are this table less n times the outer product of the offsets.
        table = _table(self._rows, other._rows)
        squares = dot(_entries(table), _entries(table)) - 2 * n * dot(mine, table @ theirs)
        squares += n**2 * dot(mine, mine) * dot(theirs, theirs)
        along_means = dot(self._means, table @ other._means)
        along_means -= n * dot(self._means, mine) * dot(other._means, theirs)
        return squares + 2 * n * along_means


def _table(first: Any, second: Any) -> Any:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        # By blocks, which stay in the processor's cache.
        starts = range(0, len(first), _BLOCK_ROWS)
        return sum(first[s : s + _BLOCK_ROWS].T @ second[s : s + _BLOCK_ROWS] for s in starts)
    return first.T @ second


def _entries(matrix: Any) -> Floats:
    entries: Floats = matrix.ravel() if isinstance(matrix, np.ndarray) else matrix.data
    return entries
