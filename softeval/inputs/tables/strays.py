"""Rows of a table that may be no objects: summaries, remarks and further headers.

A row of totals that adds up is left out. For any other, ``stray_rows=`` must say what it is.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from softeval.errors import InputError, shown
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.labels import gap_marks
from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import is_word, looks_numeric, parsed_again
from softeval.inputs.tables.columns import Column, Table, columns_of, table_of
from softeval.partitions.checks.labels import is_categorical, one_column
from softeval.partitions.checks.names import index_ids, is_hashable, is_missing
from softeval.partitions.ids import name_key

# A key of a table's `attrs`: its file shows that no row is a summary or a remark.
HAS_NO_STRAYS = "softeval.has_no_strays"
MOST_SUMMARIES = 10
_FEWEST_ROWS = 3
# With fewer rows, the last is too often the mean or the sum of the others by chance.
_FEWEST_FOR_UNNAMED = 8
_TOTALS = ("total", "sum")
_AVERAGES = ("mean", "average", "avg", "median", "overall")
# Max and SD are ordinary ids, except below a summary.
_FURTHER_SUMMARIES = re.compile(r"n|sd|se|sem|var|min(imum)?|max(imum)?|mode|\d\d%")
# Ordinary labels among numbers: X, V45, 2a, 3+.
_CODE = re.compile(r"[A-Za-z]?[\d.]*[A-Za-z+]?")
# "Source: own data" or "n = 40".
_REMARK = re.compile(r"\w: +\S|\w *= *\w")


class Stray(NamedTuple):
    """Rows that may be no objects, and why. The reason is None if they surely are none."""

    rows: list[int]
    reason: str | None


Finder = Callable[[Table, Choices], Iterator[Stray]]


def without_strays(table: Table, choices: Choices) -> Table:
    """The table itself, or what it would have been without its stray rows."""
    # Files that softeval wrote have no strays, unless they were joined end to end.
    if table.attrs.get(HAS_NO_STRAYS) or headers.marks_labels(list(table.columns)):
        return _without(table, choices, [_repeated_headers])
    return _without(table, choices, [_repeated_headers, _summaries, _odd_labels, _unnamed_summary])


def without_summary_objects(draft: Draft, choices: Choices) -> Draft:
    """`without_strays` for ids outside a table's rows: an index, a dict's keys or a header."""
    import pandas as pd

    ids, data, notes = draft.arguments.get("ids"), draft.data, draft.notes
    was_table = "columns" in notes and "transposed" not in notes
    if ids is None or was_table or "layout" in notes or choices.all_ids is not None:
        return draft
    is_plain = (isinstance(data, np.ndarray) or is_categorical(data)) and data.ndim < 3
    if not is_plain or len(ids) != len(data) or draft.arguments.keys() & {"fringe", "lower"}:
        return draft
    if not any(headers.is_summary(_text(name)) for name in (*ids[:1], *ids[-MOST_SUMMARIES:])):
        return draft
    table = pd.DataFrame(data, index=pd.Index(one_column(list(ids)), dtype=object))
    kept = _without(table, choices._replace(name=None), [_summaries]).index
    if len(kept) == len(table):
        return draft
    draft = draft._replace(data=data[table.index.isin(kept)]).given(ids=kept)
    return draft.noting(strays=f"{len(table) - len(kept)} of {len(table)} objects left out")


def _without(table: Table, choices: Choices, finders: Sequence[Finder]) -> Table:
    while choices.stray_rows != "keep" and len(table) >= _FEWEST_ROWS:
        stray = next((found for find in finders for found in find(table, choices)), None)
        if stray is None:
            break
        if stray.reason and choices.stray_rows is None:
            raise InputError(
                f"row {stray.rows[0]} may be no object: {stray.reason}; use "
                'stray_rows="drop" to leave out such rows, or stray_rows="keep" if it is one',
                stray.rows[0],
            )
        table = _without_rows(table, stray.rows)
    return table


def _without_rows(table: Table, rows: list[int]) -> Table:
    kept = np.delete(np.arange(len(table)), rows)
    columns = [_as_numbers_if_all_are(column.values[kept]) for column in columns_of(table)]
    objects = table_of(columns, list(table.columns))
    return objects if index_ids(table) is None else objects.set_axis(table.index[kept])


def _as_numbers_if_all_are(values: Any) -> Any:
    """A word or a gap in a stray row makes text of all the numbers in its column."""
    parsed = parsed_again(values) if values.dtype.kind == "O" and len(values) else values
    return values if parsed.dtype.kind == "O" else parsed


def _label_column(columns: list[Column], choices: Choices) -> Column:
    """The column that would hold the labels, if the table has any."""
    named = (c for c in columns if headers.folded(c.name) == headers.folded(choices.name))
    return next(named, columns[-1])


def _repeated_headers(table: Table, choices: Choices) -> Iterator[Stray]:
    """Files that were joined end to end have a header each."""
    named = [c for c in columns_of(table) if isinstance(c.name, str) and is_word(c.name)]
    if not named or any(column.values.dtype.kind != "O" for column in named):
        return
    *others, last = named
    name = str(last.name)
    rows = _rows_with(last.values, name)
    rows = [row for row in rows if all(_text(c.values[row]) == c.name for c in others)]
    if rows and (others or headers.is_usual_name(name) or not _is_named_after_a_label(last)):
        yield Stray(rows, "it repeats the header")


def _is_named_after_a_label(column: Column) -> bool:
    """As is spam above spam and ham, or by chance R's x above x, y and z."""
    others = column.texts - {column.name}
    may_be_chance = str(column.name).lower() in headers.DEFAULT_HEADERS
    return any(map(is_word, others)) and (len(others) == 1 or may_be_chance)


