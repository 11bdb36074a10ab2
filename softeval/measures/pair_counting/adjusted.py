"""The adjusted HRHS index: 1 less the mean |u - v| over its expectation D."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, dot
from softeval.errors import SolverError
from softeval.measures.counting import pairs_among
from softeval.measures.pair_counting.against_labels import sums_against_labels
from softeval.measures.pair_counting.hrhs import is_against_labels
from softeval.measures.pair_counting.mean_gap import mean_gap
from softeval.measures.pairs.distances import each_block_of_distances
from softeval.measures.pairs.merging import merged
from softeval.measures.sharing import sharing
from softeval.partitions.base import CredalPartition

# With a smaller expectation, the two partitions are constant and equal but for rounding.
NO_VARIATION = 1e-14
MOST_SORTED_PAIRS = 2_000_000
TOLERANCE = 5e-10
_MOST_PASSES = 8


def adjusted_hrhs(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> float:
    n_pairs = pairs_among(reference.n_objects)
    if is_against_labels(reference, candidate, metric):
        sums = sums_against_labels(reference, candidate)
        chance = sums.pairs_within * sums.apart + (n_pairs - sums.pairs_within) * sums.together
        return adjusted(sums.disagreement / n_pairs, chance / n_pairs**2)
    with sharing():
        if pairs_among(len(merged(reference, candidate)[2])) <= MOST_SORTED_PAIRS:
            return _by_sorting(reference, candidate, metric)
        return _by_binning(reference, candidate, metric)


def adjusted(observed: float, expected: float) -> float:
    return 1.0 if expected < NO_VARIATION else float(max(1 - observed / expected, -1))


def _by_sorting(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> float:
    parts: list[Floats] = []
    each_block_of_distances(reference, candidate, metric, lambda *a: np.array(a), parts.append)
    first, second, weights = np.concatenate(parts, axis=1)
    observed = dot(np.abs(first - second), weights) / weights.sum()
    return adjusted(observed, mean_gap((first, weights), (second, weights)))


def _by_binning(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> float:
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
        each_block_of_distances(reference, candidate, metric, prepare, take)
        observed = float(np.sum(gaps)) / pairs_among(reference.n_objects)
        least, most = histograms.bounds_on_mean_gap()
        low, high = adjusted(observed, least), adjusted(observed, most)
        if abs(high - low) <= 2 * TOLERANCE:
            return (low + high) / 2
        histograms.split_doubtful(TOLERANCE * least / 4)
    raise SolverError(
        f"the adjusted index could not be found to within {2 * TOLERANCE:g} in {_MOST_PASSES} "
        f"passes over the pairs; it lies between {low:.12f} and {high:.12f}"
    )
