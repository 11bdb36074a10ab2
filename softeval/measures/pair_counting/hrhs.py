"""The pair counts of Hüllermeier, Rifqi, Henzgen and Senge."""

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, layout
from softeval.measures.counting import distinct_objects, joint_codes, pairs_among
from softeval.measures.pair_loop import sum_over_pairs
from softeval.partitions.credal import CredalPartition

# A vectorised pass over all clusters beats merging sparse rows up to about this ratio.
_DENSE_PER_STORED = 16


def hrhs_counts(reference: CredalPartition, candidate: CredalPartition) -> list[float]:
    """The counts a, b, c and d."""
    first, second = reference._memberships, candidate._memberships
    if reference.is_hard and candidate.is_hard:
        return _classical_counts(first.indices, second.indices)
    from softeval.measures.pair_counting.hrhs_kernel import count_block

    rows, weights = distinct_objects(reference.mass, candidate.mass)
    one, other = _operand(first[rows]), _operand(second[rows])
    counts = sum_over_pairs(
        lambda start, stop: count_block(one, other, weights, start, stop), len(rows)
    )
    counts[0] += pairs_among(weights).sum()  # merged objects are together on both sides
    return [float(count) for count in counts]


def _classical_counts(first: Ints, second: Ints) -> list[float]:
    in_first, in_second, in_both = (
        int(pairs_among(np.unique(labels, return_counts=True)[1]).sum())
        for labels in (first, second, joint_codes(first, second))
    )
    in_neither = pairs_among(len(first)) - in_first - in_second + in_both
    return [float(n) for n in (in_both, in_first - in_both, in_second - in_both, in_neither)]


def _operand(memberships: Sparse) -> tuple[Floats, Ints, Ints, Floats]:
    """Dense columns where they pay (otherwise none), and the sparse rows."""
    n, k = memberships.shape
    memberships = memberships.sorted_indices()
    is_dense = n < memberships.nnz and n * k <= _DENSE_PER_STORED * memberships.nnz
    columns = memberships.T.toarray(order="C") if is_dense else np.empty((0, n))
    return (columns, *layout(memberships), np.array(memberships.data))
