"""The sums of `moments`, split by object: each gets the sum over its own pairs."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, blocks, dot, entries_at, row_lengths, row_products
from softeval.statistics.moments import Centred, Moments

_BLOCK_ENTRIES = 1_000_000


def comoments_by_object(one: Centred, other: Centred, weights: Floats | None) -> Floats:
    """For each x, the sum over its pairs of (u - its mean)(v - its mean), per average partner."""
    moments, size = Moments.of(one, other), one.totals.size
    g, h, table = one.along_centre, other.along_centre, moments.table
    u, v = _row_sums(one), _row_sums(other)
    # So much of an object is itself, and no partner.
    itself = 1.0 if weights is None else np.minimum(weights, 1)
    # These are the sums of (u - c·c)(v - e·e), term by term.
    products = g * v + h * u - size.weight * g * h + moments.along_centres
    products += one.offsets @ (table @ other.totals.centre)
    products += other.offsets @ (table.T @ one.totals.centre)
    products += _through(one.offsets, table, other.offsets) - itself * one.diagonal * other.diagonal
    u, v = u - itself * one.diagonal, v - itself * other.diagonal
    mean_u, mean_v = (side.totals.off_diagonal / (2 * size.n_pairs) for side in (one, other))
    products += mean_u * mean_v * (size.weight - itself) - mean_u * v - mean_v * u
    comoments: Floats = products * (size.weight / (2 * size.n_pairs))
    return comoments


def _row_sums(side: Centred) -> Floats:
    """For each x, the sum of u - c·c over all objects, x included."""
    totals = side.totals
    sums: Floats = totals.size.weight * side.along_centre + side.offsets @ totals.offsets
    return sums + dot(totals.centre, totals.offsets)


def _through(first: Any, table: Any, second: Any) -> Floats:
    """For each x, ``first[x] @ table @ second[x]``, without filling up a sparse side."""
    if isinstance(second, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", first @ table, second))
    if isinstance(first, np.ndarray):
        return _through(second, table.T, first)
    sums, table = np.zeros(first.shape[0]), table.tocsr().sorted_indices()
    for rows in blocks(row_lengths(first) * row_lengths(second), _BLOCK_ENTRIES):
        ones, others = first[rows], second[rows]
        objects, left, right = row_products(ones, others)
        cells = entries_at(table, ones.indices[left], others.indices[right])
        sums[rows] = np.bincount(
            objects, ones.data[left] * cells * others.data[right], ones.shape[0]
        )
    return sums
