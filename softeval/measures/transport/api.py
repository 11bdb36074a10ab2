"""The three transport measures."""

from collections.abc import Callable
from typing import Any, TypeAlias

from softeval.arrays import Ints
from softeval.errors import check_number
from softeval.measures.door.registration import register_measure
from softeval.measures.transport.dispatch import solve
from softeval.measures.transport.problem import CONFIDENCE, MAX_WORK, TOLERANCE, Problem, pose
from softeval.results import Bounds, Estimate, TransportResult
from softeval.statistics.pair import AlignedPair

BaseOption: TypeAlias = str | Callable[[Ints, Ints], float]


@register_measure(
    "transport",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    properties={"symmetric", "reflexive", "triangle:d1", "extends_rand"},
    descriptive={"d0"},
    cost="NP-hard; bounds within a budget",
    family="transport",
    takes_pair=True,
)
def transport(
    pair: AlignedPair,
    *,
    base: BaseOption = "rand",
    method: str = "auto",
    confidence: float = CONFIDENCE,
    tol: float = TOLERANCE,
    max_work: float = MAX_WORK,
    n_samples: int | None = None,
    rng: Any = None,
) -> TransportResult:
    """Transport interval: the distance with ambiguity resolved at best (d0) and at worst (d1).

    Following Campagner, Ciucci and Denœux (2023), each partition is a distribution over rough
    clusterings. d0 and d1 are the optimal transport costs between the two, under the least and
    under the Hausdorff distance between their completions.

    Any weights will do for the Rand base between labels and a partition without ambiguity, where
    the value is a sum over pairs. Elsewhere objects are repeated, so weights must be whole.

    Parameters
    ----------
    base
        The distance between hard clusterings: "rand", "partition", "jaccard", "vi", or a function
        of two label arrays that is 0 for equal clusterings and never negative.
    method
        "auto" is exact where that is cheap, and otherwise "bounds": an estimate with proved
        bounds. "exact" refuses a problem that is too large. "sampling" is the published
        approximation, which is biased upwards and has only trivial bounds.
    confidence
        The least probability that all bounds hold, where they rest on random draws.
    tol
        The width that draws and searches aim for. Between two uncertain sides a gap can remain.
    max_work
        The budget, in counted steps of roughly a nanosecond. A larger one narrows the bounds.
    n_samples
        The number of draws, in place of the one that ``tol`` and ``max_work`` would choose.
    rng
        A seed or a NumPy generator. The same seed gives the same result.

    Examples
    --------
    >>> t = transport([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]])
    >>> t.d0, t.d1, t.exact
    (0.0, 0.5, True)
    """
    options = base, method, confidence, tol, max_work, n_samples, rng
    return _interval(pose("transport", pair, (0.0, 1.0), False, *options))


@register_measure(
    "distributional",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    properties={"symmetric", "extends_rand"},
    descriptive={"d0"},
    cost="NP-hard; bounds within a budget",
    family="transport",
    takes_pair=True,
)
def distributional(
    pair: AlignedPair,
    *,
    base: BaseOption = "rand",
    method: str = "auto",
    confidence: float = CONFIDENCE,
    tol: float = TOLERANCE,
    max_work: float = MAX_WORK,
    n_samples: int | None = None,
    rng: Any = None,
) -> TransportResult:
    """Expected least and greatest distance between rough clusterings drawn independently.

    The options and the result are those of `transport`, which it equals against a hard partition.
    A soft partition is not at distance 0 from itself.

    >>> even = [[0.5, 0.5], [0.5, 0.5]]
    >>> distributional(even, even).d0
    0.5
    """
    options = base, method, confidence, tol, max_work, n_samples, rng
    return _interval(pose("distributional", pair, (0.0, 1.0), True, *options))


@register_measure(
    "transport_distance",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    properties={"symmetric", "reflexive", "extends_rand"},
    cost="NP-hard; bounds within a budget",
    family="transport",
    takes_pair=True,
)
def transport_distance(
    pair: AlignedPair,
    *,
    alpha: float = 0.5,
    base: BaseOption = "rand",
    method: str = "auto",
    confidence: float = CONFIDENCE,
    tol: float = TOLERANCE,
    max_work: float = MAX_WORK,
    n_samples: int | None = None,
    rng: Any = None,
) -> Estimate:
    """Transport cost under alpha times the Hausdorff cost plus 1 - alpha times the least.

    It runs from d0 at ``alpha=0`` to d1 at ``alpha=1``, and is concave in between. The other
    options are those of `transport`. The value is exact where ``low == high``.

    >>> transport_distance([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]], alpha=0.25)
    Estimate(value=0.125, low=0.125, high=0.125, confidence=1.0)
    """
    alphas = (check_number("alpha", alpha, 0, 1),)
    options = base, method, confidence, tol, max_work, n_samples, rng
    problem = pose("transport_distance", pair, alphas, False, *options)
    answer = solve(problem)
    low, value, high = answer.brackets[0]
    level = problem.confidence if answer.is_sampled else 1.0
    return Estimate(value=value, low=low, high=high, confidence=level)


def _interval(problem: Problem) -> TransportResult:
    answer = solve(problem)
    least, far = answer.brackets
    return TransportResult(
        d0=least.value,
        d1=far.value,
        d0_bounds=Bounds(least.low, least.high),
        d1_bounds=Bounds(far.low, far.high),
        exact=answer.is_exact,
        method=answer.method,
        confidence=problem.confidence if answer.is_sampled else 1.0,
    )
