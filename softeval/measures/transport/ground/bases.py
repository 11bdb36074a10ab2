"""Base distances between hard clusterings, with the facts about each that the bounds use.

A table counts the objects by their two labels; its last row and column hold the outliers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints, joint_codes
from softeval.compute.assignment import best_matching
from softeval.errors import InputError, shown
from softeval.measures.transport.sides import own_clusters
from softeval.statistics.pair_sums import equal_pairs, pairs_among

MOST_TABLE_CELLS = 4096
_MOST_ROWS_BY_SUBSETS = 6


class Base(ABC):
    """A distance between hard clusterings of n objects."""

    name: str
    top = 1.0

    def __init__(self, n: int) -> None:
        self.n = n

    @abstractmethod
    def between(self, first: Ints, second: Ints) -> float:
        """The distance between two completions."""

    def call_work(self) -> float:
        """The work of one call of `between`."""
        return 60_000 + 80 * self.n

    def swapped(self) -> "Base":
        """The distance with its arguments exchanged."""
        return self

    def step(self, together: int = 0) -> float:
        """The most that the distance changes when one object moves, on one side or on both.

        ``together`` counts the pairs that one side is sure to put together.
        """
        return self.top

    def floor(self, rand: float, together: int = 0) -> float:
        """A lower bound from the Rand distance: convex and increasing, so it holds for means."""
        return 0.0

    def ceiling(self, rand: float, together: int = 0) -> float:
        """An upper bound from the Rand distance: increasing."""
        return self.top


class TableBase(Base):
    """A symmetric distance that depends on the table alone."""

    @abstractmethod
    def of_tables(self, tables: Floats) -> Floats:
        """The distance for each table in a stack."""

    def table_work(self, k: int, m: int) -> float:
        """The work for each table of k by m clusters in a stack."""
        return 10 * (k + 1) * (m + 1)

    def ceiling(self, rand: float, together: int = 0) -> float:
        return self.top if rand > 0 else 0.0


class _SizeBase(TableBase):
    """A distance that adds up a term for each cluster on either side and for each intersection."""

    def term(self, sizes: Any) -> Any:
        return sizes * (sizes - 1) / 2

    @abstractmethod
    def combine(self, first: Any, second: Any, both: Any) -> Any: ...

    def of_tables(self, tables: Floats) -> Floats:
        first = self.term(tables[..., :-1, :].sum(axis=-1)).sum(axis=-1)
        second = self.term(tables[..., :-1].sum(axis=-2)).sum(axis=-1)
        both = self.term(tables[..., :-1, :-1]).sum(axis=(-2, -1))
        return np.asarray(self.combine(first, second, both))

    def between(self, first: Ints, second: Ints) -> float:
        in_both = (first >= 0) & (second >= 0)
        codes = joint_codes(first[in_both], second[in_both])
        sizes = (
            np.bincount(first[first >= 0]),
            np.bincount(second[second >= 0]),
            np.unique(codes, return_counts=True)[1],
        )
        return float(self.combine(*(math.fsum(self.term(size)) for size in sizes)))


class Rand(_SizeBase):
    """The share of pairs that are together on one side only."""

    name = "rand"

    def combine(self, first: Any, second: Any, both: Any) -> Any:
        return (first + second - 2 * both) / pairs_among(self.n)

    def step(self, together: int = 0) -> float:
        return 2 / self.n

    def floor(self, rand: float, together: int = 0) -> float:
        return rand

    def ceiling(self, rand: float, together: int = 0) -> float:
        return rand


class Jaccard(_SizeBase):
    """Of the pairs that are together on either side, the share that are so on one only."""

    name = "jaccard"

    def combine(self, first: Any, second: Any, both: Any) -> Any:
        return (first + second - 2 * both) / np.maximum(first + second - both, 1)

    def step(self, together: int = 0) -> float:
        return min((self.n - 1) / max(together, 1), 1.0)

    def floor(self, rand: float, together: int = 0) -> float:
        # With `together` this is concave, so callers pass it for single distances only.
        apart = rand * pairs_among(self.n)
        return float(max(rand, apart / (together + apart))) if together else rand

    def ceiling(self, rand: float, together: int = 0) -> float:
        return float(min(rand * pairs_among(self.n) / max(together, 1), 1.0))


class VariationOfInformation(_SizeBase):
    """The variation of information over log n."""

    name = "vi"

    def term(self, sizes: Any) -> Any:
        return sizes * np.log(np.maximum(sizes, 1))

    def combine(self, first: Any, second: Any, both: Any) -> Any:
        return np.clip((first + second - 2 * both) / (self.n * math.log(self.n)), 0, 1)

    def table_work(self, k: int, m: int) -> float:
        return 2 * super().table_work(k, m)

    def step(self, together: int = 0) -> float:
        return min(2 * (1 + 1 / math.log(self.n)) / self.n, 1.0)

    def floor(self, rand: float, together: int = 0) -> float:
        return rand * (self.n - 1) / (self.n * math.log(self.n))


class Moves(TableBase):
    """The share of objects that must move: those outside the best matching of clusters."""

    name = "partition"

    def between(self, first: Ints, second: Ints) -> float:
        table = sparse.csr_array((np.ones(self.n), (own_clusters(first), own_clusters(second))))
        return float((self.n - table[best_matching(table)].sum()) / self.n)

    def call_work(self) -> float:
        return 4 * super().call_work()

    def of_tables(self, tables: Floats) -> Floats:
        # An unmatched cluster can still keep one of the other side's outliers.
        by_row, by_column = tables[..., :-1, -1] > 0, tables[..., -1, :-1] > 0
        gains = np.maximum(tables[..., :-1, :-1] - by_row[..., None] - by_column[..., None, :], 0)
        kept = by_row.sum(axis=-1) + by_column.sum(axis=-1) + tables[..., -1, -1]
        return np.asarray((self.n - kept - _matching_weights(gains)) / self.n)

    def table_work(self, k: int, m: int) -> float:
        matching = 2 * k * m * 2 ** min(k, m) if min(k, m) <= _MOST_ROWS_BY_SUBSETS else 100 * k * m
        return super().table_work(k, m) + matching

    def step(self, together: int = 0) -> float:
        return 1 / self.n

    def floor(self, rand: float, together: int = 0) -> float:
        most_kept = 0.5 + math.sqrt(0.25 + max(1 - rand, 0) * self.n * (self.n - 1))
        return max(1 - most_kept / self.n, 0.0)


def _matching_weights(gains: Floats) -> Floats:
    """The weight of the best matching in each of a stack of non-negative matrices."""
    if gains.shape[-2] > gains.shape[-1]:
        gains = np.swapaxes(gains, -2, -1)
    *stack, n_rows, n_columns = gains.shape
    if n_rows > _MOST_ROWS_BY_SUBSETS or not stack:
        from scipy.optimize import linear_sum_assignment

        flat = gains.reshape(math.prod(stack), n_rows, n_columns)
        weights = [matrix[linear_sum_assignment(matrix, maximize=True)].sum() for matrix in flat]
        return np.reshape(weights, stack)
    # One solver call for each of millions of tiny tables would take far longer than this.
    best = np.zeros((2**n_rows, *stack))
    for column in range(n_columns):
        for rows in range(2**n_rows - 1, 0, -1):
            for row in range(n_rows):
                if rows >> row & 1:
                    with_row = best[rows ^ (1 << row)] + gains[..., row, column]
                    np.maximum(best[rows], with_row, out=best[rows])
    return np.asarray(best[-1])


class Custom(Base):
    """The user's function of two label arrays. Nothing is known of it, not even its range."""

    name = "a callable"
    top = math.inf

    def __init__(self, n: int, function: Callable[[Ints, Ints], Any]) -> None:
        super().__init__(n)
        self._function = function

    def swapped(self) -> Base:
        return Custom(self.n, lambda first, second: self._function(second, first))

    def call_work(self) -> float:
        return 2 * super().call_work()

    def between(self, first: Ints, second: Ints) -> float:
        return self.between_canonical(canonical(first), canonical(second))

    def between_canonical(self, first: Ints, second: Ints) -> float:
        value = self._function(first, second)
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise InputError(
                f"the base distance returned {shown(value)} for the labels {shown(first.tolist())} "
                f"and {shown(second.tolist())}; it must return a finite number of at least 0"
            )
        return float(value)


def canonical(labels: Ints) -> Ints:
    """Read-only labels numbered by first appearance, so that cluster names cannot matter."""
    _, first, places = np.unique(own_clusters(labels), return_index=True, return_inverse=True)
    numbered: Ints = np.argsort(np.argsort(first))[places]
    numbered.flags.writeable = False
    return numbered


_NAMED = {base.name: base for base in (Rand, Moves, Jaccard, VariationOfInformation)}


def choose_base(base: Any, n: int) -> Base:
    """The base distance that the option names."""
    if callable(base):
        return Custom(n, base)
    if not isinstance(base, str) or base not in _NAMED:
        raise InputError(
            f"base={shown(base)} is unknown; use one of: {', '.join(_NAMED)}, or a function of "
            "two label arrays"
        )
    return _NAMED[base](n)


def pairs_together(labels: Ints) -> int:
    """The number of pairs that a completion puts together."""
    return equal_pairs(labels[labels >= 0])
