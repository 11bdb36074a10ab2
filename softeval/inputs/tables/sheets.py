"""From rows of cells to a table, for text files and workbooks alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from typing import Any, NamedTuple

import numpy as np

from softeval.errors import InputError, TooLargeError
from softeval.inputs.drafts import Source
from softeval.inputs.missing import WITH_GAPS
from softeval.inputs.plain import SAMPLE, has_fractions
from softeval.inputs.tables.cells import GAP_WORDS, parse_column, protect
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


class Body(NamedTuple):
    """Which rows of a sheet are objects, and how many cells of each are in use."""

    first_rows: list[Row]
    width: int
    # Whether a row of empty cells is an object whose values are missing.
    keeps_empty: bool

    @property
    def first_line(self) -> int:
        return self.first_rows[0].line

    def is_gap(self, cells: list[str]) -> bool:
        """Whether a row with these cells is no object."""
        return not (cells if self.keeps_empty else _holds_anything(cells))

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and not any(cells[self.width :])


class UnevenRowsError(Exception):
    """A sheet's rows make no table. Going through them one by one shows where and why."""


class Sheet(NamedTuple):
    """Cells as text, with any titles and headers among them. ``rows`` starts anew at each call."""

    rows: Callable[[], Iterable[Row]]
    unit: str = "line"
    decimal_comma: bool = True
    # The cells of the comments above the rows, one of which may be the header.
    comments: Sequence[list[str]] = ()
    # The columns of the body's cells, where the sheet does not hold its rows as lists already.
    columns: Callable[[Body], list[Any]] | None = None


def table_in(sheet: Sheet, options: Mapping[str, Any], source: Source) -> Table:
    """The table below any titles and header. What is found is entered in ``source``."""
    labels = _gap_words_that_are_labels(options)
    sample, size = [], 0
    for row in islice((row for row in sheet.rows() if _holds_anything(row.cells)), _SAMPLE_ROWS):
        cells = [protect(cell) if cell in labels else cell for cell in row.cells]
        sample.append(Row(with_whole_sets(cells), row.line))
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


def _gap_words_that_are_labels(options: Mapping[str, Any]) -> Set[str]:
    """Words such as NA and None, where the user says that they are labels."""
    if options.get("missing") == "label":
        return GAP_WORDS
    outlier = options.get("outlier_label")
    return GAP_WORDS & {outlier} if isinstance(outlier, str) else set()


def _has_protected_summary(table: Table, sheet: Sheet) -> bool:
    """Whether ids such as Mean are there, all with the apostrophe that `write` gives them."""
    ends = [*table.iloc[:1, 0], *table.iloc[-MOST_SUMMARIES:, 0]]
    is_there = any(isinstance(name, str) and is_summary(name) for name in ends)
    return is_there and not any(is_summary(row.cells[0]) for row in sheet.rows() if row.cells)


def _holds_anything(cells: list[str]) -> bool:
    """A lone "" is how pandas writes a missing label, so it is no empty line."""
    return any(cells) or len(cells) == 1


def _table_below(
    top: Top, sample: list[Row], sheet: Sheet, options: Mapping[str, Any], source: Source
) -> Table:
    from softeval.inputs.tables.values import values_of  # which imports Arrow

    first_rows, width, names = sample[top.first :], top.width, top.names
    keeps_empty = options.get("missing") in WITH_GAPS and not _has_ids(top, first_rows)
    body, labels = Body(first_rows, width, keeps_empty), _gap_words_that_are_labels(options)
    source.place_of = partial(_place_of, sheet, body)
    if width > SAMPLE and (table := _block_of_numbers(sheet, body, names)) is not None:
        return table
    if width > _MOST_TEXT_COLUMNS:
        raise TooLargeError(f"the file is over the limit of {_MOST_TEXT_COLUMNS:,} text columns")
    columns = [values_of(cells, sheet.decimal_comma, labels) for cells in _cells(sheet, body)]
    named = list(map(Column, names or [""] * width, columns))
    used = [column for column in named if column.name or not column.is_empty] or named[:1]
    return table_of([column.values for column in used], names and names_of(used))


def _has_ids(top: Top, rows: list[Row]) -> bool:
    """Whether a column seems to hold ids, so that a row of empty cells is no object."""
    firsts = [row.cells[0] for row in rows]
    are_distinct = len(set(firsts)) == len(firsts) > 2 and not any("." in cell for cell in firsts)
    return top.width > 1 and (are_distinct or "ids" in map(role_of, top.names or ()))


def _place_of(sheet: Sheet, body: Body, row: int) -> str:
    return f"{sheet.unit} {next(islice(_rows(sheet, body), row, None), body.first_rows[0]).line}"


def _cells(sheet: Sheet, body: Body) -> list[Any]:
    """The text in each column of the objects' rows."""
    if sheet.columns is None:
        rows = [row.cells for row in _rows(sheet, body)]
        return [[cells[place] for cells in rows] for place in range(body.width)]
    with suppress(UnevenRowsError):
        if body.fits(body.first_rows[0].cells):
            return sheet.columns(body)
    for _ in _rows(sheet, body):  # raises at the row that is wrong
        pass
    raise InputError("a row is far longer than the others; correct it")


def _rows(sheet: Sheet, body: Body) -> Iterator[Row]:
    """The objects' rows. In one column that keeps its gaps, so is a blank line between them."""
    blanks: list[Row] = []
    for row in dropwhile(lambda row: row.line < body.first_line, sheet.rows()):
        if body.is_gap(row.cells):
            blanks += [Row([""], row.line)] if body.keeps_empty and body.width == 1 else []
        elif body.fits(row.cells):
            yield from (*blanks, row)
            blanks = []
        else:
            raise InputError(
                f"{sheet.unit} {row.line} has {len(row.cells)} values and the others have "
                f"{body.width}; give every row the same columns, or use skip= for a title, sep= "
                "for another separator, or layout=communities if each lists a cluster's members"
            )


def _block_of_numbers(sheet: Sheet, body: Body, names: list[str] | None) -> "Table | None":
    """A table with a column for each of very many objects, or None if it holds words.

    It is converted row by row, as a column costs a hundred times as much as a cell.
    """
    import pandas as pd

    firsts, rows = [], []
    for cells, _ in _rows(sheet, body):
        firsts.append(cells[0])
        rows.append(_numbers(cells[1 : body.width], sheet.decimal_comma))
        if rows[-1].dtype.kind == "O":
            return None
    parts = table_of([parse_column(firsts, sheet.decimal_comma)]), pd.DataFrame(np.array(rows))
    table = pd.concat(parts, axis="columns", ignore_index=True)
    return table if names is None else table.set_axis(pd.Index(names, dtype=object), axis="columns")


def _numbers(cells: list[str], decimal_comma: bool) -> Any:
    with suppress(ValueError):
        if has_fractions(numbers := np.array(cells, dtype=np.float64)):
            return numbers
    return parse_column(cells, decimal_comma)
