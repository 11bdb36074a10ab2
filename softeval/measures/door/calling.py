"""What happens between a user's call and a measure's function: checks, alignment and regions."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from softeval.errors import InputError, check_choice, held_warnings, warn
from softeval.inputs.alignment import aligned_forms
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import Data, matched_data
from softeval.inputs.predictions import applied
from softeval.measures.sharing import shared
from softeval.options import check_options, option_names
from softeval.partitions.credal import CredalPartition
from softeval.partitions.regions import REGIONS, Region, hardened, region_of
from softeval.results import undefined

_STAND_IN_OBJECTS = 12
_REGION = str | None

# Two credal forms, one, or the data and one.
Inputs = tuple[Any, ...]


@dataclass(frozen=True)
class Door:
    """The way into one measure."""

    name: str
    function: Callable[..., Any]
    sampler: Callable[..., Any] | None
    n_partitions: int
    needs_data: bool
    default_region: str | None

    @property
    def n_inputs(self) -> int:
        return self.n_partitions + self.needs_data

    @cached_property
    def signature(self) -> inspect.Signature:
        """The function's own, with ``region``."""
        signature = inspect.signature(self.function)
        own = dict(signature.parameters)
        region = inspect.Parameter(
            "region",
            inspect.Parameter.KEYWORD_ONLY,
            default=self.default_region,
            annotation=_REGION,
        )
        # A measure that is made from another has that one's parameter.
        if own.pop("region", region).annotation is not _REGION:
            raise InputError(f"every measure gets region=, so {self.name} must rename its own")
        parameters = sorted([*own.values(), region], key=lambda p: p.kind)
        return signature.replace(parameters=parameters)

    def measure(self, given: Inputs, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """The result for the user's partitions and options."""
        inputs, region = self._checked(given, options)
        within = inputs if region is None else _in_region(region, *inputs)
        if within is not None:
            return self._call(self.function, within, args, options)
        # A few objects show which fields the result has, and whether the options are valid.
        with held_warnings():
            result = undefined(self._call(self.function, _stand_ins(inputs), args, options))
        warn(f"{self.name} is NaN: the {region} region holds fewer than two objects")
        return result

    def sample(self, given: Inputs, wanted: dict[str, Any], options: dict[str, Any]) -> Any:
        """What the sampler gives, or None where the measure itself is to be called."""
        inputs, region = self._checked(given, options)
        within = inputs if region is None else _in_region(region, *inputs)
        if within is None or self.sampler is None:
            return None
        return self._call(self.sampler, within, (), self._defaults | wanted | options)

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        parameters = list(inspect.signature(self.function).parameters.values())[self.n_inputs :]
        return {p.name: p.default for p in parameters if p.default is not p.empty}

    def _checked(self, given: Inputs, options: dict[str, Any]) -> tuple[Inputs, str | None]:
        """The aligned inputs, and the region, which is taken out of the options."""
        check_options(self.name, options, self.signature, skip=self.n_inputs)
        region = options.pop("region", None)
        region = self.default_region if region is None else region
        if region is not None:
            check_choice("region", region, REGIONS)
        if self.n_partitions == 2:
            return aligned_forms(*given), region
        if not self.needs_data:
            return (as_partition(given[0])._form,), region
        candidate, X = applied(given[1], given[0], needs_data=True)
        data, partition = matched_data(X, as_partition(candidate))
        return (data, partition._form), region

    def _call(
        self,
        function: Callable[..., Any],
        inputs: Inputs,
        args: tuple[Any, ...],
        options: dict[str, Any],
    ) -> Any:
        if self.needs_data:
            by_position = zip(option_names(self.function, self.n_inputs), args, strict=False)
            inputs = inputs[0].array(self._defaults | dict(by_position) | options), inputs[1]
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


@shared
def _in_region(region: str, *inputs: Any) -> Inputs | None:
    """The inputs for the objects of the candidate's region, or None if these are too few."""
    found = region_of(inputs[-1], region)
    if len(found.rows) < 2 and region == "lower":
        return None
    return _following(found, inputs[:-1])


def _stand_ins(inputs: Inputs) -> Inputs:
    candidate: CredalPartition = inputs[-1]
    rows = np.arange(min(candidate.n_objects, _STAND_IN_OBJECTS))
    names = candidate.clusters[: candidate.n_real_clusters] or (0,)
    return _following(Region(rows, rows % len(names), names), inputs[:-1])


def _following(found: Region, others: Inputs) -> Inputs:
    """The data or the hardened reference at the region's rows, and the region."""
    rows = found.rows
    taken = (x.take(rows) if isinstance(x, Data) else hardened(x).at(rows).form() for x in others)
    return (*taken, found.form())
