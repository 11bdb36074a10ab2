"""Tables that are no DataFrame: record arrays, lists of records and dicts of columns."""

from collections.abc import Mapping, Set
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError, some
from softeval.inputs.drafts import Choices
from softeval.inputs.objects.lists import could_be_members
from softeval.inputs.tables.columns import is_table, table_of
from softeval.inputs.tables.headers import role_of
from softeval.partitions.checks.labels import one_column
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import is_hashable
from softeval.partitions.checks.row_sums import all_sum_to_one

_MOST_EXTRA_KEYS = 10


def as_table(obj: Any, choices: Choices) -> Any:
    """A DataFrame for anything with named columns, or a matrix whose columns the user picks."""
    if is_table(obj):
        return obj
    names = getattr(getattr(obj, "dtype", None), "names", None)
    if not hasattr(obj, "iloc"):  # a Series answers to the names in its index
        names = names or getattr(obj, "column_names", None) or getattr(obj, "columns", None)
    if names is not None:
        return _table({name: np.asarray(obj[name]) for name in names})
    if isinstance(obj, list) and obj and _are_records(obj):
        keys = dict.fromkeys(key for row in obj for key in row)
        if len(keys) <= len(obj[0]) + _MOST_EXTRA_KEYS:
            return _table({key: [row.get(key) for row in obj] for key in keys})
    if (choices.layout == "long" or choices.columns is not None) and not sparse.issparse(obj):
        rows = as_array(obj, "the table")
        return _table(dict(enumerate(rows.T))) if rows.ndim == 2 else _table({0: rows.ravel()})
    return None


def _table(columns: Mapping[Any, Any], index: Any = ()) -> Any:
    """The table, under this index unless it is pandas' default one."""
    import pandas as pd

    listed = [one_column(c) if isinstance(c, list) else c for c in columns.values()]
    if any(np.ndim(values) != 1 for values in listed):
        raise InputError("the table has a matrix in a column; give it as plain columns")
    table = table_of([_typed(values) for values in listed], list(columns))
    is_default = all(str(name) == str(row) for row, name in enumerate(index))
    return table if is_default else table.set_axis(pd.Index(one_column(index), dtype=object))


def _typed(values: Any) -> Any:
    """Python's numbers as NumPy's, where that loses nothing."""
    is_objects = isinstance(values, np.ndarray) and values.dtype.kind == "O"
    is_one_type = is_objects and set(map(type, values)) in ({int}, {float})
    return table_of([values])[0].infer_objects() if is_one_type else values


def _are_records(rows: list[Any]) -> bool:
    first = rows[0]
    if not all(isinstance(r, Mapping) for r in rows) or not all(isinstance(k, str) for k in first):
        return False
    # Under keys such as id and label, one that is left out is a gap, and not a weight of 0.
    is_named = "labels" in map(role_of, first)
    return is_named or all(row.keys() == first.keys() for row in rows)


def is_flat(value: Any) -> bool:
    """Whether this is a list, set or dict of plain values."""
    if isinstance(value, list | Mapping):
        inner = value.values() if isinstance(value, Mapping) else value
        return not any(isinstance(item, list | dict | tuple | np.ndarray) for item in inner)
    return isinstance(value, Set) or getattr(value, "ndim", 0) == 1


def dict_as_table(parts: Mapping[Any, Any], values: list[Any], choices: Choices) -> Any:
    """The table in a dict of columns, or in one of the layouts of pandas' to_dict and to_json."""
    data = parts.get("data")
    if "schema" in parts and isinstance(data, list) and data and _are_records(data):
        return as_table(data, choices)
    if isinstance(data, list) and isinstance(parts.get("columns"), list):
        return _split_table(parts["columns"], as_array(data, "data"), parts.get("index"))
    if not all(is_flat(value) and not isinstance(value, Set) for value in values):
        return None
    is_named = any(role_of(key) in ("ids", "labels") for key in islice(parts, 100))
    if (length := len(values[0])) < 2 or any(len(value) != length for value in values):
        return None
    if not is_named and len(parts) > 1 and (length <= len(parts) or _are_memberships(values)):
        return None  # a row for each object
    if not any(isinstance(value, Mapping) for value in values):
        are_lists_of_members = not is_named and len(parts) > 1 and could_be_members(values)
        return None if are_lists_of_members else _table(parts)
    if not all(isinstance(v, Mapping) and v.keys() == values[0].keys() for v in values):
        return None
    index = list(values[0])
    return _table({name: [column[row] for row in index] for name, column in parts.items()}, index)


def _are_memberships(rows: list[Any]) -> bool:
    """Whether each entry is one object's weights."""
    listed = [list(row.values() if isinstance(row, Mapping) else row) for row in rows]
    weights = as_array(listed, "the rows")
    return weights.dtype.kind in "biuf" and all_sum_to_one(weights)


def _split_table(names: list[Any], rows: Any, index: Any) -> Any:
    fits = rows.ndim == 2 and rows.shape[1] == len(names) and all(map(is_hashable, names))
    if not fits or len(set(names)) < len(names):
        raise InputError(f"the data do not fit the columns {some(names)}; give a value for each")
    if index is not None and not (isinstance(index, list) and len(index) == len(rows)):
        raise InputError("the index does not fit the data; give an id for each row")
    return _table(dict(zip(names, rows.T, strict=True)), index or ())
