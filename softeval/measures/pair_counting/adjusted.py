"""The adjusted HRHS index: 1 less the mean |u - v| over its expectation D."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, dot
from softeval.errors import SolverError
from softeval.measures.pair_counting.mean_gap import mean_gap
from softeval.measures.pairs.distances import each_block_of_distances
from softeval.measures.pairs.merging import Merged, merged
from softeval.statistics.pair import AlignedPair
from softeval.statistics.pair_sums import pairs_among

# With a smaller expectation, the two partitions are constant and equal but for rounding.
NO_VARIATION = 1e-14
MOST_SORTED_PAIRS = 2_000_000
TOLERANCE = 5e-10
_MOST_PASSES = 8


def adjusted_hrhs(pair: AlignedPair, metric: Any) -> float:
    # The expectation multiplies the weights of two pairs, which could underflow.
    groups = pair.statistic(merged).in_shares_of(pair.n_pairs)
    is_few = pairs_among(len(groups.weights)) <= MOST_SORTED_PAIRS
    return _by_sorting(groups, metric) if is_few else _by_binning(groups, metric)


def adjusted(observed: float, expected: float) -> float:
    return 1.0 if expected < NO_VARIATION else float(max(1 - observed / expected, -1))


def _by_sorting(groups: Merged, metric: Any) -> float:
    parts: list[Floats] = []
    each_block_of_distances(groups, metric, lambda *a: np.array(a), parts.append)
    first, second, weights = np.concatenate(parts, axis=1)
    observed = dot(np.abs(first - second), weights) / weights.sum()
    return adjusted(observed, mean_gap((first, weights), (second, weights)))


def _by_binning(groups: Merged, metric: Any) -> float:
    """Each pass over the pairs splits the bins that leave the most doubt. One is usually enough."""
    from softeval.measures.pair_counting.histograms import Histograms

    histograms = Histograms()
    gaps: list[float] = []

    def prepare(first: Floats, second: Floats, weights: Floats) -> tuple[float, Any]:
        return dot(np.abs(first - second), weights), histograms.placed(first, second, weights)

    def take(block: tuple[float, Any]) -> None:
        gaps.append(block[0])
        histograms.add(block[1])

    for _ in range(_MOST_PASSES):
        gaps.clear()
        each_block_of_distances(groups, metric, prepare, take)
        least, most = histograms.bounds_on_mean_gap()
        observed = float(np.sum(gaps)) / histograms.total_weight
        low, high = adjusted(observed, least), adjusted(observed, most)
        if abs(high - low) <= 2 * TOLERANCE:
            return (low + high) / 2
        histograms.split_doubtful(TOLERANCE * least / 4)
    raise SolverError(
        f"the adjusted index could not be found to within {2 * TOLERANCE:g} in {_MOST_PASSES} "
        f"passes over the pairs; it lies between {low:.12f} and {high:.12f}"
    )
