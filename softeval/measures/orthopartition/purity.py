"""Soft purity."""

import numpy as np

from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.pair import AlignedPair


@register_measure(
    "soft_purity",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"extends_purity"},
    cost="nk²",
    family="rough and three-way",
    takes_pair=True,
)
def soft_purity(pair: AlignedPair) -> float:
    """Soft purity: the share of the objects that are in their cluster's main class.

    With memberships P and Q, it is the sum of the column maxima of ``P.T @ Q``, over n. Swap the
    arguments for inverse purity.

    >>> soft_purity([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]])
    0.875
    """
    table = pair.table
    largest = np.zeros(table.shape[1])
    np.maximum.at(largest, table.indices, table.data)
    return clip_unit(largest.sum() / pair.total_weight)
