"""A confidence interval for the gap between two candidates' scores.

It resamples halves of the objects without replacement. The bootstrap would pair an object with its
own copies, on which all partitions agree. The halves vary about their mean as much as the whole
varies about the truth, and the shift of that mean shows the measure's bias.
"""

import math
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from softeval.analysis.cases import door_for
from softeval.analysis.requests import Measure, blaming, one_seed, only_cell, request_and_data
from softeval.analysis.selection.same_data import NOT_COMPARABLE, are_same, footprint
from softeval.analysis.uncertainty.margins import effective_size, margins
from softeval.analysis.uncertainty.resampling import repeated
from softeval.arrays import Floats, Ints
from softeval.compute.drawing import own_generator
from softeval.errors import InputError, check_count, check_share, held_warnings, warn
from softeval.inputs.alignment import matched_forms, matching_rows
from softeval.inputs.data import as_data
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.results import Estimate, as_estimate, value_of

_FEWEST_OBJECTS = 4
_FEWEST_RESAMPLES = 10


def difference(
    reference: Any,
    first: Any,
    second: Any,
    measure: Measure = "rand_index",
    rng: Any = None,
    *,
    confidence: float = 0.95,
    n_resamples: int = 200,
    align: str | None = None,
    X: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
    **options: Any,
) -> Estimate:
    """Estimate the first candidate's score less the second's, with a confidence interval.

    The interval is for the gap in the population that the objects were drawn from, with both
    clusterings held fixed. It says nothing of another seed or another fit. It comes from
    resampling, so its confidence is approximate and not proved. Candidates that agree on every
    object give [0, 0], since no resample can show where else they might differ.

    Parameters
    ----------
    reference, first, second
        Anything that `as_partition` takes. The reference is None for a measure that needs none.
    measure
        A measure as text. Of one with several parts, name one, as in ``"transport.d1"``.
    rng
        A seed or a NumPy generator.
    confidence
        How often such an interval should hold the gap.
    n_resamples
        On how many random halves of the objects both candidates are scored.
    align
        How objects are matched; see `align`. With "common", those that all three have are kept.
    X
        The data, for a measure that needs them.
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.
        An object is one draw from the population, and takes its weight into every half. If whole
        weights count objects that were drawn one by one, repeat the rows instead, which gives a
        narrower interval. Where a few objects hold most of the weight, it is trivial. It cannot
        allow for heavy objects so rare that none was drawn.
    **options
        More options of the measure.

    Examples
    --------
    >>> import numpy as np
    >>> truth = np.arange(300) % 3
    >>> better, worse = (np.where(np.arange(300) < wrong, 0, truth) for wrong in (15, 60))
    >>> gap = difference(truth, better, worse, "rand_index", rng=0)
    >>> 0 < gap.low < gap.value < gap.high
    True
    """
    request, X = request_and_data(measure, options, X)
    seed, confidence = one_seed(rng), check_share("confidence", confidence)
    n_splits = (check_count("n_resamples", n_resamples, _FEWEST_RESAMPLES) + 1) // 2
    if request.info.greater_is_better is None:
        raise InputError(f"{request.info.name} ranks nothing, so a gap in it has no interval")
    request.check_inputs(reference, X)
    if reference is None and ignore_label is not None:
        raise InputError(
            "without a reference, ignore_label= would leave out other objects for each candidate; "
            "give a mask as sample_weight"
        )
    door = door_for(reference, X, align, sample_weight, ignore_label)
    cases = _cases(door, first, second, X, request.info.needs_data)
    n = cases[0].candidate.n_objects
    if n < _FEWEST_OBJECTS:
        raise InputError(f"there are {n} objects, and resampling needs {_FEWEST_OBJECTS} at least")

    def score(case: Case) -> float | Estimate:
        return only_cell("difference", request.cells(case, seed))

    def scores_of_half(rows: Ints) -> list[float]:
        return [value_of(score(case.take(rows))) for case in cases]

    one, other = (as_estimate(score(case)) for case in cases)
    gap = one.value - other.value
    if math.isnan(gap):
        return Estimate(value=gap, low=gap, high=gap, confidence=confidence)
    wholes = np.array([one.value, other.value])
    halves = repeated(scores_of_half, _halves(n, n_splits, seed), 2 * n_splits, "resamples")
    least, most = request.info.bounds
    widest, seen = most - least, np.append(wholes, halves)
    # The range is that of the default options, and others can leave it.
    is_in_range = not ((seen < least) | (seen > most)).any()
    if trouble := _trouble(cases[0], wholes, halves, widest):
        warn(f"{request.info.name} {trouble}, so the interval is trivial")
        reach = widest if is_in_range else math.inf
        return Estimate(value=gap, low=-reach, high=reach, confidence=confidence)
    candidates = cases[0].candidate, cases[1].candidate
    below, above = margins(candidates, cases[0].weights, wholes, halves, widest, confidence)
    # Where the scores are estimates themselves, their own bounds come on top.
    low, high = one.low - other.high - below, one.high - other.low + above
    if is_in_range:
        low, high = max(low, -widest), min(high, widest)
    return Estimate(value=gap, low=low, high=high, confidence=confidence)


