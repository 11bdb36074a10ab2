"""The cells of a table in a CSV text of any size, as Arrow's parser gives them."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from softeval.compute.jobs import Job, results_of
from softeval.inputs.plain import has_fractions
from softeval.inputs.tables.cells import parse_column
from softeval.inputs.tables.sheets import Body, UnevenRowsError
from softeval.io.csv_rows import COMMENT_MARK, QUOTED, split
from softeval.io.text import Text

# Arrow parses in blocks, each of which must hold a whole row.
_SMALLEST_BLOCK, _BYTES_A_CELL = 2**22, 256
# Arrow drops a byte order mark where it starts to read, so no piece may start with one.
_END_OF_PIECE = re.compile(rb"\n(?=[^\xef])")
_QUOTED_BLANK = re.compile(r'"[^\S\r\n]+"')


def columns_of(text: Text, separator: str, body: Body) -> list[Any]:
    """The objects' rows in a `standardized` text: columns of fractions, or of stripped cells."""
    start = text.start_of(body.first_line)
    data = pa.py_buffer(text.data).slice(start)
    has_quotes = text.data.find(b'"', start) >= 0
    types, decimal_mark = _types(body, separator, has_quotes)
    pieces = list(_pieces(data, _block_size(len(types))))
    if has_quotes and not all(_for_each(pieces, _has_whole_quotes, separator)):
        pieces = [data]  # a cut may have fallen in a quoted cell of several lines
        if not _has_whole_quotes(data, separator):
            raise UnevenRowsError
    try:
        columns = _parsed(pieces, separator, body, types, decimal_mark)
    except pa.ArrowInvalid:  # perhaps only a word or a gap among the fractions
        try:
            columns = _parsed(pieces, separator, body, [pa.string()] * len(types))
        except pa.ArrowInvalid:
            raise UnevenRowsError from None
    if len(columns) == 1:
        return [_single_column(columns[0], text, body)]
    columns = [_stripped(c) if c.type == pa.string() else c for c in columns]
    if any(_is_filled(column).any() for column in columns[body.width :]):
        raise UnevenRowsError
    columns = columns[: body.width]
    if body.keeps_empty or _is_filled(columns[0]).all():
        return columns
    is_object = pa.array(np.any([_is_filled(column) for column in columns], axis=0))
    return [column.filter(is_object) for column in columns]


def _types(body: Body, separator: str, has_quotes: bool) -> tuple[list[Any], str]:
    """The type of each column, and the decimal mark. Only fractions are left to Arrow to convert.

    It would read 007 as 7, which is another name.
    """
    n_cells = len(body.first_rows[0].cells)
    # Only `_single_column` tells a missing label, such as "", from a row that is no object.
    if n_cells == 1 or (body.width == 1 and (body.keeps_empty or has_quotes)):
        return [pa.string()], "."
    columns = list(zip(*(row.cells for row in body.first_rows), strict=False))
    are_fractions = [has_fractions(parse_column(cells, separator != ",")) for cells in columns]
    has_commas = any("," in "".join(cells) for cells in compress(columns, are_fractions))
    types = [pa.float64() if is_fractions else pa.string() for is_fractions in are_fractions]
    return types + [pa.string()] * (n_cells - len(types)), "," if has_commas else "."


def _has_whole_quotes(data: Any, separator: str) -> bool:
    """Arrow lets a quote that is not closed swallow the rows up to the next one."""
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = f'(?:{QUOTED}|[^"{ends}][^{ends}]*|)'
    whole = pa.array([memoryview(data)], pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py())


def _block_size(n_columns: int) -> int:
    return max(_SMALLEST_BLOCK, _BYTES_A_CELL * n_columns)


def _pieces(data: Any, size: int) -> Iterator[Any]:
    """Runs of whole lines, of about this many bytes each."""
    while end := _END_OF_PIECE.search(data, size):
        yield data[: end.end()]
        data = data[end.end() :]
    yield data


