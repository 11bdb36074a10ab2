"""Where the data start in a sheet, below any titles and header. It is told from the first rows."""

import re
from collections import Counter
from typing import NamedTuple

from softeval.errors import InputError, shown
from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables import header_row
from softeval.inputs.tables.cells import any_is_fraction, is_word, looks_numeric, unprotect
from softeval.inputs.tables.header_row import is_surely_header, with_row_name_cell
from softeval.inputs.tables.headers import DEFAULT_HEADERS, NOISE_LABELS, is_usual_name

_MOST_TITLES = 30
_UNIT = re.compile(r"[-:=% ]*|\([^\d]*\)|\[[^\d]*\]")
_MARKDOWN_RULE = re.compile(r"(?::?-{2,}:?|:-:?|-:)?")


class Row(NamedTuple):
    """The stripped cells of a row, and the number of the line on which it starts."""

    cells: list[str]
    line: int


class Top(NamedTuple):
    """The number of columns, the first row of data, and what stands above it."""

    width: int
    first: int
    names: list[str] | None
    n_titles: int
    # Only the whole column shows whether the first row of data is a header instead.
    is_doubtful: bool = False


def find_top(rows: list[Row], header: bool | None, comment: list[str]) -> Top:
    """``header`` is the user's option, and ``comment`` the cells of a comment above the rows."""
    width = _usual_width(rows)
    if width < len(comment) == len(rows[-1].cells) and all(comment):
        width = len(comment)  # a column that is named and empty is not an unused one
    lower = [row.cells for row in rows[len(rows) // 2 :] if len(row.cells) >= width]
    numeric = [p for p in range(min(width, SAMPLE)) if header_row.is_numeric_column(lower, p)]
    n_titles = _count_titles(rows, width, numeric, header)
    body = [row.cells[:width] for row in rows[n_titles + 1 :] if len(row.cells) >= width]
    first = with_row_name_cell(rows[n_titles].cells, width, body)
    headless = Top(width, n_titles, None, n_titles)
    if len(first) != width:
        return headless  # its length is refused with those of the other rows
    if header_row.is_commented_header(comment, first, body, header):
        return headless._replace(names=comment)
    verdict = header_row.is_header(first, body) if header is None else header
    if verdict is False and is_surely_header(comment):
        raise InputError(
            f"the header in the comment has {len(comment)} names and the rows have {width} values; "
            "give each column a name, or drop the comment with skip="
        )
    if not verdict:
        return headless._replace(is_doubtful=verdict is None or (header is None and first == ["0"]))
    decoration = _UNIT if numeric else _MARKDOWN_RULE
    is_decorated = width > 1 and bool(body) and all(map(decoration.fullmatch, body[0]))
    names = [unprotect(name) for name in (first[0].removeprefix("#"), *first[1:])]
    return Top(width, n_titles + 1 + is_decorated, names, n_titles)


def _usual_width(rows: list[Row]) -> int:
    """The usual length of a row, less the unused columns that spreadsheets save at its end."""
    counts = Counter(len(row.cells) for row in rows)
    usual = max(counts, key=lambda length: (counts[length] * min(length, 2), length))
    filled = (row.cells[:usual] for row in rows if len(row.cells) <= usual + 1)
    return max(next((i for i in range(len(c), 0, -1) if c[i - 1]), 1) for c in filled)


def _count_titles(rows: list[Row], width: int, numeric: list[int], header: bool | None) -> int:
    """The rows above the header or the data. One that could be an object is never a title."""
    last_cells = Counter(row.cells[width - 1] for row in rows if len(row.cells) >= width)

    def is_data(row: Row) -> bool:
        if len(row.cells) < width or any(row.cells[width:]):
            return False
        if numeric:
            return all(looks_numeric(row.cells[place]) for place in numeric)
        return bool(row.cells[width - 1]) and last_cells[row.cells[width - 1]] > 1

    head = rows[:_MOST_TITLES]
    sure = next((place for place, row in enumerate(head) if is_surely_header(row.cells)), None)
    if sure == 0 or (sure and not any(map(is_usual_name, head[0].cells[:SAMPLE]))):
        return sure
    n_above = next((place for place, row in enumerate(head) if is_data(row)), len(head))
    if n_above == 0:
        return 0
    below = [row.cells for row in rows[n_above:] if len(row.cells) >= width]
    used = [p for p in range(width) if any(cells[p] for cells in below[:20])]
    fitting = [p for p in range(n_above) if _names_all(rows[p].cells, width, used, below)]
    usual = [p for p in fitting if any(map(is_usual_name, rows[p].cells[:SAMPLE]))]
    if width == 1:
        return _one_column_titles(rows, n_above, usual, bool(numeric) and header is None)
    is_title = [_is_title(row, width, len(used) or width, numeric) for row in rows[:n_above]]
    # With one column of numbers, a row of words may be an object that is labelled "noise".
    apart = [p for p in fitting[1:] if _stands_apart(rows, p - 1) and " " in rows[p - 1].cells[0]]
    after_title = [p for p in apart if len(numeric) > 1 or is_title[p - 1]]
    # A title may have as many cells as a header, so the usual names count first.
    for place in (*usual[:1], *after_title[:1], *fitting[:1]):
        above = zip(rows[:place], is_title, strict=False)
        if all(t or len(r.cells) < width or not any(map(looks_numeric, r.cells)) for r, t in above):
            return place
    return is_title.index(False) if False in is_title else n_above % len(rows)


def _stands_apart(rows: list[Row], place: int) -> bool:
    """Whether an empty line follows this row."""
    return place + 1 < len(rows) and rows[place + 1].line > rows[place].line + 1


def _names_all(cells: list[str], width: int, used: list[int], body: list[list[str]]) -> bool:
    """Whether each used column has a name. The row names, first or last, need none."""
    cells = with_row_name_cell(cells, width, body)
    if len(cells) != width or not any(cells):
        return False
    unnamed = [place for place in used if not cells[place]]
    last = [row[width - 1] for row in body]
    ends_in_names = len(set(last)) == len(last) and not any_is_fraction(last)
    return unnamed in ([], used[:1]) or (unnamed == [width - 1] and ends_in_names)


def _is_title(row: Row, width: int, n_cells: int, numeric: list[int]) -> bool:
    """Text in fewer cells than an object has, or in another number of cells."""
    filled = [cell for cell in row.cells if cell]
    if not filled or not is_word(filled[0]):
        return False
    if len(row.cells) < width or any(row.cells[width:]):
        return len(filled) <= 2 or sum(map(is_word, filled)) > 1
    # An id beside empty cells is an object with missing values.
    is_phrase = " " in filled[0] and not filled[0][-1].isdigit()
    is_misplaced = row.cells.index(filled[0]) in numeric or filled[0].endswith(":")
    return len(filled) < n_cells and (is_phrase or is_misplaced)


def _one_column_titles(rows: list[Row], n_above: int, usual: list[int], are_numbers: bool) -> int:
    """Here a title looks like a label, unless it is a phrase or has an empty line below it."""
    texts = [" ".join(filter(None, row.cells)) for row in rows[: n_above + 1]]
    named = usual or [p for p in range(n_above) if texts[p].lower() in DEFAULT_HEADERS]
    is_phrase = [" " in text or ":" in text or text[:1] in ("#", "") for text in texts]
    is_apart = [_stands_apart(rows, place) for place in range(n_above)]
    is_no_label = [are_numbers and text.lower() not in NOISE_LABELS for text in texts]
    if named and all(is_phrase[p] or is_apart[p] or is_no_label[p] for p in range(named[0])):
        return named[0]
    top = max((p + 1 for p in range(n_above) if is_apart[p] and all(is_phrase[: p + 1])), default=0)
    top = min(top, n_above - 1)
    second = texts[top + 1] if top + 1 < n_above else ""
    if are_numbers and is_word(second) and sum(row.cells[0] == second for row in rows) == 1:
        raise InputError(
            f"cannot tell whether line {rows[top + 1].line}, {shown(second)}, is a header "
            f"or an object; use skip={rows[top].line} or header=true"
        )
    return top
