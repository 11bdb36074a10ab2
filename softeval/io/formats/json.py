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
from softeval.io.formats.lines import N_PROBED

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:[\[{"]|-?[\d.]+\s*,))')
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b"[{]}", b"\1\1\xff\xff")  # 1 level down or -1, as signed bytes
_LINE_BREAK = re.compile(r"\s*\n\s*")
_FENCE = re.compile(rb"\A\s*```\w*\s|```\s*\Z")


@register_format(
    "json",
    signature=lambda file: file.suffix not in (".csv", ".tsv") and _START.match(file.data[:1000]),
    suffixes=[".json", ".jsonl", ".ndjson"],
)
def read_json(file: RawFile) -> ParsedFile:
    data = _FENCE.sub(b"", file.utf8) if file.utf8.lstrip().startswith(b"```") else file.utf8
    _check_nesting(data, file.stored_size)
    value = _parsed(data.decode())
    rows = value[:N_PROBED] if isinstance(value, list) and "layout" not in file.options else []
    # JSON has no sets, so communities come as lists.
    are_communities = all(isinstance(row, list) for row in rows) and look_like_communities(rows)
    return ParsedFile(value, {"layout": "communities"} if are_communities else {})


def _check_nesting(data: bytes, packed: int) -> None:
    """Count the brackets outside strings, since each costs a Python object and a stack frame."""
    marks = _ESCAPE.sub(b"", data).translate(None, _NO_STRUCTURE).replace(b'""', b"")
    limits.check_side(n_pairs := len(marks) // 2)
    limits.check_values(8 * n_pairs, packed)
    steps = np.frombuffer(re.sub(rb'"[^"]*"?', b"", marks).translate(_STEPS), np.int8)
    limits.check_depth(int(steps.cumsum(dtype=np.int32).max(initial=0)))


def _parsed(text: str) -> Any:
    """The only value, or a list of those on the lines."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    try:
        value, end = decoder.raw_decode(text, len(text) - len(text.lstrip()))
        has_more = bool(text[end:].strip())
        return decoder.decode(f"[{_LINE_BREAK.sub(',', text.strip())}]") if has_more else value
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno} is not valid JSON, or the file is cut short ({error.msg}, at "
            f"column {error.colno}); correct it"
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated id would silently drop an object."""
    if len(entries := dict(pairs)) < len(pairs):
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
