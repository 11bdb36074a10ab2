"""A confidence interval for the gap between two candidates' scores.

It resamples halves of the objects without replacement. The bootstrap would pair an object with its
own copies, on which all partitions agree. The halves vary about their mean as much as the whole
varies about the truth, and the shift of that mean shows the measure's bias.
"""

import math
from typing import Any

import numpy as np

from softeval.analysis.requests import Measure, blaming, one_seed, parse_request
from softeval.analysis.resampling import own_generator, repeated
from softeval.arrays import Floats, Ints
from softeval.errors import InputError, check_count, check_share, held_warnings, warn
from softeval.inputs import alignment
from softeval.inputs.conversion import as_partition
from softeval.partitions.credal import CredalPartition
from softeval.results import Bounds, Estimate, as_estimate, value_of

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
        Anything that `as_partition` takes.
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
    request, seed = parse_request(measure, options), one_seed(rng)
    confidence = check_share("confidence", confidence)
    n_resamples = check_count("n_resamples", n_resamples, _FEWEST_RESAMPLES)
    if request.info.greater_is_better is None:
        raise InputError(f"{request.info.name} ranks nothing, so a gap in it has no interval")
    forms = _aligned(reference, first, second, align)
    n = forms[0].n_objects
    if n < _FEWEST_OBJECTS:
        raise InputError(f"there are {n} objects, and resampling needs {_FEWEST_OBJECTS} at least")

    def scores(truth: CredalPartition, *candidates: CredalPartition) -> list[float | Estimate]:
        return [request.one_number("difference", truth, form, seed) for form in candidates]

    def scores_of_half(rows: Ints) -> list[float]:
        return list(map(value_of, scores(*(form._take(rows, None) for form in forms))))

    one, other = map(as_estimate, scores(*forms))
    gap = one.value - other.value
    if math.isnan(gap):
        return Estimate(value=gap, low=gap, high=gap, confidence=confidence)
    generator = own_generator(seed)
    halves = (np.sort(generator.permutation(n)[: n // 2]) for _ in range(n_resamples))
    gaps = np.subtract(*repeated(scores_of_half, halves, n_resamples, "resamples").T)
    widest = request.info.bounds[1] - request.info.bounds[0]
    if not np.isfinite(gaps).all():
        warn("the measure is undefined on some halves of the objects, so the interval is trivial")
        return Estimate(value=gap, low=-widest, high=widest, confidence=confidence)
    below, above = _margins(gap, gaps, n, confidence)
    # Where the scores are estimates themselves, their own bounds come on top.
    low, high = one.low - other.high - below, one.high - other.low + above
    if abs(gap) <= widest:  # the range is that of the default options
        low, high = max(low, -widest), min(high, widest)
    return Estimate(value=gap, low=low, high=high, confidence=confidence)


def _margins(gap: float, halves: Floats, n: int, confidence: float) -> Bounds:
    """How far the interval reaches below and above the gap."""
    from scipy.special import stdtrit

    error = halves.std(ddof=1) * math.sqrt((n // 2) / (n - n // 2))
    freedom = 1 / (1 / (len(halves) - 1) + 1 / (n - 1))
    margin = stdtrit(freedom, (1 + confidence) / 2) * error
    bias = halves.mean() - gap
    return Bounds(float(margin + max(bias, 0)), float(margin + max(-bias, 0)))


def _aligned(reference: Any, first: Any, second: Any, by: str | None) -> list[CredalPartition]:
    with blaming("the reference"):
        truth = as_partition(reference)
    with blaming("the first candidate"):
        kept, one = alignment.aligned_forms(truth, first, by)
    with blaming("the second candidate"):
        kept, other = alignment.aligned_forms(kept if by == "common" else truth, second, by)
    if kept.n_objects < one.n_objects:
        with held_warnings():  # the objects that this drops were named just now
            one = alignment.aligned_forms(kept, one, by)[1]
    return [form._take(None, None) for form in (kept, one, other)]
