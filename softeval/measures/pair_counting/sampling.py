"""How the pair-counting indices are estimated from sampled pairs."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.pairs.memberships import under_metric
from softeval.compute.pairs.terms import hrhs_terms, tnorm_terms
from softeval.measures.pair_counting.adjusted import adjusted
from softeval.measures.pair_counting.campello import Degrees
from softeval.measures.pair_counting.counts import (
    adjusted_rand,
    dice,
    fowlkes_mallows,
    jaccard,
    rand,
)
from softeval.measures.pairs.estimating import Range, Sampler, share_of_pairs
from softeval.results import Bounds
from softeval.statistics.pair import AlignedPair

_MONOTONE = {
    "rand_index": rand,
    "jaccard_index": jaccard,
    "dice_index": dice,
    "fowlkes_mallows_index": fowlkes_mallows,
}


def sampler(name: str, pair: AlignedPair, method: str, metric: Any, tnorm: str) -> Sampler:
    """For the methods that visit pairs: "hrhs" and "campello"."""
    views = pair.reference.memberships_view, pair.candidate.memberships_view
    threaded = not callable(metric)
    counts: Callable[[Ints, Ints], Floats]
    if method == "campello":
        counts = partial(_campello_counts, Degrees(views[0]), Degrees(views[1]), tnorm == "min")
    else:
        one, other = (under_metric(view, metric) for view in views)
        distances = partial(_distances, one, other)
        if name == "rand_index":
            return share_of_pairs(lambda x, y: 1 - np.abs(np.subtract(*distances(x, y))), threaded)
        if name == "adjusted_rand_index":
            parts = {"": partial(_over_corners, _adjusted_for_bounds)}
            return Sampler(lambda x, y: _gaps(*distances(x, y)), parts, threaded=threaded)
        counts = partial(_hrhs_counts, distances)
    if name == "pair_counts":
        each = {part: partial(_one_mean, place) for place, part in enumerate("abcd")}
        return Sampler(counts, each, pair.n_pairs, threaded)
    cover: Range = partial(_over_corners, _MONOTONE[name]) if name in _MONOTONE else _adjusted_range
    return Sampler(counts, {"": cover}, threaded=threaded)


def _distances(one: Any, other: Any, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    return one.distances(x, y), other.distances(x, y)


def _hrhs_counts(distances: Callable[..., tuple[Floats, Floats]], x: Ints, y: Ints) -> Floats:
    first, second = distances(x, y)
    a, b, c = hrhs_terms(1 - first, 1 - second)
    return np.array([a, b, c, 1 - a - b - c])


def _campello_counts(one: Degrees, other: Degrees, is_min: bool, x: Ints, y: Ints) -> Floats:
    return np.array(tnorm_terms(one.degrees(x, y, is_min), other.degrees(x, y, is_min), is_min))


def _gaps(first: Floats, second: Floats) -> Floats:
    """A draw is two pairs: the gap between the sides within a pair, and from one to the other."""
    first, second = first.reshape(2, -1), second.reshape(2, -1)
    gaps: Floats = np.abs([first - second, first - second[::-1]]).mean(axis=1)
    return gaps


def _adjusted_for_bounds(observed: float, expected: float) -> float:
    """`adjusted` is 1 where the expectation is 0, but a bound must allow for -1 just beside it."""
    return -1.0 if observed > 2 * expected + 1e-14 else adjusted(observed, expected)


def _one_mean(place: int, low: Floats, high: Floats) -> Bounds:
    return Bounds(low[place], high[place])


def _over_corners(index: Callable[..., float], low: Floats, high: Floats) -> Bounds:
    """The range of a function that is monotone in each mean."""
    values = [index(*corner) for corner in product(*zip(low.tolist(), high.tolist(), strict=True))]
    return Bounds(min(values), max(values))


def _adjusted_range(low: Floats, high: Floats) -> Bounds:
    """The adjusted index is not monotone in each count, but its numerator and denominator are."""

    def over_and_under(a: float, b: float, c: float, d: float) -> tuple[float, float]:
        return 2 * (a * d - b * c), (a + b) * (b + d) + (a + c) * (c + d)

    if np.array_equal(low, high):
        return Bounds(*[adjusted_rand(*low.tolist())] * 2)
    corners = [over_and_under(*corner) for corner in product(*zip(low, high, strict=True))]
    overs, unders = zip(*corners, strict=True)
    if min(unders) == 0:
        return Bounds(-1.0, 1.0)
    ratios = [over / under for over in overs for under in (min(unders), max(unders))]
    return Bounds(max(min(ratios), -1.0), min(max(ratios), 1.0))
