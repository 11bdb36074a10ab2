"""Samplers for `register_measure`, for the measures that are sums over pairs."""

from collections.abc import Callable
from typing import Any

from softeval.measures.pairs.estimating import Sampler, estimates
from softeval.results import Estimate
from softeval.statistics.pair import AlignedPair


def from_pairs(terms_of: Callable[..., Sampler | None]) -> Callable[..., Any]:
    """``terms_of`` takes the pair and every option, and gives None where no loop is needed."""

    def sampler(
        pair: AlignedPair, *, error: float, confidence: float, rng: int, **options: Any
    ) -> dict[str, Estimate] | None:
        terms = terms_of(pair, **options)
        return terms and estimates(terms, pair, error, confidence, rng)

    return sampler


def in_closed_form(*inputs: Any, **options: Any) -> None:
    """For a sum over pairs that never needs a sample."""
