"""The door through which every measure, built in or not, becomes a public function."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, overload

import numpy as np

from softeval.errors import InputError, check_choice, shown
from softeval.inputs.alignment import aligned_forms
from softeval.inputs.conversion import as_partition
from softeval.options import check_options
from softeval.partitions.credal import CredalPartition
from softeval.registry import MEASURES, VIEWS, MeasureInfo, summary_of

P = ParamSpec("P")
R = TypeVar("R")


@overload
def register_measure(
    name: str,
    *,
    bounds: tuple[float, float],
    greater_is_better: bool | None,
    view: str = ...,
    properties: Iterable[str] = ...,
    cost: str = ...,
    n_partitions: Literal[2] = ...,
) -> Callable[
    [Callable[Concatenate[CredalPartition, CredalPartition, P], R]],
    Callable[Concatenate[Any, Any, P], R],
]: ...
@overload
def register_measure(
    name: str,
    *,
    bounds: tuple[float, float],
    greater_is_better: bool | None,
    view: str = ...,
    properties: Iterable[str] = ...,
    cost: str = ...,
    n_partitions: Literal[1],
) -> Callable[[Callable[Concatenate[CredalPartition, P], R]], Callable[Concatenate[Any, P], R]]: ...
def register_measure(
    name: str,
    *,
    bounds: tuple[float, float],
    greater_is_better: bool | None,
    view: str = "masses",
    properties: Iterable[str] = (),
    cost: str = "",
    n_partitions: int = 2,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function of two aligned credal forms as the measure ``name``.

    The decorated function takes anything that `as_partition` takes.

    Parameters
    ----------
    name
        The name in `compare`, `pairwise` and on the command line.
    bounds
        The least and the greatest value; either may be infinite.
    greater_is_better
        True for a similarity, False for a distance, None if the values rank nothing.
    view
        What the measure reads: "memberships", "sets" or "masses".
    properties
        Claims that `softeval.testing.check_measure` will test, such as "symmetric".
    cost
        How the time grows with n objects, k clusters and f focal sets, as text for listings.
    n_partitions
        1 for a function of one credal form. In a table it scores the candidate.
    """
    check_choice("view", view, VIEWS)
    if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
        raise InputError(f"bounds={shown(bounds)} must be (least, greatest)")
    if n_partitions not in (1, 2):
        raise InputError(f"n_partitions={shown(n_partitions)} must be 1 or 2")
    claims = frozenset([properties] if isinstance(properties, str) else properties)

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        def of_two(reference: Any, candidate: Any, *args: Any, **options: Any) -> Any:
            check_options(name, options, function, skip=2)
            return _result(function, *aligned_forms(reference, candidate), *args, **options)

        def of_one(partition: Any, *args: Any, **options: Any) -> Any:
            check_options(name, options, function, skip=1)
            return _result(function, as_partition(partition)._form, *args, **options)

        door: Callable[..., Any] = of_two if n_partitions == 2 else of_one
        measure = functools.wraps(function)(door)
        info = MeasureInfo(
            name=name,
            function=measure,
            bounds=(float(bounds[0]), float(bounds[1])),
            greater_is_better=greater_is_better,
            view=view,
            properties=claims,
            summary=summary_of(function),
            cost=cost,
            n_partitions=n_partitions,
        )
        MEASURES.add(name, info)
        return measure

    return register


def _result(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    try:
        result = function(*args, **options)
    except SystemError as error:
        # This is what numba makes of Ctrl-C in a kernel that returns several arrays.
        cause: BaseException = error
        while cause.__cause__ is not None:
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
    return float(result) if isinstance(result, np.number) else result
