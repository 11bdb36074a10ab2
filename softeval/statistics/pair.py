"""Two partitions of the same objects, with the statistics that measures have asked for."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, TypeVar

from softeval.arrays import Floats, Ints, Sparse, frozen
from softeval.partitions.base import CredalPartition
from softeval.statistics.contingency import table_of_memberships
from softeval.statistics.layout import Layout, Move
from softeval.statistics.weights import all_pairs, diagonal_weights, rows_of_copies

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class AlignedPair:
    """What a measure gets if it is registered with ``takes_pair=True``.

    All the measures of one row of `compare` get the same pair, and so share its statistics.

    Attributes
    ----------
    reference, candidate : CredalPartition
        The same objects, at least two, in the same order.
    weights : numpy.ndarray or None
        A positive weight for each object, or None if all are 1.
    """

    reference: CredalPartition
    candidate: CredalPartition
    weights: Floats | None = None
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def table(self) -> Sparse:
        """The weighted contingency table ``P.T @ Q`` of the two memberships views.

        It is a read-only SciPy sparse array, and may have empty rows and columns.
        """
        return copy.copy(self.summed(_table_of))

    @property
    def layouts(self) -> tuple[Layout, Layout]:
        """Which rows of the table, and which columns, are real clusters."""
        return Layout.of(self.reference), Layout.of(self.candidate)

    @property
    def is_hard(self) -> bool:
        """Whether both sides are hard."""
        return self.reference.is_hard and self.candidate.is_hard

    @property
    def has_objects(self) -> bool:
        """False for the pair that an `Accumulator` gives, which has only the sums."""
        return True

    @property
    def size(self) -> "Size":
        return self.summed(Size.of)

    @property
    def total_weight(self) -> float:
        """The number of objects, each counted by its weight."""
        return self.size.weight

    @property
    def n_pairs(self) -> float:
        """The number of pairs, each counted by its weight, those among copies included."""
        return self.size.n_pairs

    def summed(
        self, of: Callable[Concatenate["AlignedPair", P], T], /, *args: P.args, **options: P.kwargs
    ) -> T:
        """Return `statistic` for a sum over the objects, which an `Accumulator` can add up.

        ``of`` is a function that pickle can name. It returns a number; or a sparse array with the
        rows and columns of `table`; or an object with ``+``, and with a method
        ``moved(rows, columns)`` that puts column j of each side at that argument's ``places[j]``.
        """
        return self.statistic(of, *args, **options)

    def statistic(
        self, of: Callable[Concatenate["AlignedPair", P], T], /, *args: P.args, **options: P.kwargs
    ) -> T:
        """Return ``of(pair, ...)``, computed once for this pair. Do not change the result."""
        if not all(isinstance(value, Hashable) for value in (*args, *options.values())):
            return of(self, *args, **options)
        key = (of, args, tuple(options.items()))
        if key not in self._kept:
            self._kept[key] = of(self, *args, **options)
        found: T = self._kept[key]
        return found

    def take(self, rows: Ints) -> "AlignedPair":
        """Return the pair of the objects at these positions."""
        weights = None if self.weights is None else self.weights[rows]
        return AlignedPair(
            self.reference._take(rows, None), self.candidate._take(rows, None), weights
        )

    def repeated(self, measure: str) -> "AlignedPair":
        """Return the pair with copies in place of weights. An error names this ``measure``."""
        if self.weights is None:
            return self
        if "copies" not in self._kept:
            rows = rows_of_copies(self.weights, measure, self.reference, self.candidate)
            forms = self.reference._take(rows, None), self.candidate._take(rows, None)
            self._kept["copies"] = AlignedPair(*forms)
        copies: AlignedPair = self._kept["copies"]
        return copies


@dataclass(frozen=True)
class Size:
    """How much there is to score."""

    n_objects: int
    weight: float
    n_pairs: float
    # The part of the squared weight that is no pair, but an object with itself.
    diagonal: float

    @classmethod
    def of(cls, pair: AlignedPair) -> "Size":
        n, weights = pair.candidate.n_objects, pair.weights
        if weights is None:
            return cls(n, float(n), n * (n - 1) / 2, float(n))
        return cls(
            n, float(weights.sum()), all_pairs(weights), float(diagonal_weights(weights).sum())
        )

    @property
    def has_a_pair(self) -> bool:
        """Whether there are two objects, or two copies of one."""
        return self.n_objects >= 2 or self.weight >= 2

    def moved(self, rows: Move, columns: Move) -> "Size":
        return self

    def __add__(self, other: "Size") -> "Size":
        return Size(
            self.n_objects + other.n_objects,
            self.weight + other.weight,
            self.n_pairs + other.n_pairs + self.weight * other.weight,
            self.diagonal + other.diagonal,
        )


def _table_of(pair: AlignedPair) -> Sparse:
    return frozen(table_of_memberships(pair.reference, pair.candidate, pair.weights))
