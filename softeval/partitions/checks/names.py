"""Names of objects and clusters."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np

from softeval.errors import InputError, shown
from softeval.partitions.ids import Ids, name_key

Names: TypeAlias = tuple[Hashable, ...]
AnyIds: TypeAlias = Ids | Names | None


def plain(value: Any) -> Any:
    """A NumPy number or string as the Python one."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT, ``pandas.NA`` or masked."""
    try:
        return value is None or value is np.ma.masked or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True
    except ValueError:  # an array
        return False


def is_hashable(value: Any) -> bool:
    """Unlike a test of the type, this looks inside tuples."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def check_names(option: str, names: Any, count: int | None) -> Names:
    """Require an ordered collection of ``count`` distinct names."""
    is_list = isinstance(names, Iterable) and getattr(names, "ndim", 1) > 0
    if isinstance(names, str | Set | Mapping) or not is_list:
        raise InputError(f"{option}= must be a list of names, not {shown(names)}")
    listed = tuple(plain(name) for name in names)
    if count is not None and len(listed) != count:
        raise InputError(f"{option}= has {len(listed)} names where {count} are needed")
    for place, name in enumerate(listed):
        if not is_hashable(name) or is_missing(name):
            problem = f"{option} has {shown(name)} at position {place}; give every one a name"
            raise InputError(problem, place if option == "ids" else None)
    counts = Counter(map(name_key, listed) if option == "ids" else listed)
    if len(counts) < len(listed):
        name, times = counts.most_common(1)[0]
        or_long = ', or use layout="long" for a row for each object and cluster'
        way_out = "make the names distinct" + (or_long if option == "ids" else "")
        raise InputError(f"{option} has {shown(name)} {times} times; {way_out}")
    return listed


def check_ids(ids: Any, n_objects: int) -> Ids | None:
    """The ids of the objects, if there are any."""
    if ids is None:
        return None
    is_listed = isinstance(ids, Ids | list | tuple | range) or getattr(ids, "ndim", 0) == 1
    if is_listed and len(ids) == n_objects:
        valid = ids if isinstance(ids, Ids) else Ids.if_plainly_valid(ids)
        if valid is not None:
            return valid
    return Ids(check_names("ids", ids, n_objects))


def coordinates(data: Any, axis: int) -> Any:
    """The names along an axis of an xarray DataArray, or None."""
    is_labelled = not hasattr(data, "iloc") and hasattr(data, "dims") and hasattr(data, "indexes")
    dimensions = list(data.dims) if is_labelled else []
    return data.indexes.get(dimensions[axis]) if axis < len(dimensions) else None


def index_ids(data: Any) -> Any:
    """The rows' names in pandas or xarray. pandas' default index names nothing."""
    if (names := coordinates(data, 0)) is not None:
        return names
    index: Any = getattr(data, "index", None) if hasattr(data, "iloc") else None
    counts_rows = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return None if counts_rows and index.name is None else index


def unused_name(wanted: str, taken: Iterable[Hashable]) -> str:
    """``wanted``, with underscores added until it differs from every taken name."""
    names = set(taken)
    while wanted in names:
        wanted += "_"
    return wanted


def row_name(row: int, ids: AnyIds) -> str:
    """How a message points at an object."""
    return f"row {row}" if ids is None else f"row {row} (id {shown(ids[row])})"
