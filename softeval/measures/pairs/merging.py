"""Merging the objects that are alike on both sides, so that their pairs are visited once."""

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Bools, Floats, Ints, Sparse, row_lengths
from softeval.measures.counting import joint_codes
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition

_ROWS_PER_CHUNK = 1 << 14
# Odd numbers whose bits are well mixed.
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


@shared
def merged(
    reference: CredalPartition, candidate: CredalPartition
) -> tuple[CredalPartition, CredalPartition, Floats]:
    """The two forms with one object for each group of alike ones, and the sizes of the groups."""
    counts = np.bincount(stand_ins(reference, candidate))
    rows = np.flatnonzero(counts)
    if len(rows) < reference.n_objects:
        reference, candidate = reference[rows], candidate[rows]
    return reference, candidate, counts[rows].astype(np.float64)


@shared
def stand_ins(reference: CredalPartition, candidate: CredalPartition) -> Ints:
    """For each object, the one that stands for its group."""
    first, second, n = reference.defining_rows, candidate.defining_rows, reference.n_objects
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
