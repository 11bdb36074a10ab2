"""Finding the partition in any object, by handing it to the module for its sort."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, islice
from numbers import Real
from typing import Any

from scipy import sparse

from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.objects import containers
from softeval.inputs.objects.containers import Unreadable, locate
from softeval.inputs.objects.fields import COMMUNITIES, MASSES, known_fields
from softeval.inputs.objects.frames import as_table, dict_as_table, is_flat
from softeval.inputs.objects.images import from_image
from softeval.inputs.objects.lists import could_be_members, from_communities, from_rows
from softeval.inputs.objects.models import is_model, no_result
from softeval.inputs.plain import from_array
from softeval.inputs.tables.columns import is_table
from softeval.inputs.tables.headers import squeezed
from softeval.inputs.tables.wide import from_table
from softeval.partitions.base import Partition
from softeval.partitions.checks.labels import is_categorical, one_column
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import coordinates, index_ids, is_hashable


def draft_of(obj: Any, choices: Choices) -> Draft:
    """The data of the partition in an object, and what its layout says of them."""
    if isinstance(obj, Unreadable):
        raise InputError(obj.reason)
    if isinstance(obj, str | bytes | os.PathLike):
        raise InputError(f"{shown(obj)} is text, not a partition; load a file with softeval.read")
    if isinstance(obj, Draft):
        _refuse_table_options(choices)
        return obj
    if isinstance(obj, Mapping):
        return _from_dict(obj, choices)
    is_data = isinstance(obj, Sequence) or hasattr(obj, "__array__") or sparse.issparse(obj)
    if not is_data or hasattr(obj, "_fields"):
        if fields := known_fields(obj, choices.kind):
            name = next(iter(fields)) if choices.name is None else locate(fields, choices.name)[0]
            return _from_field(str(name), fields[str(name)], choices)
        obj = obj if is_data else _listed(obj)
    if choices.layout in (None, "wide", "long") and (table := as_table(obj, choices)) is not None:
        return from_table(table, choices)
    _refuse_table_options(choices)
    if choices.layout == "communities":
        rows = [row.dropna() for _, row in obj.iterrows()] if is_table(obj) else obj
        return from_communities(rows, choices)
    return from_image(obj, choices) if choices.layout == "image" else _from_values(obj, choices)


def _listed(obj: Any) -> list[Any]:
    """The communities or rows that an iterator gives."""
    if is_model(obj):
        raise no_result(obj)
    items = iter(obj if isinstance(obj, Iterable) else ())
    if isinstance(first := next(items, None), Set if isinstance(obj, Set) else Set | list):
        return [first, *items]
    way_out = "give labels, a matrix, a table, communities or a fitted model"
    raise InputError(f"cannot take a {type(obj).__name__} as a partition; {way_out}")


def _refuse_table_options(choices: Choices) -> None:
    given = {"name": choices.name, "columns": choices.columns, "ids": choices.id_column}
    if picks := [f"{name}={shown(value)}" for name, value in given.items() if value is not None]:
        raise InputError(f"{picks[0]} picks a column of a table, and this is no table")


def _from_values(obj: Any, choices: Choices) -> Draft:
    if sparse.issparse(obj):
        return Draft(obj.tocsr() if obj.ndim == 2 else obj.toarray(), None, {})
    if is_categorical(column := getattr(obj, "array", obj)):
        return Draft(column, None, {"ids": index_ids(obj)})
    if isinstance(obj, Sequence) and (obj or choices.all_ids is not None):
        if all(isinstance(item, Set) for item in obj):
            return from_communities(obj, choices)
        if draft := _fuzzy_c_means(obj) or from_rows(obj, None):
            return draft
    array = as_array(obj, "the partition")
    may_hold_sets = array.ndim == 1 and array.dtype.kind == "O" and choices.kind != "hard"
    if may_hold_sets and (draft := from_rows(array, index_ids(obj))):
        return draft
    return from_array(array, choices.kind, index_ids(obj), coordinates(obj, 1))


def _fuzzy_c_means(items: Sequence[Any]) -> Draft | None:
    """scikit-fuzzy's tuple ends in u, the starting guess, the distances and three more items."""
    if len(items) not in (6, 7) or not isinstance(items[-1], Real):
        return None
    shapes = {getattr(item, "shape", ()) for item in items[-6:-3]}
    is_fit = len(shapes) == 1 and len(shapes.pop()) == 2
    return Draft(items[-6].T, "fuzzy", {}) if is_fit else None


