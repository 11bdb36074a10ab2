"""A data set as one table, and which of its columns are features."""

import re
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Choices
from softeval.inputs.objects.containers import Unreadable, locate
from softeval.inputs.objects.frames import as_table, dict_as_table
from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables.cells import GAP_WORDS, parsed_again
from softeval.inputs.tables.columns import Column, Table, columns_of, is_table, names_of, table_of
from softeval.inputs.tables.headers import may_name_ids
from softeval.inputs.tables.id_columns import split_ids
from softeval.partitions.base import dense
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import index_ids

_AMOUNT = re.compile(r"[-+<>~$€£]*\s?\d[\d\s.,']*[%$€£]?")
_STARTS_AS_AMOUNT = re.compile(r"[-+<>~$€£]*\s?\d.*")


def dataset_table(
    data: Any, name: Any = None, label: Any = None, transpose: bool | None = None
) -> Table:
    """The table in what a file holds. ``name`` picks a variable, and ``label`` may be another."""
    if isinstance(data, Mapping):
        table = dict_as_table(data, list(data.values()), Choices()) if data else None
        if table is None:
            return _among_variables(data, name, label, transpose)
        data = table
    if isinstance(data, Unreadable):
        raise InputError(data.reason)
    if (table := as_table(data, Choices())) is None:
        matrix = dense(data) if sparse.issparse(data) else as_array(data, "the data set")
        if matrix.ndim != 2:
            raise InputError(f"expected a row for each object, not the shape {matrix.shape}")
        table = table_of(list(matrix if transpose else matrix.T))
    elif transpose:
        table = _transposed(table)
    if len(twice := table.columns[table.columns.duplicated()]):
        raise InputError(f"several columns are named {some(twice)}; make the names distinct")
    return table


def with_gaps(table: Table, label: Hashable | None) -> Table:
    """The table with a gap for each ? outside the column of classes, which has its own rules."""
    columns = [c.values if c.name == label else _without_gap_marks(c) for c in columns_of(table)]
    return table_of(columns, list(table.columns)).set_axis(table.index)


def _transposed(table: Table) -> Table:
    """The header names the objects, and a first column of words names the features."""
    first, names = Column(table.columns[0], table.iloc[:, 0]), index_ids(table)
    if first.is_words or first.role == "row names":
        table, names = table.iloc[:, 1:], first.values
    rows = [row if row.dtype.kind in "biuf" else parsed_again(row) for row in table.to_numpy()]
    turned = table_of(rows, None if names is None else list(names))
    return turned.set_axis(table.columns) if isinstance(table.columns[-1], str) else turned


def _among_variables(
    parts: Mapping[Any, Any], name: Any, label: Any, transpose: bool | None
) -> Table:
    """The named variable, or else X or the only matrix, with the labels as one more column."""
    matrices = [key for key, part in parts.items() if getattr(part, "ndim", 0) == 2]
    matrices = [key for key in matrices if key != label]
    if name is None and len(matrices) != 1 and "X" not in matrices:
        raise InputError(f"any of {some(parts, 12)} could hold the features; name it with part")
    features = _part(parts, name or ("X" if "X" in matrices else matrices[0]))
    if not isinstance(label, str) or isinstance(features, Mapping) or is_table(features):
        table = dataset_table(features, transpose=transpose)
        if not isinstance(label, str) or label in table.columns:
            return table
    try:
        labels = np.ravel(_part(parts, label))
    except InputError:
        raise InputError(f"label: there is no {shown(label)}; found {some(parts, 20)}") from None
    # MATLAB's users often keep the objects in columns, which the number of labels shows.
    if transpose is None and getattr(features, "ndim", 0) == 2:
        transpose = features.shape[0] != len(labels) == features.shape[1]
    table = dataset_table(features, transpose=transpose)
    if len(labels) != len(table):
        raise InputError(f"{shown(label)} has {len(labels)} labels for {len(table)} rows")
    return table.assign(**{label: labels})


def _part(parts: Any, name: Any) -> Any:
    key, rest = locate(dict(parts.items()) if is_table(parts) else parts, name)
    return parts[key] if rest is None else _part(parts[key], rest)


def _without_gap_marks(column: Column) -> Any:
    """UCI's tables write ? for a gap. NA is still text if an option made it a class."""
    values = np.asarray(column.values, dtype=object) if column.values.dtype.kind == "O" else ()
    has_marks = "?" in column.texts or not GAP_WORDS.isdisjoint(column.texts)
    return parsed_again(values, gap="?") if has_marks else values if len(values) else column.values


def split_features(
    table: Table, ids: Any = None, keeps_words: bool = False, features: Collection[Hashable] = ()
) -> tuple[Hashable | None, list[Hashable]]:
    """The names of the column of ids, as `read` would find it, and of the other columns.

    Those in ``features`` are never taken for ids.
    """
    columns = columns_of(table)
    free = [column for column in columns if column.name not in features]
    is_alone = len(columns) == 1 and columns[0].role != "ids"
    if ids is False or not free or is_alone:
        return None, names_of(columns)
    id_column, others = split_ids(columns, Choices(id_column=ids), are_features=True)
    if len(columns) == 1:
        id_column, others = columns[0], []
    is_guess = id_column is not None and not _is_named_as_ids(id_column)
    may_be_feature = is_guess and (keeps_words or _may_be_amounts(id_column, columns))
    if ids is None and (may_be_feature or id_column not in free):
        id_column, others = None, [c for c in columns if c in others or c is id_column]
    return id_column and id_column.name, names_of(others)


def _may_be_amounts(column: Any, columns: list[Column]) -> bool:
    """Whether distinct texts are like "2 155" or "$12", or further right like "5 kg"."""
    pattern = _AMOUNT if column is columns[0] else _STARTS_AS_AMOUNT
    return any(pattern.fullmatch(str(cell)) for cell in column.values[:SAMPLE])


def _is_named_as_ids(column: Column) -> bool:
    return column.role in ("ids", "row names") or may_name_ids(column.name)
