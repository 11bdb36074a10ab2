"""From rows of cells to a table, for text files and workbooks alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from typing import Any, NamedTuple

import numpy as np

from softeval.errors import InputError, TooLargeError
from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import parse_column, with_decimal_point
from softeval.inputs.tables.columns import SAMPLE, Table, table_of
from softeval.inputs.tables.header_row import comment_as_header, settle_header, with_whole_sets
from softeval.inputs.tables.titles import Row as Row
from softeval.inputs.tables.titles import Top, find_top

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 20_000
_MOST_TEXT_COLUMNS = 100_000


class Sheet(NamedTuple):
    """Cells as text, with any titles and headers among them. ``rows`` starts anew at each call."""

    rows: Callable[[], Iterator[Row]]
    unit: str = "line"
    decimal_comma: bool = True
    # The cells of the comments above the rows, one of which may be the header.
    comments: Sequence[list[str]] = ()
    # Given the first rows of data, it returns the same columns as `parse_column` sooner, or None.
    fast_columns: Callable[[list[Row]], list[Any] | None] = lambda rows: None


class SheetTable(NamedTuple):
    """The table in a sheet, how it was found, and where each of its rows stands."""

    table: Table
    notes: dict[str, str]
    place_of: Callable[[int], str]


def table_in(sheet: Sheet, options: Mapping[str, Any]) -> SheetTable:
    """Of the user's options, ``header`` and ``missing`` count here."""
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
    allows_gaps = options.get("missing") == "any"
    found = _table_below(top, sample, sheet, allows_gaps)
    if top.is_doubtful and not settle_header(top.names, sample[top.n_titles].cells, found.table):
        headless = top._replace(first=top.n_titles, names=None)
        return _table_below(headless, sample, sheet, allows_gaps)
    return found


def _holds_anything(row: Row) -> bool:
    """A lone "" is how pandas writes a missing label, so it is no empty line."""
    return any(row.cells) or len(row.cells) == 1


def _table_below(top: Top, sample: list[Row], sheet: Sheet, allows_gaps: bool) -> SheetTable:
    first_rows = sample[top.first :]
    keeps_empty = allows_gaps and not _has_ids(top, first_rows)

    def body() -> Iterator[Row]:
        rows = dropwhile(lambda row: row.line < first_rows[0].line, sheet.rows())
        return _with_empty_rows(rows, top.width) if keeps_empty else filter(_holds_anything, rows)

    def cells() -> Iterator[list[str]]:
        return _of_width(body(), top.width, sheet.unit)

    def place_of(row: int) -> str:
        return f"{sheet.unit} {next(islice(body(), row, None), first_rows[0]).line}"

    notes = {"header": "yes" if top.names else "none"}
    notes |= {"titles": f"{top.n_titles} skipped"} if top.n_titles else {}
    table = _wide_table(cells(), top) if top.width > SAMPLE else None
    if table is None:
        columns = (not keeps_empty and sheet.fast_columns(first_rows)) or []
        if len(columns) < top.width or not all(map(_is_empty, columns[top.width :])):
            columns = _columns(cells(), top.width, sheet)
        names = top.names or [""] * top.width
        used = [p for p in range(top.width) if names[p] or not _is_empty(columns[p])] or [0]
        table = table_of([columns[p] for p in used], top.names and [names[p] for p in used])
    return SheetTable(table, notes, place_of)


def _is_empty(column: Any) -> bool:
    import pandas as pd

    return bool(pd.isna(column[:1]).all() and pd.isna(column).all())


def _has_ids(top: Top, rows: list[Row]) -> bool:
    """If so, a row without one is no object."""
    firsts = [row.cells[0] for row in rows]
    are_distinct = len(set(firsts)) == len(firsts) > 2 and not any("." in cell for cell in firsts)
    return top.width > 1 and (are_distinct or any(map(headers.names_ids, top.names or ())))


def _with_empty_rows(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """Empty cells as an object with missing values. In one column, so is a line amid the others."""
    waiting: list[Row] = []
    for row in rows:
        if row.cells:
            yield from (*waiting, row)
            waiting = []
        elif width == 1:
            waiting.append(row._replace(cells=[""]))


def _of_width(rows: Iterator[Row], width: int, unit: str) -> Iterator[list[str]]:
    for cells, line in rows:
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            raise InputError(
                f"{unit} {line} has {len(cells)} values and the others have {width}; give every "
                "row the same columns, or use skip= for a title, sep= for another separator, or "
                "layout=communities if each lists the members of a cluster"
            )
        yield cells[:width]


def _columns(rows: Iterator[list[str]], width: int, sheet: Sheet) -> list[Any]:
    if width > _MOST_TEXT_COLUMNS:
        raise TooLargeError(
            f"the file is over the limit of {_MOST_TEXT_COLUMNS:,} columns with text"
        )
    columns: list[list[str]] = [[] for _ in range(width)]
    while block := list(islice(rows, 10_000)):
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column.extend(cells)
    return [parse_column(column, sheet.decimal_comma) for column in columns]


def _wide_table(rows: Iterator[list[str]], top: Top) -> Any:
    """Thousands of columns of numbers as one block, since a Series for each takes too long."""
    import pandas as pd

    firsts, blocks = [], []
    for first, *others in rows:
        firsts.append(first)
        try:
            blocks.append(np.array(list(map(float, map(with_decimal_point, others)))))
        except ValueError:
            return None
    parts = table_of([parse_column(firsts, True)]), pd.DataFrame(np.array(blocks))
    table = pd.concat(parts, axis="columns")
    names = pd.RangeIndex(top.width) if top.names is None else pd.Index(top.names, dtype=object)
    return table.set_axis(names, axis="columns")
