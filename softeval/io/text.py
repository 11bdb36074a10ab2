"""From a text to its rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from softeval.errors import InputError, shown
from softeval.escaping import printable
from softeval.inputs.tables.titles import Row
from softeval.io import limits
from softeval.io.files import RawFile

SPACES = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
LONGEST_LINE = 100_000_000
_BLOCK = 2**18
_SAMPLE_LINES, _LONGEST_SAMPLE = 60, 20_000
# A label may be a colour such as #1f77b4, so a comment needs more than the #.
is_comment = re.compile(r"#(?:[ #\r\n]|$)").match
_OPENING_COMMENT = re.compile(r"(?:%|//)[ \r\n]|sep=.\s*$|```\w*\s*$")
_SPACES_AFTER_QUOTES = re.compile(r'("[^"]*")(?: +(?=[,;|\t\r\n]|$))?')


class Text(NamedTuple):
    """A text in UTF-8, the comments at its top, and the number of lines above the rest."""

    data: bytes
    comments: list[str]
    n_above: int
    # The one that ``sep=`` names, as an option or in Excel's first line.
    stated_separator: str | None

    def lines(self, longest: int = LONGEST_LINE + 1) -> Iterator[str]:
        """The lines below the opening. One over ``longest`` characters comes in pieces."""
        stream = stream_of(self.data)
        for _ in islice(stream, self.n_above):
            pass
        return iter(lambda: stream.readline(longest), "")

    def sample(self) -> list[str]:
        """Some lines that hold anything. One that is very long is cut, and stands for all."""
        filled = (s for s in self.lines(_LONGEST_SAMPLE) if s.strip() and not is_comment(s))
        if not (lines := list(islice(filled, _SAMPLE_LINES))):
            raise InputError("the file is empty; give a row for each object")
        cut = [line for line in lines if len(line) == _LONGEST_SAMPLE]
        return cut[:1] or [line.strip("\r\n ") for line in lines]


def stream_of(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def open_text(file: RawFile) -> Text:
    """Pass over the lines that ``skip=`` names, and the comments and empty lines after them."""
    data, comments, n_above = file.utf8, [], file.options.get("skip", 0)
    _check_size(data, file.stored_size)
    for line in islice(stream_of(data), n_above, None):
        if not (line.isspace() or is_comment(line) or _OPENING_COMMENT.match(line)):
            break
        comments += [] if line.isspace() else [line.strip()]
        n_above += 1
    if comments and comments[0].startswith("```"):  # copied with its Markdown fence
        data = data.rstrip().removesuffix(b"```")
    sep = file.options.get("sep", next((c[-1] for c in comments if re.fullmatch("sep=.", c)), None))
    return Text(data, comments, n_above, None if sep is None else _checked_separator(sep))


def _checked_separator(option: object) -> str:
    by_name = {name: character for character, name in SEPARATORS.items()} | {"\\t": "\t"}
    separator = by_name.get(option, option) if isinstance(option, str) else ""
    if len(separator) != 1 or separator in '"\r\n\0' or not separator.isascii():
        offer = ", ".join(SEPARATORS.values())
        raise InputError(f"sep={shown(option)} must be one character, or one of: {offer}")
    return separator


def _check_size(data: bytes, stored_size: int) -> None:
    """Counting takes time, so it is left to texts that are packed or start with short lines."""
    if len(data) * data[:_BLOCK].count(b"\n") > _BLOCK * limits.MAX_OBJECTS / 2:
        limits.check_side(count(data, b"\n"))
    if len(data) > max(limits.MAX_OBJECTS, 10 * stored_size):
        limits.check_values(count(data, b",;\t |\n"), stored_size)


def count(data: bytes | memoryview, characters: bytes) -> int:
    """How often any of the characters occurs. In blocks, NumPy is faster than ``bytes.count``."""
    codes = np.frombuffer(data, np.uint8)
    blocks = (codes[start : start + _BLOCK] for start in range(0, len(codes), _BLOCK))
    return sum(int(np.count_nonzero(block == code)) for block in blocks for code in characters)


def rows_of(text: Text, separator: str) -> Iterator[Row]:
    """Every row but the comments. An empty line has no cells."""
    last_line, first_line = text.n_above, 0

    def lines() -> Iterator[str]:
        nonlocal last_line, first_line
        for line in text.lines():
            limits.check_limit(len(line), LONGEST_LINE, "bytes in a line")
            last_line += 1
            if "\0" in line:
                raise InputError(f"line {last_line} has a NUL character, so it is no text")
            if first_line:  # a quoted cell goes on
                yield line
            elif not is_comment(line):
                first_line = last_line
                yield line if line.count('"') % 2 else _tidied(line, separator)

    try:
        for cells in split(lines(), separator):
            row, first_line = Row(list(map(str.strip, cells)), first_line), 0
            yield row
    except csv.Error as error:
        cause = printable(str(error).partition(" - ")[0])
        raise InputError(f"line {last_line} is not valid CSV ({cause}); correct it") from None


def split(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[list[str]]:
    # Without `strict`, an unclosed quote would swallow the rest of the file.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _tidied(line: str, separator: str) -> str:
    """A whole row without the spaces that the parser would trip over."""
    if separator == SPACES:
        return line.replace("\t", " ").strip()
    line = _SPACES_AFTER_QUOTES.sub(r"\1", line) if '" ' in line else line
    return "" if line.isspace() and separator not in line else line
