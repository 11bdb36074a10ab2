"""A measure as text, such as ``transport.d1:base=partition``, and the numbers that it gives."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from softeval.errors import InputError, SoftevalError, check_rng, shown
from softeval.options import check_options, option_names, parse_options
from softeval.partitions.base import Partition
from softeval.partitions.coercion import as_partition
from softeval.registry import MEASURES, MeasureInfo
from softeval.results import Estimate, parts_of

_TRAILING_PART = re.compile(r"\.([A-Za-z_]\w*)$")


@dataclass(frozen=True)
class Request:
    """A measure with its options, and perhaps one part of its result."""

    text: str
    info: MeasureInfo
    options: dict[str, Any]
    part: str | None

    def evaluate(self, reference: Any, candidate: Any, seed: int) -> dict[str, float | Estimate]:
        """The result's parts, each under the name of its column."""
        function, options = self.info.function, self.options
        if "rng" in option_names(function, skip=2):
            options = {"rng": seed, **options}
        parts = parts_of(function(reference, candidate, **options))
        if self.part is None:
            return {f"{self.text}.{name}" if name else self.text: v for name, v in parts.items()}
        if self.part not in parts:
            offer = f"use one of: {', '.join(parts)}" if any(parts) else "it is a single number"
            raise InputError(f"{self.info.name} has no part {shown(self.part)}; {offer}")
        return {self.text: parts[self.part]}


def parse_request(measure: str | Callable[..., Any]) -> Request:
    """Read ``name[.part][:key=value,...]``. The part may also come last, as in a column's name."""
    text = measure if isinstance(measure, str) else _registered_name(measure)
    head, _, tail = text.partition(":")
    name, dot, part = head.strip().partition(".")
    if not dot and (match := _TRAILING_PART.search(tail)):
        tail, dot, part = tail[: match.start()], ".", match[1]
    info, options = MEASURES.get(name), parse_options(tail)
    check_options(name, options, info.function, skip=2)
    return Request(text, info, options, part if dot else None)


def _registered_name(function: object) -> str:
    for name in MEASURES.names():
        if MEASURES.get(name).function is function:
            return name
    raise InputError(f"{shown(function)} is no measure; give a name, or use register_measure")


def one_seed(rng: Any) -> int:
    """The seed of every cell, so that adding a row or a measure changes no other number."""
    generator = check_rng(rng)
    return int(rng) if isinstance(rng, Integral) else int(generator.integers(2**63))


def named_partitions(what: str, partitions: Any) -> dict[Any, Partition]:
    """Convert a dict of partitions, saying which one is at fault."""
    if not isinstance(partitions, Mapping) or not partitions:
        raise InputError(f'{what} must be a dict with at least one entry, as in {{"fcm": u}}')
    converted = {}
    for name, partition in partitions.items():
        with blaming(shown(name)):
            converted[name] = as_partition(partition)
    return converted


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Put a name before the message of any error of ours."""
    try:
        yield
    except SoftevalError as error:
        error.args = (f"{culprit}: {error}",)
        raise
