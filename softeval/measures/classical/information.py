"""Shannon's mutual information: normalised, adjusted for chance, and as a distance."""

import math

import numpy as np

from softeval.arrays import Floats, blocks, column_sums, dot, ranges, row_sums
from softeval.errors import check_choice
from softeval.measures.classical.entropies import AVERAGES, Entropies
from softeval.measures.classical.table import used_table
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition

_BLOCK_ENTRIES = 1_000_000
# The counts of a cell that are left out have a probability below 2 exp(-_TAIL).
_TAIL = 50


@register_measure(
    "nmi",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric"},
    cost="nk²",
    family="classical",
)
def nmi(
    reference: CredalPartition, candidate: CredalPartition, *, average: str = "arithmetic"
) -> float:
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
    return Entropies(used_table(reference, candidate)).normalized_information(average)


@register_measure(
    "variation_of_information",
    bounds=(0, math.inf),
    greater_is_better=False,
    view="memberships",
    properties={"symmetric", "triangle"},
    cost="nk²",
    family="classical",
)
def variation_of_information(reference: CredalPartition, candidate: CredalPartition) -> float:
    """Variation of information: the two entropies less twice the mutual information, in nats.

    It reads the table ``P.T @ Q``, so a soft partition is not at distance 0 from itself.

    >>> variation_of_information([0, 0, 1, 1], [0, 0, 0, 0])
    0.693...
    """
    table = used_table(reference, candidate)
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
)
def ami(
    reference: CredalPartition, candidate: CredalPartition, *, average: str = "arithmetic"
) -> float:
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
    table = used_table(reference, candidate)
    if table.nnz == table.shape[0] == table.shape[1]:
        return 1.0
    if min(table.shape) == 1 or max(table.shape) == reference.n_objects:
        return 0.0
    # No shuffle changes the two entropies, so I - E depends on the cells alone.
    by_chance = _expected_log_counts(row_sums(table), column_sums(table))
    above_chance = dot(table.data, np.log(table.data)) - by_chance
    entropies = Entropies(table)
    unexplained = max(entropies.average(average) - entropies.information, 0)
    return above_chance / (above_chance + unexplained)


def _expected_log_counts(row_totals: Floats, column_totals: Floats) -> float:
    """The mean over shuffles of the sum of ``count * log(count)`` over the cells.

    A cell's count is hypergeometric. Cells with the same totals are alike, and n objects have at
    most sqrt(2n) different totals a side, however many clusters there are.
    """
    from scipy.special import gammaln, xlogy

    n = row_totals.sum()
    (rows, n_rows), (columns, n_columns) = (
        np.unique(totals, return_counts=True) for totals in (row_totals, column_totals)
    )
    all_a, all_b = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
    n_cells, means = np.outer(n_rows, n_columns).ravel().astype(np.float64), all_a * all_b / n
    reach = np.sqrt(2 * _TAIL * means) + _TAIL  # by Bernstein's inequality
    lows = np.maximum(np.maximum(all_a + all_b - n, 0), means - reach).astype(np.int64)
    highs = np.minimum(np.minimum(all_a, all_b), means + reach).astype(np.int64)
    lengths, total = highs - lows + 1, 0.0
    for cells in blocks(lengths, _BLOCK_ENTRIES):
        counts, starts = ranges(lows[cells], lengths[cells]), np.cumsum(lengths[cells])
        starts -= lengths[cells]
        a, b = (np.repeat(totals[cells], lengths[cells]) for totals in (all_a, all_b))
        logs = -sum(gammaln(cell + 1) for cell in (counts, a - counts, b - counts))
        logs -= gammaln(n - a - b + counts + 1)
        odds = np.exp(logs - np.repeat(np.maximum.reduceat(logs, starts), lengths[cells]))
        sums = np.add.reduceat(odds * xlogy(counts, counts), starts)
        total += dot(n_cells[cells], sums / np.add.reduceat(odds, starts))
    return total
