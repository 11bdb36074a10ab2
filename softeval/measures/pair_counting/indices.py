"""The pair counts, the indices built on them, and which way each is computed."""

import math
from functools import partial
from typing import Any

from softeval.compute.pairs.memberships import METRICS, MetricFunction
from softeval.errors import InputError, check_choice, shown
from softeval.measures.door.registration import register_measure
from softeval.measures.door.signatures import DecoratorOfTwo
from softeval.measures.pair_counting import sampling
from softeval.measures.pair_counting.adjusted import adjusted, adjusted_hrhs
from softeval.measures.pair_counting.against_labels import sums_against_labels
from softeval.measures.pair_counting.brouwer import brouwer_counts
from softeval.measures.pair_counting.campello import TNORMS, campello_counts
from softeval.measures.pair_counting.counts import (
    PairCounts,
    adjusted_rand,
    anderson_counts,
    dice,
    fowlkes_mallows,
    frigui_counts,
    jaccard,
    rand,
)
from softeval.measures.pair_counting.hrhs import hrhs_counts
from softeval.measures.pair_counting.within_classes import counts_against_labels
from softeval.measures.pairs.estimating import Sampler
from softeval.measures.samplers import from_pairs
from softeval.statistics.pair import AlignedPair

_CLOSED_FORMS = {"frigui": frigui_counts, "brouwer": brouwer_counts, "anderson": anderson_counts}
METHODS = ("hrhs", "campello", *_CLOSED_FORMS)
# Against labels these need only sorting, and not the count a, which takes longer.
_BY_SORTING = ("rand_index", "adjusted_rand_index")


def _path(pair: AlignedPair, method: str, metric: Any, tnorm: str) -> str:
    """Check the options, and name the fastest way to the counts: a method, or "against labels"."""
    check_choice("method", method, METHODS)
    check_choice("tnorm", tnorm, TNORMS)
    if not callable(metric):
        check_choice("metric", metric, METRICS, ", or a function")
    if metric != "l1" and method != "hrhs":
        raise InputError(f'metric={shown(metric)} applies to method="hrhs" only, not {method!r}')
    if tnorm != "min" and method != "campello":
        raise InputError(f'tnorm={tnorm!r} applies to method="campello" only, not {method!r}')
    if pair.is_hard and not callable(metric):
        return "frigui"  # every method gives the classical counts
    if method == "hrhs" and metric == "l1" and (pair.reference.is_hard or pair.candidate.is_hard):
        return "against labels"
    return method


def _counts(pair: AlignedPair, method: str, metric: Any, tnorm: str) -> PairCounts:
    path = _path(pair, method, metric, tnorm)
    if path == "against labels":
        return pair.statistic(counts_against_labels)
    if path == "hrhs":
        return pair.statistic(hrhs_counts, metric)
    if path == "campello":
        return pair.statistic(campello_counts, tnorm)
    return pair.statistic(_CLOSED_FORMS[path])


def _sampler(name: str, pair: AlignedPair, **options: Any) -> Sampler | None:
    path = _path(pair, **options)
    if path in _CLOSED_FORMS or (path == "against labels" and name in _BY_SORTING):
        return None
    return sampling.sampler(name, pair, **options)


def _register(name: str, bounds: tuple[float, float], *claims: str) -> DecoratorOfTwo:
    """The counts themselves have no claims, and rank nothing."""
    return register_measure(
        name,
        bounds=bounds,
        greater_is_better=True if claims else None,
        view="memberships",
        properties={"symmetric", "reflexive", *claims} if claims else (),
        cost=f"n²k; against labels, {'nk' if name in _BY_SORTING else 'nk²'} log n",
        family="pair counting",
        takes_pair=True,
        sampler=from_pairs(partial(_sampler, name)),
    )


