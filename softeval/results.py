"""Results that are more than one number, and how any result spreads over a table's columns."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from softeval.errors import SoftevalError, shown


class Bounds(NamedTuple):
    """A closed interval that holds a value."""

    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A value that lies in ``[low, high]`` with probability at least ``confidence``."""

    value: float
    low: float
    high: float
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class TransportResult:
    """The interval [d0, d1], with bounds on each end.

    Attributes
    ----------
    d0, d1
        The two ends; estimates unless ``exact``.
    d0_bounds, d1_bounds
        Proved bounds. All four hold together with probability at least ``confidence``.
    exact
        Whether both ends are exact, up to floating-point rounding.
    method
        What ran: "exact", "bounds" or "sampling".
    confidence
        1.0 where the bounds do not rest on random draws.
    """

    d0: float
    d1: float
    d0_bounds: Bounds
    d1_bounds: Bounds
    exact: bool
    method: str
    confidence: float


def clip_unit(value: float) -> float:
    """Remove what rounding has put outside [0, 1]."""
    return float(min(max(value, 0.0), 1.0))


def parts_of(result: object) -> dict[str, float | Estimate]:
    """Name the numbers in a measure's result. A result of one number has the name ""."""
    if isinstance(result, Estimate):
        return {"": result}
    if isinstance(result, Real):
        return {"": float(result)}
    if isinstance(result, TransportResult):
        ends = {"d0": (result.d0, result.d0_bounds), "d1": (result.d1, result.d1_bounds)}
        return {
            name: Estimate(value=value, low=low, high=high, confidence=result.confidence)
            for name, (value, (low, high)) in ends.items()
        }
    fields = result
    if hasattr(result, "_asdict"):
        fields = result._asdict()
    elif dataclasses.is_dataclass(result):
        fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    if isinstance(fields, Mapping) and all(isinstance(v, Real | Estimate) for v in fields.values()):
        return {str(name): parts_of(value)[""] for name, value in fields.items()}
    raise SoftevalError(
        f"the measure returned {shown(result)}; it must return a number, an Estimate, "
        "or a named tuple, dataclass or dict of those"
    )


def undefined(result: Any) -> Any:
    """A result of the same type and fields, with NaN for each number."""
    if isinstance(result, Real) and not isinstance(result, bool):
        return math.nan
    if hasattr(result, "_asdict"):
        return type(result)(*map(undefined, result))
    if isinstance(result, Mapping):
        return {name: undefined(value) for name, value in result.items()}
    if dataclasses.is_dataclass(result) and not isinstance(result, type):
        names = [f.name for f in dataclasses.fields(result) if f.init and f.name != "confidence"]
        return dataclasses.replace(result, **{n: undefined(getattr(result, n)) for n in names})
    return result


def as_estimate(part: float | Estimate) -> Estimate:
    """The estimate itself, or an exact number as one."""
    if isinstance(part, Estimate):
        return part
    return Estimate(value=part, low=part, high=part, confidence=1.0)


def value_of(part: float | Estimate) -> float:
    """The number itself, or the estimate's value."""
    return part.value if isinstance(part, Estimate) else part
