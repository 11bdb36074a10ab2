"""Shannon's mutual information: normalised, adjusted for chance, and as a distance."""

import math

import numpy as np

from softeval.arrays import column_sums, dot, row_sums
from softeval.errors import check_choice
from softeval.measures.classical.entropies import AVERAGES, Entropies
from softeval.measures.classical.shuffles import expected_logs
from softeval.measures.door.registration import register_measure
from softeval.statistics.pair import AlignedPair
from softeval.statistics.weights import check_whole


@register_measure(
    "nmi",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric"},
    cost="nk²",
    family="classical",
    takes_pair=True,
)
def nmi(pair: AlignedPair, *, average: str = "arithmetic") -> float:
    """Normalised mutual information (NMI), with Shannon's entropy as in scikit-learn.

    It is the mutual information of the table ``P.T @ Q``, over an average of the two entropies.
    One cluster scores 1 against one cluster, and 0 against anything else. A soft partition scores
    below 1 against itself; for overlapping clusters use `overlapping_nmi`.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    average
        "arithmetic", "geometric", "max" or "min".

    Examples
    --------
    >>> nmi([0, 0, 1, 1], [0, 0, 1, 2]), nmi([0, 0, 1, 1], [0, 0, 1, 2], average="min")
    (0.8, 1.0)
    """
    check_choice("average", average, AVERAGES)
    return Entropies(pair.table).normalized_information(average)


@register_measure(
    "variation_of_information",
    bounds=(0, math.inf),
    greater_is_better=False,
    view="memberships",
    properties={"symmetric", "triangle"},
    cost="nk²",
    family="classical",
    takes_pair=True,
)
def variation_of_information(pair: AlignedPair) -> float:
    """Variation of information: the two entropies less twice the mutual information, in nats.

    It reads the table ``P.T @ Q``, so a soft partition is not at distance 0 from itself.

    >>> variation_of_information([0, 0, 1, 1], [0, 0, 0, 0])
    0.693...
    """
    table = pair.table
    entropies = Entropies(table)
    return float((entropies.given_rows + entropies.given_columns) / table.sum())


@register_measure(
    "ami",
    bounds=(-math.inf, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "reflexive"},
    cost="nk",
    family="classical",
    region="hardened",
    takes_pair=True,
)
def ami(pair: AlignedPair, *, average: str = "arithmetic") -> float:
    """Adjusted mutual information (AMI), which is 0 by chance.

    It is ``(I - E) / (average of the entropies - E)``, where E is the mean of the mutual
    information I over all shuffles of the objects. That needs whole counts, so ``region`` defaults
    to "hardened". Identical partitions score 1. Otherwise one cluster, or singletons, score 0,
    since no shuffle changes their information.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    average
        "arithmetic", "geometric", "max" or "min".

    Examples
    --------
    >>> round(ami([0, 0, 1, 1], [0, 1, 0, 1]), 6)
    -0.5
    """
    check_choice("average", average, AVERAGES)
    total, table = pair.summed(_whole_weight), pair.table
    classes, clusters = (sizes[sizes > 0] for sizes in (row_sums(table), column_sums(table)))
    counts = len(classes), len(clusters)
    if table.nnz == min(counts) == max(counts):
        return 1.0
    if min(counts) == 1 or max(counts) == total:
        return 0.0
    # No shuffle changes the two entropies, so I - E is also how far the sum of count * log(count)
    # lies above its own mean. The smaller of the two sums loses fewer digits.
    entropies, logs = Entropies(table), dot(table.data, np.log(table.data))
    about_means = entropies.information < logs
    above_chance = min(entropies.information, logs) - expected_logs(classes, clusters, about_means)
    unexplained = max(entropies.average(average) - entropies.information, 0)
    return above_chance / (above_chance + unexplained)


def _whole_weight(pair: AlignedPair) -> float:
    check_whole(pair.weights, "ami")
    return pair.total_weight
