"""From a table of a file or of OpenML to features and classes."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from softeval.analysis.requests import blaming
from softeval.arrays import Ints
from softeval.errors import InputError, shown, some
from softeval.inputs.conversion import interpret
from softeval.inputs.data import Data
from softeval.inputs.distances import looks_like_distances
from softeval.inputs.drafts import Source
from softeval.inputs.tables.cells import as_number, parsed_again
from softeval.inputs.tables.columns import Column, table_of
from softeval.inputs.tables.features import split_features
from softeval.inputs.tables.headers import role_of
from softeval.inputs.tables.non_features import Stray, column_of_labels, stray_columns
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import check_ids, index_ids
from softeval.partitions.ids import name_key
from softeval.study.spec.datasets.classes import (
    LABEL_KEYS,
    label_options,
    missing_rules,
    rows_without_class,
)
from softeval.study.spec.datasets.files import DataTable, column_in
from softeval.study.spec.datasets.generated import check_size
from softeval.study.spec.datasets.weighing import Rows, weight_column
from softeval.study.spec.fields import Fields

FEATURE_KEYS = ("label", "ids", "features", "drop", "categorical", "missing")
TABLE_KEYS = (*FEATURE_KEYS, *LABEL_KEYS)


def from_table(
    found: DataTable, fields: Fields, steps: list[str], wants_classes: bool = True
) -> tuple[Data, Partition | None, Rows]:
    """The features under their ids, the classes, and their rows. ``steps`` gets what is done."""
    table, label = found.table, found.label if wants_classes else None
    id_column, columns = _chosen_columns(found, fields, steps)
    rows = _complete_rows(table[columns], None if label is None else table[label], fields, steps)
    has_index, place_of = index_ids(table) is not None, found.source.place_of
    found.source.place_of = place_of and (lambda row: place_of(int(rows[row])))
    table = table.iloc[rows] if has_index else table.iloc[rows].reset_index(drop=True)
    features = _as_numbers(table[columns], fields, steps)
    data = _with_ids(features, table, id_column, fields)
    classes = None
    if label is None:
        fields.refuse(LABEL_KEYS, "a data set without labels")
    else:
        classes = _classes(table[label], found.table[label], fields)._take(None, data.ids)
    kept = Rows(len(found.table), rows)
    if "features" in fields:
        return data, classes, kept
    if looks_like_distances(data.values):
        return replace(data, looks_like_distances=True), classes, kept
    _refuse_strays(found, features, data, classes, fields)
    return replace(data, doubted_columns=list(features)), classes, kept


def _classes(column: "pd.Series[Any]", whole: "pd.Series[Any]", fields: Fields) -> Partition:
    """``whole`` is the column before any row was left out."""
    values: Any = Column(column.name, column).values
    if whole.dtype.kind == "O" and len(column) < len(whole) and whole.isin(["?"]).any():
        values = parsed_again(column)  # the marks kept its numbers as text
    options = label_options(fields)
    options.update(name=column.name, stray_rows="keep")
    with blaming(f"label = {shown(column.name)}"):
        table = table_of([values], [column.name])
        return interpret(table, options.pop("kind", None), options, Source())


def _chosen_columns(found: DataTable, fields: Fields, steps: list[str]) -> tuple[Any, list[Any]]:
    """The name of the column of ids or None, and those of the features."""
    table, label = found.table, found.label
    listed = None if fields.get("features") in (None, "all") else _listed(table, fields, "features")
    unwanted = _listed(table, fields, "drop")
    for key, names in (("drop", unwanted), ("features", listed or [])):
        if label in names:
            raise InputError(f"{key} names the label {shown(label)}, which is never a feature")
    if (weights := weight_column(table, fields)) is not None:
        if weights == label or weights in (listed or ()):
            raise InputError(f"{shown(weights)} holds the weights, so it is no feature or label")
        unwanted += [] if weights in unwanted else [weights]
    unwanted += [c for c in found.outputs if c not in (label, *unwanted, *(listed or ()))]
    rest = table.drop(columns=[*([] if label is None else [label]), *unwanted])
    ids = fields.get("ids", "text", "a whole number", "true or false")
    ids = None if ids is True else ids
    ids = name_key(column_in(table, ids, "ids")) if type(ids) is int else ids
    categorical = _categorical(fields)
    keeps_words = categorical in ("onehot", "drop")
    id_column, columns = split_features(rest, ids, keeps_words, listed or ())
    columns = [column for column in listed or columns if column in rest]
    texts = [column for column in columns if not _is_numeric(table[column])]
    remarks = [c for c in texts if role_of(c) == "remarks" and not (keeps_words or listed)]
    unwanted += texts if categorical == "drop" else remarks
    columns = [column for column in columns if column not in unwanted]
    if not columns:
        raise InputError("no column is left as a feature")
    _check_words(table[columns], categorical, has_label=label is not None)
    used = {*columns, *unwanted}
    if left_out := [column for column in rest if column not in used] + unwanted:
        named = [column for column in left_out if column != ""]
        parts = [some(named, len(named))] if named else []
        parts += ["the unnamed column"] if "" in left_out else []
        steps.append(f"without {' and '.join(parts)}")
    return id_column, columns


def _listed(table: pd.DataFrame, fields: Fields, key: str) -> list[Any]:
    """The columns in a list, or in a text such as ``a+b``, as the command line has it."""
    given = fields.get(key, "a list", "text", "a whole number", default=[])
    if isinstance(given, str) and given not in table.columns:
        parts = re.split("[+,]", given)
        given = [int(p) if p not in table and re.fullmatch(r"-?\d{1,9}", p) else p for p in parts]
    names = given if isinstance(given, list | tuple) else [given]
    if key == "features" and not names:
        raise InputError('features is empty; list the columns, or say "all"')
    return list(dict.fromkeys(column_in(table, name, key) for name in names))


def _categorical(fields: Fields) -> str:
    return str(fields.choice("categorical", ("error", "numbers", "onehot", "drop"), "error"))


def _is_numeric(column: "pd.Series[Any]") -> bool:
    if column.dtype != object:
        return bool(pd.api.types.is_numeric_dtype(column))
    return not any(isinstance(value, str) for value in column)  # integers with gaps are objects


def _spelled_numbers(column: "pd.Series[Any]") -> dict[Any, float | None]:
    """A comma left in a text is no decimal one: 2,155 is two thousand."""
    values = column.dropna().unique()
    return {value: None if "," in str(value) else as_number(str(value)) for value in values}


def _check_words(features: pd.DataFrame, categorical: str, has_label: bool) -> None:
    """Refuse columns of text, unless ``categorical`` says what becomes of them."""
    texts = [name for name, column in features.items() if not _is_numeric(column)]
    if not texts or categorical == "onehot":
        return
    if words := [name for name in texts if None in _spelled_numbers(features[name]).values()]:
        example = next(v for v, n in _spelled_numbers(features[words[0]]).items() if n is None)
        raise InputError(
            f"the columns {some(words)} are not numbers (one holds {shown(example)})"
            + ("; " if has_label else "; name the column of the classes as label, ")
            + 'correct them, list them in drop, or set categorical = "onehot" or "drop"'
        )
    if categorical != "numbers":
        raise InputError(
            f"the columns {some(texts)} hold numbers that are declared nominal or stored as text; "
            'set categorical = "numbers" if they are quantities, "onehot" if they are names, '
            'or "drop"'
        )


def _as_numbers(features: pd.DataFrame, fields: Fields, steps: list[str]) -> pd.DataFrame:
    texts = [name for name, column in features.items() if not _is_numeric(column)]
    if texts and _categorical(fields) == "numbers":
        features = features.copy()
        for name in texts:
            features[name] = features[name].astype(object).map(_spelled_numbers(features[name]))
        steps.append(f"{some(texts)} as numbers")
    elif texts:
        check_size(len(features), features.shape[1] + int(features[texts].nunique().sum()))
        features = pd.get_dummies(features, columns=texts)
        steps.append(f"one-hot {some(texts)}")
    return features


def _complete_rows(
    table: pd.DataFrame, classes: "pd.Series[Any] | None", fields: Fields, steps: list[str]
) -> Ints:
    is_missing = table.isna()
    rows, rules = np.flatnonzero(is_missing.any(axis=1)), missing_rules(fields)
    if len(empty := is_missing.columns[is_missing.all()]):
        raise InputError(f"the columns {some(empty)} are empty; fill them, or list them in drop")
    if len(rows) and "drop" not in rules:
        wanted = "drop" if rules == ["error"] else f"drop+{rules[0]}"
        raise InputError(
            f"values are missing in the columns {some(is_missing.columns[is_missing.any()])} "
            f'(rows {some(rows)}, from 0); set missing = "{wanted}" to leave out those rows',
            int(rows[0]),
        )
    if classes is not None:
        rows = np.union1d(rows, np.flatnonzero(rows_without_class(classes, fields)))
    if len(table) - len(rows) < 2:
        raise InputError("fewer than two rows are complete; a data set needs at least two objects")
    if len(rows):
        steps.append(f"without {len(rows)} incomplete rows")
    return np.delete(np.arange(len(table)), rows)


def _with_ids(features: pd.DataFrame, table: pd.DataFrame, id_column: Any, fields: Fields) -> Data:
    """Ids that come twice, as where a subject was measured twice, name no rows."""
    values = np.ascontiguousarray(features.to_numpy(dtype=float))
    if np.isinf(values).any():
        raise InputError(f"{some(features.columns[np.isinf(values).any(axis=0)])} holds infinity")
    names = index_ids(table) if id_column is None else Column(id_column, table[id_column]).as_names
    if names is None:
        return Data(values)
    index = pd.Index(names)
    if index.is_unique:
        return Data(values, check_ids(names, len(values)))
    if not isinstance(fields.get("ids", default=True), bool):
        raise InputError(
            f"the ids in {shown(id_column)} repeat, as {shown(index[index.duplicated()][0])} "
            "does; make them distinct, or list the column in drop and not as ids"
        )
    return Data(values, has_repeated_ids=True)


def _refuse_strays(
    found: DataTable, features: pd.DataFrame, data: Data, classes: Partition | None, fields: Fields
) -> None:
    """One-hot columns were asked for, so they are not doubted."""
    names = list(features)
    strays = [*stray_columns(data.values, names)]
    if classes is not None and (copy := column_of_labels(data.values, names, classes)):
        strays.append(copy)
    if found.likely_label in names:
        strays.append(Stray(found.likely_label, "classes", "is nominal, unlike the measurements"))
    for stray in strays:
        if stray.name not in found.table or (stray.holds == "ids" and fields.get("ids") is False):
            continue
        key = "ids" if stray.holds == "ids" else "label"
        is_taken = found.label is not None if key == "label" else data.ids is not None
        raise InputError(
            f"{stray}; if it holds {stray.holds}, set "
            + ("" if is_taken else f"{key} = {shown(stray.name)} or ")
            + f'drop = {shown(stray.name)}. If it is a feature, set features = "all"'
        )
