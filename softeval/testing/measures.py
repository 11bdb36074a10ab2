"""Checking a measure against its record."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations, product
from typing import Any

import numpy as np

from softeval.analysis.requests import one_seed, parse_request
from softeval.errors import SoftevalWarning, check_choice
from softeval.inputs.data import as_data, is_precomputed
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.partitions.base import Partition
from softeval.registry import VIEWS
from softeval.results import Bounds, Estimate
from softeval.testing.classical import classical_samples
from softeval.testing.contests import outcomes
from softeval.testing.samples import BUILT_IN_KINDS
from softeval.testing.variants import samples_of_all_kinds

TOLERANCE = 1e-9
# Small enough that measures which enumerate are exact.
_N_OBJECTS = 5
# Enough that a lower region, or a cluster of the data, is seldom empty.
_N_OBJECTS_FOR_REGIONS = 16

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
    objects, and read no more than its view. A whole weight must equal that many copies of the
    object, and a weight of 0 its removal. One that needs the data gets random points. Then each
    property that it claims is checked, and with ``wins_contests`` that it loses none of
    `lost_contests`.

    "symmetric" claims that swapping the arguments changes nothing, "reflexive" that a relabelled
    copy gets the best score, and "triangle" that the gap to the best score obeys the triangle
    inequality. "extends_rand" claims that on hard input the measure equals the Rand index, computed
    with scikit-learn, or 1 less it for a distance. In place of "rand" there can be "adjusted_rand",
    "jaccard", "dice", "fowlkes_mallows", "hubert_gamma", "purity", "nmi" (over the smaller
    entropy), "logical_nmi" or "partition_distance". "triangle:d1" limits a claim to one part of the
    result. An unknown claim fails the check.

    Parameters
    ----------
    measure
        The measure, or its name with any options, as in ``"soft_nmi:method=sami"``.
    properties, view
        What to check in place of the registered ones, which describe the default options.
    rng
        A seed or a NumPy generator.
    """
    subject = _Subject(measure, one_seed(rng))
    claims = subject.info.properties if properties is None else properties
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftevalWarning)
        subject.check_what_every_measure_owes(view or subject.info.view)
        for claim in sorted(claims):
            subject.check_claim(claim)
        subject.check_contests()
        subject.check_weights()


