"""Whether lines are one label each, such as "Cluster 1" or "a;b", though they can be split."""

import re
from collections import Counter
from itertools import islice

from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import is_word

_QUOTED_PAIR = re.compile(r'"[^"]*" +\S.*|\S+ +"[^"]*"(?: .*)?')


def is_one_column(lines: list[str], rows: list[list[str]], separator: str) -> bool:
    """``rows`` are the lines as the separator splits them."""
    if lines[0] == headers.LABEL:  # as `write` saves labels, unless R has added row numbers
        numbers = {row[0] for row in rows[1:] if len(row) == 2 and row[0].isdigit()}
        return not len(numbers) == len(rows) - 1 > 3
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (separator != " " and widths.total() == len(rows)):
        return not widths
    width, n_alike = widths.most_common(1)[0]
    alike = [row for row in rows if len(row) == width]
    # A few rows under a long title are a table all the same.
    is_at_the_end = rows[-n_alike:] == alike and (n_alike > 1 or len(rows) == 2)
    if 2 * n_alike <= len(rows) and not is_at_the_end:
        return True
    is_quoted = separator == " " and _QUOTED_PAIR.fullmatch(lines[-1])
    return not (is_quoted or _are_columns(alike, separator))


def _are_columns(rows: list[list[str]], separator: str) -> bool:
    """Whether the pieces are numbers, or ids with something beside them."""
    body, firsts = rows[max(1, len(rows) // 2) :] or rows, [row[0] for row in rows]
    numeric = [not any(map(is_word, column)) for column in islice(zip(*body, strict=True), 50)]
    if all(numeric) or (any(numeric[1:]) and any("." in row[-1] for row in body)):
        return True
    names_ids = "ids" in map(headers.role_of, rows[0]) and len(set(map(tuple, rows))) > 1
    are_distinct = len(set(firsts)) == len(firsts)
    if separator != " ":
        return names_ids or any(numeric) or are_distinct
    has_labels = any(numeric) or (len(rows[0]) == 2 and len({row[1] for row in rows}) < len(rows))
    has_header = names_ids and firsts[0] not in firsts[1:]
    return has_header or (are_distinct and len(rows) > 2 and has_labels)
