"""Estimating a measure from sampled pairs, with a proved confidence interval.

A measure is a function of the means of some terms in [0, 1]. Each mean gets the empirical
Bernstein bound of Maurer and Pontil (2009), and the interval covers the function over that box.
The size of a sample is fixed before it is drawn, and each sample spends a share of the risk.
A pair is drawn with a probability in proportion to its weight, so weights leave the bound as it is.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.drawing import RISK_SPENT, bernstein_margin
from softeval.compute.jobs import Job, results_of
from softeval.errors import warn
from softeval.measures.pairs.exact_sums import sums_before
from softeval.results import Bounds, Estimate
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import pairs_among
from softeval.statistics.weights import own_pairs

MOST_PAIRS = 100_000_000
# The loop over all pairs is at least this much faster for each pair than sampling.
_EXACT_SPEED_UP = 100
_PILOT = 1 << 13
_BATCH = 1 << 15

# The least and the greatest value of a measure over a box of means.
Range = Callable[[Floats, Floats], Bounds]
# From a generator and a count, so many independent pairs x and y.
Draw = Callable[[np.random.Generator, int], tuple[Ints, Ints]]


class Sampler(NamedTuple):
    """How to estimate one measure of two partitions."""

    # Takes the pairs x and y, and gives a row for each term and a column for each draw.
    # A draw may use several pairs.
    terms: Callable[[Ints, Ints], Floats]
    parts: Mapping[str, Range]
    # What the parts are multiplied by at the end. The wanted error applies before that.
    scale: float = 1.0
    threaded: bool = True


def share_of_pairs(term: Callable[[Ints, Ints], Floats], threaded: bool = True) -> Sampler:
    """For a measure that is the mean of one term."""
    parts = {"": lambda low, high: Bounds(low[0], high[0])}
    return Sampler(lambda x, y: term(x, y)[None], parts, threaded=threaded)


class _Moments(NamedTuple):
    means: Floats
    variances: Floats
    draws_per_pair: float

    def ranges(self, sampler: Sampler, n_pairs: int, risk: float) -> dict[str, Bounds]:
        """The intervals, if these are the moments of so many pairs."""
        draws = n_pairs * self.draws_per_pair
        margins = bernstein_margin(self.variances, draws, risk, n_means=len(self.means))
        box = np.clip(self.means - margins, 0, 1), np.clip(self.means + margins, 0, 1)
        return {name: cover(*box) for name, cover in sampler.parts.items()}

    def values(self, sampler: Sampler) -> dict[str, float]:
        return {name: cover(self.means, self.means).low for name, cover in sampler.parts.items()}

    def error(self, sampler: Sampler, n_pairs: int, risk: float) -> float:
        values, ranges = self.values(sampler), self.ranges(sampler, n_pairs, risk)
        return max(max(high - values[k], values[k] - low) for k, (low, high) in ranges.items())


def estimates(
    sampler: Sampler, pair: AlignedPair, error: float, confidence: float, seed: int
) -> dict[str, Estimate] | None:
    """Each part within ``error``, or None if visiting every pair is the better way."""
    n_objects = pair.candidate.n_objects
    every_pair, risk = pairs_among(n_objects), 1 - confidence
    if every_pair <= _PILOT:
        return None
    pairs = partial(_evenly, n_objects) if pair.weights is None else _by_weight(pair.weights)
    draw = partial(_moments, sampler, pairs)
    moments, size, look = draw(_PILOT, [seed, 0]), _PILOT, 0
    while True:
        look, spent, risk = look + 1, risk * RISK_SPENT, risk * (1 - RISK_SPENT)
        size = _size_for(moments, sampler, 0.95 * error, spent, least=2 * size)
        if every_pair <= size * (_EXACT_SPEED_UP if size == MOST_PAIRS else 1):
            return None
        moments = draw(size, [seed, look])
        reached = moments.error(sampler, size, spent)
        if reached <= error or size == MOST_PAIRS:
            break
    if reached > error:
        warn(f"{size:,} pairs, the most that are sampled, give an error of {reached:.2g} only")
    values, scale = moments.values(sampler), sampler.scale
    return {
        name: Estimate(
            value=float(values[name] * scale),
            low=float(low * scale),
            high=float(high * scale),
            confidence=confidence,
        )
        for name, (low, high) in moments.ranges(sampler, size, spent).items()
    }


def _size_for(moments: _Moments, sampler: Sampler, error: float, risk: float, least: int) -> int:
    size = least
    while size < MOST_PAIRS and moments.error(sampler, size, risk) > error:
        size += size // 16 * 2  # even, for draws of two pairs
    return min(size, MOST_PAIRS)


def _evenly(n_objects: int, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
    x = rng.integers(n_objects, size=count)
    return x, (x + rng.integers(1, n_objects, size=count)) % n_objects


def _by_weight(weights: Floats) -> Draw:
    """First y, by the weight of its pairs with earlier objects and its own copies, then x <= y."""
    before = sums_before(weights)
    partners = before + own_pairs(weights) / weights
    ends = np.cumsum(weights * partners)

    def draw(rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        y = np.searchsorted(ends, rng.random(count) * ends[-1], side="right")
        x = np.searchsorted(before, rng.random(count) * partners[y], side="right") - 1
        return np.minimum(x, y), y

    return draw


def _moments(sampler: Sampler, pairs: Draw, n_pairs: int, seed: list[int]) -> _Moments:
    def batch(start: int, count: int) -> Any:
        terms = sampler.terms(*pairs(np.random.default_rng([*seed, start]), count))
        return np.full(len(terms), terms.shape[1]), terms.sum(axis=1), np.square(terms).sum(axis=1)

    step = _BATCH if sampler.threaded else _BATCH // 8
    counts = {start: min(step, n_pairs - start) for start in range(0, n_pairs, step)}
    jobs = (Job(partial(batch, start, count), count) for start, count in counts.items())
    draws, sums, squares = np.sum(results_of(jobs, "sampling", n_pairs, sampler.threaded), axis=0)
    variances = np.maximum(squares - sums**2 / draws, 0) / (draws - 1)
    return _Moments(np.clip(sums / draws, 0, 1), variances, draws[0] / n_pairs)
