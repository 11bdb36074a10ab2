"""The mean over pairs of a distance between the two partitions' four-state masses."""

from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.compute.pairs.layout import Task
from softeval.compute.pairs.loop import sum_over_pairs
from softeval.measures.evidential.products import inlier_column, ones_column, state_sums
from softeval.measures.evidential.states import PairStates
from softeval.measures.pairs.estimating import Sampler, share_of_pairs
from softeval.measures.pairs.merging import merged
from softeval.measures.pairs.products import PairProducts
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair

# "outlier", "same", "different" and "either", each as its masses on all but "different".
_PURE_STATES = np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]])


def similarity(pair: AlignedPair, task: Task, alpha: float = 0.0) -> float:
    """1 less the mean distance."""
    reference, candidate = pair.reference, pair.candidate
    if _is_bilinear(pair, task):
        hard, other = (reference, candidate) if reference.is_hard else (candidate, reference)
        table = _state_table(PairStates(hard), PairStates(other), PairProducts(pair))
        pure = _PURE_STATES.T
        total = (table * _distance(task, pure[:, :3, None], pure[:, None, :], alpha)).sum()
    else:
        (first, second), weights, own_pairs = pair.statistic(merged)
        sides = PairStates(first), PairStates(second)
        total = sum_over_pairs(task, *sides, weights, own_pairs, alpha)[0]
    return clip_unit(1 - total / pair.n_pairs)


def sampler(pair: AlignedPair, task: Task, alpha: float = 0.0) -> Sampler | None:
    """How to estimate the `similarity`, unless it has a closed form."""
    one, other = PairStates(pair.reference), PairStates(pair.candidate)
    if _is_bilinear(pair, task) and not (one.visits_pairs or other.visits_pairs):
        return None
    return share_of_pairs(
        lambda x, y: 1 - _distance(task, one.states(x, y), other.states(x, y), alpha)
    )


def _is_bilinear(pair: AlignedPair, task: Task) -> bool:
    """Whether the sum follows from the table of the two sides' states.

    A hard side puts each pair wholly in one state, and the distance from there is linear in the
    other side's masses. Jousselme's is not, so it needs one state on both sides.
    """
    reference, candidate = pair.reference, pair.candidate
    are_certain = reference.is_certain and candidate.is_certain
    return (reference.is_hard or candidate.is_hard) and (task != Task.JOUSSELME or are_certain)


def _distance(task: Task, first: Any, second: Any, alpha: float) -> Any:
    from softeval.compute.pairs import terms

    if task == Task.ALPHA:
        return terms.alpha_cost(first, second, alpha)
    return (terms.jousselme if task == Task.JOUSSELME else terms.belief)(first, second)


def _state_table(hard: PairStates, other: PairStates, pairs: PairProducts) -> Floats:
    """The pairs by state: the hard side's, which is never "either", and the other's."""
    ones = ones_column(hard)
    factors = ones, inlier_column(hard), hard.singles
    every, inliers, same = (
        np.append(pairs.sum(factor, ones) - states.sum(), states)
        for factor, states in zip(factors, state_sums(other, pairs, *factors), strict=True)
    )
    return np.array([every - inliers, same, inliers - same])
