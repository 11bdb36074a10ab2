"""From an entry of ``[[datasets]]`` to features and their reference partition."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, decomposition, preprocessing
from threadpoolctl import threadpool_limits

from softeval.analysis.requests import blaming
from softeval.arrays import Floats, Ints
from softeval.errors import InputError, check_count, shown, some, warn
from softeval.inputs.conversion import interpret
from softeval.inputs.data import Data, as_data
from softeval.inputs.drafts import Source
from softeval.inputs.tables.cells import is_word
from softeval.inputs.tables.features import dataset_table, split_features
from softeval.inputs.tables.headers import names_labels
from softeval.io.loading import checked_path
from softeval.io.reading import naming, parse_file
from softeval.options import check_options
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import check_ids, index_ids
from softeval.partitions.hard import HardPartition
from softeval.partitions.ids import name_key
from softeval.study.fields import Fields, is_kind, offer
from softeval.study.generated import blobs, butterfly, check_size
from softeval.study.openml import fetch_table

_SHIPPED = ("iris", "wine", "breast_cancer", "digits")
_GENERATED: dict[str, Any] = {"blobs": blobs, "butterfly": butterfly}
_SCALERS = {"standard": preprocessing.StandardScaler, "minmax": preprocessing.MinMaxScaler}
_FILE_KEYS = {
    **dict.fromkeys(["format", "encoding", "sep", "part"], "text"),
    **{"header": "true or false", "skip": "a whole number"},
}
_LABEL_KEYS = {"outlier_label": ("text", "a whole number"), "ignore_case": ("true or false",)}
_FEATURE_KEYS = ("label", "ids", "drop", "categorical", "missing")
_TABLE_KEYS = (*_FEATURE_KEYS, *_LABEL_KEYS)
_KEYS = ("name", "builtin", "path", "openml", "params", *_FILE_KEYS, *_TABLE_KEYS, "scale", "pca")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: Floats
    reference: Partition
    origin: str


def load_dataset(name: str | None = None, **keys: Any) -> tuple[Floats, Partition]:
    """Return the features and the reference partition of a data set, as a study would use them.

    Parameters
    ----------
    name
        "iris", "wine", "breast_cancer", "digits", "blobs" or "butterfly".
    **keys
        The other keys of ``[[datasets]]``, such as ``path``, ``label``, ``scale`` and ``pca``.

    Examples
    --------
    >>> X, classes = load_dataset("wine", scale="standard", pca=2)
    >>> X.shape, classes
    ((178, 2), <HardPartition: 178 objects, 3 clusters>)
    """
    dataset = read_dataset({"name": name, **keys}, Path())
    return dataset.features, dataset.reference


def read_dataset(entry: object, folder: Path) -> Dataset:
    """Load one entry. A relative path starts at ``folder``."""
    fields = Fields(entry, _KEYS)
    source = fields.one_of("builtin", "path", "openml")
    if source == "path":
        fields.refuse(["params"], "a file")
        path = Path(fields.get("path", "a path"))
        name, steps = fields.name(path.stem), [path.name]
        with naming(path):
            features, reference = _from_table(*_read_table(folder / path, fields), fields, steps)
    elif source == "openml":
        fields.refuse(["params", *_FILE_KEYS], "OpenML")
        number = check_count("openml", fields.get("openml", "a whole number"), 1)
        name, steps = fields.name(f"openml-{number}"), [f"OpenML {number}"]
        table, label = fetch_table(number, fields.get("label", "text"))
        features, reference = _from_table(table, label, Source(), fields, steps)
    else:
        builtin = fields.get(source or "name", "text")
        features, reference, origin = _built_in(builtin, fields)
        name, steps = fields.name(builtin), [origin]
    features = _transformed(features, fields, steps)
    return Dataset(name, np.ascontiguousarray(features, dtype=float), reference, ", ".join(steps))


def read_features(entry: object) -> tuple[Data, list[str]]:
    """Load the features of a file, which need not hold classes, and say what was done to them."""
    fields, steps = (
        Fields(entry, ("path", *_FILE_KEYS, *_FEATURE_KEYS, "scale", "pca")),
        list[str](),
    )
    path = Path(fields.get("path", "a path"))
    with naming(path):
        table, label, source = _read_table(path, fields, needs_label=False)
        if label is not None:
            table, steps = table.drop(columns=label), [f"without the classes {shown(label)}"]
        for column in table if label is None else ():
            if names_labels(column) and _is_numeric(table[column]) and "drop" not in fields:
                warn(f"the feature {shown(column)} is named like classes; if so, name it as label")
        values, table, id_column = _features(table, [], source, fields, steps)
        ids = check_ids(index_ids(table) if id_column is None else table[id_column], len(table))
    return replace(as_data(_transformed(values, fields, steps)), ids=ids), steps


def _built_in(name: str | None, fields: Fields) -> tuple[Floats, Partition, str]:
    if name not in (known := [*_SHIPPED, *_GENERATED]):
        problem = f"no built-in data set is named {shown(name)}" if name else "there is no name"
        raise InputError(f"{problem}, and path or openml is not given; {offer(name, known)}")
    fields.refuse([*_FILE_KEYS, *_TABLE_KEYS], "a built-in data set")
    if name in _SHIPPED:
        fields.refuse(["params"], name)
        features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        return features, HardPartition(labels), f"scikit-learn's {name}"
    params = fields.get("params", "a table", default={})
    check_options(name, params, _GENERATED[name], skip=0)
    features, reference = _GENERATED[name](**params)
    return features, reference, ", ".join([name, *(f"{k}={v}" for k, v in params.items())])


def _read_table(
    path: Path, fields: Fields, needs_label: bool = True
) -> tuple[pd.DataFrame, Any, Source]:
    """The table, its column of classes, and where its rows stand in the file."""
    label = fields.get("label", "text", "a whole number")
    options = {key: fields.get(key, kind) for key, kind in _FILE_KEYS.items()}
    options |= {"name": options.pop("part"), "layout": "wide"}
    given = {key: value for key, value in options.items() if value is not None}
    given["label"] = label  # tells a format such as AnnData to load the features too
    parsed = parse_file(checked_path(path), given, header_if_plain=isinstance(label, str))
    # A format such as ARFF knows its column of classes.
    label = parsed.options.get("name") if label is None and "name" not in given else label
    if label is None and needs_label:
        raise InputError('name the column of the classes, as in label = "class"')
    table = dataset_table(parsed.data, given.get("name"), label)
    label = None if label is None else _column(table, label, "label")
    return table, label, Source(is_file=True, place_of=parsed.place_of)


def _column(table: pd.DataFrame, column: object, key: str) -> Any:
    """A column by its name, or by its position from 0."""
    if isinstance(column, str) and column in table.columns:
        return column
    if isinstance(column, int) and -table.shape[1] <= column < table.shape[1]:
        return table.columns[column]
    raise InputError(f"{key}: there is no column {shown(column)}; found {some(table.columns, 20)}")


def _from_table(
    table: pd.DataFrame, label: Any, source: Source, fields: Fields, steps: list[str]
) -> tuple[Floats, Partition]:
    values, table, id_column = _features(table, [label], source, fields, steps)
    options = {key: fields.get(key, *kinds) for key, kinds in _LABEL_KEYS.items()}
    classes = table[[label] if id_column is None else [id_column, label]]
    with blaming(f"label = {shown(label)}"):
        options |= {"name": label, "ids": None if id_column is None else name_key(id_column)}
        return values, interpret(classes, None, options, source)


def _features(
    table: pd.DataFrame, labels: list[Any], source: Source, fields: Fields, steps: list[str]
) -> tuple[Floats, pd.DataFrame, Any]:
    """The features, the table of the rows that are kept, and its column of ids."""
    unwanted = [_column(table, c, "drop") for c in fields.get("drop", "a list", default=[])]
    if both := [label for label in labels if label in unwanted]:
        raise InputError(f"drop names the label {some(both)}, which is never a feature anyway")
    categorical = fields.choice("categorical", ("error", "onehot", "drop"), "error")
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
            + '; list them in drop, or set categorical = "onehot" or "drop"'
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
    return values, table, id_column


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


def _transformed(features: Floats, fields: Fields, steps: list[str]) -> Floats:
    scale = fields.choice("scale", ("none", *_SCALERS), "none")
    if scale != "none":
        features = _SCALERS[scale]().fit_transform(features)
        steps.append(f"{scale} scaling")
    pca, most = fields.get("pca", "a number"), min(features.shape)
    if pca is None:
        return features
    if not (1 <= pca <= most if is_kind(pca, "a whole number") else 0 < pca < 1):
        raise InputError(
            f"pca = {pca} must be a number of components from 1 to {most}, "
            "or a share of the variance between 0 and 1"
        )
    steps.append(f"PCA {pca}")
    # With more threads the last digits would differ, and stored fits would not be recognised.
    with threadpool_limits(1):
        return np.asarray(decomposition.PCA(pca, svd_solver="full").fit_transform(features))
