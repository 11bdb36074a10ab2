"""The four pair counts, and the classical ones of two hard partitions."""

from collections.abc import Iterator
from dataclasses import dataclass

from softeval.measures.counting import equal_pairs, joint_codes, pairs_among
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition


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


def with_the_rest(a: float, b: float, c: float, n_objects: int) -> PairCounts:
    """The counts of a method under which each pair adds 1 in all."""
    return PairCounts(
        float(a), float(b), float(c), float(max(pairs_among(n_objects) - a - b - c, 0))
    )


@shared
def classical_counts(reference: CredalPartition, candidate: CredalPartition) -> PairCounts:
    """The counts of two hard partitions, which are those of every method."""
    first, second = reference.memberships_view.indices, candidate.memberships_view.indices
    in_first, in_second, in_both = map(equal_pairs, (first, second, joint_codes(first, second)))
    return with_the_rest(in_both, in_first - in_both, in_second - in_both, len(first))
