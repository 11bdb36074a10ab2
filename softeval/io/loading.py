"""From a path to its bytes, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from softeval.errors import InputError, SoftevalError, SoftevalWarning, shown, warn
from softeval.escaping import printable
from softeval.io import limits
from softeval.io.files import RawFile

AnyPath = str | os.PathLike[str]
STANDARD_INPUT = "-"
CHUNK = 2**20
COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# A text may well start with BZh, so bzip2 is told by the mark of its first block too.
_STARTS = {rb"\x1f\x8b": gzip, rb"BZh.(?:1AY&SY|\x17rE8P\x90)": bz2, rb"\xfd7zXZ\0": lzma}
_KEPT_AT_ONCE = 2**26


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{shown(path)} is not a path; for data in memory use as_partition")
    return Path(path)


def inner_suffix(path: Path) -> str:
    """The suffix before any that stands for compression, in small letters."""
    is_packed = path.suffix.lower() in (*COMPRESSIONS, ".zip")
    return (Path(path.stem) if is_packed else path).suffix.lower()


def load(path: Path, options: Mapping[str, Any]) -> RawFile:
    """Read a file or standard input, and take off its compression."""
    data, place = _stored_bytes(path), path.absolute() if path.is_file() else None
    size, suffix = len(data), inner_suffix(path)
    file = RawFile(data=data, suffix=suffix, stored_size=size, path=place, options=options)
    with parsing("compressed file"):
        if module := next((m for start, m in _STARTS.items() if re.match(start, data)), None):
            inner = unpacked(lambda: _chunks(module.open(io.BytesIO(data))), size)
            file = replace(file, data=inner, path=None)
        # An npz file of one array is a zip archive too, but a format of its own.
        if len(file.members) == 1 and not (name := file.members[0]).endswith(".npy"):
            inner = unzipped(file)[name]
            file = replace(file, data=inner, suffix=Path(name).suffix.lower(), path=None)
    if not file.data:
        raise InputError("the file is empty; give a row for each object")
    return file


def _stored_bytes(path: Path) -> bytes:
    is_piped = str(path) == STANDARD_INPUT and not path.exists()
    if is_piped and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing is piped to standard input; name a file instead")
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else path.open("rb") as stream:
            size, most = 0 if is_piped else path.stat().st_size, limits.MAX_FILE_BYTES
            limits.check_limit(size, most, "bytes")
            # A pipe or a device has no size, and may have no end.
            return stream.read() if size else unpacked(partial(_chunks, stream), most)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")


def unpacked(chunks: Callable[[], Iterable[bytes]], packed: int) -> bytes:
    """Join the chunks. What swells suspiciously is first measured to its end, and not kept."""
    kept, size = io.BytesIO(), 0
    for chunk in _watched(chunks(), packed):
        size += len(chunk)
        limits.check_unpacked(size, packed)
        if size <= max(_KEPT_AT_ONCE, 10 * packed):
            kept.write(chunk)
    if kept.tell() < size:
        kept = io.BytesIO()
        kept.writelines(chunks())
    return kept.getvalue()


def _watched(chunks: Iterable[bytes], packed: int) -> Iterator[bytes]:
    """Refuse early what is no file of any format, or a text with too many or endless lines."""
    rest = iter(chunks)
    first = next(rest, b"")
    if first.startswith(bytes(64)):
        raise InputError("this is not a text file, nor any other that softeval reads")
    is_text, has_lines = b"\0" not in first, not first.lstrip().startswith((b"[", b"{", b"<"))
    longest = max(limits.FREE_LINE_BYTES, limits.MAX_RATIO * packed)
    n_lines = length = 0
    for chunk in chain([first], rest):
        if is_text:
            count = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines, length = n_lines + count, 0 if count else length + len(chunk) * has_lines
            limits.check_side(n_lines)
            limits.check_limit(length, longest, "unpacked bytes in a line")
        yield chunk


def unzipped(file: RawFile, most: int = limits.MAX_FILE_BYTES) -> dict[str, bytes]:
    """The files in a zip archive. None can give more than the size that it declares."""
    archive, packed = zipfile.ZipFile(io.BytesIO(file.data)), file.stored_size
    members = archive.infolist()
    limits.check_unpacked(size := sum(member.file_size for member in members), packed)
    limits.check_limit(size, most, "unpacked bytes")
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        # Python unpacks the other methods without a bound.
        raise InputError("the zip file uses an unusual compression; unpack it first")

    def content(name: str) -> bytes:
        """Unlike ``archive.read``, this unpacks in steps, whatever size the member claims."""
        return unpacked(lambda: _chunks(archive.open(name)), packed)

    return {name: content(name) for name in file.members}


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turn whatever another library's parser raises into one line, and keep its warnings in."""
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield
    except SoftevalError:
        raise
    except Exception as error:  # on damaged input they raise anything, down to AssertionError
        cause = printable(" ".join(str(error).split()))[:80] or type(error).__name__
        problem = f"this is no {what}, or it is damaged or cut short ({cause})"
        raise InputError(f"{problem}; save or copy it again") from None
    for warning in caught:
        if issubclass(warning.category, SoftevalWarning):
            warn(str(warning.message))
