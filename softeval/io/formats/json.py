"""JSON, and JSON with a value on each line."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats.communities import look_like_communities
from softeval.io.loading import CHUNK

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:[\[{"]|-?[\d.]+\s*,))')
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_FENCE = re.compile(rb"\A\s*```\w*\s|```\s*\Z")
_N_PROBED = 50


@register_format(
    "json",
    signature=lambda file: file.suffix not in (".csv", ".tsv") and _START.match(file.data[:1000]),
    suffixes=[".json", ".jsonl", ".ndjson"],
)
def read_json(file: RawFile) -> ParsedFile:
    data = _FENCE.sub(b"", file.utf8) if file.utf8.lstrip().startswith(b"```") else file.utf8
    _check_nesting(data, file.stored_size)
    value = _parsed(data.decode())
    is_nested = isinstance(value, list) and all(isinstance(row, list) for row in value[:_N_PROBED])
    # JSON has no sets.
    if is_nested and "layout" not in file.options and look_like_communities(value[:_N_PROBED]):
        return ParsedFile(value, {"layout": "communities"})
    return ParsedFile(value)


def _check_nesting(data: bytes, packed: int) -> None:
    """Count the brackets outside strings, since each costs a Python object and a stack frame."""
    marks = (_ESCAPE.sub(b"", data) if b"\\" in data else data).translate(None, _NO_STRUCTURE)
    depth = n_quotes = n_opened = 0
    for start in range(0, len(marks), CHUNK):
        codes = np.frombuffer(marks[start : start + CHUNK], np.uint8)
        is_quote = codes == ord('"')
        codes = codes[~is_quote & ((n_quotes + np.cumsum(is_quote)) % 2 == 0)]
        opens = (codes == ord("[")) | (codes == ord("{"))
        depths = depth + np.cumsum(np.where(opens, 1, -1))
        limits.check_depth(int(depths.max(initial=0)))
        depth = int(depths[-1]) if len(depths) else depth
        n_quotes, n_opened = n_quotes + int(is_quote.sum()), n_opened + int(opens.sum())
        limits.check_side(n_opened)
        limits.check_values(8 * n_opened, packed)


def _parsed(text: str) -> Any:
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
    try:
        try:
            return decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return decode("[" + re.sub(r"\s*\n\s*", ",", text.strip()) + "]")
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno} is not valid JSON, or the file is cut short ({error.msg}, at "
            f"column {error.colno}); correct it"
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated id would silently drop an object."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        key, times = Counter(key for key, _ in pairs).most_common(1)[0]
        raise InputError(f"the key {shown(key)} comes {times} times; make the keys distinct")
    return entries


def save_json(document: Mapping[str, Any], stream: IO[bytes]) -> None:
    """An entry a line, in ASCII, and with every digit."""
    for place, (key, value) in enumerate(document.items()):
        listed = value.tolist() if isinstance(value, np.ndarray) else value
        entry = f"{json.dumps(key)}: {json.dumps(listed, separators=(',', ':'), allow_nan=False)}"
        stream.write((",\n " if place else "{\n ").encode() + entry.encode())
    stream.write(b"\n}\n")
