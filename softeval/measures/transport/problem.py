"""What is asked of the transport machinery, and what it answers."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from softeval.arrays import Floats
from softeval.errors import InputError, check_choice, check_number, check_rng, check_share, shown
from softeval.measures.transport.ground.bases import Base, Moves, Rand, choose_base
from softeval.measures.transport.sides import Side
from softeval.statistics.pair import AlignedPair

METHODS = ("auto", "exact", "bounds", "sampling")
CONFIDENCE = 0.95
TOLERANCE = 0.01
# Work is counted in steps of roughly a nanosecond, never timed, so that results repeat.
MAX_WORK = 5e9


class Bracket(NamedTuple):
    """An estimate between a lower and an upper bound."""

    low: float
    value: float
    high: float

    @classmethod
    def at(cls, value: float) -> "Bracket":
        return cls(value, value, value)

    def within(self, low: float, high: float) -> "Bracket":
        """Add two more bounds. Rounding or an unlucky sample can make them cross."""
        high = float(min(self.high, high))
        low = float(min(max(self.low, low), high))
        return Bracket(low, float(min(max(self.value, low), high)), high)


class Answer(NamedTuple):
    """A bracket for each alpha, the method that ran, and whether the bounds rest on chance."""

    brackets: list[Bracket]
    method: str
    is_sampled: bool = False

    @property
    def is_exact(self) -> bool:
        return not self.is_sampled and all(b.low == b.high for b in self.brackets)


class Floors(NamedTuple):
    """Lower bounds on d0 and d1, and whether either rests on chance."""

    d0: float
    d1: float
    is_sampled: bool = False

    def at(self, alpha: float) -> float:
        """No coupling does better on the mixed cost than the best for each part."""
        return alpha * self.d1 + (1 - alpha) * self.d0

    def raised(self, d0: float, d1: float = 0.0, is_sampled: bool = False) -> "Floors":
        """Add two more bounds. If they are sampled but lose, they take their risk with them."""
        best = max(self.d0, d0), max(self.d1, d0, d1)
        return Floors(*best, self.is_sampled or (is_sampled and best != self[:2]))


class Effort(NamedTuple):
    """A search may stop at a gap of ``slack``, and must stop after ``work``."""

    slack: float
    work: float

    def split(self, parts: int) -> "Effort":
        return Effort(self.slack, self.work / parts)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Two sides, and the ground costs alpha * far + (1 - alpha) * least to be transported.

    The far cost is the Hausdorff cost, or the greatest if the sides are drawn independently.
    """

    first: Side
    second: Side
    # None unless the problem `is_sum_over_pairs`.
    weights: Floats | None
    base: Base
    alphas: tuple[float, ...]
    is_independent: bool
    method: str
    confidence: float
    tol: float
    max_work: float
    n_samples: int | None
    rng: np.random.Generator

    @property
    def n(self) -> int:
        return self.first.form.n_objects

    @property
    def is_ambiguous(self) -> bool:
        return self.first.form.is_ambiguous or self.second.form.is_ambiguous

    @property
    def is_doubly_ambiguous(self) -> bool:
        return self.first.form.is_ambiguous and self.second.form.is_ambiguous

    @property
    def has_hard_side(self) -> bool:
        return self.first.form.is_hard or self.second.form.is_hard

    @property
    def has_one_coupling(self) -> bool:
        """Whether there is nothing to optimise, so that each value is a plain expectation."""
        return self.is_independent or self.first.form.is_certain or self.second.form.is_certain

    @property
    def is_sum_over_pairs(self) -> bool:
        """Whether the value is the mean over pairs of the chance that the two sides disagree."""
        return isinstance(self.base, Rand) and self.has_one_coupling and not self.is_ambiguous

    @property
    def has_exact_search(self) -> bool:
        """Whether enough work closes the bounds on the ground costs of any two draws."""
        is_searched = isinstance(self.base, Rand | Moves) and not self.is_doubly_ambiguous
        return is_searched or not self.is_ambiguous

    @property
    def risk(self) -> float:
        """The chance of failure that each single bound may have."""
        return (1 - self.confidence) / (2 * len(self.alphas))


def pose(
    measure: str,
    pair: AlignedPair,
    alphas: tuple[float, ...],
    is_independent: bool,
    base: Any,
    method: str,
    confidence: float,
    tol: float,
    max_work: float,
    n_samples: int | None,
    rng: Any,
) -> Problem:
    """Check the options. Only a sum over pairs reads weights; any other problem gets copies."""
    check_choice("method", method, METHODS)
    check_share("confidence", confidence)
    if n_samples is not None and not check_number("n_samples", n_samples, 1).is_integer():
        raise InputError(f"n_samples={shown(n_samples)} must be a whole number")
    problem = Problem(
        first=Side(pair.reference),
        second=Side(pair.candidate),
        weights=pair.weights,
        base=choose_base(base, pair.reference.n_objects),
        alphas=alphas,
        is_independent=is_independent,
        method=method,
        confidence=float(confidence),
        tol=check_number("tol", tol, 0, 1),
        max_work=min(check_number("max_work", max_work, 1), 1e18),
        n_samples=None if n_samples is None else int(n_samples),
        rng=check_rng(rng),
    )
    if pair.weights is None or (problem.is_sum_over_pairs and method != "sampling"):
        return problem
    copies = pair.repeated(f"with these partitions and options, {measure}")
    return replace(
        problem,
        first=Side(copies.reference),
        second=Side(copies.candidate),
        weights=None,
        base=choose_base(base, copies.reference.n_objects),
    )