class _Subject:
    def __init__(self, measure: str | Callable[..., Any], seed: int) -> None:
        self._request, self._seed = parse_request(measure), seed
        self.info, self._rng = self._request.info, np.random.default_rng(seed)
        self._n_objects, self._data = _N_OBJECTS, None
        if self.info.needs_data or self._request.region is not None:
            self._n_objects = _N_OBJECTS_FOR_REGIONS
        if self.info.needs_data:
            points = self._rng.normal(size=(self._n_objects, 2))
            distances = np.linalg.norm(points[:, None] - points, axis=2)
            self._data = as_data(distances if is_precomputed(self._request.options) else points)
        self._samples = samples_of_all_kinds(self._n_objects, seed)
        self._known: dict[tuple[Partition, Partition], Scores] = {}

    def check_what_every_measure_owes(self, view: str) -> None:
        check_choice("view", view, VIEWS)
        reference_view = view
        if (region := self._request.region) is not None:
            # The function itself sees only hard partitions, so the region decides what is read.
            reference_view, view = "memberships", "memberships" if region == "hardened" else "sets"
        low, high = self.info.bounds
        is_ever_defined = False
        for sample in self._samples:
            first, second = sample.first, sample.second
            scores = self._scores(first, second)
            for score in scores.values():
                is_ever_defined |= not math.isnan(score.low)
                if score.high < low - TOLERANCE or score.low > high + TOLERANCE:
                    self._fail(f"leaves its bounds {self.info.bounds}", [scores], first, second)
            data = None if self._data is None else self._data.take(sample.order)
            variants = {
                "changes with the names of the clusters": self._scores(*sample.relabelled),
                "changes with the order of the objects": self._scores_of(
                    Case(*sample.reordered, data)
                ),
                f"reads more than its view, {view!r}": self._scores(
                    sample.views[reference_view][0], sample.views[view][1]
                ),
            }
            for failure, changed in variants.items():
                self._expect_equal(failure, scores, changed, first, second)
        if not is_ever_defined:
            self._fail("is NaN on every input", [])

    def check_weights(self) -> None:
        n, n_kinds = self._n_objects, len(BUILT_IN_KINDS)
        for place, (first, second) in enumerate(self._pairs()):
            trials = {}
            is_same_kind = place % (n_kinds + 1) == 0
            if is_same_kind:
                trials["differs between a weight of 0 and removal"] = [0] + [1] * (n - 1)
            if is_same_kind or self.info.reads_weights:  # and so may have a path for each pair
                # Few copies, so that measures which enumerate stay quick.
                spread = [0, 2, 0, 3, 1] if place % 2 else [2, 0, 1, 1, 1]
                trials["differs between whole weights and copies"] = np.resize(spread, n).tolist()
            for failure, listed in trials.items():
                weights = self._rng.permutation(listed)
                case = Door(first, sample_weight=weights).admit(second, self._data)
                copies = self._scores_of(
                    self._case(first, second).take(np.repeat(np.arange(n), weights))
                )
                failure += f", with sample_weight={weights.tolist()}"
                self._expect_equal(failure, self._scores_of(case), copies, first, second)

    def check_claim(self, claim: str) -> None:
        name, _, part = claim.partition(":")
        failure = f"claims {claim!r}, which does not hold"
        if name == "symmetric":
            for first, second in self._pairs():
                both_ways = self._scores(first, second, part), self._scores(second, first, part)
                self._expect_equal(failure, *both_ways, first, second)
        elif name == "reflexive":
            for sample in self._samples:
                first = sample.first
                found = self._distances(first, sample.relabelled[0], part)
                if self._request.is_on_lower_region:  # which may hold too few objects
                    found = {key: gap for key, gap in found.items() if not math.isnan(gap.low)}
                self._expect_equal(failure, found, dict.fromkeys(found, Bounds(0, 0)), first)
        elif name == "triangle":
            self._check_triangle(failure, part)
        else:
            self._check_classical(name, failure, part)

    def check_contests(self) -> None:
        if not self._request.wins_contests:
            return
        for contest, wins in outcomes(self._request, self._seed):
            for column, has_won in wins.items():
                if self._request.names_a_winner(column) and not has_won:
                    self._fail(f"claims wins_contests, but {column} loses {contest!r}", [])

    def _check_triangle(self, failure: str, part: str) -> None:
        for sample in self._samples:
            three = sample.first, sample.second, sample.third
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
        for first, second, known in classical_samples(self._seed):
            if name not in known:
                offer = ", ".join(["symmetric", "reflexive", "triangle", *known])
                self._fail(f"claims {name!r}, which is none of: {offer}", [])
            value = 1 - known[name] if self.info.greater_is_better is False else known[name]
            scores = self._scores(first, second, part)
            expected = dict.fromkeys(scores, Bounds(value, value))
            self._expect_equal(failure, scores, expected, first, second)

    def _pairs(self) -> Iterator[tuple[Partition, Partition]]:
        return ((sample.first, sample.second) for sample in self._samples)

    def _case(self, first: Partition, second: Partition) -> Case:
        return Case(first._form, second._form, self._data)

    def _scores(self, first: Partition, second: Partition, part: str = "") -> Scores:
        if (first, second) not in self._known:
            self._known[first, second] = self._scores_of(self._case(first, second))
        found = self._known[first, second].items()
        scores = {key: score for key, score in found if not part or key.endswith(f".{part}")}
        if not scores:
            self._fail(f"makes a claim about {part!r}, which is no part of its result", [])
        return scores

    def _scores_of(self, case: Case) -> Scores:
        """Each number of the result as a range, so that estimates can be compared too."""
        return {
            column: Bounds(cell.low, cell.high)
            if isinstance(cell, Estimate)
            else Bounds(cell, cell)
            for column, cell in self._request.cells(case, seed=0).items()
        }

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
            size = max(1.0, min(abs(a.low), abs(b.low)))
            if math.isnan(a.low) != math.isnan(b.low) or gap > TOLERANCE * size:
                self._fail(failure, [one, other], *inputs)

    def _fail(self, failure: str, found: list[Scores], *inputs: Partition) -> None:
        lines = [f"{self._request.text} {failure}"]
        for scores in found:
            lines.append(
                str({k: low if low == high else (low, high) for k, (low, high) in scores.items()})
            )
        if self._data is not None:
            lines.append(f"X: {self._data.values.tolist()}")
        for partition in inputs:
            form = partition.to_credal()
            mass, focal = (matrix.toarray().tolist() for matrix in (form.mass, form.focal))
            lines.append(f"{partition.kind}: CredalPartition({mass}, {focal})")
        raise AssertionError("\n  ".join(lines))
