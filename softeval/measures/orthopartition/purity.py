"""Soft purity."""

from softeval.measures.counting import clip_unit, soft_table
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition


@register_measure(
    "soft_purity",
    bounds=(0, 1),
    greater_is_better=True,
    view="memberships",
    properties={"extends_purity"},
    cost="nk²",
    family="rough and three-way",
)
def soft_purity(reference: CredalPartition, candidate: CredalPartition) -> float:
    """Soft purity: the share of the objects that are in their cluster's main class.

    With memberships P and Q, it is the sum of the column maxima of ``P.T @ Q``, over n. Swap the
    arguments for inverse purity.

    >>> soft_purity([0, 0, 1, 1], [[1, 0], [1, 1], [0, 1], [0, 1]])
    0.875
    """
    table = soft_table(reference, candidate)
    return clip_unit(table.max(axis=0).sum() / reference.n_objects)
