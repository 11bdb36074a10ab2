"""Reading a DataFrame's layout: which columns hold what, and what the header says of the kind."""

from collections import Counter
from typing import Any

import numpy as np

from softeval.arrays import row_sums
from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.objects.lists import from_rows, masses, with_outliers
from softeval.inputs.tables import headers
from softeval.inputs.tables.columns import Column, Table, columns_of, matrix_of, names_of
from softeval.inputs.tables.id_columns import split_ids
from softeval.inputs.tables.long import from_long_table, long_columns
from softeval.inputs.tables.roles import chosen_columns, find_column, partition_columns
from softeval.inputs.tables.strays import without_strays
from softeval.inputs.tables.vectors import with_spread_vectors
from softeval.partitions.checks.labels import one_column
from softeval.partitions.checks.matrices import binary_matrix
from softeval.partitions.checks.names import index_ids, is_missing, unused_name
from softeval.partitions.ids import name_key

_MOST_COLUMNS_TO_WEIGH = 1000
_FEWEST_IDS = 8


def from_table(table: Table, choices: Choices) -> Draft:
    """Split a table into ids and data, and leave out the columns that are neither."""
    if 0 in table.shape:
        raise InputError(f"the table is empty ({len(table)} x {table.shape[1]})")
    table, choices = with_spread_vectors(table, choices)
    if not table.columns.is_unique:
        header, times = Counter(table.columns).most_common(1)[0]
        raise InputError(f"{times} columns are named {shown(header)}; make the names distinct")
    if _is_one_matrix(table, choices):
        return _one_matrix(table)
    objects = without_strays(table, choices)
    draft = _from_columns(objects, choices)
    n_strays = len(table) - len(objects)
    return draft.noting(strays=f"{n_strays} of {len(table)} rows left out") if n_strays else draft


def _from_columns(table: Table, choices: Choices) -> Draft:
    every = columns_of(table)
    remarks = _remarks(every, choices)
    every = [column for column in every if column not in remarks]
    if long := long_columns(every, choices):
        return from_long_table(long, choices.all_ids)
    id_column, columns = split_ids(every, choices)
    if not columns:
        raise InputError("the table holds nothing but ids; pick the labels with name=")
    names_marked_labels = headers.folded(choices.name) == headers.LABEL and _are_marked(columns)
    if choices.name is not None and not names_marked_labels:
        used = [find_column(columns, choices.name, "name")]
        draft = _labels(used[0], choices)
    else:
        chosen = columns if choices.columns is None else chosen_columns(columns, choices.columns)
        draft, used = _by_header(chosen, choices)
    if not choices.picks_columns and _has_no_own_ids(table, id_column):
        _refuse_unused_ids([column for column in columns if column not in used])
    ignored = [column.name for column in (*columns, *remarks) if column not in used]
    notes = {"columns": some(names_of(used), 8)}
    notes |= {"ignored": some(ignored, 8)} if ignored else {}
    if id_column is None:
        return draft.given(ids=index_ids(table)).noting(**notes)
    return draft.given(ids=id_column.as_ids).noting(ids=shown(id_column.name), **notes)


def _has_no_own_ids(table: Table, id_column: Column | None) -> bool:
    """Whether nothing names the rows, or only the count that pandas and R write before them."""
    if id_column is None:
        return index_ids(table) is None
    is_unnamed = id_column.role == "row names" and id_column.values.dtype.kind in "iu"
    return is_unnamed and bool((np.diff(id_column.values) == 1).all())


def _refuse_unused_ids(unused: list[Column]) -> None:
    """Distinct whole numbers may be counts or ids, and passing over ids would mismatch the rows."""
    for column in unused:
        is_whole = column.values.dtype.kind in "iu"
        if is_whole and len(column.values) >= _FEWEST_IDS and column.is_distinct:
            raise InputError(
                f"the column {shown(column.name)} holds a different whole number in each row; use "
                f"ids={shown(column.name)} if it names the objects, or else list the clusters "
                "with columns="
            )


