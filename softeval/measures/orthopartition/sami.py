"""SAMI: mutual information from the least and greatest logical entropy over completions."""

from itertools import product

import numpy as np

from softeval.arrays import (
    Ints,
    Sparse,
    distinct_sets,
    from_lengths,
    joint_codes,
    row_lengths,
    row_products,
)
from softeval.errors import TooLargeError
from softeval.measures.completions.squares import check_search, greatest_squares, least_squares
from softeval.results import Bounds, clip_unit

MAX_MEET_ENTRIES = 50_000_000


def sami(first: Sparse, second: Sparse, tol: float) -> float:
    """The index for two sets views, proved to be within ``tol``."""
    (one, one_of), (other, other_of) = distinct_sets(first), distinct_sets(second)
    _, rows, counts = np.unique(
        joint_codes(one_of, other_of), return_index=True, return_counts=True
    )
    entropies = (
        _mean_entropy(one, np.bincount(one_of)),
        _mean_entropy(other, np.bincount(other_of)),
        _mean_entropy(_meet(one[one_of[rows]], other[other_of[rows]]), counts),
    )
    # The index is monotone in each entropy, so its extremes are at the corners.
    value, *corners = (_normalised(*corner) for corner in product(*entropies))
    found = Bounds(min(value, *corners), max(value, *corners))
    check_search("SAMI", found, tol, ', or use method="slmi", which is always exact')
    return value


def _normalised(first: int, second: int, meet: int) -> float:
    if min(first, second) == 0:
        return float(first == second)
    return clip_unit((first + second - meet) / min(first, second))


def _mean_entropy(sets: Sparse, counts: Ints) -> tuple[int, int]:
    """2n² times the mean of the lower and upper entropy: as found, and the least it can be."""
    rest = 2 * int(counts.sum()) ** 2 - least_squares(sets, counts)
    found, bound = greatest_squares(sets, counts)
    return rest - found, rest - bound


def _meet(first: Sparse, second: Sparse) -> Sparse:
    """Row by row, the product of the two sets, over the pairs of clusters that occur."""
    lengths = row_lengths(first) * row_lengths(second)
    if lengths.sum() > MAX_MEET_ENTRIES:
        raise TooLargeError(
            f"the meet of these partitions has {lengths.sum():,} entries, over SAMI's limit of "
            f'{MAX_MEET_ENTRIES:,}; use method="slmi"'
        )
    _, left, right = row_products(first, second)
    pairs, columns = np.unique(
        joint_codes(first.indices[left], second.indices[right]), return_inverse=True
    )
    return from_lengths(np.ones(len(columns)), columns, lengths, len(pairs))
