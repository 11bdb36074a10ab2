"""What the tables of all the rooms share."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from softeval.analysis.requests import Cells
from softeval.results import Estimate, value_of

if TYPE_CHECKING:
    import pandas as pd


def as_numbers(cells: Cells) -> dict[str, float]:
    """A row of a table, with two more columns for the bounds of an estimate."""
    numbers = {}
    for column, cell in cells.items():
        numbers[column] = value_of(cell)
        if isinstance(cell, Estimate):
            numbers[f"{column}_low"], numbers[f"{column}_high"] = cell.low, cell.high
    return numbers


def names_index(names: Sequence[Hashable]) -> pd.Index[Any]:
    """An index in which a tuple is one name."""
    import pandas as pd

    return pd.Index(list(names), tupleize_cols=False)
