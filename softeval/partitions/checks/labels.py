"""A column of labels: checking, ordering and numbering them."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from softeval.arrays import Bools, Ints
from softeval.errors import InputError, shown, some
from softeval.partitions.checks.matrices import as_array, ids_of
from softeval.partitions.checks.names import (
    AnyIds,
    Names,
    check_names,
    is_hashable,
    is_missing,
    plain,
    row_name,
)
from softeval.partitions.ids import Ids, name_key


def one_column(values: Sequence[Any]) -> Any:
    """The values as they are, one an object, whatever NumPy would make of them."""
    return np.fromiter(values, dtype=object, count=len(values))


def is_categorical(values: Any) -> bool:
    """Whether this is a pandas Categorical."""
    return hasattr(values, "categories") and hasattr(values, "codes")


def in_order(names: Iterable[Any]) -> list[Any]:
    """Sort names, by their text if they are of types that do not compare."""
    listed = [plain(name) for name in names]
    if any(isinstance(name, frozenset) for name in listed[:2]):  # for sets, < means subset
        return sorted(listed, key=lambda n: repr(in_order(n) if isinstance(n, Set) else n))
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=repr)


def places_among(labels: list[Any], clusters: Names) -> list[int]:
    """Find sorted, distinct labels among the clusters: by name, else by number, else by rank."""
    place = {name: position for position, name in enumerate(clusters)}
    unknown = [label for label in labels if label not in place]
    if not unknown:
        return [place[label] for label in labels]
    if all(isinstance(label, int) and 0 <= label < len(clusters) for label in labels):
        return labels
    if len(labels) == len(clusters) == len(unknown):
        return list(range(len(labels)))
    raise InputError(f"{shown(unknown[0])} is not among clusters= ({some(clusters)}); add it there")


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


def label_column(labels: Any) -> Any:
    column = getattr(labels, "array", labels)
    values = column if is_categorical(column) else as_array(labels, "labels")
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(
            f"labels: expected one label for each object, not the shape {values.shape}; "
            'for a matrix use kind="fuzzy", "possibilistic" or "rough"'
        )
    if len(values) == 0:
        raise InputError("labels: there are no objects; give a label for each of at least two")
    return values


def check_labels(distinct: list[Any], values: Any, ids: AnyIds) -> None:
    if any(_flaw(label) for label in distinct):
        rows = list(islice((row for row, label in enumerate(values) if _flaw(label)), 7))
        others = f" (also rows {some(rows[1:])})" if len(rows) > 1 else ""
        place, label = row_name(rows[0], ids), values[rows[0]]
        raise InputError(f"labels: {place} is {shown(label)}, {_flaw(label)}{others}", rows[0])


def _flaw(label: Any) -> str | None:
    if is_missing(label):
        return (
            "a missing value (NaN); score a reference without such objects by ignore_label=nan "
            '(after missing="apart", if you call as_partition or read), give it a label and name '
            'that as outlier_label=, or use missing="any" if it may be in any cluster; '
            'in a file, missing="label" reads NA or None as a class'
        )
    if isinstance(label, Set | complex) or not is_hashable(label) or hasattr(label, "to_credal"):
        return "which is not a label; use whole numbers or words"
    if isinstance(label, Real) and not isinstance(label, int) and not float(label).is_integer():
        return "not a whole number; if these are memberships, give a column for every cluster"
    return None


def coded_labels(
    labels: Any, outlier_label: Hashable, ids: Any, clusters: Any
) -> tuple[Ids | None, Names, Ints]:
    """The ids, the clusters, and each object's position among them, which is -1 for an outlier."""
    values = label_column(labels)
    ids = ids_of(labels, ids, len(values))
    distinct, codes = factorize(values, lambda found: check_labels(found, values, ids))
    distinct = [int(label) if isinstance(label, float) else label for label in distinct]
    is_cluster = ~_is_outlier_label(distinct, outlier_label)
    found = [label for label, keep in zip(distinct, is_cluster, strict=True) if keep]
    names = tuple(found) if clusters is None else check_names("clusters", clusters, None)
    places = np.full(len(distinct), -1, dtype=np.int64)
    places[is_cluster] = range(len(found)) if clusters is None else places_among(found, names)
    return ids, names, places[codes]


def _is_outlier_label(distinct: list[Any], outlier_label: Hashable) -> Bools:
    if outlier_label is None:
        return np.zeros(len(distinct), dtype=bool)
    if not isinstance(outlier_label, Hashable):
        raise InputError(f"outlier_label={shown(outlier_label)} must be a single label")
    # Text on the command line cannot say whether it means the number or the word.
    key = name_key(outlier_label)
    matches = np.array([name_key(label) == key for label in distinct])
    folded = [label for label in distinct if name_key(label).casefold() == key.casefold()]
    if folded and not matches.any():
        raise InputError(
            f"no label is {shown(outlier_label)}, but one is {shown(folded[0])}; use "
            f"outlier_label={shown(folded[0])}, or leave it out if that is a cluster"
        )
    return matches