def _remarks(columns: list[Column], choices: Choices) -> list[Column]:
    """Columns of free text, unless the user picks columns or nothing else could be the labels."""
    remarks = [c for c in columns if c.role == "remarks" and (c.is_words or c.is_empty)]
    has_others = any(c not in remarks and c.role not in ("ids", "row names") for c in columns)
    return remarks if has_others and not choices.picks_columns else []


def _is_one_matrix(table: Table, choices: Choices) -> bool:
    """Whether the columns are objects, or too many to look at one by one."""
    last = table.columns[-1]
    tells_kind = headers.parse_set(last) is not None or headers.split_prefix(table.columns[-2:][0])
    is_wide = table.shape[1] > max(len(table), _MOST_COLUMNS_TO_WEIGH)
    return (bool(choices.transpose) or is_wide) and not choices.picks_columns and not tells_kind


def _one_matrix(table: Table) -> Draft:
    (first,) = columns_of(table.iloc[:, :1])
    has_words = first.is_words and not columns_of(table.iloc[:, -1:])[0].is_words
    if table.shape[1] > 1 and (first.role in ("ids", "row names") or has_words):
        rest = table.iloc[:, 1:]
        return Draft(rest.to_numpy(), None, {"ids": first.as_ids, "clusters": rest.columns})
    return Draft(table.to_numpy(), None, {"ids": index_ids(table), "clusters": table.columns})


def _by_header(columns: list[Column], choices: Choices) -> tuple[Draft, list[Column]]:
    """The partition, and the columns that it is made of."""
    if _are_marked(columns):
        return _marked_labels(*columns), columns
    members = headers.focal_sets(names_of(columns), is_stated=choices.kind == "credal")
    sets = dict(zip(columns, members, strict=True))
    if named := {column: members for column, members in sets.items() if members is not None}:
        _refuse_strays([c for c in columns if c not in named], "a focal set such as {a,b}")
        return _named_masses(named), list(named)
    if any(headers.split_prefix(column.name) for column in columns):
        return _prefixed(columns)
    used = columns if choices.columns is not None else partition_columns(columns, choices)
    if len(used) == 1 and choices.kind in (None, "hard", "rough"):
        return _labels(used[0], choices), used
    return Draft(matrix_of(used), None, {"clusters": names_of(used)}), used


def _are_marked(columns: list[Column]) -> bool:
    """Whether these are the labels and the column that marks their outliers."""
    return len(columns) == 2 and headers.marks_labels([headers.folded(c.name) for c in columns])


def _marked_labels(labels: Column, marks: Column) -> Draft:
    """Labels beside a column of 0 and 1 for the outliers, as `write` saves them."""
    if marks.values.dtype.kind in "bi" and not marks.values.any():
        return Draft(labels.values, "hard", {}, is_literal=True)
    is_outlier = row_sums(binary_matrix(matrix_of([marks]), "outlier").values) > 0
    return with_outliers(labels.values[~is_outlier], is_outlier)._replace(is_literal=True)


def _named_masses(sets: dict[Column, list[Any]]) -> Draft:
    draft = masses(matrix_of(list(sets)), list(sets.values()))
    if not (extra := [m for column, m in sets.items() if headers.is_extra_cluster(column.name)]):
        return draft
    if len(extra) > 1 or len(extra[0]) != 1:
        raise InputError("a three-way partition has one extra cluster; mark only one as extra:{a}")
    clusters = sorted(draft.arguments["clusters"], key=lambda name: name in extra[0])
    return draft.given(clusters=clusters, extra_cluster=True)


def _labels(column: Column, choices: Choices) -> Draft:
    """One column: labels, or the set of each object."""
    is_labels = choices.kind == "hard" or (choices.kind is None and choices.name is not None)
    if column.values.dtype.kind == "O" and not is_labels:
        are_joined = choices.kind == "rough" and column.joined_label
        if draft := from_rows(_joined_sets(column) if are_joined else _written_sets(column), None):
            return draft
    if choices.kind is None and not column.is_fractional:
        _refuse_ids_and_sets(column, is_picked=choices.name is not None)
    if choices.kind in (None, "hard"):
        return Draft(column.values, "hard" if choices.name is not None else None, {})
    return Draft(matrix_of([column]), None, {"clusters": [column.name]})


