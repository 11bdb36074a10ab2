"""From a table of a file or of OpenML to features and classes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from softeval.analysis.requests import blaming
from softeval.arrays import Floats, Ints
from softeval.errors import InputError, shown, some, warn
from softeval.inputs.conversion import interpret
from softeval.inputs.drafts import Source
from softeval.inputs.tables.cells import is_word
from softeval.inputs.tables.features import dataset_table, split_features
from softeval.inputs.tables.headers import role_of
from softeval.io.loading import checked_path, load
from softeval.io.reading import parse_file
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import index_ids, name_key
from softeval.partitions.hard import HardPartition
from softeval.study.fields import Fields
from softeval.study.generated import check_size

FILE_KEYS = dict.fromkeys(["format", "encoding", "sep", "part"], "text")
FILE_KEYS |= {"header": "true or false", "skip": "a whole number"}
LABEL_KEYS = {"outlier_label": ("text", "a whole number"), "ignore_case": ("true or false",)}
FEATURE_KEYS = ("label", "ids", "drop", "categorical", "missing")
TABLE_KEYS = (*FEATURE_KEYS, *LABEL_KEYS)


def read_table(path: Path, fields: Fields, source: Source) -> tuple[pd.DataFrame, Any]:
    """The table, and its column of classes if it has one."""
    label = fields.get("label", "text", "a whole number")
    options = {key: fields.get(key, kind) for key, kind in FILE_KEYS.items()}
    options |= {"name": (part := options.pop("part")), "layout": "wide"}
    given = {key: value for key, value in options.items() if value is not None}
    # The label, even if it is None, tells a format such as AnnData to load the features too.
    file = load(checked_path(path), given | {"label": label})
    data, left = parse_file(file, source, has_header=isinstance(label, str))
    # A format such as ARFF knows its column of classes.
    label = left.get("name") if label is None and part is None else label
    table = dataset_table(data, part, label)
    for column in table if label is None and "drop" not in fields else ():
        if role_of(column) == "labels" and _is_numeric(table[column]):
            warn(f"the feature {shown(column)} is named like classes; if so, name it as label")
    return table, None if label is None else _column(table, label, "label")


def _column(table: pd.DataFrame, column: object, key: str) -> Any:
    """A column by its name, or by its position from 0."""
    if isinstance(column, str) and column in table.columns:
        return column
    if isinstance(column, int) and -table.shape[1] <= column < table.shape[1]:
        return table.columns[column]
    raise InputError(f"{key}: there is no column {shown(column)}; found {some(table.columns, 20)}")


def from_table(
    table: pd.DataFrame, label: Any, source: Source, fields: Fields, steps: list[str]
) -> tuple[Floats, Partition]:
    unwanted = [_column(table, c, "drop") for c in fields.get("drop", "a list", default=[])]
    if label in unwanted:
        raise InputError(f"drop names the label {shown(label)}, which is never a feature anyway")
    categorical = fields.choice("categorical", ("error", "onehot", "drop"), "error")
    labels = [] if label is None else [label]
    rest = table.drop(columns=[*labels, *unwanted])
    ids = fields.get("ids", "text", "true or false")
    id_column, columns = split_features(rest, None if ids is True else ids, categorical != "error")
    id_columns = [column for column in rest if column not in columns]
    words = [c for c in columns if not _is_numeric(table[c])]
    if words and categorical == "error":
        example = next((v for v in table[words[0]].dropna() if is_word(str(v))), None)
        raise InputError(
            f"the columns {some(words)} are not numbers"
            + ("" if example is None else f" (one holds {shown(example)})")
            + ("; " if labels else "; name the column of the classes as label, ")
            + 'list them in drop, or set categorical = "onehot" or "drop"'
        )
    if categorical == "drop":
        columns, unwanted, words = [c for c in columns if c not in words], unwanted + words, []
    if not columns:
        raise InputError("no column is left as a feature")
    if left_out := id_columns + unwanted:
        steps.append(f"without {some(left_out, len(left_out))}")
    rows = _complete_rows(table[[*columns, *labels]], fields, steps)
    has_index, place_of = index_ids(table) is not None, source.place_of
    source.place_of = place_of and (lambda row: place_of(int(rows[row])))
    table = table.iloc[rows] if has_index else table.iloc[rows].reset_index(drop=True)
    features = table[columns]
    if words:
        check_size(len(table), len(columns) + int(features[words].nunique().sum()))
        features = pd.get_dummies(features, columns=words)
        steps.append(f"one-hot {some(words)}")
    values = features.to_numpy(dtype=float)
    if np.isinf(values).any():
        raise InputError(f"{some(features.columns[np.isinf(values).any(axis=0)])} holds infinity")
    if label is None:
        fields.refuse(LABEL_KEYS, "a data set without labels")
        names = index_ids(table) if id_column is None else table[id_column].tolist()
        return values, one_class(len(table), names)
    options = {key: fields.get(key, *kinds) for key, kinds in LABEL_KEYS.items()}
    classes = table[[label] if id_column is None else [id_column, label]]
    with blaming(f"label = {shown(label)}"):
        options |= {"name": label, "ids": None if id_column is None else name_key(id_column)}
        return values, interpret(classes, None, options, source)


def _is_numeric(column: "pd.Series[Any]") -> bool:
    if column.dtype != object:
        return bool(pd.api.types.is_numeric_dtype(column))
    return not any(isinstance(value, str) for value in column)  # integers with gaps are objects


def _complete_rows(table: pd.DataFrame, fields: Fields, steps: list[str]) -> Ints:
    is_missing = table.isna()
    rows = np.flatnonzero(is_missing.any(axis=1))
    if fields.choice("missing", ("error", "drop"), "error") == "error" and len(rows):
        raise InputError(
            f"values are missing in the columns {some(is_missing.columns[is_missing.any()])} "
            f'(rows {some(rows)}, from 0); set missing = "drop" to leave out those rows'
        )
    if len(table) - len(rows) < 2:
        raise InputError("fewer than two rows are complete; a data set needs at least two objects")
    if len(rows):
        steps.append(f"without {len(rows)} incomplete rows")
    return np.delete(np.arange(len(table)), rows)


def one_class(n_objects: int, ids: Any) -> Partition:
    return HardPartition(np.zeros(n_objects, dtype=int), ids=ids)
