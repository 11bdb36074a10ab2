"""Names and numbers as CSV cells, and back."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from softeval.partitions.headers import LABEL

MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"])
BOOLEANS = {"true": 1.0, "false": 0.0}
NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[iI]nf)", re.ASCII)
_COMMA_NUMBER = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?", re.ASCII)
_INTEGER = re.compile(r"[+-]?\d{1,100}", re.ASCII)
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,99}", re.ASCII)
_PADDED = re.compile(r"[+-]?0\d")


def _is_unsafe(text: str) -> bool:
    """Whether a spreadsheet would run this text, or our reader would take it for something else."""
    if _PLAIN_INTEGER.fullmatch(text):
        return False
    is_special = text in MISSING or text.lower() in BOOLEANS or NUMBER.fullmatch(text) is not None
    return is_special or text == LABEL or text[0] in "=+-@#'" or text != text.strip()


def protect(text: str) -> str:
    """Keep text as text, by the leading apostrophe that spreadsheets use."""
    if text != text.rstrip():  # cells are stripped on reading
        return f"'{text}'"
    return f"'{text}" + "'" * text.endswith("'") if _is_unsafe(text) else text


def unprotect(cell: str) -> str:
    """The inverse of `protect`, which leaves any other apostrophe alone."""
    if cell.startswith("'"):
        for text in (cell[1:], cell[1:-1]):
            if protect(text) == cell:
                return text
    return cell


def with_decimal_point(cell: str) -> str:
    """Turn 0,25 into 0.25."""
    return cell.replace(",", ".") if _COMMA_NUMBER.fullmatch(cell) else cell


def is_number(cell: str) -> bool:
    """Whether a cell is a number or a truth value."""
    return NUMBER.fullmatch(cell) is not None or cell.lower() in BOOLEANS


def parse_column(cells: Sequence[str]) -> Any:
    """Integers or floats if every cell is one or missing, and otherwise text. Missing is None."""
    distinct = set(cells)
    present = distinct - MISSING
    values: dict[str, Any]
    # 007 and 7 are different names.
    if not all(map(is_number, present)) or any(map(_PADDED.match, present)):
        values = {cell: unprotect(cell) for cell in present}
    elif all(map(_INTEGER.fullmatch, present)):
        values = {cell: int(cell) for cell in present}
    else:
        numbers = {cell: float(BOOLEANS.get(cell.lower(), cell)) for cell in present}
        return np.array([numbers.get(cell, np.nan) for cell in cells])
    is_small = all(isinstance(value, int) and abs(value) < 2**63 for value in values.values())
    dtype = np.int64 if is_small and present == distinct else object
    return np.array([values.get(cell) for cell in cells], dtype=dtype)
