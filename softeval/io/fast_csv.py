"""The rows of a large, regular text through pandas' parser, which only saves time.

pandas would read 007 as 7, so it converts nothing but columns of fractions. All other cells come
as bytes and get their meaning from `parse_column`, as in a small file. At any sign of irregular
rows the answer is None, and the text is read row by row.
"""

import io
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from softeval.inputs.plain import has_fractions
from softeval.inputs.tables.cells import MISSING, parse_column
from softeval.inputs.tables.titles import Row
from softeval.io.text import SPACES, count, is_comment, stream_of

# Below this many bytes, reading row by row takes a few milliseconds.
SMALLEST = 2**16
_WIDEST_CELL = 256
_MOST_DIGITS = 18


def read_columns(data: bytes, path: Path | None, separator: str, sample: list[Row]) -> Any:
    """The columns from the sample's first row on, or None. ``path`` has exactly these bytes."""
    if len(data) < SMALLEST or len({len(row.cells) for row in sample}) > 1 or b"\0" in data:
        return None
    decimal_comma = separator != ","
    cells = list(zip(*(row.cells for row in sample), strict=True))
    types = [_type_of(column, decimal_comma) for column in cells]
    has_commas = any("," in "".join(c) for c, t in zip(cells, types, strict=True) if t.kind == "f")
    above = "".join(islice(stream_of(data), sample[0].line - 1)).encode()
    while True:
        columns = _parse(data, path, above, separator, types, "," if has_commas else ".")
        if columns is None or not any(map(_may_be_cut, columns)):
            break
        types = [np.dtype(f"S{4 * c.itemsize}") if _may_be_cut(c) else c.dtype for c in columns]
    if columns is None or not _are_whole_rows(columns, memoryview(data)[len(above) :], separator):
        return None
    values = [c if c.dtype.kind == "f" else _values(c, decimal_comma) for c in columns]
    return None if any(column is None for column in values) else values


def _type_of(cells: tuple[str, ...], decimal_comma: bool) -> np.dtype[Any]:
    if has_fractions(parse_column(cells, decimal_comma)):
        return np.dtype(np.float64)
    longest = max(len(cell.encode()) for cell in cells)
    return np.dtype(f"S{8 * ((longest + 9) // 8)}")


def _parse(
    data: bytes, path: Path | None, above: bytes, separator: str, types: list[Any], decimal: str
) -> list[Any] | None:
    if max(dtype.itemsize for dtype in types) > _WIDEST_CELL:
        return None
    options: dict[str, Any] = {
        "sep": r"\s+" if separator == SPACES else separator,
        "decimal": decimal,
        # With one type for all columns, pandas joins its pieces faster.
        "dtype": float if all(t.kind == "f" for t in types) else dict(enumerate(types)),
        "names": range(len(types)),
        "index_col": False,
        "skipinitialspace": b" " in data[len(above) : len(above) + SMALLEST],  # it costs time
        "na_filter": False,
        "compression": None,
    }
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"  # else the last digit may be off
    source: Any = io.BytesIO(data)
    source.seek(len(above))
    # pandas uses every core only on a path. It may then skip too much after a quote or a lone \r,
    # which only the count of the separators would reveal.
    if path is not None and (len(types) > 1 or not re.search(rb'"|\r(?!\n)', above)):
        source, options["skiprows"] = path, len(above.splitlines())
    try:
        table = pd.read_csv(source, **options)
    except (ValueError, OverflowError, IndexError, TypeError):
        return None
    return [np.ascontiguousarray(table[place], dtype) for place, dtype in enumerate(types)]


def _bytes_of(cells: Any) -> Any:
    """A row of bytes for each cell, filled up with zeros."""
    return cells.view(np.uint8).reshape(-1, cells.itemsize)


def _may_be_cut(column: Any) -> bool:
    return column.dtype.kind == "S" and bool(_bytes_of(column)[:, -1].any())


