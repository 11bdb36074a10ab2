"""Whether a row of cells is a header or the first object."""

import re
from collections.abc import Sequence
from typing import Any

from softeval.errors import InputError, shown
from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables.cells import BOOLEANS, MISSING, any_is_fraction, is_word, looks_numeric
from softeval.inputs.tables.headers import (
    DEFAULT_HEADERS,
    NOISE_LABELS,
    is_usual_name,
    marks_labels,
    may_name_ids,
    role_of,
    squeezed,
    tells_kind,
)
from softeval.partitions.ids import name_key

_PROSE = re.compile(r"[^{]*[^{\s]\s+(?:of|the|for|by|with|from|and|in|on|per)\s+[^{\s]")
# Above a column of words, these are its name. They give it no role, as a feature may be a type.
_NAMES_ABOVE_WORDS = re.compile(
    "(cell|sub)?type|annotation|diagnosis|condition|tissue|population|module|leiden|louvain"
)


def is_surely_header(cells: list[str]) -> bool:
    """Whether a row has two such names, which no object would have."""
    if cells and marks_labels(cells):
        return True
    usual = [cell for cell in set(cells[:100]) if is_usual_name(cell)]
    is_telling = "ids" in map(role_of, usual) or any(map(tells_kind, usual))
    return len(usual) > 1 and is_telling and not any(map(looks_numeric, cells[:100]))


def is_numeric_column(rows: list[list[str]], place: int) -> bool:
    present = [cells[place] for cells in rows[:100] if cells[place] not in MISSING]
    return 2 * sum(map(looks_numeric, present)) > len(present)


def _count_up(cells: Sequence[str], least: int = 1) -> bool:
    """Whether these are 0, 1, 2 or 1, 2, 3 and so on, as pandas and R name columns."""
    start = {"0": 0, "1": 1}.get(cells[0]) if len(cells) >= least else None
    return start is not None and all(cell == str(i) for i, cell in enumerate(cells, start))


def with_whole_sets(cells: list[str]) -> list[str]:
    """People leave {a,b} without quotes, and so it arrives as "{a" and "b}"."""
    joined: list[str] = []
    for cell in cells if any("{" in cell for cell in cells) else ():
        if joined and joined[-1].lstrip("#").startswith("{") and not joined[-1].endswith("}"):
            joined[-1] = f"{joined[-1].removesuffix(',')},{cell}"
        else:
            joined.append(cell)
    return joined if sum(map(tells_kind, joined)) > 1 else cells


def with_row_name_cell(cells: list[str], width: int, body: list[list[str]]) -> list[str]:
    """A header with a cell for each column. R gives the row names none."""
    if len(cells) >= width:
        return cells if any(cells[width:]) else cells[:width]
    names = [row[0] for row in body]
    is_one_short = len(cells) == width - 1 and bool(body) and len(set(names)) == len(names)
    is_numbered = _count_up(cells, 1 if any(map(is_word, names[:1])) else 2)
    could_be_header = is_numbered or not any(map(looks_numeric, cells))
    is_above_row_names = is_one_short and could_be_header and not any_is_fraction(names)
    return ["", *cells] if is_above_row_names else cells


def comment_as_header(comments: Sequence[list[str]]) -> list[str]:
    """The comment that could be a header: one that surely is, or else the last but for prose."""
    # In "sum of degrees", the word sum would make a cluster pass for a column of sums.
    found = [[] if _PROSE.match(" ".join(cells)) else with_whole_sets(cells) for cells in comments]
    return next(filter(is_surely_header, found), found[-1] if found else [])


def is_commented_header(
    comment: list[str], first: list[str], body: list[list[str]], header: bool | None
) -> bool:
    """Whether the comment names the columns, so that ``first`` is the first object."""
    if len(comment) != len(first) or len(set(comment)) < len(comment):
        return False
    if not all(map(looks_numeric, first)):
        is_object = any(map(looks_numeric, first)) and not any(map(is_usual_name, first))
        return header is None and role_of(comment[0]) == "ids" and is_object
    # In "# rough cluster matrix", the word cluster would make labels of a column of 0 and 1.
    is_binary = all(cell.strip("0.e+") in ("", "1") for row in (first, *body) for cell in row)
    return header is not None or not (is_binary and "labels" in map(role_of, comment))


