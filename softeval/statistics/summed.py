"""The statistics of many batches, added up with their clusters matched by name."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
from scipy import sparse

from softeval.errors import SoftevalError
from softeval.statistics.layout import Layout, Move, moved_table
from softeval.statistics.pair import AlignedPair

Names = tuple[str, ...]


class Sum(NamedTuple):
    """One call of `AlignedPair.summed`."""

    of: Callable[..., Any]
    args: tuple[Hashable, ...] = ()
    options: tuple[tuple[str, Hashable], ...] = ()

    def over(self, pair: AlignedPair) -> Any:
        return pair.summed(self.of, *self.args, **dict(self.options))


class Side(NamedTuple):
    """The columns of one side's memberships, with the names of the real clusters."""

    names: Names
    layout: Layout

    def joined(self, other: "Side") -> "Side":
        names = tuple(dict.fromkeys(self.names + other.names))
        has_extra = self.layout.has_extra or other.layout.has_extra
        has_noise = self.layout.has_noise or other.layout.has_noise
        return Side(names, Layout(len(names), has_extra, has_noise))

    def move_to(self, wider: "Side") -> Move:
        place = {name: place for place, name in enumerate(wider.names)}
        real = np.array([place[name] for name in self.names], dtype=np.int64)
        places = np.append(real, self.layout.others_in(wider.layout))
        return Move(places, wider.layout.width, (len(self.names), len(wider.names)))


@dataclass(frozen=True)
class Sums:
    """Some statistics of a batch, or of several. Two add up if they list the same ones."""

    sides: tuple[Side, Side]
    values: tuple[Any, ...]

    @classmethod
    def of(cls, pair: AlignedPair, names: tuple[Names, Names], wanted: list[Sum]) -> Self:
        first, second = map(Side, names, pair.layouts)
        return cls((first, second), tuple(statistic.over(pair) for statistic in wanted))

    def __add__(self, other: "Sums") -> "Sums":
        first, second = map(Side.joined, self.sides, other.sides)
        ours, theirs = self._among(first, second), other._among(first, second)
        return Sums((first, second), tuple(a + b for a, b in zip(ours, theirs, strict=True)))

    def _among(self, first: Side, second: Side) -> tuple[Any, ...]:
        if self.sides == (first, second):
            return self.values
        rows, columns = map(Side.move_to, self.sides, (first, second))
        return tuple(_moved(value, rows, columns) for value in self.values)

    def pair(self, wanted: list[Sum], is_hard: bool) -> AlignedPair:
        """The pair on which measures find these sums."""

        def look_up(statistic: Sum) -> Any:
            if statistic not in wanted:
                raise NeedsObjectsError(
                    "it asks for a sum that was not kept; it must always ask for the same ones, "
                    "by functions that are defined once"
                )
            return self.values[wanted.index(statistic)]

        return SummedPair((self.sides[0].layout, self.sides[1].layout), is_hard, look_up)


class NeedsObjectsError(SoftevalError):
    """A measure has asked a `SummedPair` for more than its sums."""


class SummedPair(AlignedPair):
    """A pair whose objects are gone. A measure that reads only sums cannot tell."""

    _layouts: tuple[Layout, Layout]
    _is_hard: bool
    _look_up: Callable[[Sum], Any]

    def __init__(
        self, layouts: tuple[Layout, Layout], is_hard: bool, look_up: Callable[[Sum], Any]
    ) -> None:
        vars(self).update(_layouts=layouts, _is_hard=is_hard, _look_up=look_up, _kept={})

    def _refuse(self) -> NoReturn:
        raise NeedsObjectsError("it reads the objects themselves, and not only sums over them")

    reference = candidate = weights = property(_refuse)

    @property
    def layouts(self) -> tuple[Layout, Layout]:
        return self._layouts

    @property
    def is_hard(self) -> bool:
        return self._is_hard

    @property
    def has_objects(self) -> bool:
        return False

    def summed(self, of: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        return self._look_up(Sum(of, args, tuple(options.items())))

    def __repr__(self) -> str:
        return "<SummedPair>"


def sums_read_by(
    measure: Callable[[AlignedPair], Any], trial: AlignedPair, is_hard: bool
) -> list[Sum]:
    """The sums that a measure asks for. It is an error if it reads anything else."""
    asked = []

    def look_up(statistic: Sum) -> Any:
        asked.append(statistic)
        value = statistic.over(trial)
        if not (isinstance(value, Real) or sparse.issparse(value) or hasattr(value, "moved")):
            raise NeedsObjectsError(
                f"one of its sums is a {type(value).__name__}, whose clusters cannot be matched "
                "across batches; see AlignedPair.summed"
            )
        return value

    measure(SummedPair(trial.layouts, is_hard, look_up))
    return list(dict.fromkeys(asked))


def _moved(value: Any, rows: Move, columns: Move) -> Any:
    if sparse.issparse(value):
        return moved_table(value, rows, columns)
    return value if isinstance(value, Real) else value.moved(rows, columns)
