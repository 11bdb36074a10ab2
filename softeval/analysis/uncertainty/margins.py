"""How far the interval of `difference` reaches, from the scores on halves of the objects."""

import math

import numpy as np

from softeval.arrays import Floats, column_sums, row_sums
from softeval.compute.assignment import best_matching
from softeval.partitions.base import CredalPartition
from softeval.results import Bounds
from softeval.statistics.pair import AlignedPair

# A maximum over clusters has a bias of c/√n. Halving n shifts it by √2 - 1 times that.
_BIAS_PER_SHIFT = 1 / (math.sqrt(2) - 1)
# The next two were set by simulation; benchmarks/bench_coverage.py has the cases.
# With few objects to a cluster the bias is near its ceiling, and halving hardly shifts it.
_MORE_PER_CLUSTER_SHARE = 15
# A shift is itself uncertain, by about this share of it.
_SHIFT_ERROR = 0.5
_ROUNDING = 1e-9


def margins(
    candidates: tuple[CredalPartition, CredalPartition],
    weights: Floats | None,
    wholes: Floats,
    halves: Floats,
    widest: float,
    confidence: float,
) -> Bounds:
    """The reach below and above the gap. ``halves`` has the two halves of each split in turn."""
    from scipy.special import stdtrit

    n, n_splits = candidates[0].n_objects, len(halves) // 2
    error = np.subtract(*halves.T).std() * math.sqrt((n // 2) / (n - n // 2))
    # The error is a sum of squares, in which an object counts by the square of its weight.
    size, of_squares = (effective_size(n, None if weights is None else weights**p) for p in (1, 2))
    freedom = 1 / (1 / n_splits + 1 / max(of_squares - 1, 1))
    margin = stdtrit(freedom, (1 + confidence) / 2) * error
    shifts, apart = halves.mean(axis=0) - wholes, _largest_disagreement(*candidates)
    margin += _SHIFT_ERROR * apart * np.abs(shifts).sum()
    # No resample shows the objects that were not drawn. So large a share of the population can
    # go unseen, and the candidates may disagree there as much as they do anywhere.
    unseen = 1 - (1 - confidence) ** (1 / size)
    scale = widest if math.isfinite(widest) else np.abs(wholes).max() or 1.0
    margin = max(margin, unseen * apart * scale)
    shares = (
        np.array([np.count_nonzero(column_sums(c.memberships_view)) for c in candidates]) / size
    )
    slow = _BIAS_PER_SHIFT * shifts
    slower = slow + _MORE_PER_CLUSTER_SHARE * np.minimum(shares, 1) * shifts
    biases = 0.0, slow[0] - slow[1], slower[0] - slower[1]
    return Bounds(float(margin + max(biases)), float(margin - min(biases)))


def effective_size(n_objects: int, weights: Floats | None) -> float:
    """How many objects of equal weight give a mean that is as precise (Kish's formula)."""
    return n_objects if weights is None else float(weights.sum() ** 2 / (weights**2).sum())


def _largest_disagreement(first: CredalPartition, second: CredalPartition) -> float:
    """The most membership that any one object must move, once the clusters are matched."""
    one, other = first.memberships_view, second.memberships_view
    # The greatest overlap pairs each cluster of a relabelled copy with its original.
    rows, columns = best_matching(AlignedPair(first, second).table)
    moved = 1 - row_sums(one[:, rows].minimum(other[:, columns])).min()
    return float(moved) if moved > _ROUNDING else 0.0
