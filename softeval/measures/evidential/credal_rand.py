"""The credal Rand indices and nonspecificity of Denœux, Li and Sriboonchitta."""

import math

import numpy as np

from softeval.arrays import Floats, dot, row_lengths
from softeval.compute.pairs.layout import Task
from softeval.errors import InputError, check_choice
from softeval.measures.door.registration import register_measure
from softeval.measures.evidential.pair_distance import sampler, similarity
from softeval.measures.evidential.products import inlier_column, ones_column, state_sums
from softeval.measures.evidential.states import PairStates
from softeval.measures.pairs.estimating import Sampler
from softeval.measures.pairs.products import PairProducts
from softeval.measures.samplers import from_pairs, in_closed_form
from softeval.partitions.base import CredalPartition
from softeval.results import clip_unit
from softeval.statistics.contingency import sizes_of_columns
from softeval.statistics.pair import AlignedPair

_TASKS = {"jousselme": Task.JOUSSELME, "belief": Task.BELIEF}
DISTANCES = (*_TASKS, "conflict")


def _terms(pair: AlignedPair, distance: str) -> Sampler | None:
    check_choice("distance", distance, DISTANCES)
    return sampler(pair, _TASKS[distance]) if distance in _TASKS else None


@register_measure(
    "credal_rand",
    bounds=(0, 1),
    greater_is_better=True,
    view="masses",
    properties={"symmetric", "reflexive", "triangle", "extends_rand"},
    cost="n²f",
    family="evidential",
    takes_pair=True,
    sampler=from_pairs(_terms),
)
def credal_rand(pair: AlignedPair, *, distance: str = "jousselme") -> float:
    """Credal Rand index: 1 less the mean distance between the masses of each pair.

    Each pair of objects has the masses e, s, d and w on "outlier", "same", "different" and
    "either". Let Δ be their difference between the two partitions.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    distance
        "jousselme", ``√(½(Δe² + Δs² + Δd² + Δw² + Δw(Δs + Δd)))``, and "belief",
        ``½(|Δe| + |Δs| + |Δd|)``, measure similarity. "conflict", ``e₁ + e₂ - e₁e₂ + s₁d₂ + d₁s₂``,
        measures consistency: total ignorance scores 1 against any partition without outliers.

    Examples
    --------
    >>> ignorant = [[1, 1], [1, 1], [1, 1]]
    >>> credal_rand([0, 0, 1], ignorant), credal_rand([0, 0, 1], ignorant, distance="conflict")
    (0.292..., 1.0)
    """
    check_choice("distance", distance, DISTANCES)
    if distance in _TASKS:
        return similarity(pair, _TASKS[distance])
    one, other = PairStates(pair.reference), PairStates(pair.candidate)
    pairs = PairProducts(pair)
    inliers = pairs.sum(inlier_column(one), inlier_column(other))
    opposed = state_sums(other, pairs, one.singles) + state_sums(one, pairs, other.singles)
    return clip_unit((inliers - opposed[0, 1]) / pair.n_pairs)


@register_measure(
    "nonspecificity",
    bounds=(0, 1),
    greater_is_better=False,
    view="masses",
    descriptive=True,
    n_partitions=1,
    cost="nf²; nested sets, n²k",
    family="evidential",
    sampler=in_closed_form,
)
def nonspecificity(
    partition: CredalPartition, *, level: str = "pairs", sample_weight: Floats | None = None
) -> float:
    """Nonspecificity: how much a partition leaves open, from 0 (nothing) to 1 (total ignorance).

    Parameters
    ----------
    partition
        Anything that `as_partition` takes.
    level
        "pairs": the mean mass of a pair on "outlier" and "either". "objects": the mean over
        objects of the sum of ``m(A) log|A| / log k``, with the empty set counted as size k.

    Examples
    --------
    >>> rough = [[1, 0], [1, 1], [0, 1], [0, 1]]
    >>> nonspecificity(rough), nonspecificity(rough, level="objects")
    (0.5, 0.25)
    """
    check_choice("level", level, ("pairs", "objects"))
    with_itself = AlignedPair(partition, partition, sample_weight)
    n, n_pairs = with_itself.total_weight, with_itself.n_pairs
    if level == "objects":
        sizes = row_lengths(partition.focal)
        shares = np.log(np.maximum(sizes, 1)) / math.log(max(partition.n_clusters, 2))
        masses = sizes_of_columns(partition.mass, sample_weight)
        return clip_unit(dot(masses, np.where(sizes == 0, 1, shares)) / n)
    if not n_pairs:
        raise InputError('there is only 1 object, and so no pair; use level="objects"')
    side = PairStates(partition)
    same, different, either = state_sums(side, PairProducts(with_itself), ones_column(side))[0]
    if not side.outlier.any():  # without a subtraction, so that no ambiguity gives exactly 0
        return clip_unit(either / n_pairs)
    return clip_unit(1 - (same + different) / n_pairs)
