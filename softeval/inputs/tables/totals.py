"""A last row that says it is a total, and is one, is no object."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import parse_column
from softeval.inputs.tables.columns import Column, columns_of, table_of
from softeval.partitions.checks.names import is_missing

if TYPE_CHECKING:
    import pandas as pd

_TOTALS = frozenset(["total", "totals", "sum", "grandtotal"])


def without_totals(table: pd.DataFrame) -> pd.DataFrame:
    """The table itself, or what it would have been without such a row."""
    if len(table) < 4:
        return table
    last = [*table.index[-1:], *table.iloc[-1:].to_numpy(dtype=object)[0]]
    if not any(isinstance(cell, str) and headers.squeezed(cell) in _TOTALS for cell in last):
        return table
    columns = columns_of(table)
    if not any(map(_ends_in_its_sum, columns)):
        return table
    rest = table_of([_without_last(column.values) for column in columns], list(table.columns))
    return rest.set_axis(table.index[:-1])


def _ends_in_its_sum(column: Column) -> bool:
    numbers = column.numbers
    if numbers is None or numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all():
        return False
    with np.errstate(over="ignore"):
        return bool(
            numbers[-1] > 1 and np.isclose(numbers[:-1].sum(dtype=float), numbers[-1], 1e-3)
        )


def _without_last(values: Any) -> Any:
    """The word Total, or a gap below them, may have kept a column's numbers as text or floats."""
    if values.dtype.kind != "O":
        return values[:-1]
    numbers = parse_column(["" if is_missing(value) else str(value) for value in values[:-1]])
    return values[:-1] if numbers.dtype.kind == "O" else numbers
