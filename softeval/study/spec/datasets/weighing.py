"""The keys of a data set that say which objects the scores count, and how much."""

import os
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from softeval.analysis.requests import blaming
from softeval.arrays import Floats, Ints
from softeval.errors import InputError, shown, some
from softeval.inputs.alignment import ALIGNMENTS
from softeval.inputs.tables.headers import folded
from softeval.inputs.weights import Weights, as_weights
from softeval.io.weights import read_weights
from softeval.partitions.ids import Ids
from softeval.study.spec.fields import Fields

WEIGHING_KEYS = ("sample_weight", "ignore_label", "align")


class Rows(NamedTuple):
    """Where the objects of a data set stood among the rows of its table or of X."""

    n_given: int
    # None if they are all there, in that order.
    places: Ints | None = None


def weight_column(table: Any, fields: Fields) -> Hashable | None:
    """The column that ``sample_weight`` names, in any case if that is clear."""
    name = fields.get("sample_weight")
    if not isinstance(name, str):
        return None
    columns = getattr(table, "columns", ())
    alike = [c for c in columns if isinstance(c, str) and folded(c) == folded(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def weights_of(
    fields: Fields, table: Any, rows: Rows, ids: Ids | None, folder: Path
) -> tuple[Floats, str] | None:
    """A weight for each object, and the words for where they come from.

    Weights without ids belong to the rows as they were given, before any was dropped. A column wins
    over a file of the same name.
    """
    if "sample_weight" not in fields:
        return None
    if (column := weight_column(table, fields)) is not None:
        values = table[column].to_numpy()
        with blaming(f"the column {shown(column)}"):
            weights = as_weights(values if rows.places is None else values[rows.places])
        return weights.values, f"the column {shown(column)}"
    weights, origin = _given_weights(fields.get("sample_weight"), table, folder)
    by = fields.choice("align", ALIGNMENTS)
    weights = weights.in_shape(None, "the data set")
    if weights.ids is not None and ids is not None and by != "position":
        return weights.by_id(ids, "common" if len(ids) < rows.n_given else by), origin
    if rows.places is not None and (rows.places[1:] < rows.places[:-1]).any():
        raise InputError(
            "X and y list the objects in different orders, so sample_weight could follow either; "
            "give it as a column of X, or as a Series by id"
        )
    values = weights.by_position(rows.n_given, ids, "the data set", by)
    return values if rows.places is None else values[rows.places], origin


def _given_weights(given: Any, table: Any, folder: Path) -> tuple[Weights, str]:
    options = {"path": given} if isinstance(given, str | os.PathLike) else given
    if not (isinstance(options, Mapping) and isinstance(options.get("path"), str | os.PathLike)):
        return as_weights(given), "an array"
    options = dict(options)
    path = folder / options.pop("path")
    if not os.path.exists(path):
        columns = some(getattr(table, "columns", ()), 20)
        raise InputError(
            f"sample_weight: there is no file {path}"
            + (f", and no such column among {columns}" if columns else "")
        )
    return read_weights(path, **options), path.name
