"""The signatures of the public measures, as editors and type checkers see them.

A signature cannot name keywords after another function's parameters. So each has two overloads:
with the door's options before the measure's own, and with the measure's own alone, which may then
come by position. The door's options must be given by keyword.
"""

from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from softeval.arrays import Floats
from softeval.partitions.base import CredalPartition
from softeval.statistics.pair import AlignedPair

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)

# The options of every measure, with their types.
DOOR_OPTIONS: dict[str, Any] = {
    "region": str | None,
    "align": str | None,
    "sample_weight": Any,
    "ignore_label": Hashable,
}


def inputs_of(n_partitions: int, needs_data: bool) -> tuple[str, ...]:
    """The names of a public measure's first parameters."""
    if needs_data:
        return "X", "partition"
    return ("reference", "candidate") if n_partitions == 2 else ("partition",)


class OfTwo(Protocol[P, R_co]):
    """A measure of a candidate against a reference."""

    __name__: str

    @overload
    def __call__(
        self,
        reference: Any,
        candidate: Any,
        region: str | None = None,
        align: str | None = None,
        sample_weight: Any = None,
        ignore_label: Hashable = None,
        *args: P.args,
        **options: P.kwargs,
    ) -> R_co: ...
    @overload
    def __call__(
        self, reference: Any, candidate: Any, *args: P.args, **options: P.kwargs
    ) -> R_co: ...


class OfOne(Protocol[P, R_co]):
    """A measure of one partition."""

    __name__: str

    @overload
    def __call__(
        self,
        partition: Any,
        region: str | None = None,
        align: str | None = None,
        sample_weight: Any = None,
        ignore_label: Hashable = None,
        *args: P.args,
        **options: P.kwargs,
    ) -> R_co: ...
    @overload
    def __call__(self, partition: Any, *args: P.args, **options: P.kwargs) -> R_co: ...


class OfData(Protocol[P, R_co]):
    """An index of a partition and its data."""

    __name__: str

    @overload
    def __call__(
        self,
        X: Any,
        partition: Any,
        region: str | None = None,
        align: str | None = None,
        sample_weight: Any = None,
        ignore_label: Hashable = None,
        *args: P.args,
        **options: P.kwargs,
    ) -> R_co: ...
    @overload
    def __call__(self, X: Any, partition: Any, *args: P.args, **options: P.kwargs) -> R_co: ...


class DecoratorOfTwo(Protocol):
    """What `register_measure` returns: it keeps the function's options and its result's type."""

    @overload
    def __call__(
        self, function: Callable[Concatenate[CredalPartition, CredalPartition, P], R], /
    ) -> OfTwo[P, R]: ...
    @overload
    def __call__(self, function: Callable[Concatenate[AlignedPair, P], R], /) -> OfTwo[P, R]: ...


class DecoratorOfOne(Protocol):
    """The same for ``n_partitions=1``."""

    @overload
    def __call__(
        self, function: Callable[Concatenate[CredalPartition, P], R], /
    ) -> OfOne[P, R]: ...
    @overload
    def __call__(
        self, function: Callable[Concatenate[Floats, CredalPartition, P], R], /
    ) -> OfData[P, R]: ...