def _are_whole_rows(columns: list[Any], body: memoryview, separator: str) -> bool:
    """pandas fills short rows, may cut long ones, and keeps those of empty cells."""
    texts = [column for column in columns if column.dtype.kind == "S"]
    if not all(np.isfinite(column).all() for column in columns if column.dtype.kind == "f"):
        return False
    if len(texts) == len(columns) and not np.any([_bytes_of(c)[:, 0] for c in texts], 0).all():
        return False
    n_rows = len(columns[0])
    if separator == SPACES:
        n_numbers = n_rows * (len(columns) - len(texts))
        are_filled = all(_bytes_of(column)[:, 0].all() for column in texts)
        return are_filled and _n_words(body) == n_numbers + sum(map(_n_words, texts))
    surplus = count(body, separator.encode()) - n_rows * (len(columns) - 1)
    return surplus == 0 or surplus == sum(count(c.tobytes(), separator.encode()) for c in texts)


def _n_words(text: Any) -> int:
    is_space = np.frombuffer(text, np.uint8) <= ord(" ")
    return int(np.count_nonzero(is_space[:-1] > is_space[1:])) + (not is_space[0])


def _values(cells: Any, decimal_comma: bool) -> Any:
    if (numbers := _plain_integers(cells)) is not None:
        return numbers
    distinct, codes = _distinct(cells)
    ended = _bytes_of(distinct)
    ended[:, -1] = ord("\n")  # no cell reaches its last byte
    text = ended.tobytes().translate(None, b"\0").decode()
    texts = text[:-1].split("\n")
    if not text.isascii() or any(space in text for space in " \t\v\f\x1c\x1d\x1e\x1f"):
        if any(map(str.isspace, texts)):  # a whole row of such cells would be no object
            return None
        texts = list(map(str.strip, texts))
    # A quote or a line break within a cell may be a lost quote, which pandas lets pass.
    has_breaks = len(texts) > len(distinct) or '"' in text or "\r" in text
    if has_breaks or ("#" in text and any(map(is_comment, texts))):
        return None
    values = parse_column(texts, decimal_comma)
    if codes is None:
        return values
    if values.dtype.kind != "O" or not MISSING.isdisjoint(texts):
        return values[codes]
    places, names = pd.factorize(values)
    return pd.Categorical.from_codes(places[codes], pd.Index(names, dtype=object))


def _plain_integers(cells: Any) -> Any:
    """The numbers, if every cell is digits without a leading zero."""
    numbers = np.zeros(len(cells), dtype=np.uint8)  # widened as needed, which saves time
    characters = _bytes_of(cells)
    for place in range(min(_MOST_DIGITS, cells.itemsize)):
        codes = np.ascontiguousarray(characters[:, place])
        is_used, digits = codes > 0, codes - np.uint8(ord("0"))
        if place > 0 and not is_used.any():
            return numbers.astype(np.int64)
        is_wrong = digits > 9 if place == 0 else is_used & (digits > 9)
        if is_wrong.any() or (place == 1 and (is_used & (numbers == 0)).any()):
            break
        numbers = numbers.astype(np.min_scalar_type(10 ** (place + 1)), copy=False)
        numbers *= is_used * np.uint8(9) + np.uint8(1)  # 10 for a digit, and 1 after the last
        numbers += is_used * digits
    return None


def _distinct(cells: Any) -> tuple[Any, Any]:
    """The distinct cells and each one's place among them, unless the first show no repeats."""
    if len(set(cells[:1000].tolist())) == len(cells[:1000]):
        return cells.copy(), None
    first, *others = cells.view(np.uint64).reshape(len(cells), -1).T
    codes = pd.factorize(first)[0]
    for part in filter(np.any, others):
        codes = pd.factorize(codes * len(cells) + pd.factorize(part)[0])[0]
    rows = np.empty(codes.max() + 1, dtype=np.int64)
    rows[codes] = np.arange(len(cells))
    return cells[rows], codes
