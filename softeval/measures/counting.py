"""Counting helpers that several families share."""

from softeval.arrays import Sparse, dot, joint_codes, row_squares
from softeval.compute.assignment import best_matching
from softeval.results import clip_unit
from softeval.statistics.contingency import (
    MAX_TABLE_ENTRIES,
    check_table_size,
    contingency,
    sums_of_smaller,
)
from softeval.statistics.layout import in_use
from softeval.statistics.pair_sums import equal_pairs, pairs_among

__all__ = [
    "MAX_TABLE_ENTRIES",
    "best_matching",
    "check_table_size",
    "clip_unit",
    "equal_pairs",
    "in_use",
    "joint_codes",
    "pairs_among",
    "products_over_pairs",
    "sums_of_smaller",
]


def products_over_pairs(first: Sparse, second: Sparse) -> float:
    """The sum over pairs of the dot product of their rows in one matrix times that in the other."""
    table = contingency(first, second).data
    return (dot(table, table) - dot(row_squares(first), row_squares(second))) / 2
