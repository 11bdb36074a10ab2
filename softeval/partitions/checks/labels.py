"""Numbering a column of names."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from softeval.arrays import Ints
from softeval.partitions.checks.names import in_order


def one_column(values: Sequence[Any]) -> Any:
    """The values as they are, one an object, whatever NumPy would make of them."""
    return np.fromiter(values, dtype=object, count=len(values))


def is_categorical(values: Any) -> bool:
    """Whether this is a pandas Categorical."""
    return hasattr(values, "categories") and hasattr(values, "codes")


def factorize(values: Any, check: Callable[[list[Any]], None]) -> tuple[list[Any], Ints]:
    """The distinct values in order, and each one's place among them.

    ``check`` gets those that may be missing or unhashable, and must raise if any is.
    """
    if is_categorical(values):
        used, codes = _by_counting(values.codes.astype(np.int64))
        names = one_column([*values.categories, None])
        distinct, places = factorize(names[used], check)
        return distinct, places[codes]
    if values.dtype.kind == "i" and int(values.max()) - int(values.min()) < 4 * len(values):
        return _by_counting(values.astype(np.int64, copy=False))
    if values.dtype.kind != "O":
        unique, codes = np.unique(values, return_inverse=True)
        if values.dtype.kind not in "biu":
            check(unique.tolist())
        return unique.tolist(), codes
    try:
        distinct = list(set(values))
    except TypeError:
        distinct = list(values)
    check(distinct)
    distinct = in_order(distinct)
    place = {label: position for position, label in enumerate(distinct)}
    return distinct, np.fromiter(map(place.__getitem__, values), np.int64, len(values))


def _by_counting(values: Ints) -> tuple[list[Any], Ints]:
    """Whole numbers in a short range need no sorting."""
    least = values.min()
    offsets = values - least if least else values
    is_used = np.zeros(offsets.max() + 1, dtype=bool)
    is_used[offsets] = True
    places = offsets if is_used.all() else (np.cumsum(is_used) - 1)[offsets]
    return (np.flatnonzero(is_used) + least).tolist(), places
