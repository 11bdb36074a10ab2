"""Rows that must sum to 1: what rounding explains is rescaled, and the rest is refused."""

from typing import Any

import numpy as np

from softeval.arrays import (
    CACHE_ENTRIES,
    Bools,
    Floats,
    Ints,
    Sparse,
    compress,
    row_sums,
    with_data,
)
from softeval.errors import check_flag
from softeval.partitions.checks.matrices import Matrix

EXACT = 1e-13
FLOAT32 = 1e-5
# Past these, rounding cannot be told from a mistake or from another kind of partition.
_FEWEST_DIGITS = 2
_LARGEST_MISS = 0.05


def sums_to_one(weights: Sparse, sums: Floats | None = None) -> Bools:
    """Which rows miss 1 by no more than float32 or the matrix's own rounding explains.

    This is the only place that decides it. ``sums`` are the row sums, if they are at hand.
    """
    sums = row_sums(weights) if sums is None else sums
    close: Bools = (sums >= 1 - FLOAT32) & (sums <= 1 + FLOAT32)
    for slack in (_slack_of_decimals, _slack_of_digits, _slack_of_half_precision):
        if len(rows := np.flatnonzero(~close)):
            miss = sums[rows] - 1
            close[rows] = abs(miss) < np.minimum(slack(weights, rows, miss), _LARGEST_MISS) - EXACT
    return close


def all_sum_to_one(matrix: Any) -> bool:
    """Whether this is a dense matrix of numbers, and `sums_to_one` passes every row."""
    is_matrix = matrix.ndim == 2 and matrix.size > 0 and bool((np.abs(matrix) < 2).all())
    return is_matrix and bool(sums_to_one(compress(matrix.astype(np.float64))).all())


def _slack_of_decimals(weights: Sparse, rows: Ints, miss: Floats) -> Any:
    # A zero can only have been rounded down, so it explains no excess.
    n_nonzero = weights.indptr[1:][rows] - weights.indptr[rows]
    return np.where(miss < 0, weights.shape[1], n_nonzero) * _half_step(weights.data)


def _slack_of_digits(weights: Sparse, rows: Ints, _: Floats) -> Any:
    """For values that are rounded to some significant digits."""
    values = np.abs(weights.data)
    magnitudes = 10.0 ** np.floor(np.log10(values.clip(1e-300, 1e300)) + 1)
    units = row_sums(with_data(weights, np.minimum(magnitudes, 1)))
    return units[rows] * _half_step(values / magnitudes)


def _slack_of_half_precision(weights: Sparse, *_: Any) -> Any:
    """Values of bfloat16 and float16 keep their 8 and 11 bits when they are widened."""
    mantissas = np.frexp(weights.data)[0]
    # A softmax in such a type rounds the terms, their sum and the quotient.
    return next((3 / 2**bits for bits in (8, 11) if not (mantissas * 2**bits % 1).any()), 0.0)


def _half_step(values: Floats) -> float:
    """Half the coarsest decimal step that all the values lie on, or 0."""
    blocks = [
        values[start : start + CACHE_ENTRIES] for start in range(0, len(values), CACHE_ENTRIES)
    ]
    with np.errstate(all="ignore"):
        for scale in 10.0 ** np.arange(_FEWEST_DIGITS, 7):
            steps = (block * scale for block in blocks)
            if all(np.abs(np.rint(part) - part).max() <= 1e-7 * scale for part in steps):
                return float(0.5 / scale)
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
    sums[(sums != 1) & (sums >= 1 - EXACT) & (sums <= 1 + EXACT)] = 1  # != 1 only saves time
    weights = matrix.values
    for start in range(0, len(sums), CACHE_ENTRIES):
        divisors, edges = (
            sums[start : start + CACHE_ENTRIES],
            weights.indptr[start : start + CACHE_ENTRIES + 1],
        )
        weights.data[edges[0] : edges[-1]] /= np.repeat(divisors, np.diff(edges))
    if normalize:  # a large sum can round a tiny weight to 0
        weights.eliminate_zeros()
    return weights
