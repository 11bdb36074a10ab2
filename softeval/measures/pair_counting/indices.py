"""The pair counts and the indices built on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from softeval.errors import check_choice
from softeval.measures.decorator import register_measure
from softeval.measures.pair_counting.hrhs import hrhs_counts
from softeval.partitions.credal import CredalPartition

_METHODS = {"hrhs": hrhs_counts}
_CLAIMS = {"symmetric", "reflexive"}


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


@register_measure("pair_counts", bounds=(0, math.inf), greater_is_better=None, view="memberships")
def pair_counts(
    reference: CredalPartition, candidate: CredalPartition, *, method: str = "hrhs"
) -> PairCounts:
    """The four counts a, b, c, d over all pairs of objects.

    "hrhs" follows Hüllermeier, Rifqi, Henzgen and Senge (2012). With u and v the degrees, 1 less
    half the L1 distance of the memberships, to which a pair is together in the reference and in
    the candidate, it adds ``a = (1-|u-v|)uv``, ``b = max(u-v, 0)``, ``c = max(v-u, 0)`` and
    ``d = (1-|u-v|)(1-uv)``. On hard partitions these are the classical counts.

    >>> pair_counts([0, 0, 1, 1], [0, 0, 0, 1])
    PairCounts(a=1.0, b=1.0, c=2.0, d=2.0)
    """
    check_choice("method", method, _METHODS)
    return PairCounts(*_METHODS[method](reference, candidate))


@register_measure(
    "rand_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "triangle", "extends_rand"},
)
def rand_index(
    reference: CredalPartition, candidate: CredalPartition, *, method: str = "hrhs"
) -> float:
    """Fuzzy Rand index: the share of pairs on which the two agree.

    It is (a + d) / (a + b + c + d) of the `pair_counts`.

    >>> rand_index([0, 0, 1], [[1, 0], [0.5, 0.5], [0, 1]])
    0.666...
    """
    a, b, c, d = pair_counts(reference, candidate, method=method)
    return _ratio(a + d, a + d + b + c, b + c)


@register_measure(
    "jaccard_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_jaccard"},
)
def jaccard_index(
    reference: CredalPartition, candidate: CredalPartition, *, method: str = "hrhs"
) -> float:
    """Fuzzy Jaccard index: agreement on the pairs that either puts together.

    It is a / (a + b + c) of the `pair_counts`.

    >>> jaccard_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.25
    """
    a, b, c, _ = pair_counts(reference, candidate, method=method)
    return _ratio(a, a + b + c, b + c)


@register_measure(
    "dice_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_dice"},
)
def dice_index(
    reference: CredalPartition, candidate: CredalPartition, *, method: str = "hrhs"
) -> float:
    """Fuzzy Dice index: the harmonic mean of precision and recall on pairs.

    It is 2a / (2a + b + c) of the `pair_counts`.

    >>> dice_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.4
    """
    a, b, c, _ = pair_counts(reference, candidate, method=method)
    return _ratio(2 * a, 2 * a + b + c, b + c)


@register_measure(
    "fowlkes_mallows_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_fowlkes_mallows"},
)
def fowlkes_mallows_index(
    reference: CredalPartition, candidate: CredalPartition, *, method: str = "hrhs"
) -> float:
    """Fuzzy Fowlkes-Mallows index: the geometric mean of precision and recall on pairs.

    It is a / sqrt((a + b)(a + c)) of the `pair_counts`.

    >>> fowlkes_mallows_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.408...
    """
    a, b, c, _ = pair_counts(reference, candidate, method=method)
    return math.sqrt(_ratio(a, a + b, b + c) * _ratio(a, a + c, b + c))


def _ratio(numerator: float, denominator: float, disagreement: float) -> float:
    """0/0 is 1 where the partitions never disagree, and 0 otherwise."""
    return numerator / denominator if denominator > 0 else float(disagreement == 0)
