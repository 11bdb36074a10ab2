"""Samplers for `register_measure`, for the measures that are sums over pairs."""

from collections.abc import Callable
from typing import Any

from softeval.measures.pairs.estimating import Sampler, estimates
from softeval.partitions.base import CredalPartition
from softeval.results import Estimate


def from_pairs(terms_of: Callable[..., Sampler | None]) -> Callable[..., Any]:
    """``terms_of`` takes two forms and every option, and gives None where no loop is needed."""

    def sampler(
        *forms: CredalPartition, error: float, confidence: float, rng: int, **options: Any
    ) -> dict[str, Estimate] | None:
        terms = terms_of(*forms, **options)
        return terms and estimates(terms, forms[0].n_objects, error, confidence, rng)

    return sampler


def in_closed_form(*forms: CredalPartition, **options: Any) -> None:
    """For a sum over pairs that never needs a sample."""
