"""Classical similarities of hard partitions, from scikit-learn, that a measure may extend."""

from functools import lru_cache

import numpy as np

from softeval.arrays import Ints
from softeval.partitions.base import HardPartition


@lru_cache(maxsize=1)
def classical_samples(seed: int) -> list[tuple[HardPartition, HardPartition, dict[str, float]]]:
    """Twenty pairs of hard partitions, each with its similarities."""
    rng, samples = np.random.default_rng(seed), []
    for _ in range(20):
        # Three fixed objects make each side join a pair and split a pair.
        first, second = (
            rng.permutation([0, 0, 1, *rng.integers(k, size=12)])
            for k in rng.integers(2, 6, size=2)
        )
        known = classical_similarities(first, second)
        samples.append((HardPartition(first), HardPartition(second), known))
    return samples


def classical_similarities(reference: Ints, candidate: Ints) -> dict[str, float]:
    """Each claim's value. Both labellings must join some pair and split some pair."""
    from scipy.optimize import linear_sum_assignment
    from sklearn import metrics

    (neither, second), (first, both) = metrics.pair_confusion_matrix(reference, candidate)
    table = metrics.cluster.contingency_matrix(reference, candidate)
    values = {
        "extends_rand": metrics.rand_score(reference, candidate),
        "extends_adjusted_rand": metrics.adjusted_rand_score(reference, candidate),
        "extends_jaccard": both / (both + first + second),
        "extends_dice": 2 * both / (2 * both + first + second),
        "extends_fowlkes_mallows": metrics.fowlkes_mallows_score(reference, candidate),
        "extends_hubert_gamma": (both * neither - first * second)
        / ((both + first) * (both + second) * (neither + first) * (neither + second)) ** 0.5,
        "extends_purity": table.max(axis=0).sum() / len(reference),
        "extends_nmi": metrics.normalized_mutual_info_score(
            reference, candidate, average_method="min"
        ),
        "extends_logical_nmi": neither / (neither + min(first, second)),
        "extends_partition_distance": (
            table[linear_sum_assignment(table, maximize=True)].sum() / len(reference)
        ),
    }
    return {claim: float(value) for claim, value in values.items()}