def _summaries(table: Table, choices: Choices) -> Iterator[Stray]:
    """The last few rows, or the first, if they are named as summaries are."""
    columns = columns_of(table)
    labels = _label_column(columns, choices)
    ids = [c.values for c in columns if c is not labels and c.values.dtype.kind == "O"]
    ids += [table.index] if table.index.dtype.kind == "O" else []

    def summary_in(row: int) -> str | None:
        # Beside an id, a label such as ALL or "average" is a class.
        has_id = any(is_word(_text(cells[row])) for cells in ids)
        for cells in ids if has_id else [labels.values]:
            if headers.is_summary(name := _text(cells[row])) and _is_alone(cells, name):
                return name
        return None

    def is_in_tail(row: int) -> bool:
        names = (headers.squeezed(cells[row]) for cells in (*ids, labels.values))
        return bool(summary_in(row)) or any(map(_FURTHER_SUMMARIES.fullmatch, names))

    n = len(table)
    tail = list(takewhile(is_in_tail, range(n - 1, max(1, n - MOST_SUMMARIES), -1)))
    start = min(filter(summary_in, tail), default=n)
    for rows in (list(range(start, n)), [0]):
        if not rows or (name := summary_in(rows[0])) is None:
            continue
        statistic = headers.statistic_of(name)
        is_total = rows == [n - 1] and statistic in _TOTALS and any(map(_ends_in_its_sum, columns))
        is_object = _is_like_an_object(rows[0], statistic, columns, labels)
        # softeval up to 0.3 wrote labels under this header, and no totals, so the user must say.
        if is_total and not is_object and not headers.is_bare_label_header(list(table.columns)):
            yield Stray(rows, None)
        elif is_total or not is_object:
            yield Stray(rows, f"it is named {shown(name)}")


def _is_like_an_object(
    row: int, statistic: str | None, columns: list[Column], labels: Column
) -> bool:
    """Whether the values show that the row's name is a mere word, as in a vocabulary."""
    label = labels.values[row]
    if is_missing(label) or not is_hashable(label):
        return False
    if labels.is_words:
        return not _is_alone(labels.values, label)
    if statistic in _AVERAGES:  # an average, perhaps weighted, can have any object's values
        return False
    if fractions := [column.numbers for column in columns if column.is_fractional]:
        if not all(c.dtype.kind == "f" and np.isfinite(c[row]) for c in fractions):
            return False
        # A row such as All may hold the clusters' shares, which sum to 1 as memberships do.
        values, means = np.array([(numbers[row], np.nanmean(numbers)) for numbers in fractions]).T
        return bool(abs(values.sum() - 1) < 0.05 and abs(values - means).max() > 0.05)
    if not _is_alone(labels.values, label):
        return True
    # A cluster of one has the next number, where a total or a count is larger.
    others = np.delete(labels.numbers, row)
    return others.dtype.kind in "iuf" and labels.numbers[row] <= others.max() + 1 < len(others)


