"""How two rows of memberships relate: in the compiled loop, and for given pairs."""

from collections.abc import Callable
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, row_lengths, row_maxima, row_sums
from softeval.compute.pairs.layout import Metric, Side
from softeval.compute.pairs.packing import Rows, side_of
from softeval.errors import InputError, shown

METRICS = {"l1": Metric.L1, "l2": Metric.L2, "chebyshev": Metric.CHEBYSHEV}

MetricFunction: TypeAlias = Callable[[Floats, Floats], Any]

# What rounding may leave outside [0, 1] in a user's metric.
_OVERSHOOT = 1e-9
_DENSE_ENTRIES = 1_000_000


class Memberships:
    """Rows of memberships under a named metric."""

    def __init__(self, matrix: Sparse, metric: Metric = Metric.OVERLAP) -> None:
        n, k = matrix.shape
        self.matrix, self._rows = matrix, Rows(matrix)
        self._longest = int(row_lengths(matrix).max())
        is_sparse = k > 8 + 4 * matrix.nnz / n
        # Between labels every metric is 0 or 1, and the overlap skips the zeros of sparse rows.
        by_overlap = matrix.nnz == n or (metric is Metric.L1 and is_sparse)
        self._metric = Metric.OVERLAP if by_overlap else metric
        self.cost = matrix.nnz / n if self._metric is Metric.OVERLAP else 2.0 * self.width(512)

    def width(self, rows: int) -> int:
        return int(min(self.matrix.shape[1], rows * self._longest))

    def side(self, start: int, stop: int) -> Side:
        return side_of(self._rows.against_own(start, stop), metric=self._metric)

    def distances(self, x: Ints, y: Ints) -> Floats:
        """The distance of each x from its y."""
        gaps = self.matrix[x] - self.matrix[y]
        gaps.data = np.abs(gaps.data)
        if self._metric is Metric.CHEBYSHEV:
            return row_maxima(gaps)
        if self._metric is Metric.L2:
            return np.minimum(np.sqrt(row_sums(gaps.power(2)) / 2), 1)
        return np.minimum(row_sums(gaps) / 2, 1)


class MembershipsByFunction:
    """Rows of memberships under the user's metric, which is called for each pair."""

    def __init__(self, matrix: Sparse, metric: MetricFunction) -> None:
        self.matrix, self._metric = matrix, metric

    def distances(self, x: Ints, y: Ints) -> Floats:
        found: list[float] = []
        step = max(1, _DENSE_ENTRIES // self.matrix.shape[1])
        for start in range(0, len(x), step):
            ones, others = (self.matrix[rows[start : start + step]].toarray() for rows in (x, y))
            found.extend(map(self._distance, ones, others))
        return np.clip(found, 0, 1)

    def _distance(self, p: Floats, q: Floats) -> float:
        value = self._metric(p, q)
        if not (isinstance(value, Real | np.bool_) and abs(float(value) - 0.5) <= 0.5 + _OVERSHOOT):
            raise InputError(
                f"metric= returned {shown(value)} for the memberships {shown(p.tolist())} and "
                f"{shown(q.tolist())}; it must return a distance from 0 to 1"
            )
        return float(value)


def under_metric(matrix: Sparse, metric: Any) -> Memberships | MembershipsByFunction:
    """The relation for the option ``metric=``."""
    if callable(metric):
        return MembershipsByFunction(matrix, metric)
    return Memberships(matrix, METRICS[metric])
