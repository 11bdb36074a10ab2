"""A data set as one table, and which of its columns are features."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError, shown, some, warn
from softeval.inputs.drafts import Choices
from softeval.inputs.objects.containers import Unreadable, locate
from softeval.inputs.objects.frames import as_table, dict_as_table
from softeval.inputs.tables.cells import parsed_again
from softeval.inputs.tables.columns import Column, Table, columns_of, is_table, table_of
from softeval.inputs.tables.headers import may_name_ids
from softeval.inputs.tables.id_columns import split_ids
from softeval.inputs.tables.totals import without_totals
from softeval.partitions.base import dense
from softeval.partitions.checks.matrices import as_array


def dataset_table(data: Any, name: Any = None, label: Any = None) -> Table:
    """The table in what a file holds. ``name`` picks a variable, and ``label`` may be another."""
    if isinstance(data, Mapping):
        table = dict_as_table(data, list(data.values()), Choices()) if data else None
        data = _among_variables(data, name, label) if table is None else table
    if isinstance(data, Unreadable):
        raise InputError(data.reason)
    if (table := as_table(data, Choices())) is None:
        matrix = dense(data) if sparse.issparse(data) else as_array(data, "the data set")
        if matrix.ndim != 2:
            raise InputError(f"expected a row for each object, not the shape {matrix.shape}")
        table = table_of(list(matrix.T))
    if len(twice := table.columns[table.columns.duplicated()]):
        raise InputError(f"several columns are named {some(twice)}; make the names distinct")
    table = without_totals(table)
    columns = [_without_question_marks(column) for column in columns_of(table)]
    return table_of(columns, list(table.columns)).set_axis(table.index)


def _among_variables(parts: Mapping[Any, Any], name: Any, label: Any) -> Any:
    """The named variable, or else X or the only matrix, with the labels as one more column."""
    matrices = [key for key, part in parts.items() if getattr(part, "ndim", 0) == 2]
    if name is None and len(matrices) != 1 and "X" not in matrices:
        raise InputError(f"any of {some(parts, 12)} could hold the features; name it with part")
    table = dataset_table(_part(parts, name or ("X" if "X" in matrices else matrices[0])))
    if not isinstance(label, str) or label in table.columns:
        return table
    labels = np.ravel(_part(parts, label))
    if len(labels) != len(table):
        raise InputError(f"{shown(label)} has {len(labels)} labels for {len(table)} rows")
    return table.assign(**{label: labels})


def _part(parts: Any, name: Any) -> Any:
    key, rest = locate(dict(parts.items()) if is_table(parts) else parts, name)
    return parts[key] if rest is None else _part(parts[key], rest)


def _without_question_marks(column: Column) -> Any:
    """The tables of the UCI repository mark a missing value so."""
    values = np.asarray(column.values, dtype=object) if column.values.dtype.kind == "O" else ()
    has_marks = any(isinstance(value, str) and value == "?" for value in values)
    return parsed_again(values, gap="?") if has_marks else values if len(values) else column.values


def split_features(
    table: Table, ids: Any = None, keeps_words: bool = False
) -> tuple[Hashable | None, list[Hashable]]:
    """The names of the column of ids, as `read` would find it, and of the features."""
    columns = columns_of(table)
    if ids is False or (len(columns) < 2 and not any(c.role == "ids" for c in columns)):
        id_column, features = None, columns
    else:
        choices = Choices(id_column=columns[0].name if len(columns) == 1 else ids)
        id_column, features = split_ids(columns, choices, are_features=True)
    if keeps_words and id_column is not None and not _is_named_as_ids(id_column) and ids is None:
        id_column, features = None, [c for c in columns if c in features or c is id_column]
    for column in features if ids is not False else ():
        is_numbers = len(table) >= 10 and column.values.dtype.kind in "if"
        counts_rows = is_numbers and (np.diff(np.sort(column.values)) == 1).all()
        if counts_rows or (_is_named_as_ids(column) and not column.is_fractional):
            sign = "counts the rows" if counts_rows else "is named like ids"
            warn(f"the feature {shown(column.name)} {sign}; if it is an id, list it in drop")
    return id_column and id_column.name, [column.name for column in features]


def _is_named_as_ids(column: Column) -> bool:
    return column.role in ("ids", "row names") or may_name_ids(column.name)
