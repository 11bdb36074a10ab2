"""Which column of a table holds the ids, in a partition or in a data set."""

from softeval.inputs.drafts import Choices
from softeval.inputs.tables import headers
from softeval.inputs.tables.columns import Column, numeric_sample
from softeval.inputs.tables.roles import find_column

_FEWEST_FOR_A_SLIP = 10


def split_ids(
    columns: list[Column], choices: Choices, are_features: bool = False
) -> tuple[Column | None, list[Column]]:
    """The column of ids, and those that are neither ids nor row numbers.

    Among features, a first column of distinct whole numbers may well be a measurement.
    """
    if choices.id_column is not None:
        chosen = find_column(columns, choices.id_column, "ids")
        return chosen, [c for c in columns if c is not chosen and c.role != "row names"]
    labels = None if choices.name is None else find_column(columns, choices.name, "name")
    row_names, columns = _row_names(columns, labels)
    free = [column for column in columns if column is not labels] if len(columns) > 1 else []
    named = [column for column in free if column.role == "ids"]
    if are_features:  # such as a refractive index
        named = list(filter(_is_surely_ids, named))
    named.sort(key=lambda c: (not c.is_distinct, headers.squeezed(c.name) == "index"))
    others = [column for column in columns if column not in named]
    if named and (row_names is None or _is_surely_ids(named[0])):
        return named[0], others
    if row_names is None or not row_names.is_words:  # row numbers give way to the user's own ids
        for column in free:
            is_first = column is columns[0] and not are_features
            if _holds_ids(column, columns if is_first else None, choices):
                return column, [other for other in others if other is not column]
    return row_names, others


def _is_surely_ids(named: Column) -> bool:
    return named.is_distinct or headers.folded(named.name) == headers.ID


def _row_names(columns: list[Column], labels: Column | None) -> tuple[Column | None, list[Column]]:
    """What R and pandas add without a name, in front or at the end, and the other columns."""
    row_names = None
    while len(columns) > 1 and columns[0].role == "row names" and columns[0] is not labels:
        is_named = headers.squeezed(columns[0].name) not in ("", "unnamed0")
        if columns[0].is_fractional or (is_named and not columns[0].is_distinct):
            break
        row_names, *columns = columns
    *others, last = columns
    is_unnamed = others and headers.squeezed(last.name) == "" and last is not labels
    ends_in_names = not row_names and is_unnamed and last.is_distinct
    return (last, others) if ends_in_names else (row_names, columns)


def _holds_ids(column: Column, led: list[Column] | None, choices: Choices) -> bool:
    """``led`` is the table's columns, if this one is the first of them."""
    if column.role == "labels" or column.is_fractional:
        return False
    is_named = headers.may_name_ids(column.name)
    if not (is_named or column.is_words or (led and _starts_with_numbered_ids(led, choices))):
        return False
    # Ids with a slip in them must be refused, not passed over as labels.
    has_slip = len(column.values) >= _FEWEST_FOR_A_SLIP and column.distinct_share >= 0.9
    return column.is_distinct or (has_slip and (is_named or led is not None))


def _starts_with_numbered_ids(columns: list[Column], choices: Choices) -> bool:
    """Whether a first column of whole numbers cannot be a weight or a count like the others."""
    first, *others = columns
    if first.is_in_unit_range or first.distinct_share < 0.9:
        return False
    if any(column.is_words or column.is_fractional for column in others):
        return all(c.is_words or c.is_in_unit_range or not c.is_fractional for c in others)
    sums = numeric_sample(columns).sum(axis=1)
    return not choices.normalize and len(sums) > 2 and bool((sums != sums[0]).any())
