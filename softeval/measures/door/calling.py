"""Calling a measure's function on a case: its region, its weights, and the arguments it takes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast
from weakref import WeakSet

import numpy as np

from softeval.errors import InputError, TooLargeError, check_choice, held_warnings, warn
from softeval.inputs.data import as_data, is_precomputed
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.measures.door.signatures import DOOR_OPTIONS, inputs_of
from softeval.options import check_options
from softeval.partitions.borrowed import Loan
from softeval.partitions.regions import REGIONS, Region
from softeval.results import undefined
from softeval.statistics.weights import rows_of_copies

MAX_COPIES_WITH_DISTANCES = 20_000
_STAND_IN_OBJECTS = 12


@dataclass(frozen=True)
class Caller:
    """One measure's function, and how it is to be called."""

    name: str
    function: Callable[..., Any]
    sampler: Callable[..., Any] | None
    n_partitions: int
    needs_data: bool
    takes_pair: bool
    default_region: str | None

    @cached_property
    def reads_weights(self) -> bool:
        return self.takes_pair or "sample_weight" in inspect.signature(self.function).parameters

    @cached_property
    def signature(self) -> inspect.Signature:
        """That of the public function: its inputs, its own options, and the door's."""
        inputs = [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Any)
            for name in inputs_of(self.n_partitions, self.needs_data)
        ]
        door = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=self.default_region if name == "region" else None,
                annotation=annotation,
            )
            for name, annotation in DOOR_OPTIONS.items()
        ]
        parameters = sorted([*inputs, *self._own_options, *door], key=lambda p: p.kind)
        return inspect.signature(self.function).replace(parameters=parameters)

    @cached_property
    def _own_options(self) -> list[inspect.Parameter]:
        parameters = inspect.signature(self.function).parameters
        # A measure that wraps another has all of the door's options, with the door's meaning.
        if not DOOR_OPTIONS.keys() <= parameters.keys():
            for name in DOOR_OPTIONS.keys() & parameters.keys() - {"sample_weight"}:
                raise InputError(f"every measure gets {name}=, so {self.name} must rename its own")
        n_given = 1 if self.takes_pair else self.n_partitions + self.needs_data
        return [
            p
            for place, p in enumerate(parameters.values())
            if p.name not in DOOR_OPTIONS and (place >= n_given or p.kind > p.POSITIONAL_OR_KEYWORD)
        ]

    def public_function(self) -> Callable[..., Any]:
        """What users call. It has the function's name and docstring, and `signature`."""

        def of_two(reference: Any, candidate: Any, *args: Any, **options: Any) -> Any:
            if reference is None:
                raise InputError(f"{self.name} needs a reference, not None")
            # Large arrays are read in place. Only what outlives the call has to copy them.
            loans: WeakSet[Loan] = WeakSet()
            try:
                return self.score(
                    self._door(reference, options, loans).admit(candidate), options, args
                )
            finally:
                for loan in loans:
                    loan.end()

        def of_one(partition: Any, *args: Any, **options: Any) -> Any:
            return self.score(self._door(None, options).admit(partition), options, args)

        def of_data(X: Any, partition: Any, *args: Any, **options: Any) -> Any:
            door = self._door(None, options)
            partition, X = applied(partition, X, needs_data=True)
            return self.score(door.admit(partition, as_data(X)), options, args)

        entry: Any = of_data if self.needs_data else of_two if self.n_partitions == 2 else of_one
        functools.update_wrapper(entry, self.function)
        entry.__signature__, entry._caller = self.signature, self
        return cast(Callable[..., Any], entry)

    def _door(
        self, reference: Any, options: dict[str, Any], loans: WeakSet[Loan] | None = None
    ) -> Door:
        """Check the names of the options, and take out those that say which objects are scored."""
        if options:
            check_options(self.name, options, self.signature, self.n_partitions + self.needs_data)
        taken = {name: options.pop(name, None) for name in DOOR_OPTIONS if name != "region"}
        return Door(reference, **taken, loans=loans)

    def score(self, case: Case, options: dict[str, Any], args: tuple[Any, ...] = ()) -> Any:
        """The result for a case that has passed the door."""
        region, options = self._region(options)
        if (within := case.in_region(region)) is not None:
            return self._call(self.function, within, args, options)
        # A few objects show which fields the result has, and whether the options are valid.
        with held_warnings():
            result = undefined(self._call(self.function, _stand_in(case), args, options))
        warn(f"{self.name} is NaN: the {region} region holds fewer than two objects")
        return result

    def sample(self, case: Case, wanted: dict[str, Any], options: dict[str, Any]) -> Any:
        """What the sampler gives, or None where the measure itself is to be called."""
        region, options = self._region(options)
        if self.sampler is None or (within := case.in_region(region)) is None:
            return None
        return self._call(self.sampler, within, (), self._defaults | wanted | options)

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {p.name: p.default for p in self._own_options if p.default is not p.empty}

    def _region(self, options: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
        """The region, and the other options."""
        others = dict(options)
        region = others.pop("region", None)
        region = self.default_region if region is None else region
        if region is not None:
            check_choice("region", region, REGIONS)
        return region, others

    def _call(
        self,
        function: Callable[..., Any],
        case: Case,
        args: tuple[Any, ...],
        options: dict[str, Any],
    ) -> Any:
        by_position = zip((p.name for p in self._own_options), args, strict=False)
        inputs, weights = self._inputs(case, self._defaults | dict(by_position) | options)
        if weights is not None:
            options = {**options, "sample_weight": weights}
        try:
            result = function(*inputs, *args, **options)
        except SystemError as error:
            # This is what numba makes of Ctrl-C in a kernel that returns several arrays.
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise
        return float(result) if isinstance(result, np.number) else result

    def _inputs(self, case: Case, options: dict[str, Any]) -> tuple[tuple[Any, ...], Any]:
        """The function's first arguments, and the weights that it gets beside them."""
        if self.takes_pair:
            return (case.pair,), None
        if self.n_partitions == 2:
            pair = case.pair if self.reads_weights else case.pair.repeated(self.name)
            return (pair.reference, pair.candidate), pair.weights
        if case.weights is not None and not self.reads_weights:
            rows = rows_of_copies(case.weights, self.name, case.candidate)
            if is_precomputed(options) and len(rows) > max(
                MAX_COPIES_WITH_DISTANCES, len(case.weights)
            ):
                raise TooLargeError(
                    f"{self.name} repeats each object by its weight, which makes distances among "
                    f"{len(rows):,} objects, over the limit of {MAX_COPIES_WITH_DISTANCES:,}; use "
                    "smaller weights"
                )
            case = Case(None, case.candidate, case.data).take(rows)
        if case.data is None or not self.needs_data:
            return (case.candidate,), case.weights
        return (case.data.array(options), case.candidate), case.weights


# These two reach the caller through the public function, since pickle can name only that one.
def score(measure: Any, case: Case, options: dict[str, Any]) -> Any:
    """`Caller.score` for a registered measure."""
    return measure._caller.score(case, options)


def sample(measure: Any, case: Case, wanted: dict[str, Any], options: dict[str, Any]) -> Any:
    """`Caller.sample` for a registered measure."""
    return measure._caller.sample(case, wanted, options)


def _stand_in(case: Case) -> Case:
    candidate = case.candidate
    rows = np.arange(max(2, min(candidate.n_objects, _STAND_IN_OBJECTS))) % candidate.n_objects
    names = candidate.clusters[: candidate.n_real_clusters] or (0,)
    return replace(case, weights=None).following(Region(rows, rows % len(names), names))
