"""Two partitions of the same objects, with the statistics that measures have asked for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

from softeval.arrays import Floats
from softeval.partitions.base import CredalPartition
from softeval.statistics.weights import all_pairs, rows_of_copies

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

    @cached_property
    def total_weight(self) -> float:
        """The number of objects, each counted by its weight."""
        return float(self.candidate.n_objects if self.weights is None else self.weights.sum())

    @cached_property
    def n_pairs(self) -> float:
        """The number of pairs, each counted by its weight, those among copies included."""
        n = self.candidate.n_objects
        return n * (n - 1) / 2 if self.weights is None else all_pairs(self.weights)

    def statistic(
        self, of: Callable[Concatenate["AlignedPair", P], T], *args: P.args, **options: P.kwargs
    ) -> T:
        """Return ``of(pair, ...)``, computed once for this pair. Do not change the result."""
        if not all(isinstance(value, Hashable) for value in (*args, *options.values())):
            return of(self, *args, **options)
        key = (of, args, tuple(options.items()))
        if key not in self._kept:
            self._kept[key] = of(self, *args, **options)
        found: T = self._kept[key]
        return found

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
