"""Finding the partition among named parts: a fit's fields, a file's variables, a book's sheets."""

import re
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Draft
from softeval.inputs.objects.fields import known_fields
from softeval.inputs.plain import SAMPLE, in_unit_range
from softeval.inputs.tables.columns import Column, columns_of, is_table
from softeval.inputs.tables.headers import may_name_ids, role_of, squeezed
from softeval.partitions.base import Partition
from softeval.partitions.checks.labels import one_column
from softeval.partitions.checks.row_sums import all_sum_to_one
from softeval.partitions.ids import name_key

# What tools keep beside a partition: the data, the centres, the starting guess, the distances.
_COMPANIONS = frozenset(
    ["x", "xca", "data", "center", "centers", "centres", "centroids", "cntr", "u0", "startu", "d"]
)
_DEEPEST = 3


class Unreadable(NamedTuple):
    """Stands for a part of a file that we will not or cannot load, in case it is asked for."""

    reason: str
    # Whether it may well be the partition, so that no other part is taken in its place unasked.
    is_suspect: bool = True


def locate(parts: Mapping[Any, Any], name: Any) -> tuple[Hashable, Any]:
    """The part that ``name`` means, and what is left of the name for inside it, or None."""
    text = name_key(name)
    cuts = [(text[: m.start()], text[m.end() :]) for m in re.finditer(r"[$./!]", text)]
    for fold in (str, str.casefold):
        keys = {fold(name_key(key)): key for key in parts}
        for head, rest in [(text, None), *cuts]:
            if fold(head) in keys:
                return keys[fold(head)], rest
    nested = {k: part for k, part in parts.items() if isinstance(part, Mapping) or is_table(part)}
    holders = [k for k in nested if text.casefold() in (name_key(n).casefold() for n in nested[k])]
    if len(holders) == 1:
        return holders[0], name
    if holders:
        way_out = f"say which, as in name={holders[0]}/{text}"
        raise InputError(f"{some(holders)} each have {shown(name)}; {way_out}")
    known = [*parts, *(inner for part in parts.values() if is_table(part) for inner in part)]
    raise InputError(f"name={shown(name)} names nothing here; use one of: {some(known, 20)}")


def only_partition(parts: Mapping[Any, Any]) -> Any:
    """The one part that could hold a partition. Whether it is a valid one is not asked."""
    keys = [key for key, part in parts.items() if could_hold(part) and not _is_aside(key)]
    if len(keys) > 1:
        raise _several(keys)
    keys = keys or [key for key, part in parts.items() if _size(part) > 1]
    if len(keys) != 1:
        reasons = (f"{shown(k)}: {p.reason}" for k, p in parts.items() if isinstance(p, Unreadable))
        way_out = next(reasons, "pick one with name=") if not keys else "pick one with name="
        raise InputError(f"found no partition among {some(parts, 12)}; {way_out}")
    return keys[0]


def refuse_rivals(parts: Mapping[Any, Any], name: str, field: Draft) -> None:
    """A known field must not hide another partition. A fit's own by-products are none."""
    own, is_alike = known_fields(parts), {"hard": could_hold, None: _sums_to_1}.get(field.kind)

    def is_rival(part: Any) -> Any:
        if isinstance(part, Mapping):
            return known_fields(part)
        return is_alike and _size(part) == _size(field.data) and is_alike(part)

    if rivals := [k for k in parts if k not in own and not _is_aside(k) and is_rival(parts[k])]:
        raise _several([name, *rivals])


def ids_beside(parts: Mapping[Any, Any], data: Any) -> Any:
    """The part that holds the ids, if it has one for each row or column of the data."""
    for key, part in parts.items():
        is_vector = isinstance(part, list) or getattr(part, "ndim", 0) == 1
        if role_of(key) == "ids" and is_vector and len(part) in data.shape[:2]:
            return part
    return None


def _is_aside(key: Any) -> bool:
    return squeezed(key) in _COMPANIONS or role_of(key) == "ids" or may_name_ids(key)


def _several(keys: list[Any]) -> InputError:
    way_out = f"pick one with name=, as in name={name_key(keys[0])[:40]}"
    return InputError(f"there are several partitions: {some(keys, 12)}; {way_out}")


def _size(part: Any) -> int:
    """The longest side, which for a partition is the number of objects."""
    if hasattr(part, "shape"):
        return int(max(part.shape, default=1))
    return len(part) if isinstance(part, list | Mapping) else 1


def _as_numbers(part: Any) -> Any:
    try:
        return None if np.iscomplexobj(part) else np.asarray(part, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None


def _sums_to_1(part: Any) -> bool:
    if sparse.issparse(part):
        return could_hold(part)
    matrix = _as_numbers(part)
    if matrix is None or matrix.ndim != 2 or min(matrix.shape) < 2 or not in_unit_range(matrix):
        return False
    return all_sum_to_one(matrix) or all_sum_to_one(matrix.T)


def could_hold(part: Any, depth: int = 0) -> bool:
    """Whether a part has weights from 0 to 1 or repeated labels, or holds one that has."""
    if isinstance(part, Partition | Unreadable):
        return isinstance(part, Partition) or part.is_suspect
    if isinstance(part, Mapping):
        if all(isinstance(label, str | int) for label in part.values()):
            return len(set(part.values())) < len(part)
        inner = (p for key, p in part.items() if depth < _DEEPEST and not _is_aside(key))
        return bool(known_fields(part)) or any(could_hold(p, depth + 1) for p in inner)
    if _size(part) < 2:
        return False
    if sparse.issparse(part):
        return in_unit_range(part.tocsr().data)
    if is_table(part):
        columns = [] if part.empty else columns_of(part.iloc[:, :SAMPLE])
        return sum(c.is_in_unit_range for c in columns) > 1 or any(map(_is_labels, columns))
    if isinstance(part, list) and any(isinstance(item, list | dict | set) for item in part):
        matrix = _as_numbers(part)
        return matrix is None or in_unit_range(matrix)
    if getattr(part, "ndim", 1) == 1:
        return _is_labels(Column("", one_column(part) if isinstance(part, list) else part))
    matrix = _as_numbers(part)
    is_column = matrix is not None and matrix.size == _size(part)
    return could_hold(matrix.ravel()) if is_column else matrix is not None and in_unit_range(matrix)


def _is_labels(column: Column) -> bool:
    return not column.is_fractional and not column.is_distinct and not column.is_empty
