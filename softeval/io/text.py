"""A text, its lines, and the comments at its top."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from softeval.errors import InputError, shown
from softeval.io import limits
from softeval.io.files import RawFile

SPACES = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
LONGEST_LINE = 100_000_000
_BLOCK = 2**18
_SAMPLE_LINES, _LONGEST_SAMPLE = 60, 20_000
# A label may be a colour such as #1f77b4, so a comment needs more than the #.
COMMENT = r"#(?:[ #\r\n]|$)"
is_comment = re.compile(COMMENT).match
_OPENING_COMMENT = re.compile(r"(?:%|//)[ \r\n]|sep=.\s*$|```\w*\s*$")


class Text(NamedTuple):
    """A text in UTF-8, the comments at its top, and the number of lines above the rest."""

    data: bytes
    comments: list[str]
    n_above: int
    # The one that ``sep=`` names, as an option or in Excel's first line.
    stated_separator: str | None

    def lines(self, longest: int = LONGEST_LINE + 1) -> Iterator[str]:
        """The lines below the opening comments. One over ``longest`` characters comes in pieces."""
        stream = stream_of(self.data)
        for _ in islice(stream, self.n_above):
            pass
        return iter(lambda: stream.readline(longest), "")

    def start_of(self, line: int) -> int:
        """How many bytes come before a line. The first is line 1."""
        return len("".join(islice(stream_of(self.data), line - 1)).encode())

    def head(self, n_lines: int) -> Self:
        """The text up to so many lines below the opening."""
        return self._replace(data=self.data[: self.start_of(self.n_above + n_lines + 1)])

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
    """Refuse too many rows or values. They are counted only where the size allows so many."""
    if len(data) * data[:_BLOCK].count(b"\n") > _BLOCK * limits.MAX_OBJECTS / 2:
        limits.check_side(_count(data, b"\n"))
    if len(data) > max(limits.MAX_OBJECTS, 10 * stored_size):
        limits.check_values(_count(data, b",;\t |\n"), stored_size)


def _count(data: bytes, characters: bytes) -> int:
    """How often any of the characters occurs. In blocks, NumPy is faster than ``bytes.count``."""
    codes = np.frombuffer(data, np.uint8)
    blocks = (codes[start : start + _BLOCK] for start in range(0, len(codes), _BLOCK))
    return sum(int(np.count_nonzero(block == code)) for block in blocks for code in characters)