def _for_each(pieces: list[Any], work: Callable[..., Any], *arguments: Any) -> list[Any]:
    jobs = (Job(partial(work, piece, *arguments)) for piece in pieces)
    return results_of(jobs, "reading", len(pieces))


def _parsed(
    pieces: list[Any], separator: str, body: Body, types: list[Any], decimal_mark: str = "."
) -> list[Any]:
    """A column of each type. In a single column, an empty line is null."""
    tables = _for_each(pieces, _table, separator, body, types, decimal_mark)
    return list(pa.concat_tables(tables).columns)


def _table(data: Any, separator: str, body: Body, types: list[Any], decimal_mark: str) -> Any:
    names = list(map(str, range(len(types))))
    is_single, n_skipped, others = len(names) == 1, 0, {}

    def take_other_length(row: Any) -> str:
        """A row may lack or add empty cells at its end, or be no object."""
        nonlocal n_skipped
        is_blank = row.actual_columns == 1 and row.text.isspace()
        try:
            cells = [] if is_blank else [c.strip() for c in next(split([row.text], separator))]
        except csv.Error:
            return "error"
        if cells == [COMMENT_MARK] or body.is_gap(cells):
            n_skipped += 1
        elif body.fits(cells):
            others[row.number - 1 - n_skipped] = (cells + [""] * len(names))[: len(names)]
        else:
            return "error"
        return "skip"

    block_size = _block_size(len(names))
    table = pa.csv.read_csv(
        data,
        # On Arrow's own threads, a row of another length would come without its number.
        pa.csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
        pa.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=not is_single,
            invalid_row_handler=take_other_length,
        ),
        pa.csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            decimal_point=decimal_mark,
            check_utf8=False,
            null_values=[""] if is_single else [],
            strings_can_be_null=is_single,
            quoted_strings_can_be_null=False,
        ),
    )
    return _with_rows(table, others) if others else table


def _with_rows(table: Any, rows: dict[int, list[str]]) -> Any:
    """The table with more rows, each at the place that is its key."""
    columns = list(map(list, zip(*rows.values(), strict=True)))
    added = pa.table(columns, names=table.column_names).cast(table.schema)
    places = np.delete(np.arange(len(table) + len(rows)), list(rows))
    return pa.concat_tables([table, added]).take(np.argsort(np.append(places, list(rows))))


def _single_column(cells: Any, text: Text, body: Body) -> Any:
    """The cells without comments and blank lines, which in one column are rows like any other.

    A cell "" stays, since that is how pandas writes a missing label.
    """
    if COMMENT_MARK.encode() in text.data:
        cells = cells.filter(pc.not_equal(cells, COMMENT_MARK).fill_null(True))
    is_blank = pc.utf8_is_space(cells)
    if pc.any(is_blank).as_py() and _QUOTED_BLANK.search(text.data.decode()):
        # Some blank cell is in quotes, and Arrow does not tell which. All count as missing labels.
        is_blank = pc.and_(is_blank, False)
    is_filled = pc.invert(is_blank.fill_null(True))
    cells = _stripped(cells)
    if body.keeps_empty:
        return cells[: np.flatnonzero(is_filled.to_numpy())[-1] + 1].fill_null("")
    return cells if pc.all(is_filled).as_py() else cells.filter(is_filled)


def _stripped(cells: Any) -> Any:
    """Stripping takes as long as parsing, so first look whether any byte could be a space."""
    # As signed bytes, both ASCII's spaces and all that is not ASCII come no later than " ".
    codes = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in cells.chunks)
    may_have_spaces = any((chunk <= ord(" ")).any() for chunk in codes)
    return pc.utf8_trim_whitespace(cells) if may_have_spaces else cells


def _is_filled(cells: Any) -> Any:
    is_text = cells.type == pa.string()
    return pc.binary_length(cells).to_numpy() > 0 if is_text else np.ones(len(cells), dtype=bool)
