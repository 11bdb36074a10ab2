"""The definition carried out in full: every completion, every rough clustering, then POT."""

import math
from functools import cached_property, reduce

import numpy as np

from softeval.arrays import Floats, Ints, row_lengths
from softeval.measures.transport.exact.distance_matrix import (
    Completions,
    distance_matrix,
    pair_work,
)
from softeval.measures.transport.exact.solver import WORK_PER_ENTRY, transport_cost
from softeval.measures.transport.ground.bases import TableBase
from softeval.measures.transport.problem import Answer, Bracket, Problem
from softeval.measures.transport.sides import Side

MAX_PAIRS = 2**24
MAX_PER_SIDE = 2**20
# A callable sees whole label arrays, and the distinct ones of a side are kept.
_MAX_LABELS = 2**27


class _Space:
    """All completions and rough clusterings of a side, as grids with an axis for each object."""

    def __init__(self, side: Side) -> None:
        self.side = side
        outlier = side.form.outlier_mass > 0
        n_labels, n_sets = row_lengths(side.mass @ side.focal) + outlier, row_lengths(side.mass)
        self.objects = np.flatnonzero(n_labels > 1)
        self.log_size = float(np.log(np.maximum(n_labels, n_sets)).sum())
        self.log_draws = float(np.log(n_sets).sum())

    @cached_property
    def _axes(self) -> list[tuple[Ints, list[Ints], Floats]]:
        """For each object: its possible labels, each set as places among them, and the masses."""
        mass, axes = self.side.mass, []
        for entries in (slice(*mass.indptr[x : x + 2]) for x in self.objects):
            sets = [self.side.choices_of(focal_set) for focal_set in mass.indices[entries]]
            labels = np.unique(np.concatenate(sets))
            axes.append((labels, [np.searchsorted(labels, s) for s in sets], mass.data[entries]))
        return axes

    def completions(self) -> Completions:
        grids = np.meshgrid(*(labels for labels, _, _ in self._axes), indexing="ij", copy=False)
        columns = [grid.ravel() for grid in grids]
        labels = np.column_stack(columns) if columns else np.zeros((1, 0), dtype=np.int64)
        return Completions(self.side, self.objects, labels)

    def probabilities(self) -> Floats:
        return np.ravel(reduce(np.multiply.outer, (m for _, _, m in self._axes), np.ones(1)))

    def over_completions(self, values: Floats, extreme: np.ufunc) -> Floats:
        """Turn a row for each completion into a row for each rough clustering.

        Objects choose independently, so the extreme can be taken one object at a time.
        """
        width, done = values.shape[1], 1
        for labels, sets, _ in self._axes:
            grid = values.reshape(done, len(labels), -1)
            values = np.stack([extreme.reduce(grid[:, places], axis=1) for places in sets], axis=1)
            done *= len(sets)
        return values.reshape(done, width)


class Enumeration:
    """The exact solution of a problem, and what it would take."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._spaces = _Space(problem.first), _Space(problem.second)

    @property
    def fits(self) -> bool:
        sizes = [space.log_size - 1e-9 for space in self._spaces]
        most = MAX_PER_SIDE
        if not isinstance(self._problem.base, TableBase):
            most = min(most, max(1, _MAX_LABELS // self._problem.n))
        return sum(sizes) <= math.log(MAX_PAIRS) and max(sizes) <= math.log(most)

    @property
    def work(self) -> float:
        if not self.fits:
            return math.inf
        problem, (one, other) = self._problem, self._spaces
        n_varying = len(one.objects) + len(other.objects)
        per_pair = pair_work(problem.base, problem.first, problem.second, n_varying) + 20
        work = math.exp(one.log_size + other.log_size) * per_pair
        if not problem.has_one_coupling:
            solves = len(problem.alphas) if problem.is_ambiguous else 1
            work += math.exp(one.log_draws + other.log_draws) * WORK_PER_ENTRY * solves
        return work

    def describe_size(self) -> str:
        one, other = (_count(space.log_size) for space in self._spaces)
        return f"{one} x {other} rough clusterings or completions"

    def ground_costs(self) -> tuple[Floats, Floats]:
        """The least and the far cost between each two rough clusterings."""
        one, other = self._spaces
        distances = distance_matrix(self._problem.base, one.completions(), other.completions())
        if not self._problem.is_ambiguous:
            costs = other.over_completions(
                one.over_completions(distances, np.minimum).T, np.minimum
            )
            return costs.T, costs.T
        to_nearest = one.over_completions(distances, np.minimum).T
        least = other.over_completions(to_nearest, np.minimum).T
        if self._problem.is_independent:
            to_farthest = one.over_completions(distances, np.maximum).T
            return least, other.over_completions(to_farthest, np.maximum).T
        backward = other.over_completions(to_nearest, np.maximum).T
        forward = one.over_completions(
            other.over_completions(distances.T, np.minimum).T, np.maximum
        )
        return least, np.maximum(forward, backward)

    def solve(self) -> Answer:
        first, second = (space.probabilities() for space in self._spaces)
        values = transport_values(self._problem, first, second, *self.ground_costs())
        return Answer([Bracket.at(value) for value in values], "exact")


def transport_values(
    problem: Problem, first: Floats, second: Floats, least: Floats, far: Floats
) -> list[float]:
    """The value for each alpha, given two distributions and the ground costs between them."""
    alphas = problem.alphas if problem.is_ambiguous else (0.0,)
    values = [
        transport_cost(first, second, alpha * far + (1 - alpha) * least, problem.is_independent)
        for alpha in alphas
    ]
    # Sorting only keeps rounding from putting d0 above d1.
    values = sorted(min(value, problem.base.top) for value in values)
    return values * (len(problem.alphas) // len(alphas))


def _count(logarithm: float) -> str:
    digits = logarithm / math.log(10)
    return f"{round(math.exp(logarithm)):,}" if digits < 9 else f"about 10^{digits:.0f}"
