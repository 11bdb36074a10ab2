"""The data X that a validity index reads: checked once, and kept in step with the objects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Floats, Ints
from softeval.errors import InputError, shown, some, warn
from softeval.inputs.alignment import matching_rows
from softeval.partitions.base import Partition, dense
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import check_ids, index_ids, is_missing, row_name
from softeval.partitions.ids import Ids

_BY_POSITION = 'if the rows are in the same order, give X as an array or align by "position"'


@dataclass(frozen=True, eq=False)
class Data:
    """Finite numbers with a row for each object.

    Rows are only picked when a measure asks, since precomputed distances lose columns with them.
    """

    values: Floats
    ids: Ids | None = None
    # What was amiss with the names in a DataFrame. Each matters only in some uses.
    has_reordered_columns: bool = False
    has_repeated_ids: bool = False
    # The row of `values` for each object, or None for all in their order.
    rows: Ints | None = None

    def __len__(self) -> int:
        return len(self.values if self.rows is None else self.rows)

    def take(self, rows: Ints | None, ids: Ids | None = None) -> "Data":
        """The given objects (None for all) under new ids."""
        if self.rows is not None:
            rows = self.rows if rows is None else self.rows[rows]
        return replace(self, ids=ids, rows=rows, has_repeated_ids=False)

    def array(self, options: Mapping[str, Any]) -> Floats:
        """What a measure with these options gets, read-only."""
        if not is_precomputed(options):
            if _looks_like_distances(self.values):
                warn(
                    "X looks like the distances among the objects, but is read as features; give "
                    "the features, or use a measure that takes metric=precomputed"
                )
            array = self.values if self.rows is None else self.values[self.rows]
        else:
            self._check_square()
            array = self.values if self.rows is None else self.values[np.ix_(self.rows, self.rows)]
        array.flags.writeable = False
        return array

    def _check_square(self) -> None:
        n_rows, n_columns = self.values.shape
        if n_rows != n_columns:
            raise InputError(
                f"a precomputed X needs a row and a column for each object, not {n_rows} x "
                f"{n_columns}; give the distances among the objects of the partition"
            )
        if self.has_reordered_columns:
            raise InputError(
                "the columns of the precomputed X are in another order "
                "than its rows; put both in one order"
            )


def _looks_like_distances(values: Floats) -> bool:
    n_rows, n_columns = values.shape
    if n_rows != n_columns or n_rows < 3:
        return False
    rounding = 1e-5 * np.abs(values[0]).max()
    has_zero_diagonal = np.abs(values.diagonal()).max() < rounding
    return bool(has_zero_diagonal and np.allclose(values[0], values[:, 0], atol=rounding))


def is_precomputed(options: Mapping[str, Any]) -> bool:
    """Whether an option, such as ``metric``, says that X holds a value for each two objects."""
    return any(isinstance(value, str) and value == "precomputed" for value in options.values())


def as_data(X: Any) -> Data:
    """Check an array, a list of rows or a DataFrame. One column may come as a flat list."""
    if isinstance(X, Data):
        return X
    if X is None or isinstance(X, Partition | str | Mapping):
        raise InputError(f"X must be the data, a row of numbers for each object, not {shown(X)}")
    if hasattr(X, "columns") and hasattr(X, "iloc") and all(t.kind in "biuf" for t in X.dtypes):
        array = X.to_numpy(dtype=np.float64, na_value=np.nan)  # mixed types would become objects
    else:
        array = dense(X) if sparse.issparse(X) else as_array(X, "X")
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.size:
        raise InputError(f"X needs a row of numbers for each object, not the shape {array.shape}")
    index = index_ids(X)
    is_repeated = index is not None and not index.is_unique  # as after concat or a resample
    ids = None if is_repeated else check_ids(index, len(array))
    names = list(getattr(X, "columns", range(array.shape[1])))

    def place(row: int, column: int) -> str:
        value = "a gap" if is_missing(array[row, column]) else shown(array[row, column])
        return f"X: {row_name(row, ids)} has {value} in column {shown(names[column])}"

    if array.dtype.kind in "biuf":
        values = np.ascontiguousarray(array, dtype=np.float64).view()
    else:
        values = np.zeros(array.shape)
        for (row, column), value in np.ndenumerate(array):
            values[row, column] = number = _number(value)
            if math.isnan(number):
                break
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0].tolist()
        raise InputError(
            f"{place(row, column)}; X must hold finite numbers, so correct it, or leave out "
            "that object or column",
            row,
        )
    is_reordered = _are_reordered(names, X)
    return Data(values, ids, has_reordered_columns=is_reordered, has_repeated_ids=is_repeated)


def _number(value: Any) -> float:
    """NaN for whatever is no real number. Text is none, even if it spells one."""
    if is_missing(value) or isinstance(value, str | bytes | complex | np.datetime64):
        return np.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _are_reordered(columns: list[Any], X: Any) -> bool:
    """Whether the columns of a DataFrame are named as its rows, but in another order."""
    if not hasattr(X, "iloc") or len(columns) != len(X):
        return False
    across, down = list(map(str, columns)), list(map(str, X.index))
    return across != down and sorted(across) == sorted(down)


def matched_data(X: Any, partition: Partition, by: str | None = None) -> tuple[Data, Partition]:
    """X with the partition's objects in its order, by the rules of `align`.

    Only ``by="common"`` changes the partition: it loses the objects that X lacks.
    """
    data, ids = as_data(X), partition._checked_ids
    if by != "position" and data.ids is not None and ids is not None:
        if data.ids is ids or data.ids == ids:
            return data, partition
        kept, rows = matching_rows({"the partition": ids, "X": data.ids}, drop=by == "common")
        if len(kept) < len(ids):
            ids = ids.at(kept)
            partition = partition._take(kept, ids)
        return data.take(rows, ids), partition
    if by != "position" and data.has_repeated_ids and ids is not None:
        raise InputError(f"the index of X has repeats, so it matches no ids; {_BY_POSITION}")
    if len(data) != partition.n_objects:
        raise InputError(
            f"X has {len(data)} rows and the partition has {partition.n_objects} objects; "
            "give X a row for each object"
        )
    if by != "position" and (named := data.ids or ids) and named.are_shuffled_row_numbers():
        owner, other = ("the partition", "X") if data.ids is None else ("X", "the partition")
        raise InputError(
            f"the ids of {owner} are row numbers out of order ({some(named[:6])}) and {other} has "
            f"no ids; sort the rows of {owner} by id, or give both the same ids or none"
        )
    return data if data.ids is ids else data.take(None, ids), partition
