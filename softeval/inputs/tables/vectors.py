"""Columns with a vector in each cell, as Spark, Polars and Arrow keep memberships."""

from typing import Any

import numpy as np

from softeval.inputs.drafts import Choices
from softeval.inputs.tables.columns import Table, table_of
from softeval.partitions.checks.names import is_missing
from softeval.partitions.ids import name_key


def with_spread_vectors(table: Table, choices: Choices) -> tuple[Table, Choices]:
    """The column p becomes p_0, p_1 and so on, and ``name=p`` or ``columns=p`` picks those."""
    # No category is a vector, and a look at the first would unpack them all.
    dtypes = enumerate(table.dtypes)
    may_hold = [place for place, dtype in dtypes if dtype.kind == "O" and dtype.name != "category"]
    matrices = {place: _matrix(table.iloc[:, place].array) for place in may_hold}
    if all(matrix is None for matrix in matrices.values()):
        return table, choices
    names, columns = [], []
    for place, (name, column) in enumerate(table.items()):
        if (matrix := matrices.get(place)) is None:
            names.append(name)
            columns.append(column.array)
            continue
        spread = [f"{name}_{number}" for number in range(matrix.shape[1])]
        names += spread
        columns += list(matrix.T)
        if name_key(name) in (name_key(choices.name), name_key(choices.columns)):
            choices = choices._replace(name=None, columns=spread)
    return table_of(columns, names).set_axis(table.index), choices


def _matrix(cells: Any) -> Any:
    """The vectors as rows, with NaN for a missing one; None if the cells are anything else."""
    filled = (cell for cell in cells if _is_vector(cell) or not is_missing(cell))
    first: Any = next(filled, None)
    if not (_is_vector(first) and all(_is_vector(cell) for cell in filled)):
        return None
    rows = [cell if _is_vector(cell) else [np.nan] * len(first) for cell in cells]
    try:
        matrix = np.array(rows)
    except ValueError:  # their lengths differ
        return None
    return matrix if matrix.ndim == 2 and matrix.size and matrix.dtype.kind in "biuf" else None


def _is_vector(cell: Any) -> bool:
    return isinstance(cell, list | np.ndarray)
