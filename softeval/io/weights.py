"""Reading a weight for each object from a file."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError, check_choice, shown, some
from softeval.inputs.drafts import Choices, Source
from softeval.inputs.objects.containers import Unreadable, locate
from softeval.inputs.objects.frames import as_table, dict_as_table
from softeval.inputs.tables.cells import as_number
from softeval.inputs.tables.columns import Column, Table, columns_of, names_of
from softeval.inputs.tables.headers import squeezed
from softeval.inputs.tables.id_columns import split_ids
from softeval.inputs.tables.roles import find_column
from softeval.inputs.tables.strays import without_strays
from softeval.inputs.weights import Weights, as_weights
from softeval.io.loading import AnyPath, checked_path, load
from softeval.io.reading import PARSING_OPTIONS, naming, parse_file
from softeval.io.thousands import refuse_thousands
from softeval.partitions.checks.names import index_ids

OPTIONS = ("name", "ids", "layout", "stray_rows", *PARSING_OPTIONS)


def read_weights(path: AnyPath, **options: Any) -> Weights:
    """One column, ids and a column, or an array in the shape of an image.

    The options are those of `read`. A matrix in text or in a sheet needs ``layout="image"``.
    """
    source = Source()
    with naming(path, source):
        for option in options.keys() - set(OPTIONS):
            raise InputError(f"weights take no option {option}; use one of: {', '.join(OPTIONS)}")
        check_choice("layout", options.setdefault("layout", "wide"), ("wide", "image"))
        check_choice("stray_rows", options.get("stray_rows", "keep"), ("drop", "keep"))
        file = load(checked_path(path), options)
        data, left = parse_file(file, source)
        refuse_thousands(file, source, has_weights=True)
        # A format's own choice of a column is that of the classes.
        name = left.get("name") if "name" in options else None
        choices = Choices(
            name=name,
            layout=options["layout"],
            id_column=options.get("ids"),
            stray_rows=options.get("stray_rows"),
        )
        if choices.layout == "image" or choices.stray_rows == "drop":
            source.place_of = None  # a weight's number is then not its row in the file
        return as_weights(_weights_in(data, choices))


def _weights_in(data: Any, choices: Choices) -> Any:
    if isinstance(data, Unreadable):
        raise InputError(data.reason)
    if isinstance(data, Mapping) and data:
        values = list(data.values())
        if all(isinstance(value, Real | None) for value in values):
            return data
        table = None if choices.layout == "image" else dict_as_table(data, values, choices)
        if table is not None:
            return _in_table(table, choices)
        if choices.name is None and len(data) > 1:
            raise InputError(f"any of {some(data, 12)} could hold the weights; pick one with name=")
        key, rest = (next(iter(data)), None) if choices.name is None else locate(data, choices.name)
        return _weights_in(data[key], choices._replace(name=rest))
    if (table := as_table(data, Choices())) is not None:
        return table.to_numpy() if choices.layout == "image" else _in_table(table, choices)
    if choices.name is not None:
        raise InputError(f"name={shown(choices.name)} picks a column, and this is no table")
    return data.toarray() if sparse.issparse(data) else data


def _in_table(table: Table, choices: Choices) -> Any:
    import pandas as pd

    if len(table) == 1 and choices.name is None:
        return table.to_numpy()
    name = _weight_column(columns_of(table), choices).name
    # Without the name, the odd values that it looks for in a column of labels raise no doubt.
    table = without_strays(table, choices._replace(name=None))
    columns = columns_of(table)
    chosen = next(column for column in columns if column.name == name)
    ids = None if choices.id_column is False else _ids(table, columns, chosen, choices)
    values = np.asarray(chosen.values)
    if values.dtype.kind == "O":  # so that the error points at the one cell that is no number
        values = np.array([_number_or_text(value) for value in values], dtype=object)
    return values if ids is None else pd.Series(values, pd.Index(ids, dtype=object))


def _weight_column(columns: list[Column], choices: Choices) -> Column:
    if choices.name is not None:
        return find_column(columns, choices.name, "name")
    named = [column for column in columns if "weight" in squeezed(column.name)]
    if len(named) == 1 or len(columns) == 1:
        return (named or columns)[0]
    given = None if isinstance(choices.id_column, bool) else choices.id_column
    id_column, others = split_ids(columns, Choices(id_column=given))
    others = [column for column in others if column.role != "remarks"]
    if id_column is None and len(others) == 2 and others[0].is_distinct:
        others = others[1:]
    if len(others) != 1:
        raise InputError(
            f"any of the columns {some(names_of(others), 12)} could hold the weights; pick one "
            "with name=, or use layout=image if each cell is the weight of a pixel, or sep=; if "
            "the commas are decimal ones"
        )
    return others[0]


def _ids(table: Table, columns: list[Column], chosen: Column, choices: Choices) -> Any:
    given = None if choices.id_column is True else choices.id_column
    if given is None and (index := index_ids(table)) is not None:
        return index
    found, _ = split_ids(columns, Choices(name=chosen.name, id_column=given))
    # Beside weights of any size, a first column of distinct whole numbers is no weight.
    if found is None and columns[0] is not chosen and columns[0].is_distinct:
        found = columns[0]
    return None if found is None else np.asarray(found.as_names)


def _number_or_text(value: Any) -> Any:
    number = as_number(value) if isinstance(value, str) else None
    return value if number is None else number
