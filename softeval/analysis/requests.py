"""A measure as text, such as ``transport.d1:base=partition``, and the numbers that it gives."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from softeval.arrays import Floats
from softeval.errors import (
    InputError,
    SoftevalError,
    check_choice,
    check_rng,
    check_share,
    held_warnings,
    shown,
    warn,
)
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import Data
from softeval.measures.door.calling import score
from softeval.measures.door.case import Case
from softeval.measures.door.signatures import DOOR_OPTIONS
from softeval.options import check_options, option_names, parse_options, takes_option
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.diagnosis import signs_of_collapse
from softeval.partitions.regions import REGIONS
from softeval.registry import MEASURES, MeasureInfo
from softeval.results import Estimate, as_estimate, parts_of
from softeval.statistics.weights import WeightsRefusedError

# The one measure that can rank any kind against any other.
DEFAULT_JUDGE = "pair_correlation"
_TRAILING_PART = re.compile(r"\.([A-Za-z_]\w*)$")


Measure = str | Callable[..., Any]
Cells = dict[str, float | Estimate]


class Precision(NamedTuple):
    """What an estimate from sampled pairs must reach."""

    error: float = 1e-3
    confidence: float = 0.95

    @classmethod
    def checked(cls, error: Any, confidence: Any = 0.95) -> Self:
        return cls(check_share("error", error), check_share("confidence", confidence))

    @classmethod
    def of_option(cls, estimate: Any) -> Self | None:
        """From ``estimate=``: false, true, or the error."""
        if estimate is None or isinstance(estimate, bool):
            return cls() if estimate else None
        return cls(check_share("estimate", estimate))


@dataclass(frozen=True)
class Request:
    """A measure with its options, and perhaps one part of its result."""

    text: str
    info: MeasureInfo
    options: dict[str, Any]
    part: str | None
    precision: Precision | None = None

    @property
    def region(self) -> str | None:
        """The region that is scored, if any."""
        given = self.options.get("region")
        return self.info.region if given is None else str(given)

    @property
    def is_on_lower_region(self) -> bool:
        """Whether the score means little without the candidate's coverage."""
        return self.region == "lower" or (self.region is None and self.info.covered_only)

    @property
    def wins_contests(self) -> bool:
        """A measure's record vouches for its default options only."""
        return self.info.wins_contests and not self.options

    def names_a_winner(self, column: str) -> bool:
        """Whether the best value in one of this request's columns is worth anything."""
        part = self.part or column.removeprefix(self.text).removeprefix(".")
        return self.info.greater_is_better is not None and not self.info.is_descriptive(part)

    @property
    def draws(self) -> bool:
        """Whether the measure takes a seed."""
        return self.takes("rng")

    def takes(self, option: str) -> bool:
        """Whether the measure names this option."""
        return option in option_names(self.info.function, skip=self.info.n_inputs)

    def check_inputs(self, reference: Any, X: Any) -> None:
        """Refuse a measure that reads what is missing."""
        name = self.info.name
        if self.info.needs_data and X is None:
            raise InputError(f"{name} needs the data; give X= (--data), or use validate")
        if self.info.n_partitions == 2 and reference is None:
            raise InputError(f"{name} needs a reference; give one, or use another measure")

    def check_weights(self, weights: Floats | None) -> None:
        """Refuse fractions before any long work, if the measure takes none even on labels."""
        if weights is not None and len(fractions := weights[weights % 1 > 0]):
            try:
                self.trial(np.resize(fractions, 6))
            except WeightsRefusedError:
                raise
            except Exception:  # a plugin may refuse such small input for reasons of its own
                return

    def cells(self, case: Case, seed: int) -> Cells:
        """The result's parts by column."""
        self.check_inputs(case.reference, case.data)
        return self.named(self._estimated(case, seed) or self._called(case, seed))

    def named(self, parts: Cells) -> Cells:
        """The parts that are asked for, under the names of their columns."""
        if self.part is None:
            return {f"{self.text}.{name}" if name else self.text: v for name, v in parts.items()}
        if self.part not in parts:
            offer = f"use one of: {', '.join(parts)}" if any(parts) else "it is a single number"
            raise InputError(f"{self.info.name} has no part {shown(self.part)}; {offer}")
        return {self.text: parts[self.part]}

    def one_number(self, user: str, case: Case, seed: int) -> float | Estimate:
        """The result, for a ``user`` that cannot take several parts."""
        return only_cell(user, self.cells(case, seed))

    def trial(self, weights: Floats | None = None) -> Cells:
        """Try the measure on six objects, so that a mistake shows before any long work."""
        reference, candidate = HardPartition([0, 0, 0, 1, 1, 1]), HardPartition([0, 0, 1, 1, 1, 1])
        # These rows serve as features and as precomputed distances.
        distances = Data(np.abs(np.subtract.outer(np.arange(6.0), np.arange(6))))
        with held_warnings():
            return self.cells(Case(reference._form, candidate._form, distances, weights), seed=0)

    def check_one_number(self, user: str) -> None:
        only_cell(user, self.trial())

    def _called(self, case: Case, seed: int) -> Cells:
        options = {"rng": seed, **self.options} if self.draws else self.options
        return parts_of(score(self.info.function, case, options))

    def _estimated(self, case: Case, seed: int) -> Cells | None:
        if self.precision is None or self.info.sampler is None:
            return None
        wanted = {**self.precision._asdict(), "rng": seed}
        found = self.info.sampler(case, wanted, self.options)
        parts = self._called(case, seed) if found is None else parts_of(found)
        return {name: as_estimate(part) for name, part in parts.items()}


