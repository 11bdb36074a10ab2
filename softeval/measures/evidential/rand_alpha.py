"""Rand_alpha: transport between the four-state masses of each pair, in closed form."""

from softeval.compute.pairs.layout import Task
from softeval.errors import check_number
from softeval.measures.door.registration import register_measure
from softeval.measures.evidential.pair_distance import sampler, similarity
from softeval.measures.pairs.estimating import Sampler
from softeval.measures.samplers import from_pairs
from softeval.statistics.pair import AlignedPair


def _terms(pair: AlignedPair, alpha: float) -> Sampler | None:
    return sampler(pair, Task.ALPHA, check_number("alpha", alpha, 0, 1))


@register_measure(
    "rand_alpha",
    bounds=(0, 1),
    greater_is_better=True,
    view="masses",
    properties={"symmetric", "reflexive", "triangle", "extends_rand"},
    cost="n²f; against labels, nf²",
    family="evidential",
    takes_pair=True,
    sampler=from_pairs(_terms),
)
def rand_alpha(pair: AlignedPair, *, alpha: float = 0.5) -> float:
    """Rand index for masses, in which ambiguity against a definite answer costs alpha.

    Each pair of objects has masses on "outlier", "same", "different" and "either". The index is
    1 less the mean cost of moving the reference's masses to the candidate's, where "either" is
    ``alpha`` away from "same" and "different", and all else is 1 apart. With ``alpha=0`` it
    measures consistency, and with ``alpha=1`` similarity. The mean is over the pairs of distinct
    objects, which gives the Rand index on hard partitions; the authors' code takes all n² pairs.

    >>> ignorant = [[1, 1], [1, 1], [1, 1]]
    >>> rand_alpha([0, 0, 1], ignorant, alpha=0), rand_alpha([0, 0, 1], ignorant, alpha=0.25)
    (1.0, 0.75)
    """
    return similarity(pair, Task.ALPHA, check_number("alpha", alpha, 0, 1))
