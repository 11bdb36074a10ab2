"""Counting helpers that several families share."""

from softeval.arrays import joint_codes
from softeval.compute.assignment import best_matching
from softeval.results import clip_unit
from softeval.statistics.contingency import (
    MAX_TABLE_ENTRIES,
    check_table_size,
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
    "sums_of_smaller",
]
