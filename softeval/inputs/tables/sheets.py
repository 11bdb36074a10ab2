"""From rows of cells to a table, for text files and workbooks alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple

import numpy as np

from softeval.errors import InputError, TooLargeError
from softeval.inputs.drafts import Source
from softeval.inputs.missing import WITH_GAPS
from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables.cells import GAP_WORDS, parse_column, protect, with_decimal_point
from softeval.inputs.tables.columns import Column, Table, names_of, table_of
from softeval.inputs.tables.header_row import comment_as_header, is_header_by_count, with_whole_sets
from softeval.inputs.tables.headers import (
    ID,
    is_bare_label_header,
    is_own_header,
    is_summary,
    role_of,
)
from softeval.inputs.tables.strays import HAS_NO_STRAYS, MOST_SUMMARIES
from softeval.inputs.tables.titles import Row, Top, find_top

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 20_000
_MOST_TEXT_COLUMNS = 100_000


class Sheet(NamedTuple):
    """Cells as text, with any titles and headers among them. ``rows`` starts anew at each call."""

    rows: Callable[[], Iterable[Row]]
    unit: str = "line"
    decimal_comma: bool = True
    # The cells of the comments above the rows, one of which may be the header.
    comments: Sequence[list[str]] = ()
    # Given the first rows of data, it returns the same columns as `parse_column` sooner, or None.
    fast_columns: Callable[[list[Row]], list[Any] | None] = lambda rows: None


def table_in(sheet: Sheet, options: Mapping[str, Any], source: Source) -> Table:
    """The table below any titles and header. What is found is entered in ``source``."""
    if options.get("missing") == "label":
        sheet = _with_labels(sheet, GAP_WORDS)
    elif isinstance(outlier := options.get("outlier_label"), str) and outlier in GAP_WORDS:
        sheet = _with_labels(sheet, {outlier})
    sample, size = [], 0
    for row in islice(filter(_holds_anything, sheet.rows()), _SAMPLE_ROWS):
        sample.append(row._replace(cells=with_whole_sets(row.cells)))
        size += len(row.cells)
        if size > _SAMPLE_CELLS and len(sample) > 3:
            break
    if not any(any(row.cells) for row in sample):
        raise InputError("the file is empty; give a row for each object")
    top = find_top(sample, options.get("header"), comment_as_header(sheet.comments))
    if top.first >= len(sample):
        raise InputError("there is a header but no data; give a row for each object")
    table = _table_below(top, sample, sheet, options, source)
    if top.is_doubtful and is_header_by_count(names := sample[top.first].cells[: top.width], table):
        top = top._replace(first=top.first + 1, names=names)
        table = _table_below(top, sample, sheet, options, source)
    if top.names and top.names[0] == ID and is_own_header(top.names):
        table.attrs[HAS_NO_STRAYS] = _has_protected_summary(table, sheet)
    source.may_be_ours = top.names is not None and is_bare_label_header(top.names)
    source.notes["header"] = "yes" if top.names else "none"
    source.notes |= {"titles": f"{top.n_titles} skipped"} if top.n_titles else {}
    return table


def _with_labels(sheet: Sheet, words: Set[str]) -> Sheet:
    """The sheet in which these words for a gap, such as NA and None, are labels."""

    def rows() -> Iterator[Row]:
        for cells, line in sheet.rows():
            yield Row([protect(cell) if cell in words else cell for cell in cells], line)

    return Sheet(rows, sheet.unit, sheet.decimal_comma, sheet.comments)


def _has_protected_summary(table: Table, sheet: Sheet) -> bool:
    """Whether ids such as Mean are there, all with the apostrophe that `write` gives them."""
    ends = [*table.iloc[:1, 0], *table.iloc[-MOST_SUMMARIES:, 0]]
    is_there = any(isinstance(name, str) and is_summary(name) for name in ends)
    return is_there and not any(is_summary(row.cells[0]) for row in sheet.rows() if row.cells)


def _holds_anything(row: Row) -> bool:
    """A lone "" is how pandas writes a missing label, so it is no empty line."""
    return any(row.cells) or len(row.cells) == 1


def _table_below(
    top: Top, sample: list[Row], sheet: Sheet, options: Mapping[str, Any], source: Source
) -> Table:
    first_rows, width, names = sample[top.first :], top.width, top.names
    keeps_empty = options.get("missing") in WITH_GAPS and not _has_ids(top, first_rows)
    body = partial(_body, sheet, first_rows[0].line, width, keeps_empty)
    source.place_of = lambda n: f"{sheet.unit} {next(islice(body(), n, None), first_rows[0]).line}"
    if width > SAMPLE and (table := _wide_table(body(), names)) is not None:
        return table
    if width > _MOST_TEXT_COLUMNS:
        raise TooLargeError(f"the file is over the limit of {_MOST_TEXT_COLUMNS:,} text columns")
    columns = (not keeps_empty and sheet.fast_columns(first_rows)) or []
    if len(columns) < width or not all(Column("", c).is_empty for c in columns[width:]):
        cells = list(chain.from_iterable(row.cells for row in body()))
        columns = [parse_column(cells[place::width], sheet.decimal_comma) for place in range(width)]
    named = list(map(Column, names or [""] * width, columns))
    used = [column for column in named if column.name or not column.is_empty] or named[:1]
    return table_of([column.values for column in used], names and names_of(used))


def _has_ids(top: Top, rows: list[Row]) -> bool:
    """If so, a row without one is no object."""
    firsts = [row.cells[0] for row in rows]
    are_distinct = len(set(firsts)) == len(firsts) > 2 and not any("." in cell for cell in firsts)
    return top.width > 1 and (are_distinct or "ids" in map(role_of, top.names or ()))


def _body(sheet: Sheet, first_line: int, width: int, keeps_empty: bool) -> Iterator[Row]:
    """The objects' rows. Empty cells may be one, and in one column so may a line amid others."""
    gaps: list[Row] = []
    for row in dropwhile(lambda row: row.line < first_line, sheet.rows()):
        if not (row.cells if keeps_empty else _holds_anything(row)):
            gaps += [Row([""], row.line)] if keeps_empty and width == 1 else []
        elif len(row.cells) < width or any(row.cells[width:]):
            raise InputError(
                f"{sheet.unit} {row.line} has {len(row.cells)} values and the others have {width}; "
                "give every row the same columns, or use skip= for a title, sep= for another "
                "separator, or layout=communities if each lists the members of a cluster"
            )
        else:
            yield from (*gaps, Row(row.cells[:width], row.line) if row.cells[width:] else row)
            gaps = []


def _wide_table(rows: Iterator[Row], names: list[str] | None) -> "Table | None":
    """Thousands of columns of numbers as one block, since a Series for each takes too long."""
    import pandas as pd

    firsts, blocks = [], []
    for (first, *others), _ in rows:
        firsts.append(first)
        try:
            blocks.append(np.array(list(map(float, map(with_decimal_point, others)))))
        except ValueError:
            return None
    parts = table_of([parse_column(firsts, True)]), pd.DataFrame(np.array(blocks))
    table = pd.concat(parts, axis="columns", ignore_index=True)
    return table if names is None else table.set_axis(pd.Index(names, dtype=object), axis="columns")