def only_cell(user: str, cells: Cells) -> float | Estimate:
    if len(cells) > 1:
        raise InputError(f"{user} needs one number; use one of: {', '.join(cells)}")
    return next(iter(cells.values()))


def parse_request(measure: Measure, more_options: Mapping[str, Any] | None = None) -> Request:
    """Read ``name[.part][:key=value,...]``. The part may also come last, as in a column's name."""
    own = None if isinstance(measure, str) else _record_of(measure)
    text = str(measure) if own is None else own.name
    head, _, tail = text.partition(":")
    name, dot, part = head.strip().partition(".")
    if not dot and (match := _TRAILING_PART.search(tail)):
        tail, dot, part = tail[: match.start()], ".", match[1]
    info, options = own or MEASURES.get(name), parse_options(tail)
    for option, value in (more_options or {}).items():
        if option in options:
            raise InputError(f"the option {option} is given twice: in {shown(text)} and by keyword")
        options[option] = value
    check_options(name, options, info.function, skip=info.n_inputs)
    for option in DOOR_OPTIONS.keys() & options.keys() - {"region"}:
        raise InputError(
            f"{option} says which objects are scored, for all measures alike; give it beside the "
            f"measures, and not in {shown(text)}"
        )
    if options.get("region") is not None:
        check_choice("region", options["region"], REGIONS)
    return Request(text, info, options, part if dot else None)


def request_and_data(measure: Measure, options: Mapping[str, Any], X: Any) -> tuple[Request, Any]:
    """For a function with ``X=`` beside the measure's options, one of which may be named X."""
    request = parse_request(measure, options)
    is_option = takes_option(request.info.function, "X", skip=request.info.n_inputs)
    if X is not None and is_option and not request.info.needs_data:
        return parse_request(measure, {**options, "X": X}), None
    return request, X


def _record_of(function: object) -> MeasureInfo:
    for info in MEASURES.entries():
        if info.function is function:
            return info
    raise InputError(f"{shown(function)} is no measure; give a name, or use register_measure")


def one_seed(rng: Any) -> int:
    """The seed of every cell, so that adding a row or a measure changes no other number."""
    generator = check_rng(rng)
    return int(rng) if isinstance(rng, Integral) else int(generator.integers(2**63))


def named(what: str, partitions: Any) -> Mapping[Any, Any]:
    if not isinstance(partitions, Mapping) or not partitions:
        raise InputError(f'{what} must be a dict with at least one entry, as in {{"fcm": u}}')
    return partitions


def named_partitions(what: str, partitions: Any) -> dict[Any, Partition]:
    """Convert a dict of partitions, saying which one is at fault."""
    return {name: examined(shown(name), obj) for name, obj in named(what, partitions).items()}


def outliers_of(partition: Partition) -> int:
    """How many outliers a hard partition has. Tables show it, since the label -1 makes one."""
    return int(partition._form.outlier_mass.sum()) if partition.kind == "hard" else 0


def examined(name: str, obj: Any) -> Partition:
    """Convert a partition, and point out a soft one that has collapsed."""
    with blaming(name):
        partition = as_partition(obj)
    for sign in [] if partition._form.is_hard else signs_of_collapse(partition):
        warn(f"{name} looks like a collapsed fit: {sign}")
    return partition


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Put a name before the message of any error of ours."""
    try:
        yield
    except SoftevalError as error:
        error.args = (f"{culprit}: {error}",)
        raise
