"""The pair counts and the indices built on them."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from softeval.compute.pairs.memberships import MetricFunction
from softeval.measures.counting import clip_unit, pairs_among
from softeval.measures.door.registration import register_measure
from softeval.measures.pair_counting import formulas, sampling
from softeval.measures.pair_counting.adjusted import adjusted_hrhs
from softeval.measures.pair_counting.against_labels import sums_against_labels
from softeval.measures.pair_counting.counts import PairCounts
from softeval.measures.pair_counting.hrhs import is_against_labels
from softeval.measures.pair_counting.methods import check_method, counts_by, is_classical
from softeval.measures.samplers import from_pairs
from softeval.partitions.base import CredalPartition

_CLAIMS = {"symmetric", "reflexive"}


def _sampler(name: str) -> Callable[..., Any]:
    return from_pairs(partial(sampling.sampler, name))


@register_measure(
    "pair_counts",
    bounds=(0, math.inf),
    greater_is_better=None,
    view="memberships",
    cost="n²k; against labels, nk² log n",
    family="pair counting",
    sampler=_sampler("pair_counts"),
)
def pair_counts(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    return counts_by(reference, candidate, method, metric, tnorm)


@register_measure(
    "rand_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "triangle", "extends_rand"},
    cost="n²k; against labels, nk log n",
    family="pair counting",
    sampler=_sampler("rand_index"),
)
def rand_index(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    check_method(method, metric, tnorm)
    if method == "hrhs" and is_against_labels(reference, candidate, metric):
        sums = sums_against_labels(reference, candidate)  # without the dearer count a
        return clip_unit(1 - sums.disagreement / pairs_among(reference.n_objects))
    return formulas.rand(*counts_by(reference, candidate, method, metric, tnorm))


@register_measure(
    "adjusted_rand_index",
    bounds=(-1, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_adjusted_rand"},
    cost="n²k; against labels, nk log n",
    family="pair counting",
    sampler=_sampler("adjusted_rand_index"),
)
def adjusted_rand_index(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    check_method(method, metric, tnorm)
    if method == "hrhs" and not is_classical(reference, candidate, metric):
        return adjusted_hrhs(reference, candidate, metric)
    return formulas.adjusted_rand(*counts_by(reference, candidate, method, metric, tnorm))


@register_measure(
    "jaccard_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_jaccard"},
    cost="n²k; against labels, nk² log n",
    family="pair counting",
    sampler=_sampler("jaccard_index"),
)
def jaccard_index(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    return formulas.jaccard(*counts_by(reference, candidate, method, metric, tnorm))


@register_measure(
    "dice_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_dice"},
    cost="n²k; against labels, nk² log n",
    family="pair counting",
    sampler=_sampler("dice_index"),
)
def dice_index(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    return formulas.dice(*counts_by(reference, candidate, method, metric, tnorm))


@register_measure(
    "fowlkes_mallows_index",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={*_CLAIMS, "extends_fowlkes_mallows"},
    cost="n²k; against labels, nk² log n",
    family="pair counting",
    sampler=_sampler("fowlkes_mallows_index"),
)
def fowlkes_mallows_index(
    reference: CredalPartition,
    candidate: CredalPartition,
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
    return formulas.fowlkes_mallows(*counts_by(reference, candidate, method, metric, tnorm))
