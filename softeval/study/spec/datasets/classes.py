"""The classes of a data set: the options that they are read with, and their gaps."""

from typing import Any

import pandas as pd

from softeval.errors import InputError, shown
from softeval.inputs.labels import gap_marks
from softeval.study.spec.fields import Fields

_KINDS_OF_KEY = {
    "outlier_label": ("text", "a whole number", "false"),
    "ignore_case": ("true or false",),
    "kind": ("text",),
}
LABEL_KEYS = tuple(_KINDS_OF_KEY)
_MISSING = ("error", "drop", "any", "label", "drop+any", "drop+label")


def missing_rules(fields: Fields) -> list[str]:
    """What becomes of gaps. "any" and "label" are for the classes alone."""
    return str(fields.choice("missing", _MISSING, "error")).split("+")


def label_options(fields: Fields) -> dict[str, Any]:
    """The options of `as_partition` that the keys state."""
    options = {key: fields.get(key, *_KINDS_OF_KEY[key]) for key in LABEL_KEYS if key in fields}
    options |= {"outlier_label": None} if fields.is_none("outlier_label") else {}
    rule = missing_rules(fields)[-1]
    return options | ({"missing": rule} if rule in ("any", "label") else {})


def rows_without_class(classes: "pd.Series[Any]", fields: Fields) -> "pd.Series[bool]":
    """The rows to leave out for a gap, or a mark such as ?, that no option gives a meaning."""
    rules = missing_rules(fields)
    marks = [] if "label" in rules else gap_marks(set(classes.dropna().unique()))
    marks = [mark for mark in marks if mark != fields.get("outlier_label")]
    is_gap = (classes.isna() | classes.isin(marks)) & ("any" not in rules)
    if is_gap.any() and "drop" not in rules:
        row = int(is_gap.argmax())
        problem = f"the class is missing in the column {shown(classes.name)} (row {row}, from 0)"
        ways = 'missing = "drop" to leave out such rows, or missing = "any" for any class'
        if isinstance(mark := classes.iloc[row], str):
            problem = f"{shown(mark)} in the column {shown(classes.name)} may mark a missing class"
            ways += f', outlier_label = {shown(mark)} for none, or missing = "label" if it is one'
        raise InputError(f"{problem}; set {ways}", row)
    return is_gap
