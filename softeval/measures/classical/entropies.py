"""Shannon's entropies of a table.

Nearly constant memberships have tiny entropies, and scores divide by them. So the code never finds
a small quantity as the difference of two large ones.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from softeval.arrays import (
    Sparse,
    column_sums,
    compress,
    dot,
    row_argmax,
    row_lengths,
    row_sums,
    with_data,
)
from softeval.results import clip_unit

AVERAGES: dict[str, Callable[[float, float], float]] = {
    "arithmetic": lambda one, other: (one + other) / 2,
    "geometric": lambda one, other: math.sqrt(one) * math.sqrt(other),
    "max": max,
    "min": min,
}


class Entropies:
    """In nats, times the table's total."""

    def __init__(self, table: Sparse) -> None:
        self._table = table
        self.of_rows = _within_rows(compress(row_sums(table)[None]))
        self.of_columns = _within_rows(compress(column_sums(table)[None]))

    @cached_property
    def given_rows(self) -> float:
        return _within_rows(self._table)

    @cached_property
    def given_columns(self) -> float:
        return _within_rows(self._table.T.tocsr())

    @property
    def information(self) -> float:
        """The mutual information, taken from the smaller entropy."""
        if self.of_rows < self.of_columns:
            return self.of_rows - self.given_columns
        return self.of_columns - self.given_rows

    def average(self, name: str) -> float:
        return AVERAGES[name](self.of_rows, self.of_columns)

    def normalized_information(self, average: str) -> float:
        """It is 1 if both entropies are 0, and 0 if only one is."""
        if self.average("min") <= 0:
            return float(self.average("max") <= 0)
        return clip_unit(self.information / self.average(average))


def _within_rows(table: Sparse) -> float:
    """The sum over the entries of entry * log(row sum / entry)."""
    table = with_data(table, table.data)
    table = table[np.flatnonzero(row_lengths(table))]
    largest = row_argmax(table)
    rest = table.data.copy()
    rest[largest] = 0
    logs = np.repeat(np.log(row_sums(table)), row_lengths(table)) - np.log(table.data)
    logs[largest] = np.log1p(row_sums(with_data(table, rest)) / table.data[largest])
    return dot(table.data, logs)
