"""Accuracy and the F-measure, which match classes with clusters."""

from softeval.arrays import column_sums, dot, entry_rows, row_maxima, row_sums, with_data
from softeval.compute.assignment import best_matching
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair


@register_measure(
    "accuracy",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"symmetric", "extends_partition_distance"},
    cost="nk², and a matching",
    family="classical",
    takes_pair=True,
)
def accuracy(pair: AlignedPair) -> float:
    """Clustering accuracy (ACC): the share that is right under the best one-to-one matching.

    With memberships P and Q, it is the greatest sum of ``P.T @ Q`` over the matchings of classes
    with clusters, over n. Three-way papers report it with ``region="lower"``.

    >>> rough = [[1, 0], [1, 1], [0, 1], [0, 1]]
    >>> accuracy([0, 0, 1, 1], rough), accuracy([0, 0, 1, 1], rough, region="lower")
    (0.875, 1.0)
    """
    table = pair.table
    return clip_unit(table[best_matching(table)].sum() / table.sum())


@register_measure(
    "f_measure",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    cost="nk²",
    family="classical",
    takes_pair=True,
)
def f_measure(pair: AlignedPair) -> float:
    """F-measure: each class's F1 score with its best cluster, weighted by the size of the class.

    With the table ``T = P.T @ Q``, its row sums a and its column sums b, it is
    ``Σ (a[i] / n) max 2 T[i, j] / (a[i] + b[j])``. It is not the F-measure of pairs, which is
    `dice_index`.

    >>> f_measure([0, 0, 1, 1], [0, 0, 0, 1])
    0.733...
    """
    table = pair.table
    classes, clusters = row_sums(table), column_sums(table)
    f1 = with_data(table, 2 * table.data / (classes[entry_rows(table)] + clusters[table.indices]))
    return clip_unit(dot(classes, row_maxima(f1)) / classes.sum())
