"""Which character separates the cells."""

import re
from itertools import islice

from softeval.errors import InputError, shown
from softeval.io.text import SPACES, Text, is_comment

NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
_N_LINES = 60
_LONGEST = 20_000
_PADDING = re.compile(r" *([\t;,|]) *|( ) +")
_NUMBERS_BETWEEN_SPACES = re.compile(r"(?m)^(?:-?\d+(?:,\d+)?(?:[eE][+-]?\d+)?(?: |$)){2,}$")
_NAMES_BETWEEN_COMMAS = re.compile(r"[A-Za-z]\w*(?:,[^\s,]+)+")


def stated_separator(option: object, text: Text) -> str | None:
    """The one that ``sep=`` names, as an option or in Excel's first line."""
    if option is None:
        option = next((c[-1] for c in text.comments if re.fullmatch("sep=.", c)), None)
    if option is None:
        return None
    by_name = {name: character for character, name in NAMES.items()} | {"\\t": "\t"}
    separator = by_name.get(option, option) if isinstance(option, str) else ""
    if len(separator) != 1 or separator in '"\r\n\0' or not separator.isascii():
        offer = ", ".join(NAMES.values())
        raise InputError(f"sep={shown(option)} must be one character, or one of: {offer}")
    return separator


def sample_lines(text: Text) -> list[str]:
    """Some lines that hold anything. One that is very long is cut, and stands for all."""
    filled = (line for line in text.lines(_LONGEST) if line.strip() and not is_comment(line))
    lines = list(islice(filled, _N_LINES))
    if not lines:
        raise InputError("the file is empty; give a row for each object")
    cut = [line for line in lines if len(line) == _LONGEST]
    return cut[:1] or [line.strip("\r\n ") for line in lines]


def find_separator(lines: list[str]) -> str:
    from clevercsv import Detector

    # Titles, the spaces that align columns, and decimal commas between spaces would mislead it.
    sample = "\n".join(_PADDING.sub(r"\1\2", line) for line in lines[len(lines) // 3 :])
    if not _NAMES_BETWEEN_COMMAS.fullmatch(lines[0]):
        sample = _NUMBERS_BETWEEN_SPACES.sub(lambda line: line[0].replace(",", "."), sample)
    dialect = Detector().detect(sample, delimiters=list(NAMES))
    return (dialect and dialect.delimiter) or ","
