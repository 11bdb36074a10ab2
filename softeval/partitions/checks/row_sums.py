"""Rows that must sum to 1: what rounding explains is rescaled, and the rest is refused."""

from typing import Any

import numpy as np

from softeval.arrays import Bools, Floats, Sparse, compress, row_lengths, row_sums, with_data
from softeval.errors import check_flag
from softeval.partitions.checks.matrices import Matrix

EXACT = 1e-13
_FLOAT32 = 1e-5
# Past these, rounding cannot be told from a mistake or from another kind of partition.
_FEWEST_DIGITS = 2
_LARGEST_MISS = 0.05
_BLOCK = 2**14  # values that fit the processor's cache


def sums_to_one(weights: Sparse, sums: Floats | None = None) -> Bools:
    """Which rows miss 1 by no more than float32 or the matrix's own rounding explains.

    This is the only place that decides it. ``sums`` are the row sums, if they are at hand.
    """
    miss = (row_sums(weights) if sums is None else sums) - 1
    size = np.abs(miss)
    close: Bools = size <= _FLOAT32
    for slack in (_slack_of_decimals, _slack_of_digits, _slack_of_half_precision):
        if not close.all():
            close |= size < np.minimum(slack(weights, miss), _LARGEST_MISS) - EXACT
    return close


def all_sum_to_one(matrix: Any) -> bool:
    """Whether this is a dense matrix of numbers, and `sums_to_one` passes every row."""
    is_matrix = matrix.ndim == 2 and matrix.size > 0 and bool((np.abs(matrix) < 2).all())
    return is_matrix and bool(sums_to_one(compress(matrix.astype(np.float64))).all())


def _slack_of_decimals(weights: Sparse, miss: Floats) -> Any:
    # A zero can only have been rounded down, so it explains no excess.
    return np.where(miss < 0, weights.shape[1], row_lengths(weights)) * _half_step(weights.data)


def _slack_of_digits(weights: Sparse, _: Floats) -> Any:
    """For values that are rounded to some significant digits."""
    values = np.abs(weights.data)
    magnitudes = 10.0 ** np.floor(np.log10(values.clip(1e-300, 1e300)) + 1)
    return row_sums(with_data(weights, np.minimum(magnitudes, 1))) * _half_step(values / magnitudes)


def _slack_of_half_precision(weights: Sparse, _: Floats) -> Any:
    """Values of bfloat16 and float16 keep their 8 and 11 bits when they are widened."""
    mantissas = np.frexp(weights.data)[0]
    # A softmax in such a type rounds the terms, their sum and the quotient.
    return next((3 / 2**bits for bits in (8, 11) if not (mantissas * 2**bits % 1).any()), 0.0)


def _half_step(values: Floats) -> float:
    """Half the coarsest decimal step that all the values lie on, or 0."""
    blocks = [values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK)]
    with np.errstate(all="ignore"):
        for decimals in range(_FEWEST_DIGITS, 7):
            if all(np.abs(block.round(decimals) - block).max() <= 1e-7 for block in blocks):
                return 0.5 * 10.0**-decimals
    return 0.0


def unit_rows(matrix: Matrix, normalize: bool, way_out: str) -> Sparse:
    """The weights, rescaled in place so that every row sums to 1."""
    check_flag("normalize", normalize)
    sums = row_sums(matrix.values)
    if max(sums.max() - 1, 1 - sums.min()) <= EXACT:
        return matrix.values
    if normalize:
        unusable = (sums == 0) | np.isinf(sums)
        matrix.refuse_sums(unusable, sums, ", so it cannot be rescaled; correct or drop it")
    else:
        matrix.refuse_sums(~sums_to_one(matrix.values, sums), sums, f", not 1; {way_out}")
    # Rows that are right stay bit for bit as they are, so that files round-trip.
    sums[(sums >= 1 - EXACT) & (sums <= 1 + EXACT)] = 1
    weights = matrix.values
    weights.data /= np.repeat(sums, row_lengths(weights))
    if normalize:  # a large sum can round a tiny weight to 0
        weights.eliminate_zeros()
    return weights
