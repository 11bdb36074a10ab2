"""Which columns of a table hold the weights or the labels, if no header says so."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from softeval.errors import InputError, shown, some
from softeval.inputs.conventions import surplus_columns
from softeval.inputs.drafts import Choices
from softeval.inputs.tables.columns import Column, names_of, numeric_sample
from softeval.partitions.checks.row_sums import all_sum_to_one
from softeval.partitions.ids import name_key

_ROUNDING = 0.011


def find_column(columns: Sequence[Column], name: Any, option: str) -> Column:
    """The column of this name, or else the only one that differs from it in case alone."""
    alike = [c for c in columns if name_key(c.name).casefold() == name_key(name).casefold()]
    found = [column for column in alike if name_key(column.name) == name_key(name)] or alike
    if len(found) != 1:
        known = some(names_of(columns), 20)
        raise InputError(f"{option}={shown(name)} names no column; use one of: {known}")
    return found[0]


def chosen_columns(columns: list[Column], wanted: Any) -> list[Column]:
    """The columns that ``columns=`` lists. As text it is names or patterns, joined by +."""
    is_list = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    chosen: list[Column] = []
    for name in wanted if is_list else name_key(wanted).split("+"):
        is_pattern = "*" in name_key(name)
        matches = [c for c in columns if is_pattern and fnmatchcase(name_key(c.name), name)]
        chosen += matches or [find_column(columns, name, "columns")]
    if not chosen:
        raise InputError(f"columns={shown(wanted)} is empty; name the columns of the partition")
    return list(dict.fromkeys(chosen))


def partition_columns(columns: list[Column], choices: Choices) -> list[Column]:
    """The weights, or else the one column of labels. Weights win over labels beside them."""
    if len(columns) == 1:
        return columns
    noise = [c for c in columns if name_key(c.name) == name_key(choices.noise)]
    weights = [column for column in columns if column in noise or not column.is_no_weight]
    if choices.kind != "hard":
        weights = _with_misleading_names(columns, weights)
    is_soft = choices.kind not in (None, "hard") or choices.has_focal
    if choices.kind == "hard" or len(weights) < (1 if is_soft else 2):
        return [_only_labels(columns, choices)]
    if any(column.is_fractional for column in weights):
        return _among_fractions(weights, [c for c in columns if c not in weights], choices)
    if not (is_soft or choices.normalize or all(c.is_in_unit_range for c in weights)):
        raise InputError(
            f"the columns {some(names_of(weights))} hold whole numbers; pick the labels with "
            "name= or columns of 0 and 1 with columns=, or use normalize=True for counts, or "
            'layout="communities" if each row lists the members of a cluster'
        )
    # Written as 1,0.0,1.0, two labels and their memberships would pass for a rough partition.
    floats = [column for column in weights if column.values.dtype.kind == "f"]
    if not is_soft and 1 < len(floats) < len(weights) and _sum_to_1(floats):
        raise InputError(
            f"the columns {some(names_of(floats))} sum to 1, and those beside them may be labels; "
            f'use columns={_listed(floats)}, pick labels with name=, or use kind="rough" for all'
        )
    return weights


def _listed(columns: list[Column]) -> str:
    """The columns as the value of ``columns=``."""
    return shown("+".join(map(name_key, names_of(columns))))


def _with_misleading_names(columns: list[Column], weights: list[Column]) -> list[Column]:
    """Add the clusters that are merely named like labels or summaries, as the values show."""
    others = [c for c in columns if c not in weights and c.is_in_unit_range and not c.is_empty]
    doubtful = [column for column in others if weights and not _follows_from(column, weights)]
    joined = [column for column in columns if column in weights or column in doubtful]
    if doubtful and not _sum_to_1(joined):
        raise InputError(
            f"cannot tell whether the column {some(names_of(doubtful))} is a cluster; list the "
            f"clusters, as in columns={_listed(joined)}, or pick "
            "a column of labels with name="
        )
    return joined


def _follows_from(column: Column, weights: list[Column]) -> bool:
    """Whether a column of numbers from 0 to 1 is labels or a summary beside these weights."""
    if not all(weight.is_in_unit_range for weight in weights):
        return True
    if _sum_to_1([*weights, column]) and not _sum_to_1(weights):
        return False
    are_fractional = any(weight.is_fractional for weight in weights)
    if column.role == "labels":
        return are_fractional or bool(_without_argmax([*weights, column]))
    if (are_fractional or column.is_fractional) and _sum_to_1(weights):
        return True
    sample = numeric_sample([*weights, column])
    largest, total = sample[:, :-1].max(axis=1), sample[:, :-1].sum(axis=1)
    summaries = (largest, 1 - largest, total) if len(weights) > 1 else ()
    return any(np.allclose(sample[:, -1], summary, atol=_ROUNDING) for summary in summaries)


def _only_labels(columns: list[Column], choices: Choices) -> Column:
    empty = [c.name for c in columns if c.is_empty and c.role == "labels"]
    columns = [column for column in columns if not column.is_empty] or columns
    if empty and not columns[0].is_empty:
        raise InputError(f"the column {some(empty)} is empty; fill it in, or pick one with name=")
    labels = [column for column in columns if not column.is_fractional]
    labels = [c for c in labels if not (c.is_words and c.is_distinct)] or labels
    has_fractions = any(column.is_fractional for column in columns)
    if len(labels) == 1 and (choices.kind == "hard" or not has_fractions):
        return labels[0]
    raise InputError(
        f"cannot tell which of the columns {some(names_of(columns), 8)} hold the partition; pick "
        'the labels with name=, or say layout="long" or layout="communities"'
    )


def _among_fractions(weights: list[Column], labels: list[Column], choices: Choices) -> list[Column]:
    """Leave out only what cannot be a weight, or what stands beside weights that sum to 1."""
    fractions = [c for c in weights if c.is_fractional or c.is_in_unit_range]
    if 1 < len(fractions) < len(weights) and all(c.is_in_unit_range for c in fractions):
        weights = fractions  # the others are labels
    if choices.kind not in (None, "fuzzy", "credal") or choices.noise is True or _sum_to_1(weights):
        return weights
    degrees = [column for column in weights if column.is_in_unit_range and not column.is_empty]
    found = _groups_that_sum_to_1(degrees, may_drop_one=not choices.has_focal)
    if len(found) > 1:
        raise InputError(
            f"the table holds several partitions, from the columns "
            f"{some(group[0].name for group in found)} on; pick one with columns=, as in "
            f"columns={_listed(found[0])}"
        )
    has_labels = any(column.role == "labels" for column in labels)
    are_measurements = len(degrees) < (len(weights) if has_labels else 2)
    if not (found or choices.normalize) and choices.kind is None and are_measurements:
        labels = labels if has_labels else [c for c in weights if not c.is_fractional]
        raise InputError(
            f"the columns {some(names_of(weights))} are not memberships from 0 to 1; pick the "
            f"labels with name={shown(labels[-1].name) if labels else ''}"
            + ("" if has_labels else ", or use normalize=True to rescale the rows")
        )
    return found[0] if found else weights


def _groups_that_sum_to_1(columns: list[Column], may_drop_one: bool) -> list[list[Column]]:
    """All the columns, or those that are named alike, or all but one."""
    named_alike = defaultdict(list)
    for column in columns:
        stem = re.sub(r"\d+$|(?<=[ ._-])[^ ._-]+$", "", name_key(column.name))
        named_alike[stem].append(column)
    for groups in ([columns], named_alike.values(), _without_argmax(columns)):
        if found := [group for group in groups if len(group) > 1 and _sum_to_1(group)]:
            return found
    sample = numeric_sample(columns) if may_drop_one and len(columns) > 2 else np.zeros((0, 0))
    # If two columns are equal, as a cluster and the largest membership can be, the last goes.
    surplus = surplus_columns(sample)[-1:] if len(sample) > 2 else []
    return [columns[:place] + columns[place + 1 :] for place in surplus]


def _without_argmax(columns: list[Column]) -> list[list[Column]]:
    """The others, if the last of three columns is 0 or 1 for the larger of them."""
    if len(columns) != 3 or columns[-1].is_fractional:
        return []
    first, second, labels = numeric_sample(columns).T
    return [columns[:2]] if (np.where(labels, second - first, first - second) >= 0).all() else []


def _sum_to_1(columns: list[Column]) -> bool:
    return all_sum_to_one(numeric_sample(columns))
