"""The door for matrices: whatever comes in leaves as a checked, sparse, private copy."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Floats, Sparse, compress, entry_rows, with_data
from softeval.errors import InputError, shown, some
from softeval.partitions.checks.names import (
    check_ids,
    check_names,
    coordinates,
    index_ids,
    is_missing,
    row_name,
)
from softeval.partitions.ids import Ids

# What "1 - the rest" can leave below 0 or above 1 in float32.
OVERSHOOT = 2.5e-7


@dataclass(frozen=True)
class Matrix:
    """Finite numbers with a row for each object, and the names that messages need."""

    values: Sparse
    what: str
    ids: Ids | None
    columns: tuple[Hashable, ...]

    def refuse_entries(self, bad: Bools, problem: str) -> None:
        """Raise if any stored entry is marked bad, naming the first and the other rows."""
        if bad.any():
            value, column = self.values.data[bad][0], self.columns[self.values.indices[bad][0]]
            rows = np.unique(entry_rows(self.values)[bad])
            self._refuse(rows, f"has {value:.12g} in column {shown(column)}: {problem}")

    def refuse_rows(self, bad: Bools, members: Sparse, problem: str) -> None:
        """Raise if any row is marked bad; ``{}`` in the problem stands for its ``members``."""
        if len(rows := np.flatnonzero(bad)):
            names = some(self.columns[column] for column in members[rows[:1]].indices)
            self._refuse(rows, problem.replace("{}", names))

    def refuse_sums(self, bad: Bools, sums: Floats, problem: str) -> None:
        """Raise if any row is marked bad, giving its sum."""
        if len(rows := np.flatnonzero(bad)):
            self._refuse(rows, f"sums to {sums[rows[0]]:.12g}{problem}")

    def _refuse(self, rows: Any, problem: str) -> NoReturn:
        first = int(rows[0])
        others = f" (also row{'s' * (len(rows) > 2)} {some(rows[1:])})" if len(rows) > 1 else ""
        raise InputError(f"{self.what}: {row_name(first, self.ids)} {problem}{others}", first)


def numeric_matrix(data: Any, what: str, ids: Any = None, columns: Any = None) -> Matrix:
    """Take a matrix of finite numbers. A DataFrame brings its own names."""
    values = _sparse_floats(data, what)
    n_objects, width = values.shape
    if n_objects == 0 or width == 0:
        raise InputError(f"{what}: the matrix is empty ({n_objects} x {width})")
    ids = ids_of(data, ids, n_objects)
    if columns is None and not _is_bare(data):
        columns = getattr(data, "columns", coordinates(data, 1))
    names = tuple(range(width)) if columns is None else check_names("clusters", columns, width)
    matrix = Matrix(values, what, ids, names)
    if not (is_finite := np.isfinite(values.data)).all():
        matrix.refuse_entries(
            ~is_finite,
            "a missing (NaN) or infinite value; fill it in, drop the object from both partitions, "
            'or use missing="any" if it may be in any cluster',
        )
    return matrix


def ids_of(data: Any, given: Any, n_objects: int) -> Ids | None:
    """The given ids, or else those that the data bring."""
    if given is None and _is_bare(data):
        return None
    return check_ids(index_ids(data) if given is None else given, n_objects)


def _is_bare(data: Any) -> bool:
    """Whether the data are of a type that names neither rows nor columns."""
    return type(data) in (np.ndarray, list, tuple)


def weight_matrix(data: Any, what: str, ids: Any = None, columns: Any = None) -> Matrix:
    """Take a matrix of weights, none of them negative by more than rounding."""
    matrix = numeric_matrix(data, what, ids, columns)
    weights = matrix.values.data
    if weights.min(initial=0) < 0:
        problem = "weights cannot be negative; convert scores or log-probabilities to [0, 1] first"
        matrix.refuse_entries(weights < -OVERSHOOT, problem)
        matrix = replace(matrix, values=with_data(matrix.values, np.maximum(weights, 0)))
    return matrix


def binary_matrix(data: Any, what: str, ids: Any = None, columns: Any = None) -> Matrix:
    """Take a matrix of 0 and 1."""
    matrix = numeric_matrix(data, what, ids, columns)
    problem = 'only 0 and 1 are allowed; for degrees use kind="fuzzy" or kind="possibilistic"'
    matrix.refuse_entries(matrix.values.data != 1, problem)
    return matrix


def binary_pair(pair: dict[str, Any], ids: Any, clusters: Any = None) -> tuple[Matrix, Matrix]:
    """Take two named 0/1 matrices over the same objects and clusters."""
    one, other = (binary_matrix(data, what) for what, data in pair.items())
    both = f"{one.what} and {other.what}"
    if one.values.shape != other.values.shape:
        shapes = f"{one.values.shape} and {other.values.shape}"
        raise InputError(f"{both} have the shapes {shapes}; give both as objects x clusters")
    if one.ids and other.ids and one.ids != other.ids:
        raise InputError(f"{both} have different indexes; put their rows in the same order")
    if one.columns != other.columns and set(one.columns) == set(other.columns):
        raise InputError(f"{both} list the clusters in different orders; use one order")
    n_objects, width = one.values.shape
    ids = (one.ids or other.ids) if ids is None else check_ids(ids, n_objects)
    columns = one.columns if clusters is None else check_names("clusters", clusters, width)
    return replace(one, ids=ids, columns=columns), replace(other, ids=ids, columns=columns)


def as_array(data: Any, what: str) -> Any:
    """An array of the data in which masked entries are missing and lists keep their types."""
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.array(None), data.data.astype(object))
    try:
        array = np.asarray(data)
    except ValueError:
        _refuse_partitions(data, 1, what)
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in data]
        row = next((row for row, length in enumerate(lengths) if length != lengths[0]), None)
        if row is None:
            raise InputError(f"{what}: the rows hold nested lists; give plain numbers") from None
        raise InputError(
            f"{what}: row {row} has {lengths[row]} values and row 0 has {lengths[0]}; "
            'give every object a value for every cluster, or use layout="communities" if each list '
            "holds the members of a cluster",
            row,
        ) from None
    _refuse_partitions(data, array.ndim - 2, what)
    # NumPy would turn ["a", nan] into two words, and round a huge integer beside a float.
    may_round = array.dtype.kind == "f" and isinstance(data, list | tuple)
    are_words = array.dtype.kind in "US" and not isinstance(data, np.ndarray)
    if are_words or (may_round and (np.nan_to_num(abs(array), posinf=0) >= 2.0**53).any()):
        return np.array(data, dtype=object)
    return array


def _refuse_partitions(data: Any, depth: int, what: str) -> None:
    """NumPy reads a partition as its memberships, and so drops its kind, ids and outliers.

    ``depth`` is the number of levels of lists to look into.
    """
    if hasattr(type(data), "to_credal"):
        raise InputError(
            f"{what}: expected numbers or labels, and found {shown(data)}; give one partition as "
            "it is, several to compare, pairwise or consensus, or take its memberships()"
        )
    if depth > 0 and isinstance(data, Sequence) and not isinstance(data, str | memoryview):
        for item in data:
            _refuse_partitions(item, depth - 1, what)


def _sparse_floats(data: Any, what: str) -> Sparse:
    array = data if sparse.issparse(data) else as_array(data, what)
    if array.ndim != 2:
        problem = f"expected a matrix with a row for each object, not the shape {array.shape}"
        raise InputError(f'{what}: {problem}; for one label an object use kind="hard"')
    if array.dtype.kind in "OU":
        array = as_floats(np.ndenumerate(array), what).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what}: expected real numbers, not {array.dtype}")
    if sparse.issparse(array):
        values = sparse.csr_array(array, dtype=np.float64, copy=True)
        values.sum_duplicates()
        values.eliminate_zeros()
        return values
    return compress(array.astype(np.float64, copy=False))


def as_floats(entries: Iterable[tuple[Any, Any]], what: str) -> Floats:
    """The values of ((row, column), value) entries as numbers, with NaN for a missing one."""
    numbers = []
    for (row, column), value in entries:
        try:
            numbers.append(np.nan if is_missing(value) else float(value))
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"{what}: row {row} has {shown(value)} in column {shown(column)}, which is not a "
                "number; correct it, or leave out columns that are not part of the partition",
                row,
            ) from None
    return np.array(numbers, dtype=np.float64)
