"""Delimited text, as R, pandas, NumPy, spreadsheets and people write it."""

import csv
import re
from contextlib import suppress
from functools import partial
from itertools import islice

from softeval.inputs.tables.cells import is_number
from softeval.inputs.tables.headers import is_own_header
from softeval.inputs.tables.one_column import is_one_column
from softeval.inputs.tables.sheets import Sheet
from softeval.io.csv_rows import rows_of, split, standardized
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.text import SEPARATORS, SPACES, Text, open_text

_PADDING = re.compile(r" *([\t;,|]) *|( ) +")
_NUMBERS_BETWEEN_SPACES = re.compile(r"(?m)^(?:-?\d+(?:,\d+)?(?:[eE][+-]?\d+)?(?: |$)){2,}$")
_NUMBER_AND_FRACTION = re.compile(r"(?:-?[\d.]+ +)+-?\d*\.\d+")
_NAMES_BETWEEN_COMMAS = re.compile(r"[A-Za-z]\w*(?:,[^\s,]+)+")


@register_format("text")
def read_delimited(file: RawFile) -> ParsedFile:
    from softeval.io.csv_columns import columns_of  # which imports Arrow

    text = open_text(file)
    separator = text.stated_separator or _separator(text, file)
    notes = {"encoding": file.encoding, "separator": SEPARATORS.get(separator, separator)}
    text = standardized(text, separator)
    sheet = Sheet(
        partial(rows_of, text, separator),
        decimal_comma=separator != ",",
        comments=[_cells_of(comment, separator) for comment in text.comments[-20:]],
        columns=partial(columns_of, text, separator),
    )
    return ParsedFile(sheet, notes=notes)


def _separator(text: Text, file: RawFile) -> str:
    from clevercsv import Detector

    if own := _own_separator(text, file.suffix):
        return own
    lines = text.sample()
    # CleverCSV would be misled by titles, by padding, and by decimal commas between spaces.
    sample = "\n".join(_PADDING.sub(r"\1\2", line) for line in lines[len(lines) // 3 :])
    if not _NAMES_BETWEEN_COMMAS.fullmatch(lines[0]):
        sample = _NUMBERS_BETWEEN_SPACES.sub(lambda line: line[0].replace(",", "."), sample)
    dialect = Detector().detect(sample, delimiters=list(SEPARATORS))
    separator = (dialect and dialect.delimiter) or ","
    with suppress(csv.Error):
        rows = [[cell.strip() for cell in row] for row in split(lines, separator, strict=False)]
        if separator == "\t" and _are_aligned_by_blanks(lines, rows):
            return SPACES
        if file.options.get("layout") == "long" or not is_one_column(lines, rows, separator):
            return separator
    return "\t" if file.suffix == ".tsv" and lines[0] == "label" else ","


def _own_separator(text: Text, suffix: str) -> str | None:
    """The separator of `write`, if it splits the header that `write` gives and the next row."""
    separator = "\t" if suffix == ".tsv" else ","
    with suppress(csv.Error, ValueError):
        header, row = islice(split(text.lines(), separator), 2)
        is_whole = len(header) > 1 or (len(row) == 1 and is_number(row[0]))
        return separator if header and is_own_header(header) and is_whole else None
    return None


def _are_aligned_by_blanks(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether tabs only pad the columns, as spaces do. ``rows`` are the lines split at tabs."""
    widths = {len(line.split()) for line in lines[len(lines) // 3 :]}  # below any title
    if len(widths) > 1:
        return False
    whole = [row for row in rows if len(list(filter(None, row))) in widths]
    if len({len(row) - (not row[-1]) for row in whole}) > 1:
        return True
    # A cell such as "1 2" lists clusters, and one such as "1 0.25" holds two columns.
    return any(_NUMBER_AND_FRACTION.fullmatch(cell) for row in rows for cell in row)


def _cells_of(comment: str, separator: str) -> list[str]:
    """NumPy writes a header as a comment, with whatever separator it was given in."""
    line = comment[2:].strip() if comment.startswith(("# ", "% ")) else ""
    own = separator if separator in line and not re.search(r"\w, ", line) else ","
    with suppress(csv.Error):
        return [cell.strip() for cell in next(split([line], own))]
    return []
