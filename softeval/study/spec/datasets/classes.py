"""The classes of a data set: the options that they are read with, and their gaps."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from softeval.errors import InputError, shown
from softeval.inputs.ignoring import options_to_keep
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


def ignored_label(fields: Fields) -> Hashable:
    label: Hashable = fields.get("ignore_label", "text", "a number", "true or false")
    return label


def keeping_label(fields: Fields) -> dict[str, Any]:
    """The options with which the ignored label is read as a class, even if it looks like a gap."""
    label = ignored_label(fields)
    return {} if label is None else options_to_keep(label)


def label_options(fields: Fields) -> dict[str, Any]:
    """The options of `as_partition` that the keys state."""
    options = {key: fields.get(key, *_KINDS_OF_KEY[key]) for key in LABEL_KEYS if key in fields}
    options |= {"outlier_label": None} if fields.is_none("outlier_label") else {}
    keeping, rule = keeping_label(fields), missing_rules(fields)[-1]
    if rule in ("any", "label") and keeping.setdefault("missing", rule) != rule:
        raise InputError(
            f"ignore_label = {shown(ignored_label(fields))} and missing = {shown(rule)} both say "
            "what a missing class means; keep one"
        )
    return keeping | options


def rows_without_class(classes: "pd.Series[Any]", fields: Fields) -> "pd.Series[bool]":
    """The rows to leave out for a gap, or a mark such as ?, that no option gives a meaning."""
    rules = missing_rules(fields)
    marks = [] if "label" in rules else gap_marks(set(classes.dropna().unique()))
    marks = [m for m in marks if m not in (fields.get("outlier_label"), ignored_label(fields))]
    are_gaps_kept = "any" in rules or keeping_label(fields).get("missing") == "apart"
    is_gap = (classes.isna() | classes.isin(marks)) & (not are_gaps_kept)
    if is_gap.any() and "drop" not in rules:
        row = int(is_gap.argmax())
        problem = f"the class is missing in the column {shown(classes.name)} (row {row}, from 0)"
        ways = 'missing = "drop" to leave out such rows, or missing = "any" for any class'
        ignored = shown(mark) if isinstance(mark := classes.iloc[row], str) else "nan"
        ways = f"ignore_label = {ignored} to fit such rows and not score them, {ways}"
        if isinstance(mark, str):
            problem = f"{shown(mark)} in the column {shown(classes.name)} may mark a missing class"
            ways += f', outlier_label = {shown(mark)} for none, or missing = "label" if it is one'
        raise InputError(f"{problem}; set {ways}", row)
    return is_gap
