"""What a measure gives when the objects are shuffled."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from typing import Any

import numpy as np

from softeval.analysis.requests import (
    Cells,
    Measure,
    Request,
    one_seed,
    only_cell,
    request_and_data,
)
from softeval.analysis.uncertainty.resampling import repeated
from softeval.arrays import Floats, Ints
from softeval.compute.drawing import own_generator
from softeval.errors import InputError, check_count
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.results import Bounds, Estimate, as_estimate, value_of

SHUFFLES = 999
FEWEST_SHUFFLES = 2
# Sums in another order differ in their last digits, and must still count as ties.
_TIE = 1e-11


@dataclass(frozen=True, slots=True, kw_only=True)
class Chance:
    """A score beside what shuffling the objects gives.

    Attributes
    ----------
    observed : float
        The measure's own value.
    observed_bounds : Bounds
        The measure's bounds on it. Both equal it where it is exact.
    expected : float
        The mean over the shuffles.
    standard_error : float
        That of ``expected``, which is 0 where every order of the objects was tried.
    pvalue : float
        The share of orders that score as well or better, the observed one included. So it is at
        least 1 / (``n_shuffles`` + 1). It is two-sided for a measure that ranks nothing.
    n_shuffles : int
        How many other orders were tried.
    """

    observed: float
    observed_bounds: Bounds
    expected: float
    standard_error: float
    pvalue: float
    n_shuffles: int


def chance(
    reference: Any,
    candidate: Any,
    measure: Measure = "rand_index",
    rng: Any = None,
    *,
    n_shuffles: int = SHUFFLES,
    align: str | None = None,
    X: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
    **options: Any,
) -> Chance:
    """Find the score expected when the objects are shuffled, and a p-value.

    A shuffle keeps the sizes and the softness of both partitions, and breaks only the link between
    them. Each takes as long as the measure.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes. The reference is None for a measure that needs none.
    measure
        A measure as text. Of one with several parts, name one, as in ``"transport.d1"``.
    rng
        A seed or a NumPy generator.
    n_shuffles
        How many random orders to try. If the objects have no more orders than that, all are tried.
    align
        How objects are matched; see `align`.
    X
        The data, for a measure that needs them. The candidate is shuffled against them.
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.
        Weights stay with the reference and X, and ignored objects take no part. An object is
        shuffled as one, whatever its weight. If whole weights count objects that were observed
        one by one, repeat the rows instead, which gives a sharper test.
    **options
        More options of the measure.

    Examples
    --------
    Two unrelated partitions into ten clusters have a logical NMI of 0.9, which means nothing:

    >>> import numpy as np
    >>> first, second = np.random.default_rng(0).integers(10, size=(2, 1000))
    >>> found = chance(first, second, "soft_nmi", rng=0, n_shuffles=99)
    >>> round(found.observed, 2), round(found.expected, 2), found.pvalue > 0.05
    (0.9, 0.9, True)
    """
    request, X = request_and_data(measure, options, X)
    seed = one_seed(rng)
    n_shuffles = check_count("n_shuffles", n_shuffles, FEWEST_SHUFFLES)
    reference, _ = applied(reference, X)
    candidate, X = applied(candidate, X, request.info.needs_data)
    case = Door(reference, align, sample_weight, ignore_label).admit(candidate, X)
    cells = request.cells(case, seed)
    only_cell("chance", cells)
    return chances([(request, cells)], case, seed, n_shuffles).popitem()[1]


def shuffles_of_option(option: Any) -> int:
    """From ``chance=``: false, true, or the number of shuffles."""
    if option is None or isinstance(option, bool):
        return SHUFFLES if option else 0
    return check_count("chance", option, FEWEST_SHUFFLES)


def chances(
    scored: Sequence[tuple[Request, Cells]],
    case: Case,
    seed: int,
    n_shuffles: int,
) -> dict[str, Chance]:
    """For each cell that the requests gave. All see the same shuffles."""
    if not scored:
        return {}
    if (n := case.candidate.n_objects) < 2:
        raise InputError("only 1 object counts, and a shuffle needs two")
    is_every_order = n < 20 and math.factorial(n) <= n_shuffles + 1
    orders: Iterable[Ints]
    if is_every_order:
        n_shuffles = math.factorial(n) - 1
        orders = map(np.array, islice(permutations(range(n)), 1, None))
    else:
        generator = own_generator(seed)
        orders = (generator.permutation(n) for _ in range(n_shuffles))

    def score(order: Ints) -> Iterator[float]:
        shuffled = case.shuffled(order)
        for request, cells in scored:
            # A measure of the candidate alone sees a shuffle only through the weights.
            is_moved = request.info.n_inputs == 2 or case.weights is not None
            found = request.cells(shuffled, seed) if is_moved else cells
            yield from (value_of(found[column]) for column in cells)

    columns = iter(repeated(score, orders, n_shuffles, "shuffles").T)
    return {
        column: _summary(cell, next(columns), request.info.greater_is_better, is_every_order)
        for request, cells in scored
        for column, cell in cells.items()
    }


@np.errstate(invalid="ignore")  # an index may be infinite
def _summary(
    cell: float | Estimate, shuffled: Floats, greater_is_better: bool | None, is_every_order: bool
) -> Chance:
    observed = as_estimate(cell)
    scores = np.append(shuffled, observed.value)
    tie = _TIE * max(1.0, abs(observed.value)) if math.isfinite(observed.value) else 0.0
    # Written so that a NaN counts against the candidate.
    as_high = np.mean(~(scores < observed.value - tie))
    as_low = np.mean(~(scores > observed.value + tie))
    pvalues = {True: as_high, False: as_low, None: min(1.0, 2 * min(as_high, as_low))}
    error = 0.0 if is_every_order else shuffled.std(ddof=1) / math.sqrt(len(shuffled))
    return Chance(
        observed=observed.value,
        observed_bounds=Bounds(observed.low, observed.high),
        expected=float((scores if is_every_order else shuffled).mean()),
        standard_error=float(error),
        pvalue=math.nan if math.isnan(observed.value) else float(pvalues[greater_is_better]),
        n_shuffles=len(shuffled),
    )
