"""A measure from sampled pairs."""

from dataclasses import replace
from typing import Any

from softeval.analysis.requests import Measure, Precision, one_seed, parse_request
from softeval.inputs.alignment import aligned_forms
from softeval.results import Estimate, as_estimate


def estimate(
    reference: Any,
    candidate: Any,
    measure: Measure = "rand_index",
    error: float = 1e-3,
    rng: Any = None,
    *,
    confidence: float = 0.95,
    **options: Any,
) -> Estimate:
    """Estimate a measure over pairs from a sample of them, at a cost that does not grow as n².

    Where the exact value is as cheap, because it has a closed form or the pairs are few, it is
    returned with ``low == high`` and a confidence of 1.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    measure
        The measure as text, such as ``"jaccard_index:method=campello"`` or ``"pair_counts.a"``.
    error
        How far the ends of the interval may lie from the value. For a pair count it is a share
        of all pairs.
    rng
        A seed or a NumPy generator.
    confidence
        The probability, at least, that the interval holds the exact value.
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
    request = parse_request(measure, options)
    request = replace(request, precision=Precision.checked(error, confidence))
    forms = aligned_forms(reference, candidate)
    return as_estimate(request.one_number("estimate", *forms, one_seed(rng)))
