"""Checking a measure against its record."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from softeval.analysis.requests import parse_request
from softeval.arrays import Ints
from softeval.errors import SoftevalWarning, check_choice, check_rng
from softeval.partitions.base import Partition
from softeval.partitions.credal import CredalPartition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.hard import HardPartition
from softeval.partitions.rough import RoughPartition
from softeval.registry import VIEWS
from softeval.results import Bounds, Estimate
from softeval.testing.classical import classical_similarities
from softeval.testing.samples import BUILT_IN_KINDS, random_partition

TOLERANCE = 1e-9
# Small enough that measures which enumerate are exact.
_N_OBJECTS = 5

Scores = dict[str, Bounds]


def check_measure(
    measure: str | Callable[..., Any],
    *,
    properties: Iterable[str] | None = None,
    view: str | None = None,
    rng: Any = 0,
) -> None:
    """Check a registered measure on random partitions of every pair of built-in kinds.

    Every measure must stay within its bounds, ignore the names of clusters and the order of
    objects, and read no more than its view. Then each property that it claims is checked.

    Parameters
    ----------
    measure
        The measure, or its name with any options, as in ``"soft_nmi:method=sami"``.
    properties, view
        What to check in place of the registered ones, which describe the default options.
    rng
        A seed or a NumPy generator.
    """
    subject = _Subject(measure, check_rng(rng))
    claims = subject.info.properties if properties is None else properties
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftevalWarning)
        subject.check_what_every_measure_owes(view or subject.info.view)
        for claim in sorted(claims):
            subject.check_claim(claim)


def _reordered(rows: Ints, partition: Partition) -> Partition:
    return partition._take(rows, None)


def _view_alone(view: str, partition: Partition) -> Partition:
    """Another partition with the same view."""
    form = partition.to_credal()
    if view == "memberships":
        return FuzzyPartition(form.memberships()[:, : form.n_clusters], noise=True)
    if view == "sets":
        return RoughPartition(form.sets()[:, : form.n_clusters])
    return form


class _Subject:
    def __init__(self, measure: str | Callable[..., Any], rng: np.random.Generator) -> None:
        self._request, self._rng = parse_request(measure), rng
        self.info = self._request.info

    def check_what_every_measure_owes(self, view: str) -> None:
        check_choice("view", view, VIEWS)
        low, high = self.info.bounds
        is_ever_defined = False
        for first, second in self._pairs():
            scores = self._scores(first, second)
            for score in scores.values():
                is_ever_defined |= not math.isnan(score.low)
                if score.high < low - TOLERANCE or score.low > high + TOLERANCE:
                    self._fail(f"leaves its bounds {self.info.bounds}", [scores], first, second)
            order = self._rng.permutation(first.n_objects)
            variants: dict[str, Callable[[Partition], Partition]] = {
                "changes with the names of the clusters": self._relabelled,
                "changes with the order of the objects": partial(_reordered, order),
                f"reads more than its view, {view!r}": partial(_view_alone, view),
            }
            for failure, change in variants.items():
                changed = self._scores(change(first), change(second))
                self._expect_equal(failure, scores, changed, first, second)
        if not is_ever_defined:
            self._fail("is NaN on every input", [])

    def check_claim(self, claim: str) -> None:
        name, _, part = claim.partition(":")
        failure = f"claims {claim!r}, which does not hold"
        if name == "symmetric":
            for first, second in self._pairs():
                both_ways = self._scores(first, second, part), self._scores(second, first, part)
                self._expect_equal(failure, *both_ways, first, second)
        elif name == "reflexive":
            for first, _ in self._pairs():
                found = self._distances(first, self._relabelled(first), part)
                self._expect_equal(failure, found, dict.fromkeys(found, Bounds(0, 0)), first)
        elif name == "triangle":
            self._check_triangle(failure, part)
        else:
            self._check_classical(name, failure, part)

    def _check_triangle(self, failure: str, part: str) -> None:
        for first, second in self._pairs():
            three = first, second, self._draw(str(self._rng.choice(BUILT_IN_KINDS)))
            sides = {
                (i, j): self._distances(three[i], three[j], part)
                for i, j in permutations(range(3), 2)
            }
            for (i, via, j), key in product(permutations(range(3)), sides[0, 1]):
                detour = sides[i, via][key].high + sides[via, j][key].high
                if sides[i, j][key].low > detour + TOLERANCE:
                    found = [sides[i, j], sides[i, via], sides[via, j]]
                    self._fail(failure, found, three[i], three[via], three[j])

    def _check_classical(self, name: str, failure: str, part: str) -> None:
        for _ in range(20):
            # Three fixed objects make each side join a pair and split a pair.
            labels = [
                self._rng.permutation([0, 0, 1, *self._rng.integers(k, size=12)])
                for k in self._rng.integers(2, 6, size=2)
            ]
            known = classical_similarities(*labels)
            if name not in known:
                offer = ", ".join(["symmetric", "reflexive", "triangle", *known])
                self._fail(f"claims {name!r}, which is none of: {offer}", [])
            first, second = map(HardPartition, labels)
            value = 1 - known[name] if self.info.greater_is_better is False else known[name]
            scores = self._scores(first, second, part)
            expected = dict.fromkeys(scores, Bounds(value, value))
            self._expect_equal(failure, scores, expected, first, second)

    def _draw(self, kind: str) -> Partition:
        k, outliers = int(self._rng.integers(2, 4)), bool(self._rng.random() < 0.4)
        return random_partition(kind, _N_OBJECTS, k, outliers=outliers, rng=self._rng)

    def _pairs(self) -> Iterator[tuple[Partition, Partition]]:
        for first, second in product(BUILT_IN_KINDS, repeat=2):
            yield self._draw(first), self._draw(second)

    def _relabelled(self, partition: Partition) -> Partition:
        form = partition.to_credal()
        return CredalPartition(form.mass, form.focal[:, self._rng.permutation(form.n_clusters)])

    def _scores(self, first: Partition, second: Partition, part: str = "") -> Scores:
        """Each number of the result as a range, so that estimates can be compared too."""
        scores = {
            column: Bounds(cell.low, cell.high)
            if isinstance(cell, Estimate)
            else Bounds(cell, cell)
            for column, cell in self._request.evaluate(first, second, seed=0).items()
            if not part or column.endswith(f".{part}")
        }
        if not scores:
            self._fail(f"makes a claim about {part!r}, which is no part of its result", [])
        return scores

    def _distances(self, first: Partition, second: Partition, part: str) -> Scores:
        """How far each score is from the best."""
        (least, most), scores = self.info.bounds, self._scores(first, second, part)
        if self.info.greater_is_better is None:
            self._fail("makes a claim that needs a direction, but has none", [])
        if self.info.greater_is_better:
            return {key: Bounds(most - high, most - low) for key, (low, high) in scores.items()}
        return {key: Bounds(low - least, high - least) for key, (low, high) in scores.items()}

    def _expect_equal(self, failure: str, one: Scores, other: Scores, *inputs: Partition) -> None:
        for a, b in zip(one.values(), other.values(), strict=True):
            gap = max(a.low - b.high, b.low - a.high)
            if math.isnan(a.low) != math.isnan(b.low) or gap > TOLERANCE:
                self._fail(failure, [one, other], *inputs)

    def _fail(self, failure: str, found: list[Scores], *inputs: Partition) -> None:
        lines = [f"{self._request.text} {failure}"]
        for scores in found:
            lines.append(
                str({k: low if low == high else (low, high) for k, (low, high) in scores.items()})
            )
        for partition in inputs:
            form = partition.to_credal()
            mass, focal = (matrix.toarray().tolist() for matrix in (form.mass, form.focal))
            lines.append(f"{partition.kind}: CredalPartition({mass}, {focal})")
        raise AssertionError("\n  ".join(lines))
