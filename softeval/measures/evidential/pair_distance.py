"""The mean over pairs of a distance between the two partitions' four-state masses."""

from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.measures.counting import clip_unit, pairs_among, products_over_pairs
from softeval.measures.evidential.products import inlier_column, ones_column, weighted_states
from softeval.measures.evidential.states import PairStates
from softeval.measures.pairs.estimating import Sampler, share_of_pairs
from softeval.measures.pairs.merging import merged
from softeval.partitions.base import CredalPartition

# "outlier", "same", "different" and "either", each as its masses on all but "different".
_PURE_STATES = np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]])


def similarity(
    reference: CredalPartition, candidate: CredalPartition, task: Task, alpha: float = 0.0
) -> float:
    """1 less the mean distance."""
    if _is_bilinear(reference, candidate, task):
        hard, other = (reference, candidate) if reference.is_hard else (candidate, reference)
        table = _state_table(PairStates(hard), PairStates(other))
        pure = _PURE_STATES.T
        total = (table * _distance(task, pure[:, :3, None], pure[:, None, :], alpha)).sum()
    else:
        first, second, weights = merged(reference, candidate)
        total = sum_over_pairs(task, PairStates(first), PairStates(second), weights, alpha)[0]
    return clip_unit(1 - total / pairs_among(reference.n_objects))


def sampler(
    reference: CredalPartition, candidate: CredalPartition, task: Task, alpha: float = 0.0
) -> Sampler | None:
    """How to estimate the `similarity`, unless it has a closed form."""
    one, other = PairStates(reference), PairStates(candidate)
    if _is_bilinear(reference, candidate, task) and not (one.visits_pairs or other.visits_pairs):
        return None
    return share_of_pairs(
        lambda x, y: 1 - _distance(task, one.states(x, y), other.states(x, y), alpha)
    )


def _is_bilinear(reference: CredalPartition, candidate: CredalPartition, task: Task) -> bool:
    """From a pure state the distance is linear; Jousselme's only if the other is pure too."""
    are_certain = reference.is_certain and candidate.is_certain
    return (reference.is_hard or candidate.is_hard) and (task != Task.JOUSSELME or are_certain)


def _distance(task: Task, first: Any, second: Any, alpha: float) -> Any:
    from softeval.compute.pairs import terms

    if task == Task.ALPHA:
        return terms.alpha_cost(first, second, alpha)
    return (terms.jousselme if task == Task.JOUSSELME else terms.belief)(first, second)


def _state_table(hard: PairStates, other: PairStates) -> Floats:
    """The pairs by state: the hard side's, which is never "either", and the other's."""
    ones = ones_column(hard)
    weightings = ones, inlier_column(hard), hard.singles
    every, inliers, same = (
        np.append(products_over_pairs(weights, ones) - states.sum(), states)
        for weights, states in zip(weightings, weighted_states(other, *weightings), strict=True)
    )
    return np.array([every - inliers, same, inliers - same])
