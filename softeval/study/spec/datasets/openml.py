"""A data set of OpenML as a table, through scikit-learn, which caches the download."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets

from softeval.errors import InputError, shown, some
from softeval.inputs.tables.cells import is_word
from softeval.study.spec.datasets.generated import check_size


def fetch_table(number: int, label: str | None) -> tuple[pd.DataFrame, str]:
    """The table, and the name of its column of classes. Nominal columns are categories of text."""
    try:
        # No public function tells the types of the columns before they are parsed.
        cache = str(Path(datasets.get_data_home(), "openml"))
        columns = {c["name"]: c for c in datasets._openml._get_data_features(number, cache)}
        targets = [label] if label else [n for n, c in columns.items() if c["is_target"] == "true"]
        if len(targets) != 1:
            raise InputError("it has no single target; name one with label")
        if (label := str(targets[0])) not in columns:
            raise InputError(f"it has no column {shown(label)}; found {some(columns, 20)}")
        is_left_out = "true" in (columns[label]["is_ignore"], columns[label]["is_row_identifier"])
        found = datasets.fetch_openml(
            data_id=number,
            # As a target, it could not have missing values, nor omitted ones in a sparse reply.
            target_column=label if is_left_out else None,
            read_csv_kwargs={"dtype": _dtypes(list(columns.values()))},
        )
    except Exception as error:  # the network, the server and the parser each have their own
        raise InputError(f"cannot fetch OpenML's data set {number}: {error}") from error
    table = _from_sparse(found, label) if sparse.issparse(found.data) else found.frame
    for name in table:
        if columns[name]["data_type"] == "nominal" and table[name].dtype in ("str", object):
            quoted = table[name].astype("category").cat
            table[name] = quoted.rename_categories(lambda v: re.sub("^'(.*)'$", r"\1", v))
    classes = np.asarray(found.target if is_left_out else table[label], dtype=object)
    return table.drop(columns=label, errors="ignore").assign(**{label: classes}), label


def _dtypes(columns: list[Any]) -> dict[int, str]:
    """The types that scikit-learn gives, but text where pandas would take 007 and 7 for one."""
    probe = pd.read_csv(io.StringIO("x\n1"), dtype="category")
    infers_numbers = not isinstance(probe.iloc[0, 0], str)  # since pandas 3.1
    dtypes = {place: "Int64" for place, c in enumerate(columns) if c["data_type"] == "integer"}
    for place, column in enumerate(columns):
        if column["data_type"] == "nominal":
            # Words stay pandas' categories, whose order the features of stored studies follow.
            values = np.atleast_1d(column.get("nominal_value", []))
            are_words = len(values) and all(map(is_word, values))
            dtypes[place] = "str" if infers_numbers and not are_words else "category"
    return dtypes


def _from_sparse(found: Any, label: str) -> pd.DataFrame:
    """A sparse reply has codes for its nominal values. A feature of 0 and 1 is its own code."""
    check_size(*found.data.shape)
    table = pd.DataFrame(found.data.toarray(), columns=found.feature_names)
    for name, values in found.categories.items():
        if name == label or values != ["0", "1"]:
            table[name] = pd.Categorical.from_codes(table[name].fillna(-1).astype(int), values)
    return table