def _from_dict(parts: Mapping[Any, Any], choices: Choices) -> Draft:
    if not parts:
        raise InputError("there is nothing in it; give a label or a row for each object")
    values = list(parts.values())
    is_picked = choices.name is not None or choices.columns is not None
    if choices.layout == "communities" and all(map(is_flat, values)) and not is_picked:
        return from_communities(parts, choices)
    table = None if choices.layout == "image" else dict_as_table(parts, values, choices)
    if table is not None:
        return from_table(table, choices)
    by_id = _by_id(parts, values, choices) if choices.name is None else None
    return _from_parts(parts, choices) if by_id is None else draft_of(by_id, choices)


def _by_id(parts: Mapping[Any, Any], values: list[Any], choices: Choices) -> Draft | None:
    """For each id a label, a set, a row, or weights by cluster; None for any other dict."""
    ids = list(parts)
    is_part = (isinstance(value, Unreadable | Partition | Set) for value in values)
    if all(map(is_hashable, values)) and not any(is_part):
        draft = None if choices.kind == "hard" else from_rows(values, ids)
        return draft or Draft(one_column(values), "hard", {"ids": ids})
    is_nested = any(isinstance(value, Mapping) and not is_flat(value) for value in values)
    if is_nested or known_fields(dict(islice(parts.items(), 1000))):
        return None
    draft = from_rows(values, ids)
    if draft is not None or len(values) < 2 or not all(map(is_flat, values)):
        return draft
    if any(isinstance(value, Set | Mapping) for value in values):
        return None
    is_binary = all(item in (0, 1) for item in chain(*values) if isinstance(item, Real))
    has_one_length = len(set(map(len, values))) == 1
    if could_be_members(values) and not (is_binary and has_one_length):
        raise InputError(
            f"cannot tell what the lists under {some(ids)} are; use "
            'layout="communities" if each holds the members of a cluster, or give each object '
            "its clusters as a set"
        )
    if has_one_length and len(values[0]) > 1:
        return Draft(as_array([list(row) for row in values], "the rows"), None, {"ids": ids})
    return None


def _from_parts(parts: Mapping[Any, Any], choices: Choices) -> Draft:
    fields, rest = known_fields(parts, choices.kind), None
    if choices.name is not None:
        key, rest = locate(parts, choices.name)
    elif fields:
        key = next(iter(fields))
        containers.refuse_rivals(parts, key, fields[key])
    else:
        key = containers.only_partition(parts)
    if key in fields and rest is None:
        draft = _from_field(str(key), fields[str(key)], choices)
    elif isinstance(parts[key], Partition):
        raise InputError(f"{shown(key)} is a partition already; give it without the dict")
    else:
        draft = _named(key, draft_of(parts[key], choices._replace(name=rest)))
        if draft.kind is None and squeezed(key).removesuffix("n") in MASSES:
            draft = draft._replace(kind="credal")  # its columns are no clusters
    ids = containers.ids_beside(parts, draft.data) if hasattr(draft.data, "shape") else None
    return draft if ids is None else draft._replace(ids_beside=ids)


def _from_field(name: str, field: Draft, choices: Choices) -> Draft:
    """A field's value may be a table or a list, with names of its own."""
    if "fringe" in field.arguments or "lower" in field.arguments:
        return _named(name, field)
    layout = "communities" if squeezed(name) == COMMUNITIES else choices.layout
    inside = choices._replace(name=None, kind=field.kind or choices.kind, layout=layout)
    inner = draft_of(field.data, inside._replace(noise=field.arguments.get("noise", choices.noise)))
    if "focal" in inner.arguments:
        return _named(name, inner)
    if "focal" in field.arguments:
        inner = inner.given(clusters=None)  # the header names columns of masses
    return _named(name, inner._replace(kind=field.kind or inner.kind).given(**field.arguments))


def _named(key: Any, draft: Draft) -> Draft:
    path = "/".join(filter(None, [str(key), draft.notes.get("part")]))
    return draft._replace(notes={**draft.notes, "part": path})
