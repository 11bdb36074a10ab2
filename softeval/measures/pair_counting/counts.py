"""The four pair counts, and those that the contingency table gives."""

from collections.abc import Iterator
from dataclasses import dataclass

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
