"""The four pair counts, those that the contingency table gives, and the indices' formulas."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from softeval.errors import warn
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import PairSums


@dataclass(frozen=True, slots=True)
class PairCounts:
    """Pairs together in both (a), only in the reference (b), only in the candidate (c), or in
    neither (d)."""

    a: float
    b: float
    c: float
    d: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.a, self.b, self.c, self.d))


def with_the_rest(a: float, b: float, c: float, n_pairs: float) -> PairCounts:
    """The counts of a method under which each pair adds 1 in all."""
    return PairCounts(float(a), float(b), float(c), float(max(n_pairs - a - b - c, 0)))


def frigui_counts(pair: AlignedPair) -> PairCounts:
    """Frigui's counts, which for two hard partitions are the classical ones."""
    return PairCounts(*pair.summed(PairSums.of).over_pairs.tolist())


def anderson_counts(pair: AlignedPair) -> PairCounts:
    """Frigui's counts with half of each object's pair with itself, and n/2 less in a."""
    sums = pair.summed(PairSums.of)
    halves = sums.diagonal[1:] / 2
    return PairCounts(
        float(sums.over_pairs[0] - halves.sum()), *(sums.over_pairs[1:] + halves).tolist()
    )


def rand(a: float, b: float, c: float, d: float) -> float:
    return _ratio(a + d, a + d + b + c, b, c)


def jaccard(a: float, b: float, c: float, d: float) -> float:
    return _ratio(a, a + b + c, b, c)


def dice(a: float, b: float, c: float, d: float) -> float:
    return _ratio(2 * a, 2 * a + b + c, b, c)


def fowlkes_mallows(a: float, b: float, c: float, d: float) -> float:
    if min(a + b, a + c) < 0 < max(a + b, a + c):
        return _undefined("takes the root of a negative number")
    if a + b == 0 or a + c == 0:
        return _ratio(a, 0, b, c)
    return math.copysign(math.sqrt(a / (a + b) * (a / (a + c))), a)


def adjusted_rand(a: float, b: float, c: float, d: float) -> float:
    # In exact arithmetic, as ad and bc nearly cancel for unrelated partitions.
    w, x, y, z = map(Fraction, (a, b, c, d))
    return _ratio(2 * (w * z - x * y), (w + x) * (x + z) + (w + y) * (y + z), b, c)


def _ratio(numerator: float | Fraction, denominator: float | Fraction, b: float, c: float) -> float:
    """0/0 is 1 where the partitions never disagree, and 0 otherwise."""
    if denominator:
        return float(numerator / denominator)
    return _undefined("divides by zero") if numerator else float(b == c == 0)


def _undefined(reason: str) -> float:
    warn(f"the index is NaN: Anderson's count a is negative here, and the formula {reason}")
    return math.nan
