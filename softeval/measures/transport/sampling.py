"""The published approximation: transport between two independent samples. It is biased upwards."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from softeval.arrays import Floats, Ints, row_lengths
from softeval.errors import TooLargeError
from softeval.measures.transport.exact.distance_matrix import (
    Completions,
    distance_matrix,
    pair_work,
)
from softeval.measures.transport.exact.enumeration import Enumeration, transport_values
from softeval.measures.transport.exact.solver import WORK_PER_ENTRY
from softeval.measures.transport.ground.costs import ground_costs, ground_work
from softeval.measures.transport.problem import Answer, Bracket, Effort, Problem
from softeval.measures.transport.sides import Lottery, Rough, Side

DEFAULT_SAMPLES = 1000
MAX_PAIRS = 25_000_000
MAX_DRAWN_SETS = 100_000_000


class _Sample:
    """The distinct rough clusterings among some draws from one side."""

    def __init__(self, side: Side, lottery: Lottery, size: int, rng: np.random.Generator) -> None:
        self._side, self._lottery = side, lottery
        draws = Counter(lottery.draw_places(rng).astype(np.int64).tobytes() for _ in range(size))
        self._places = [np.frombuffer(draw, dtype=np.int64) for draw in draws]
        self.counts = np.array(list(draws.values()), dtype=np.float64)

    def roughs(self) -> Iterator[Rough]:
        return (Rough(self._side, self._lottery.columns_at(places)) for places in self._places)

    def completions(self) -> Completions:
        objects = self._lottery.random_rows
        labels = np.array([rough.labels[objects] for rough in self.roughs()])
        return Completions(self._side, objects, labels)

    def numbers(self) -> Ints:
        """Each draw's place in the enumeration of all rough clusterings."""
        lengths = row_lengths(self._side.mass)[self._lottery.random_rows]
        return np.asarray(np.array(self._places) @ (lengths.prod() // np.cumprod(lengths)))


def sample(problem: Problem) -> Answer:
    """An estimate for each alpha, with only the trivial bounds."""
    sides = problem.first, problem.second
    lotteries = [Lottery(side.mass) for side in sides]
    enumeration = Enumeration(problem)
    is_enumerated = problem.is_ambiguous and enumeration.work <= problem.max_work
    size = _sample_size(problem, lotteries, is_enumerated)
    one, other = (_Sample(*pair, size, problem.rng) for pair in zip(sides, lotteries, strict=True))
    if is_enumerated:
        drawn = np.ix_(one.numbers(), other.numbers())
        least, far = (costs[drawn] for costs in enumeration.ground_costs())
    elif problem.is_ambiguous:
        least, far = _searched_costs(problem, one, other)
    else:
        least = far = distance_matrix(problem.base, one.completions(), other.completions())
    values = transport_values(problem, one.counts, other.counts, least, far)
    return Answer([Bracket(0.0, value, problem.base.top) for value in values], "sampling")


def _sample_size(problem: Problem, lotteries: list[Lottery], is_enumerated: bool) -> int:
    n_random = [len(lottery.random_rows) for lottery in lotteries]
    power = max(1, sum(count > 0 for count in n_random))
    size = problem.n_samples
    if size is None:
        each = WORK_PER_ENTRY + 30.0 * problem.n * (power == 1)
        if not problem.is_ambiguous:
            each += pair_work(problem.base, problem.first, problem.second, max(n_random))
        elif not is_enumerated:
            each += 2 * ground_work(problem)
        most = min(DEFAULT_SAMPLES, MAX_DRAWN_SETS // max(*n_random, 1))
        size = max(1, min(most, math.floor((problem.max_work / each) ** (1 / power))))
    if size**power > MAX_PAIRS or size * max(n_random) > MAX_DRAWN_SETS:
        raise TooLargeError(
            f"n_samples={size:,} makes {size**power:,} pairs of draws over {problem.n:,} objects; "
            f"the limits are {MAX_PAIRS:,} pairs and {MAX_DRAWN_SETS:,} drawn sets a side. "
            'Use fewer, or method="auto"'
        )
    return size


def _searched_costs(problem: Problem, one: _Sample, other: _Sample) -> tuple[Floats, Floats]:
    n_pairs = len(one.counts) * len(other.counts)
    effort = Effort(problem.tol / 10, max(problem.max_work / n_pairs / 2, ground_work(problem)))
    costs = np.array(
        [
            [ground_costs(problem, a, b, (0.0, 1.0), effort)[:, 1] for b in other.roughs()]
            for a in one.roughs()
        ]
    )
    return costs[..., 0], costs[..., 1]