@_register("pair_counts", (0, math.inf))
def pair_counts(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> PairCounts:
    """The four counts a, b, c, d over all pairs of objects.

    On hard partitions every method gives the classical counts. Only "hrhs" finds a fuzzy
    partition in full agreement with itself.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    method
        "hrhs" follows Hüllermeier, Rifqi, Henzgen and Senge (2012). With u and v the degrees, 1
        less the distance of the memberships, to which a pair is together in the reference and in
        the candidate, it adds ``a = (1-|u-v|)uv``, ``b = max(u-v, 0)``, ``c = max(v-u, 0)`` and
        ``d = (1-|u-v|)(1-uv)``. The others are "campello", "frigui", "brouwer" and "anderson".
    metric
        For "hrhs", the distance: "l1" (halved), "l2" (over the root of 2), "chebyshev", or a
        symmetric function of two rows of memberships with values from 0 to 1.
    tnorm
        For "campello": "min" or "product".

    Examples
    --------
    >>> pair_counts([0, 0, 1, 1], [0, 0, 0, 1])
    PairCounts(a=1.0, b=1.0, c=2.0, d=2.0)
    """
    return _counts(pair, method, metric, tnorm)


@_register("rand_index", (0, 1), "triangle", "extends_rand")
def rand_index(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> float:
    """Fuzzy Rand index: agreement on all pairs.

    It is (a + d) / (a + b + c + d) of the `pair_counts`, and takes their options.

    >>> rand_index([0, 0, 1], [[1, 0], [0.5, 0.5], [0, 1]])
    0.666...
    """
    if _path(pair, method, metric, tnorm) == "against labels":
        return 1 - pair.statistic(sums_against_labels).mean_gap
    return rand(*_counts(pair, method, metric, tnorm))


@_register("adjusted_rand_index", (-1, 1), "extends_adjusted_rand")
def adjusted_rand_index(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> float:
    """Fuzzy Rand index, adjusted so that chance scores 0.

    For "hrhs" this is the adjusted concordance index of D'Ambrosio and others (2021): 1 less the
    mean ``|u-v|`` over its exact expectation under shuffling. The expectation is the mean of
    ``|u-v|`` over all combinations of a pair in the reference with a pair in the candidate, so
    nothing is drawn. Where it is below 1e-14, the index is 1.

    Against labels, and up to two million pairs of distinct objects, the expectation comes from
    sorting. Past that, histograms bound it from both sides, and are refined until the error in the
    index is below 1e-9. If eight passes do not get there, a `SolverError` gives the range.

    For the other methods of `pair_counts` it is 2(ad - bc) / ((a + b)(b + d) + (a + c)(c + d)).

    >>> adjusted_rand_index([0, 0, 1, 1], [0, 1, 0, 1])
    -0.5
    """
    path = _path(pair, method, metric, tnorm)
    if path == "against labels":
        sums = pair.statistic(sums_against_labels)
        return adjusted(sums.mean_gap, sums.expected_gap)
    if path == "hrhs":
        return adjusted_hrhs(pair, metric)
    return adjusted_rand(*_counts(pair, method, metric, tnorm))


@_register("jaccard_index", (0, 1), "extends_jaccard")
def jaccard_index(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> float:
    """Fuzzy Jaccard index: agreement on the pairs that at least one side puts together.

    It is a / (a + b + c) of the `pair_counts`, and takes their options.

    >>> jaccard_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.25
    """
    return jaccard(*_counts(pair, method, metric, tnorm))


@_register("dice_index", (0, 1), "extends_dice")
def dice_index(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> float:
    """Fuzzy Dice index: the harmonic mean of precision and recall on pairs.

    It is 2a / (2a + b + c) of the `pair_counts`, and takes their options.

    >>> dice_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.4
    """
    return dice(*_counts(pair, method, metric, tnorm))


@_register("fowlkes_mallows_index", (0, 1), "extends_fowlkes_mallows")
def fowlkes_mallows_index(
    pair: AlignedPair,
    *,
    method: str = "hrhs",
    metric: str | MetricFunction = "l1",
    tnorm: str = "min",
) -> float:
    """Fuzzy Fowlkes-Mallows index: the geometric mean of precision and recall on pairs.

    It is a / sqrt((a + b)(a + c)) of the `pair_counts`, and takes their options.

    >>> fowlkes_mallows_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.408...
    """
    return fowlkes_mallows(*_counts(pair, method, metric, tnorm))
