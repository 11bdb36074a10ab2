"""How every measure, built in or not, becomes a public function with a record of its claims."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, Required, TypedDict, Unpack, overload

import numpy as np

from softeval.errors import InputError, check_choice, check_flag, shown
from softeval.measures.door.calling import Caller, sample
from softeval.measures.door.signatures import DecoratorOfOne, DecoratorOfTwo
from softeval.partitions.regions import REGIONS
from softeval.registry import MEASURES, VIEWS, MeasureInfo, summary_of


class Record(TypedDict, total=False):
    """The keywords of `register_measure`, for its overloads."""

    bounds: Required[tuple[float, float]]
    greater_is_better: Required[bool | None]
    view: str
    properties: Iterable[str]
    wins_contests: bool
    descriptive: bool | Iterable[str]
    cost: str
    family: str
    region: str | None
    covered_only: bool
    needs_data: bool
    takes_pair: bool
    is_mean: bool
    sampler: Callable[..., Any] | None


@overload
def register_measure(
    name: str, *, n_partitions: Literal[2] = 2, **record: Unpack[Record]
) -> DecoratorOfTwo: ...
@overload
def register_measure(
    name: str, *, n_partitions: Literal[1], **record: Unpack[Record]
) -> DecoratorOfOne: ...
def register_measure(
    name: str,
    *,
    bounds: tuple[float, float],
    greater_is_better: bool | None,
    view: str = "masses",
    properties: Iterable[str] = (),
    wins_contests: bool = False,
    descriptive: bool | Iterable[str] = False,
    cost: str = "",
    n_partitions: int = 2,
    family: str = "other",
    region: str | None = None,
    covered_only: bool = False,
    needs_data: bool = False,
    takes_pair: bool = False,
    is_mean: bool = False,
    sampler: Callable[..., Any] | None = None,
) -> Any:
    """Register a function of two aligned credal forms as the measure ``name``.

    The decorated function takes anything that `as_partition` takes. It also takes ``region=``,
    ``align=``, ``sample_weight=`` and ``ignore_label=``, which are dealt with before the function
    runs. A function reads weights if it has a parameter ``sample_weight=None``, or takes the pair.
    Any other gets each object as often as its weight says, and fractions are refused.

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
    wins_contests
        True if, with its default options, it wins the ten contests of
        `softeval.testing.lost_contests`. Only such a measure may let a collapsed fit, or one with
        very many clusters, win.
    descriptive
        True if the values describe and must never name a winner, since ignorance or hardness gets
        the best one for free. For a result with several parts, the names of those that do so.
    cost
        How the time grows with n objects, k clusters and f focal sets, as text for listings.
    n_partitions
        1 for a function of one credal form. In a table it scores the candidate.
    family
        The heading under which ``softeval list`` shows it.
    region
        The default region, for a function that needs hard partitions.
    covered_only
        True if the function itself leaves out the objects that `coverage` does not count. Tables
        for people then show the coverage beside it, as they do for ``region="lower"``.
    needs_data
        True, with ``n_partitions=1``, for a function of the data and a credal form. The data are
        a read-only float64 array with a finite row for each object of the form. If an option is
        "precomputed", they are square, and their columns follow the objects too.
    takes_pair
        True for a function of one `AlignedPair` in place of the two forms. It must heed the pair's
        weights, and can share statistics with other measures. An `Accumulator` takes it if it reads
        only the pair's sums: ``table``, ``total_weight``, ``n_pairs`` and ``summed``.
    is_mean
        True for a function of one partition and ``sample_weight`` that is the weighted mean of a
        number for each object, whatever the other objects and clusters. An `Accumulator` takes it.
    sampler
        How `estimate` finds the value. It gets the function's arguments, with every option by
        keyword, and also ``error``, ``confidence`` and a seed ``rng``. It returns an `Estimate`,
        a dict of them for a result with fields, or None where the exact value is as cheap.
    """
    if region is not None:
        check_choice("region", region, REGIONS)
    if needs_data and n_partitions != 1:
        raise InputError("needs_data=True is for index(X, partition); give n_partitions=1 too")
    if takes_pair and n_partitions != 2:
        raise InputError("takes_pair=True is for a measure of two partitions")
    check_choice("view", view, VIEWS)
    if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
        raise InputError(f"bounds={shown(bounds)} must be (least, greatest)")
    if n_partitions not in (1, 2):
        raise InputError(f"n_partitions={shown(n_partitions)} must be 1 or 2")
    check_flag("wins_contests", wins_contests)
    claims = _names("properties", properties)
    describing = (
        descriptive if isinstance(descriptive, bool) else _names("descriptive", descriptive)
    )

    def register(function: Callable[..., Any]) -> Any:
        caller = Caller(name, function, sampler, n_partitions, needs_data, takes_pair, region)
        if is_mean and (n_partitions != 1 or needs_data or not caller.reads_weights):
            raise InputError("is_mean=True is for measure(partition, sample_weight=None)")
        measure = caller.public_function()
        info = MeasureInfo(
            name=name,
            function=measure,
            bounds=(float(bounds[0]), float(bounds[1])),
            greater_is_better=greater_is_better,
            view=view,
            properties=claims,
            wins_contests=wins_contests,
            descriptive=describing,
            summary=summary_of(function),
            cost=cost,
            n_partitions=n_partitions,
            family=family,
            region=region,
            covered_only=covered_only,
            needs_data=needs_data,
            takes_pair=takes_pair,
            is_mean=is_mean,
            reads_weights=caller.reads_weights,
            sampler=None if sampler is None else partial(sample, measure),
        )
        MEASURES.add(name, info)
        return measure

    return register


def _names(option: str, names: Iterable[str]) -> frozenset[str]:
    if not isinstance(names, Iterable):
        raise InputError(f"{option}={shown(names)} must be a name or several names")
    return frozenset([names] if isinstance(names, str) else names)
