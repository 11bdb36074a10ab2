"""The door through which every measure, built in or not, becomes a public function."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from softeval.errors import InputError, check_choice, shown
from softeval.options import check_options
from softeval.partitions.alignment import aligned_forms
from softeval.partitions.credal import CredalPartition
from softeval.registry import MEASURES, VIEWS, MeasureInfo, summary_of

P = ParamSpec("P")
R = TypeVar("R")


def register_measure(
    name: str,
    *,
    bounds: tuple[float, float],
    greater_is_better: bool | None,
    view: str = "masses",
    properties: Iterable[str] = (),
) -> Callable[
    [Callable[Concatenate[CredalPartition, CredalPartition, P], R]],
    Callable[Concatenate[Any, Any, P], R],
]:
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
    """
    check_choice("view", view, VIEWS)
    if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
        raise InputError(f"bounds={shown(bounds)} must be (least, greatest)")
    claims = frozenset([properties] if isinstance(properties, str) else properties)

    def register(
        function: Callable[Concatenate[CredalPartition, CredalPartition, P], R],
    ) -> Callable[Concatenate[Any, Any, P], R]:
        @functools.wraps(function)
        def measure(reference: Any, candidate: Any, *args: P.args, **options: P.kwargs) -> R:
            check_options(name, options, function, skip=2)
            result = function(*aligned_forms(reference, candidate), *args, **options)
            return cast(R, float(result)) if isinstance(result, np.number) else result

        info = MeasureInfo(
            name=name,
            function=measure,
            bounds=(float(bounds[0]), float(bounds[1])),
            greater_is_better=greater_is_better,
            view=view,
            properties=claims,
            summary=summary_of(function),
        )
        MEASURES.add(name, info)
        return cast(Callable[Concatenate[Any, Any, P], R], measure)

    return register
