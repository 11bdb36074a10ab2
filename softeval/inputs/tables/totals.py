"""A last row that says it is a total, and is one, is no object."""

from typing import Any

import numpy as np

from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import parsed_again
from softeval.inputs.tables.columns import Column, Table, columns_of, table_of

_TOTALS = frozenset(["total", "totals", "sum", "grandtotal"])


def without_totals(table: Table) -> Table:
    """The table itself, or what it would have been without such a row."""
    if len(table) < 4:
        return table
    last = [*table.index[-1:], *table.iloc[-1:].to_numpy(dtype=object)[0]]
    if not any(isinstance(cell, str) and headers.squeezed(cell) in _TOTALS for cell in last):
        return table
    columns = columns_of(table)
    if not any(map(_ends_in_its_sum, columns)):
        return table
    rest = [_as_numbers_if_all_are(column.values[:-1]) for column in columns]
    return table_of(rest, list(table.columns)).set_axis(table.index[:-1])


def _ends_in_its_sum(column: Column) -> bool:
    numbers = column.numbers
    if numbers is None or numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all():
        return False
    with np.errstate(over="ignore"):
        return bool(
            numbers[-1] > 1 and np.isclose(numbers[:-1].sum(dtype=float), numbers[-1], 1e-3)
        )


def _as_numbers_if_all_are(values: Any) -> Any:
    """The word Total, or a gap below them, may have kept a column's numbers as text."""
    numbers = parsed_again(values) if values.dtype.kind == "O" else values
    return values if numbers.dtype.kind == "O" else numbers