def _halves(n: int, n_splits: int, seed: int) -> Iterator[Ints]:
    """Both halves of each split. Their errors cancel in the mean, which leaves only the bias."""
    generator = own_generator(seed)
    for _ in range(n_splits):
        yield from np.sort(generator.permutation(n)[: n // 2 * 2].reshape(2, -1))


def _trouble(case: Case, wholes: Floats, halves: Floats, widest: float) -> str | None:
    if (size := effective_size(case.candidate.n_objects, case.weights)) < _FEWEST_OBJECTS:
        return f"rests on weights so uneven that they are worth {size:.1f} objects"
    if not (np.isfinite(wholes).all() and np.isfinite(halves).all()):
        return "is undefined or infinite on some halves of the objects"
    is_halved = np.abs(halves.mean(axis=0) - wholes / 2) < 0.1 * np.abs(wholes)
    if math.isinf(widest) and is_halved.all():
        return "grows with the number of objects and has no value in a population"
    return None


def _cases(door: Door, first: Any, second: Any, X: Any, needs_data: bool) -> list[Case]:
    """A case for each candidate, with the same objects in the same order."""
    names, partitions, seen = ("the first candidate", "the second candidate"), [], []
    for name, candidate in zip(names, (first, second), strict=True):
        with blaming(name):
            candidate, data = applied(candidate, X, needs_data)
            partitions.append(door.read(candidate))
            seen.append(data)
    if seen[0] is seen[1]:
        seen = [door.shared_data(seen[0], partitions)] * 2
    elif needs_data and not are_same(footprint(as_data(x).values) for x in seen):
        raise InputError(f"an index cannot compare the candidates, since {NOT_COMPARABLE}")
    cases = []
    for name, partition, data in zip(names, partitions, seen, strict=True):
        with blaming(name):
            cases.append(door.admit(partition, data, is_read=True))
    if door.reference is None:
        with blaming(names[1]):  # it must match the first, as it would a reference
            matched_forms(partitions[0], partitions[1], door.align)
    return _side_by_side(
        cases, by_id=door.align == "common" or (door.reference is None and door.align != "position")
    )


def _side_by_side(cases: list[Case], by_id: bool) -> list[Case]:
    """The objects that both cases have, in the order of the first."""
    one, other = (case.candidate._checked_ids for case in cases)
    rows: tuple[Ints | None, Ints | None] = None, None
    if by_id and one is not None and other is not None:
        with held_warnings():  # the objects that this drops were named already
            rows = matching_rows({"the first candidate": one, "the second": other}, drop=True)
    first, second = (case.take(own) for case, own in zip(cases, rows, strict=True))
    weights = [
        np.ones(c.candidate.n_objects) if c.weights is None else c.weights for c in (first, second)
    ]
    if not np.array_equal(weights[0], weights[1]):
        raise InputError(
            "the weights reach the two candidates in different orders; give both candidates ids"
        )
    return [first, second]