def is_header(first: list[str], body: list[list[str]]) -> bool | None:
    """Whether ``first`` names the columns, or None if only the whole last column can tell."""
    if not body:
        return not any(map(looks_numeric, first)) and len(set(first)) == len(first)
    is_above_index = first[0] == "" and all(map(is_word, first[1:])) and all(r[0] for r in body)
    if len(first) > 1 and (role_of(first[0]) == "ids" or is_above_index or marks_labels(first)):
        return True
    names_labels = "labels" in map(role_of, first[:SAMPLE]) or _is_name_above_words(first[-1])
    if names_labels or (len(set(first)) > 1 and all(map(is_word, first))):
        body = [row for row in body if row != first] or body  # the header may come again
    first, body = first[:SAMPLE], [row[:SAMPLE] for row in body]
    columns = [set(cells) - MISSING for cells in zip(*body, strict=True)]
    are_new = [cell not in column for cell, column in zip(first, columns, strict=True)]
    numbers = [cell for cell in first if looks_numeric(cell)]
    if all(are_new) and any(map(tells_kind, first)) and not numbers:
        return len(first) > 1 or all(map(looks_numeric, columns[0])) or None
    if _is_above_unnamed_series(first, columns):
        return True
    new_words = (place for place, cell in enumerate(first) if is_word(cell) and are_new[place])
    if above_numbers := [first[place] for place in new_words if is_numeric_column(body, place)]:
        if not numbers and any(map(is_usual_name, first)):
            return True
        has_typo = len(numbers) >= len(above_numbers) and not _count_up(numbers, 2)
        if has_typo or (len(above_numbers) == 1 and above_numbers[0].lower() in NOISE_LABELS):
            raise _unclear_header(first)
        return True
    is_only_word = len(first) == 1 and set(filter(is_word, columns[0])) == set(first)
    if is_only_word and len(columns[0]) > 2 and first[0].lower() not in NOISE_LABELS:
        raise _unclear_header(first)  # a label, or a header that comes again among numbers
    if numbers or not any(map(is_word, first)):
        return _is_numbered_header(first, numbers, columns)
    # Only words are left to tell by: a header is a word that its column does not repeat.
    if not (all(are_new) and all(map(is_word, first[1:])) and (is_word(first[0]) or not first[0])):
        return False
    is_usual = any(map(is_usual_name, first)) or first[-1].lower() in DEFAULT_HEADERS
    is_usual = is_usual or _is_name_above_words(first[-1])
    return is_usual or first[0] == "" or (len(first) > 1 and may_name_ids(first[0])) or None


def _is_name_above_words(cell: str) -> bool:
    return _NAMES_ABOVE_WORDS.fullmatch(squeezed(cell)) is not None


def _is_above_unnamed_series(first: list[str], columns: list[set[str]]) -> bool:
    """pandas writes 0 above a Series. As a label, it would have written 0.0 or False there."""
    if first[-1] != "0" or len(first) > 2 or not columns[-1]:
        return False
    are_floats = all(re.fullmatch(r"-?\d+\.0", cell) for cell in columns[-1])
    is_no_label = are_floats or all(cell.lower() in BOOLEANS for cell in columns[-1])
    if len(first) == 1:
        return is_no_label
    is_index_name = is_word(first[0]) and first[0] not in columns[0] and not first[0][-1].isdigit()
    return is_index_name and (is_no_label or all(map(is_word, columns[-1])))


def _is_numbered_header(first: list[str], numbers: list[str], columns: list[set[str]]) -> bool:
    """Whether the row is pandas' default 0, 1, 2, which no row of memberships can be."""
    if len(first) > 1 and first[0] == "" and all(first[1:]) and _count_up(first[1:]):
        return bool(columns[0]) and not any_is_fraction(columns[0])  # above an index
    if not _count_up(numbers, 2):
        return False
    below = (cells for cell, cells in zip(first, columns, strict=True) if cell in numbers)
    has_bare_integers = any(cell.isdigit() for cells in below for cell in cells)
    if numbers == ["0", "1"] and not has_bare_integers:
        raise _unclear_header(first)
    if len(numbers) == 2:
        return not has_bare_integers
    return len(numbers) == len(first) or not has_bare_integers or first[0] not in columns[0]


def is_header_by_count(first: list[str], table: Any) -> bool:
    """Settle a doubtful first row by the whole last column of the table that starts with it."""
    counts = table.iloc[:, -1].value_counts()
    if counts.get(table.iloc[0, -1]) != 1:
        return False
    if first == ["0"]:  # as pandas writes above an unnamed Series
        if all(is_word(name_key(label)) for label in counts.index.drop(table.iloc[0, -1])):
            return True
        if len(counts) >= len(table) / 3:  # among small clusters, one more is ordinary
            return False
    raise _unclear_header(first)


def _unclear_header(first: Sequence[str]) -> InputError:
    return InputError(
        f"cannot tell whether the first line, {shown(','.join(first))}, is a header or an object; "
        "use header=true or header=false, and skip=N for N lines of title"
    )
