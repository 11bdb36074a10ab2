"""Merging the objects that are alike on both sides, so that their pairs are visited once."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Bools, Floats, Ints, Sparse, joint_codes, row_lengths
from softeval.measures.pairs.exact_sums import pairs_in_groups
from softeval.partitions.base import CredalPartition
from softeval.statistics.pair import AlignedPair

_ROWS_PER_CHUNK = 1 << 14
# Odd numbers whose bits are well mixed.
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


class Merged(NamedTuple):
    """Two forms with one object for each group of alike ones."""

    forms: tuple[CredalPartition, CredalPartition]
    weights: Floats
    # The pairs within each group. With fractions, they do not follow from its weight.
    own_pairs: Floats

    def in_shares_of(self, n_pairs: float) -> "Merged":
        """With the weights scaled by a power of 2, so that this many pairs weigh about 1."""
        scale = 2.0 ** -round(math.log2(n_pairs) / 2)
        return Merged(self.forms, self.weights * scale, self.own_pairs * scale * scale)


def merged(pair: AlignedPair) -> Merged:
    groups, forms = pair.statistic(stand_ins), (pair.reference, pair.candidate)
    weights = np.bincount(groups, pair.weights).astype(np.float64)
    rows = np.flatnonzero(weights)
    if len(rows) < len(groups):
        forms = forms[0][rows], forms[1][rows]
    weights = weights[rows]
    if pair.weights is None:
        return Merged(forms, weights, weights * (weights - 1) / 2)
    return Merged(forms, weights, pairs_in_groups(groups, pair.weights)[rows])


def stand_ins(pair: AlignedPair) -> Ints:
    """For each object, the one that stands for its group."""
    first, second = pair.reference.defining_rows, pair.candidate.defining_rows
    n = first.shape[0]
    if first.nnz == second.nnz == n:
        return _first_with_the_same(joint_codes(first.indices, second.indices))
    hashes = _row_hashes(first) * _MIXERS[0] + _row_hashes(second)
    if np.diff(np.sort(hashes)).all():
        return np.arange(n)
    partners = _first_with_the_same(hashes)
    # Equal hashes prove nothing, so each object is compared with its stand-in.
    is_alike = _equal_rows(first, partners) & _equal_rows(second, partners)
    return np.where(is_alike, partners, np.arange(n))


def _first_with_the_same(keys: NDArray[np.integer]) -> Ints:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def _row_hashes(matrix: Sparse) -> NDArray[np.uint64]:
    """No row may be empty."""
    hashes = []
    for start in range(0, matrix.shape[0], _ROWS_PER_CHUNK):
        starts = matrix.indptr[start : start + _ROWS_PER_CHUNK + 1]
        entries = slice(starts[0], starts[-1])
        bits = matrix.indices[entries].astype(np.uint64) * _MIXERS[0]
        bits += matrix.data[entries].view(np.uint64)
        for mixer in _MIXERS:
            bits ^= bits >> np.uint64(31)
            bits *= mixer
        hashes.append(np.add.reduceat(bits, starts[:-1] - starts[0]))
    return np.concatenate(hashes)


def _equal_rows(matrix: Sparse, partners: Ints) -> Bools:
    equal: Bools = row_lengths(matrix != matrix[partners]) == 0
    return equal