def _ends_in_its_sum(column: Column) -> bool:
    numbers = column.numbers
    if column.role in ("ids", "row names") or column.is_words or numbers.dtype.kind not in "iuf":
        return False
    with np.errstate(all="ignore"):
        total = numbers[:-1].sum(dtype=float)
    return bool(1 < numbers[-1] < np.inf and np.isclose(total, numbers[-1], 1e-3))


def _odd_labels(table: Table, choices: Choices) -> Iterator[Stray]:
    """A label that only one row has, and that is of another sort than the rest."""
    columns = columns_of(table)
    column = _label_column(columns, choices)
    labels = column.values
    if labels.dtype.kind != "O" or column.role in ("ids", "row names", "remarks"):
        return
    counts = Counter(filter(None, map(_text, labels[:SAMPLE])))
    usual = [label for label, times in counts.items() if times > 1]
    if not usual or column.is_fractional:
        return
    first, last = _text(labels[0]), _text(labels[-1])
    odd = {first} if headers.role_of(first) == "labels" else set()  # a second header
    if any(map(looks_numeric, usual)) and not any(map(_is_odd_among_numbers, usual)):
        odd |= set(filter(_is_odd_among_numbers, column.texts))
    elif len(columns) == 1 and index_ids(table) is None:  # else a remark would be the row's id
        if last == str(len(labels) - 1):  # the count of the others
            odd.add(last)
        if not any(map(_REMARK.search, usual)):
            odd.update(filter(_REMARK.search, (first, last)))
    for label in sorted(odd - {name_key(choices.outlier_label)}):
        if len(rows := _rows_with(labels, label)) == 1:
            yield Stray(rows, f"its label {shown(label)} is unlike the others")


def _is_odd_among_numbers(label: str) -> bool:
    """Whether it is text, and no code, no list such as "1 2" and no mark for outliers or a gap."""
    is_listed = all(map(str.isdigit, headers.joined_parts(label)))
    is_mark = label.lower() in headers.NOISE_LABELS or gap_marks([label, 0])
    return is_word(label) and not (_CODE.fullmatch(label) or is_listed or is_mark)


def _unnamed_summary(table: Table, choices: Choices) -> Iterator[Stray]:
    """A last row that holds the sum of the labels, or the mean of every column of fractions."""
    may_be_ours = index_ids(table) is None and headers.is_own_header(list(table.columns))
    if len(table) < _FEWEST_FOR_UNNAMED or may_be_ours:
        return
    columns, last = columns_of(table), [len(table) - 1]
    labels = _label_column(columns, choices)
    head = labels.values[:-1][:SAMPLE]
    stands_out = head.dtype.kind == "i" and labels.values[-1] / 2 > head.max()
    if stands_out and _ends_in_its_sum(labels):
        yield Stray(last, "it holds the sum of the others")
    numbers = [c.values for c in columns if c.values.dtype.kind == "f" and c.is_fractional]
    with np.errstate(all="ignore"):
        if len(numbers) < 2 or not all(abs(c[-1] - c.mean()) < 1e-4 for c in numbers):
            return
    # The middle object of a symmetric example is the mean, as is any object of a collapsed fit.
    has_equal_weights = len({c[-1] for c in numbers}) == 1
    is_like_the_first = all(abs(c[0] - c[-1]) <= 0.01 for c in numbers)
    if not (has_equal_weights or is_like_the_first):
        yield Stray(last, "it holds the mean of the others")


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else ""


def _rows_with(cells: Any, value: Any) -> list[int]:
    import pandas as pd

    dtype = None if is_categorical(cells) else object
    return np.flatnonzero(pd.Series(cells, dtype=dtype, copy=False) == value).tolist()


def _is_alone(cells: Any, value: Any) -> bool:
    return len(_rows_with(cells, value)) == 1