def _refuse_ids_and_sets(column: Column, is_picked: bool) -> None:
    """Taken for labels, ids would make a cluster of each object, and ``1 2`` a third cluster."""
    is_text = column.values.dtype.kind == "O"
    could_be_ids = column.role == "ids" or (is_text and column.role != "labels")
    are_enough = len(column.values) >= _FEWEST_IDS
    if could_be_ids and are_enough and not is_picked and column.distinct_share >= 0.9:
        raise InputError(
            f"the values of the column {shown(column.name)} are nearly all distinct, as ids are; "
            'pick the labels with name=, split the lines with sep=, or use kind="hard" if they '
            "are labels"
        )
    if column.joined_label:
        raise InputError(
            f'{shown(column.joined_label)} may list several clusters; use kind="rough" if it does, '
            'or kind="hard" if it is one label'
        )


def _joined_sets(column: Column) -> Any:
    """Cells such as ``1 2`` or ``a;b`` as sets."""
    cells = (None if is_missing(cell) else name_key(cell) for cell in column.values)
    return one_column([cell and set(headers.joined_parts(cell)) for cell in cells])


def _written_sets(column: Column) -> Any:
    """Cells such as {a} and {a,b} as sets, if all are. Under our own header they are labels."""
    if column.name == headers.LABEL or not str(column.values[0]).endswith(("}", ")")):
        return column.values
    sets = [headers.parse_set(value) if isinstance(value, str) else None for value in column.values]
    if any(s is None and not is_missing(v) for s, v in zip(sets, column.values, strict=True)):
        return column.values
    return one_column([None if members is None else set(members) for members in sets])


def _prefixed(columns: list[Column]) -> tuple[Draft, list[Column]]:
    groups: dict[str, dict[str, Column]] = {}
    others = [column for column in columns if headers.split_prefix(column.name) is None]
    for column in columns:
        split = headers.split_prefix(column.name)
        if split and groups.setdefault(split[0], {}).setdefault(split[1], column) is not column:
            raise InputError(f"two columns mean {shown(column.name)}; make the names distinct")
    kind, *other_kinds = {headers.KIND_OF_PREFIX[prefix] for prefix in groups}
    if other_kinds:
        way_out = f"pick one partition, as in columns={next(iter(groups))}:*"
        raise InputError(f"the header mixes {' and '.join(groups)} columns; {way_out}")
    noise = [c for c in others if kind == "fuzzy" and headers.folded(c.name) == headers.OUTLIER][:1]
    _refuse_strays([c for c in others if c not in noise], "named like the others, as in core:a")
    used = [*(column for group in groups.values() for column in group.values()), *noise]
    if kind == "three_way":
        return _cores_and_fringes(groups.get("core", {}), groups.get("fringe", {})), used
    (clusters,) = groups.values()
    draft = Draft(matrix_of(used), kind, {"clusters": list(clusters)})
    name = unused_name(headers.OUTLIER, clusters)
    return draft.given(clusters=[*clusters, name], noise=name) if noise else draft, used


def _cores_and_fringes(cores: dict[str, Column], fringes: dict[str, Column]) -> Draft:
    if unpaired := sorted(cores.keys() ^ fringes.keys()):
        problem = f"cluster {some(unpaired)} needs both a core: and a fringe: column"
        raise InputError(f"{problem}; add the missing one, with zeros if it is empty")
    core, fringe = (matrix_of([part[name] for name in cores]) for part in (cores, fringes))
    return Draft(core, "three_way", {"fringe": fringe, "clusters": list(cores)})


def _refuse_strays(others: list[Column], expected: str) -> None:
    """A column that could be a weight, beside named ones, may have a slip in its name."""
    for column in others:
        if column.is_in_unit_range and not column.is_no_weight and not column.is_empty:
            raise InputError(
                f"the column {shown(column.name)} is not {expected}; remove it, pick the others "
                "with columns=, or pick it as labels with name="
            )
