"""The table in a data set's file, and what its format says of the columns."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Choices, Source
from softeval.inputs.tables.features import dataset_table, with_gaps
from softeval.inputs.tables.headers import folded
from softeval.inputs.tables.strays import without_strays
from softeval.io.loading import checked_path, load
from softeval.io.reading import naming, parse_file
from softeval.io.thousands import refuse_thousands
from softeval.study.spec.datasets.classes import keeping_label, missing_rules
from softeval.study.spec.datasets.weighing import weight_column
from softeval.study.spec.fields import Fields

_PARSING_KEYS = dict.fromkeys(["format", "encoding", "sep"], "text")
_PARSING_KEYS |= {"header": "true or false", "skip": "a whole number"}
FILE_KEYS = (*_PARSING_KEYS, "part", "transpose", "stray_rows")
# What `read` advises and a data set calls otherwise, or has no use for.
_OWN_ADVICE = {
    r", or a column of labels with name=\S+|,? or layout=communities[^;]*": "",
    r"(?<![\w'])name=": "part=",
    r"(?<=hold|with) the partition": " the data",
}


class DataTable(NamedTuple):
    """A table with the name of its column of classes, if it has one."""

    table: pd.DataFrame
    label: Hashable | None
    source: Source
    # The columns that the format marks as several labels or as memberships.
    outputs: Sequence[Hashable] = ()
    # A column that may hold the classes by the customs of the format, though nothing marks it.
    likely_label: Hashable | None = None


def read_table(path: Path, fields: Fields, source: Source) -> DataTable:
    label = fields.get("label", "text", "a whole number", "false")
    part = fields.get("part", "text")
    transpose = fields.get("transpose", "true or false")
    outlier_label = fields.get("outlier_label", "text", "a whole number", "false")
    options = {key: fields.get(key, kind) for key, kind in _PARSING_KEYS.items()}
    options |= {"name": part, "layout": "wide"}
    # These keep a class such as NA from being read as a gap.
    options["missing"] = (
        "label"
        if "label" in (*missing_rules(fields), keeping_label(fields).get("missing"))
        else None
    )
    options["outlier_label"] = outlier_label
    given = {key: value for key, value in options.items() if value is not None}
    # The label, even if it is None, tells a format such as AnnData to load the features too.
    file = load(checked_path(path), given | {"label": label})
    data, left = parse_file(file, source, has_header=isinstance(label, str) and not transpose)
    if label is None and left.get("name") not in (None, part) and "sheet" not in source.notes:
        label = left["name"]  # a format such as ARFF knows its column of classes
    label = None if label is False else label
    table = dataset_table(data, part, label, transpose)
    refuse_thousands(file, source, has_weights=weight_column(table, fields) is not None)
    source.place_of = None if transpose else source.place_of
    label = None if label is None else column_in(table, label, "label")
    stray_rows = fields.choice("stray_rows", ("drop", "keep"))
    choices = Choices(name=label, stray_rows=stray_rows, outlier_label=outlier_label)
    table = without_strays(table, choices)
    source.place_of = None if stray_rows == "drop" else source.place_of
    table = with_gaps(table, label)
    return DataTable(table, label, source, left.get("columns", ()), left.get("likely_label"))


def column_in(table: pd.DataFrame, column: object, key: str) -> Any:
    """A column by its name, in any case if that is clear, or by its position from 0."""
    if isinstance(column, str):
        alike = [name for name in table if isinstance(name, str) and folded(name) == folded(column)]
        if column in alike or len(alike) == 1:
            return column if column in alike else alike[0]
    if isinstance(column, int) and -table.shape[1] <= column < table.shape[1]:
        return table.columns[column]
    raise InputError(f"{key}: there is no column {shown(column)}; found {some(table.columns, 20)}")


@contextmanager
def reading(path: Path) -> Iterator[Source]:
    """Put the file's name before errors, and their advice in the keys of a data set."""
    with naming(path, source := Source()):
        try:
            yield source
        except InputError as error:
            for advice, own in _OWN_ADVICE.items():
                error.args = (re.sub(advice, own, str(error)),)
            raise
