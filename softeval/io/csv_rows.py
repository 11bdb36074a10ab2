"""CSV as people write it, made standard, and its rows one by one.

Single rows show how a file is laid out and on which line a mistake is, and they are the lists of a
file of communities. The columns of a table come from `csv_columns`.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from softeval.errors import InputError
from softeval.escaping import printable
from softeval.inputs.tables.titles import Row
from softeval.io import limits
from softeval.io.text import COMMENT, LONGEST_LINE, SPACES, Text

#: What is left of a comment, so that the lines keep their numbers. No text holds it otherwise.
COMMENT_MARK = "\0"
QUOTED = '"(?:[^"]|"")*"'
_ANY_COMMENT = re.compile(COMMENT.encode())
# UTF-8 never uses these bytes, so they can stand in for the blanks within quotes.
_HIDE, _SHOW = bytes.maketrans(b" \t", b"\xfe\xff"), bytes.maketrans(b"\xfe\xff", b" \t")
_SPACE, _LINE_FEED, _RETURN = b" \n\r"


def standardized(text: Text, separator: str) -> Text:
    """The text without comments, spaces around quotes, and the blanks that align columns."""
    data, start = text.data, text.start_of(text.n_above + 1)
    if (place := data.find(b"\0", start)) >= 0:
        line = len(data[: place + 1].splitlines())
        raise InputError(f"line {line} has a NUL character, so it is no text")

    def holds(*parts: bytes) -> bool:
        return any(data.find(part, start) >= 0 for part in parts)

    has_comments = holds(b"#") and _ANY_COMMENT.search(data, start) is not None
    if separator == SPACES:
        is_padded = holds(b"\t") or _may_be_aligned(np.frombuffer(data, np.uint8)[start:])
    else:
        is_padded = holds(b'"') and holds(b" ") and holds(b' "', b'" ')
    if not (has_comments or is_padded):
        return text
    body = data[start:]
    if has_comments or holds(b'"'):
        body = _comments_and_quoted_cells(separator).sub(_replacement, body)
    if separator == SPACES:
        body = _with_single_spaces(body)
    return text._replace(data=data[:start] + body.translate(_SHOW))


def _may_be_aligned(codes: Any) -> bool:
    """Whether a space stands beside other white space, or at an end of the text."""
    higher = np.maximum(codes[1:], codes[:-1])
    return bool((higher == _SPACE).any()) or _SPACE in (*codes[:1], *codes[-1:])


def _with_single_spaces(body: bytes) -> bytes:
    """One space between the cells of a line, and none around them. A regex takes far longer."""
    codes = np.frombuffer(b"\n" + body.replace(b"\t", b" ") + b"\n", np.uint8)
    for neighbour in (1, -1):  # the one before, and then the one after
        is_space = codes == _SPACE
        is_white = is_space | (codes == _LINE_FEED) | (codes == _RETURN)
        is_surplus = is_space & np.roll(is_white, neighbour)
        codes = codes[~is_surplus] if is_surplus.any() else codes
    return codes[1:-1].tobytes()


def _comments_and_quoted_cells(separator: str) -> re.Pattern[bytes]:
    """One pattern finds both, since a comment may hold a quote, and a quoted cell a comment."""
    before, spaces = (" \t", "") if separator == SPACES else (re.escape(separator), " *+")
    comment = rf"(?<![^\r\n])(?={COMMENT})[^\r\n]*"
    return re.compile(rf"{comment}|(?<![^{before}\r\n]){spaces}({QUOTED}){spaces}".encode())


def _replacement(match: re.Match[bytes]) -> bytes:
    return COMMENT_MARK.encode() if match[1] is None else match[1].translate(_HIDE)


def rows_of(text: Text, separator: str) -> Iterator[Row]:
    """Every row of a `standardized` text but the comments. A blank line has no cells."""
    number, line, first = text.n_above, "", text.n_above + 1

    def lines() -> Iterator[str]:
        nonlocal number, line
        for line in text.lines():
            limits.check_limit(len(line), LONGEST_LINE, "bytes in a line")
            number += 1
            yield line

    try:
        for cells in split(lines(), separator):
            if cells != [COMMENT_MARK]:
                is_blank = len(cells) == 1 and line.isspace()
                yield Row([] if is_blank else list(map(str.strip, cells)), first)
            first = number + 1
    except csv.Error as error:
        cause = printable(str(error).partition(" - ")[0])
        raise InputError(f"line {number} is not valid CSV ({cause}); correct it") from None


def split(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[list[str]]:
    # Without `strict`, an unclosed quote would swallow the rest of the file.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
