"""What a format's parser is given, and what it gives back."""

import codecs
import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from softeval.errors import InputError, shown

ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
_HEAD = 2**16
# Any other would be a guess, and a wrong guess changes the names without a sign.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# Only a text that starts like this may hold zero bytes. UTF-32's other mark starts as UTF-16's.
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


@dataclass(frozen=True, kw_only=True)
class RawFile:
    """A file as a format's signature and parser get it: unpacked, with the options for reading."""

    #: The content, without any compression.
    data: bytes
    #: The suffix before any that stands for compression, in small letters.
    suffix: str
    #: The size before unpacking, on which the limits depend.
    stored_size: int
    #: Where exactly these bytes lie, or None if they were unpacked or piped.
    path: Path | None = None
    #: The user's options, such as ``name`` and ``kind``. Those that were not given are absent.
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def utf8(self) -> bytes:
        """The content as text in UTF-8."""
        return self._decoded[0]

    @property
    def text(self) -> str:
        """The content as text."""
        return self.utf8.decode()

    @property
    def encoding(self) -> str:
        """The encoding that the text had."""
        return self._decoded[1]

    @cached_property
    def is_text(self) -> bool:
        """Whether `text` can be had."""
        try:
            return bool(self.utf8)
        except InputError:
            return False

    @cached_property
    def first_lines(self) -> list[str]:
        """The whole lines in the first 64 kB, for signatures.

        There are none in a binary file, or where ``header``, ``sep`` or ``skip`` says that the
        file is a plain table.
        """
        if self.options.keys() & {"header", "sep", "skip"} or not self.is_text:
            return []
        head = self.utf8[:_HEAD]
        return head.decode(errors="ignore").splitlines()[: -1 if len(head) == _HEAD else None]

    @cached_property
    def members(self) -> list[str]:
        """The names of the files in a zip archive. Any other file has none."""
        if not self.data.startswith(ZIP_STARTS):
            return []
        names = zipfile.ZipFile(io.BytesIO(self.data)).namelist()
        return [name for name in names if not name.endswith("/") and "__MACOSX/" not in name]

    @cached_property
    def _decoded(self) -> tuple[bytes, str]:
        named = self.options.get("encoding")
        # Signatures ask every file for its text, so a large binary one must say no at once.
        if named is None and b"\0" in self.data[:_HEAD] and not self.data.startswith(_WIDE_MARKS):
            raise InputError(
                "this is not a text file, nor any other that softeval reads; if it is UTF-16 "
                "without a byte-order mark, use encoding=utf-16-le"
            )
        if named is None and self.data.isascii():  # which is UTF-8 already
            return self.data, "utf-8"
        encoding = str(named or _encoding_of(self.data)).lower()
        return _as_utf8(self.data, encoding), encoding


def _encoding_of(data: bytes) -> str:
    """The encoding, or UTF-8 for a text with so many control characters that chardet names none."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))
    return found["encoding"] or "utf-8"


def _as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError):
        raise InputError(
            f"the text is not in the encoding {shown(encoding)}; save it as UTF-8, or name the "
            "right one, as in encoding=cp1251"
        ) from None


@dataclass(frozen=True)
class ParsedFile:
    """What a parser returns where the data alone do not say enough."""

    #: Anything that `as_partition` takes.
    data: Any
    #: Options of `as_partition` that the format implies. They replace the user's, and None
    #: removes one that the parser has dealt with.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: What ``softeval inspect`` shows of how the file was read.
    notes: Mapping[str, str] = field(default_factory=dict)
    #: Where a row of the data stands in the file, such as "line 7", for messages.
    place_of: Callable[[int], str] | None = None
