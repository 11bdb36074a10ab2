"""A measure from a sample."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from softeval.analysis.requests import Measure, Precision, one_seed, only_cell, request_and_data
from softeval.errors import warn
from softeval.inputs.predictions import applied
from softeval.measures.door.admission import Door
from softeval.results import Estimate, as_estimate


def estimate(
    reference: Any,
    candidate: Any,
    measure: Measure = "rand_index",
    error: float = 1e-3,
    rng: Any = None,
    *,
    confidence: float = 0.95,
    align: str | None = None,
    X: Any = None,
    sample_weight: Any = None,
    ignore_label: Hashable = None,
    **options: Any,
) -> Estimate:
    """Estimate a measure over pairs from a sample of them, at a cost that does not grow as n².

    Where the exact value is as cheap, because it has a closed form or the pairs are few, it is
    returned with ``low == high`` and a confidence of 1. A measure without a sampler is computed
    as usual, with its own bounds if it has any.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes. The reference is None for a measure that needs none.
    measure
        The measure as text, such as ``"jaccard_index:method=campello"`` or ``"pair_counts.a"``.
    error
        How far the ends of the interval may lie from the value. For a pair count it is a share
        of all pairs.
    rng
        A seed or a NumPy generator.
    confidence
        The probability, at least, that the interval holds the exact value.
    align
        How objects are matched; see `align`.
    X
        The data, for a measure that needs them.
    sample_weight, ignore_label
        A weight for each object, and the reference's label for those to leave out; see `compare`.
    **options
        More options of the measure, such as a function for ``metric``.

    Examples
    --------
    >>> import numpy as np
    >>> p, q = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 100_000))
    >>> found = estimate(p, q, "rand_index", error=0.01, rng=0)
    >>> found.high - found.low <= 0.02, found.confidence
    (True, 0.95)
    """
    request, X = request_and_data(measure, options, X)
    reference, _ = applied(reference, X)
    candidate, X = applied(candidate, X, request.info.needs_data)
    precision = Precision.checked(error, confidence)
    if request.info.sampler is None and request.takes("confidence"):
        request = replace(request, options={"confidence": confidence, **request.options})
    cells = replace(request, precision=precision).cells(
        Door(reference, align, sample_weight, ignore_label).admit(candidate, X), one_seed(rng)
    )
    found = as_estimate(only_cell("estimate", cells))
    reached = max(found.high - found.value, found.value - found.low)
    if request.info.sampler is None and reached > precision.error:
        warn(
            f"{request.info.name} sets its own bounds, which give an error of {reached:.2g} only; "
            "its options may narrow them"
        )
    return found
