"""A last row that says it is a total, and is one, is no object."""

import numpy as np

from softeval.inputs.tables.cells import parsed_again
from softeval.inputs.tables.columns import Column, Table, columns_of, table_of
from softeval.inputs.tables.headers import squeezed

_TOTALS = frozenset(["total", "totals", "sum", "grandtotal"])


def without_totals(table: Table) -> Table:
    """The table itself, or what it would have been without such a row."""
    last = [*table.index[-1:], *table.iloc[-1:].to_numpy(dtype=object).ravel()]
    says_total = any(isinstance(cell, str) and squeezed(cell) in _TOTALS for cell in last)
    if len(table) < 4 or not says_total or not any(map(_ends_in_its_sum, columns_of(table))):
        return table
    # The word Total, or a gap in its row, may have kept a column's numbers as text.
    rest = [column.values[:-1] for column in columns_of(table)]
    parsed = [parsed_again(values) if values.dtype.kind == "O" else values for values in rest]
    rest = [old if new.dtype.kind == "O" else new for old, new in zip(rest, parsed, strict=True)]
    return table_of(rest, list(table.columns)).set_axis(table.index[:-1])


def _ends_in_its_sum(column: Column) -> bool:
    numbers = column.numbers
    if column.is_words or numbers.dtype.kind not in "iuf" or not 1 < numbers[-1] < np.inf:
        return False
    with np.errstate(all="ignore"):
        return bool(np.isclose(numbers[:-1].sum(dtype=float), numbers[-1], 1e-3))
