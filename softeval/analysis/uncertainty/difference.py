"""A confidence interval for the gap between two candidates' scores.

It resamples halves of the objects without replacement. The bootstrap would pair an object with its
own copies, on which all partitions agree. The halves vary about their mean as much as the whole
varies about the truth, and the shift of that mean shows the measure's bias.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from softeval.analysis.requests import Measure, blaming, one_seed, only_cell, request_and_data
from softeval.analysis.selection.same_data import NOT_COMPARABLE, are_same, footprint
from softeval.analysis.uncertainty.margins import margins
from softeval.analysis.uncertainty.resampling import repeated
from softeval.arrays import Floats, Ints
from softeval.compute.drawing import own_generator
from softeval.errors import InputError, check_count, check_share, held_warnings, warn
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import as_data
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door, checked_data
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
    cases = _aligned(reference, first, second, X, request.info.needs_data, align)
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
    if trouble := _trouble(wholes, halves, widest):
        warn(f"{request.info.name} {trouble}, so the interval is trivial")
        reach = widest if is_in_range else math.inf
        return Estimate(value=gap, low=-reach, high=reach, confidence=confidence)
    candidates = cases[0].candidate, cases[1].candidate
    below, above = margins(candidates, wholes, halves, widest, confidence)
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


def _trouble(wholes: Floats, halves: Floats, widest: float) -> str | None:
    if not (np.isfinite(wholes).all() and np.isfinite(halves).all()):
        return "is undefined or infinite on some halves of the objects"
    is_halved = np.abs(halves.mean(axis=0) - wholes / 2) < 0.1 * np.abs(wholes)
    if math.isinf(widest) and is_halved.all():
        return "grows with the number of objects and has no value in a population"
    return None


def _aligned(
    reference: Any, first: Any, second: Any, X: Any, needs_data: bool, by: str | None
) -> list[Case]:
    """A case for each candidate, with the same objects in the same order."""
    with blaming("the reference"):
        truth = None if reference is None else as_partition(applied(reference, X)[0])
    with blaming("the first candidate"):
        first, first_data = applied(first, X, needs_data)
        first = as_partition(first)
    with blaming("the second candidate"):
        second, second_data = applied(second, X, needs_data)
        second = as_partition(second)
    if first_data is second_data:
        first_data = second_data = checked_data(first_data, [first, second], by)
    elif needs_data and not are_same(
        footprint(as_data(x).values) for x in (first_data, second_data)
    ):
        raise InputError(f"an index cannot compare the candidates, since {NOT_COMPARABLE}")
    with blaming("the first candidate"):
        one = Door(truth, by).admit(first, first_data)
    if truth is None or by == "common":
        # Without a reference, the first candidate sets the order.
        frame = one.candidate if one.reference is None else one.reference
        truth = first if truth is None and by != "common" else frame
    with blaming("the second candidate"):
        other = Door(truth, by).admit(second, second_data)
    if other.candidate.n_objects < one.candidate.n_objects:
        with held_warnings():  # the objects that this drops were named just now
            one = Door(other.reference, by).admit(one.candidate, one.data)
    return [case.take(None) for case in (one, other)]
