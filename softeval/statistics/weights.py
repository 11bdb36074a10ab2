"""What a weight stands for: a whole weight is that many copies of the object."""

import numpy as np

from softeval.arrays import Bools, Floats, Ints, dot, row_lengths
from softeval.errors import InputError, SoftevalError, TooLargeError
from softeval.partitions.base import CredalPartition

MAX_COPIES = 10_000_000
MAX_COPIED_MASSES = 100_000_000


class WeightsRefusedError(SoftevalError):
    """The weights are valid, and this one measure cannot take them."""


class FractionalWeightsError(WeightsRefusedError, InputError):
    """The measure is defined on whole objects only."""


class TooManyCopiesError(WeightsRefusedError, TooLargeError):
    """The measure repeats objects by their weights, and there would be too many."""


def weighted_sum(values: Floats | Bools, weights: Floats | None) -> float:
    """The sum of a value for each object."""
    return (
        float(values.sum())
        if weights is None
        else dot(values.astype(np.float64, copy=False), weights)
    )


def weighted_mean(values: Floats | Bools, weights: Floats | None) -> float:
    """The mean of a value for each object."""
    return weighted_sum(values, weights) / float(len(values) if weights is None else weights.sum())


def diagonal_weights(weights: Floats) -> Floats:
    """How much of each w² is an object paired with itself, and so no pair.

    The rest, ``max(w (w - 1), 0)``, is twice the number of pairs among its own copies.
    """
    return np.minimum(weights, weights * weights)


def own_pairs(weights: Floats) -> Floats:
    """The pairs that each object makes with its own copies."""
    return np.maximum(weights * (weights - 1) / 2, 0)


def all_pairs(weights: Floats) -> float:
    """The weight of all pairs. It is summed without subtraction, so that no digits cancel."""
    return float((weights[1:] * np.cumsum(weights)[:-1]).sum() + own_pairs(weights).sum())


def check_whole(weights: Floats | None, measure: str) -> None:
    """Refuse fractions, for a measure that is defined on whole objects only."""
    if weights is not None and len(fractions := weights[weights % 1 > 0]):
        raise FractionalWeightsError(
            f"{measure} takes only whole weights, which are copies of an object, and one weight is "
            f"{float(fractions[0])!r}; round them, or use a measure that takes fractions, such as "
            "pair_correlation"
        )


def rows_of_copies(weights: Floats, measure: str, *forms: CredalPartition) -> Ints:
    """Each row as often as its weight says, for a measure that cannot read weights."""
    check_whole(weights, measure)
    n_masses = sum((weights * row_lengths(form.mass)).sum() for form in forms)
    for count, limit, noun in (
        (weights.sum(), MAX_COPIES, "objects"),
        (n_masses, MAX_COPIED_MASSES, "masses"),
    ):
        if count > limit:
            raise TooManyCopiesError(
                f"{measure} repeats each object by its weight, which makes {count:,.0f} {noun}, "
                f"over the limit of {limit:,}; use smaller weights, or a measure that reads "
                "weights, such as pair_correlation"
            )
    return np.repeat(np.arange(len(weights)), weights.astype(np.int64))
