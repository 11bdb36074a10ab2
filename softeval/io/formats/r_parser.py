"""The parsers of the rdata package, held to our limits.

The methods overridden here are private to rdata, so pyproject.toml keeps it to one major version.
Its public `parse_data` offers no hook for what they mend. It fails on a workspace that holds a
closure or raw bytes, takes the memory for any length that a file declares, and is several times
slower on strings.
"""

import struct
from typing import Any

import numpy as np

from softeval.extras import require
from softeval.io import limits

_STYLES = {b"X\n": "XDR", b"B\n": "Binary", b"A\n": "ASCII", b"A\r\n": "ASCII"}
# R's numbers for its types, and the flags that come with them.
_PAIRLIST, _STRING, _WEAK_REFERENCE, _BYTES = 2, 9, 23, 24
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN_1 = 1 << 9, 1 << 10, 1 << 14
_BYTECODE_TYPES = (2, 6, 21, 239, 240, 243, 244)
# Parts of closures that rdata does not know, each with a known type that is stored alike.
_STORED_LIKE = {239: 240, 247: 249, 248: 249, 250: 253, 252: 253}
_BIG_ENDIAN = struct.Struct(">i")
_PARTS_A_VALUE = 3


class _Guards:
    """Overrides for any of rdata's parsers."""

    file: Any
    size: int
    is_xdr: bool
    is_ascii: bool
    n_read = 0
    _ahead: int | None = None

    def _integer(self) -> int:
        if self._ahead is not None:
            number, self._ahead = self._ahead, None
            return number
        if self.is_xdr:
            return int(_BIG_ENDIAN.unpack(self.file.read(4))[0])
        return int(self._parse_array_values(np.int32, 1)[0])

    def _peek(self) -> int:
        self._ahead = self._integer()
        return self._ahead

    def _length(self, length: int) -> int:
        if not 0 <= length <= self.size:
            raise ValueError("a length is out of range")
        return length

    def parse_int(self) -> int:
        self.n_read += 1
        limits.check_parts(self.n_read // _PARTS_A_VALUE)
        return self._integer()

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        values = super()._parse_array_values(dtype, self._length(length))  # type: ignore[misc]
        if len(values) != length:
            raise ValueError("a vector runs past the end")
        return values

    def parse_R_object(self, seen: Any = None, repeats: Any = None, info_int: Any = None) -> Any:
        """A pairlist comes as a list of tags and values. What holds no data may come as NULL."""
        read = super().parse_R_object  # type: ignore[misc]
        seen = [] if seen is None else seen
        if info_int in _BYTECODE_TYPES:
            return read(seen, repeats, _STORED_LIKE.get(info_int, info_int))
        pairs = []
        while (flags := self.parse_int()) & 0xFF == _PAIRLIST:  # rdata's recursion would overflow
            if flags & _HAS_ATTRIBUTES:
                self.parse_R_object(seen)
            tag = self.parse_R_object(seen) if flags & _HAS_TAG else None
            pairs.append((tag, self.parse_R_object(seen)))
        if flags & 0xFF == _WEAK_REFERENCE:
            seen.append(None)
        elif flags & 0xFF == _BYTES:
            length = self._length(self._integer())
            for size in [2] * length if self.is_ascii else [length]:
                self.parse_string(size)  # type: ignore[attr-defined]
        is_skipped = flags & 0xFF in (_WEAK_REFERENCE, _BYTES)
        self._ahead = flags & _HAS_ATTRIBUTES if is_skipped else _STORED_LIKE.get(flags, flags)
        self.n_read -= 1  # rdata reads the flags again
        last = read(seen)
        return pairs or last

    def _parse_bytecode(self, seen: Any, repeats: Any = None) -> Any:
        if repeats is None:
            limits.check_parts(self._length(self._peek()))
            self.n_read += self._peek()
        return super()._parse_bytecode(seen, repeats)  # type: ignore[misc]

    def _parse_vector_value(self, seen: Any, repeats: Any = None) -> list[Any]:
        """Strings come as such: rdata's object for each would make millions of ids too slow."""
        length = self._length(self.parse_int())
        if length and self._peek() & 0xFF == _STRING:
            limits.check_side(length)
            return [self._string() for _ in range(length)]
        limits.check_parts(length)
        return [self.parse_R_object(seen) for _ in range(length)]

    def _string(self) -> str | None:
        flags, length = self._integer(), self._integer()
        if flags & 0xFF != _STRING:
            raise ValueError("a string is none")
        if length == -1:
            return None
        raw = self.parse_string(self._length(length))  # type: ignore[attr-defined]
        if len(raw) != length:
            raise ValueError("a string runs past the end")
        return decoded(raw, is_latin=bool(flags & _LATIN_1))


def decoded(raw: bytes, is_latin: bool = False) -> str:
    try:
        return raw.decode("latin-1" if is_latin else "utf-8")
    except UnicodeDecodeError:  # the native encoding of older versions of R on Windows
        return raw.decode("latin-1")


def parse(data: memoryview) -> Any:
    """The tree of rdata's objects, with compact sequences left as they are."""
    start = next((start for start in _STYLES if data[: len(start)] == start), None)
    if start is None:
        raise ValueError("an unknown kind of serialization")
    style = _STYLES[start]
    module = require(f"rdata.parser._{style.lower()}", "files", "reading R's files")
    attributes = {"size": len(data), "is_xdr": style == "XDR", "is_ascii": style == "ASCII"}
    guarded = type("GuardedParser", (_Guards, getattr(module, f"Parser{style}")), attributes)
    parser = guarded(data[len(start) :], expand_altrep=False, altrep_constructor_dict={})
    tree = parser.parse_all().object
    parser.check_complete()
    return tree
