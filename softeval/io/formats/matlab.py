"""MATLAB's .mat files, up to version 7.

SciPy reads them. It trusts the sizes and types that a file declares, and a wrong one can take all
memory or crash the process, so the file's frame is checked first.
"""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError
from softeval.inputs.objects.containers import Unreadable
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import RawFile
from softeval.io.formats.numpy import checked_sides, checked_sparse
from softeval.io.loading import CHUNK, unpacked

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = frozenset([1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18])
_CELL, _STRUCT, _CHAR, _SPARSE, _LAST_NUMERIC, _OPAQUE = 1, 2, 4, 5, 15, 17
_COMPLEX = 0x800
_OBJECT = (
    "this is a MATLAB object, such as a table, a string array or a categorical, which only MATLAB "
    "can decode; save it as numbers or with cellstr, or use writetable"
)


class _Frame:
    """Checks the elements of one file, and keeps count of what they will cost."""

    def __init__(self, order: str, packed: int) -> None:
        self.order, self.packed = order, packed
        self.n_parts = self.n_values = 0

    def elements(self, view: memoryview) -> Iterator[tuple[int, memoryview]]:
        """The type and the bytes of each."""
        place = 0
        while place < len(view):
            kind, size = struct.unpack_from(f"{self.order}II", view, place)
            if kind >> 16:  # a small element holds its data in its tag
                kind, size, start, step = kind & 0xFFFF, kind >> 16, place + 4, 8
            else:
                start, step = place + 8, 8 + size + (-size % 8 if kind != _COMPRESSED else 0)
            if start + size > min(len(view), place + step):
                raise ValueError("an element runs past its end")
            yield kind, view[start : start + size]
            place += step

    def is_plain(self, view: memoryview, depth: int) -> bool:
        """Whether a matrix holds only numbers, text, cells and structs. Damage raises."""
        limits.check_depth(depth)
        self.n_parts += 1
        limits.check_parts(self.n_parts)
        if not view:
            return True
        parts = self.elements(view)
        (flags,) = struct.unpack_from(f"{self.order}I", self._data(parts, (6,), 8))
        kind = flags & 0xFF
        if kind not in (_CELL, _STRUCT) and not _CHAR <= kind <= _LAST_NUMERIC:
            return False
        shape = np.frombuffer(self._data(parts, (5, 6)), f"{self.order}u4").tolist()
        limits.check_side(max(shape))
        self._data(parts)  # its name
        count, are_plain = math.prod(shape), []
        if kind in (_CELL, _STRUCT):
            limits.check_parts(self.n_parts + count)
            if kind == _STRUCT:  # the names of its fields all have one length
                (length,) = struct.unpack(f"{self.order}I", self._data(parts, (5, 6), 4))
                count *= len(self._data(parts)) // length
            inner = (self._data(parts, (_MATRIX,)) for _ in range(count))
            are_plain = [self.is_plain(matrix, depth + 1) for matrix in inner]
        else:
            n_arrays = (3 if kind == _SPARSE else 1) + bool(flags & _COMPLEX)
            stored = [self._data(parts) for _ in range(n_arrays)]
            self.n_values += len(stored[0]) // 4 if kind == _SPARSE else count
            limits.check_values(self.n_values, self.packed)
        if next(parts, None) is not None:
            raise ValueError("a matrix has too many parts")
        return all(are_plain)

    def _data(self, parts: Any, kinds: Any = _DATA_TYPES, size: int | None = None) -> Any:
        kind, data = next(parts, (0, memoryview(b"")))
        if kind not in kinds or size not in (None, len(data)):
            raise ValueError("a matrix lacks a part")
        return data

    def name(self, view: memoryview) -> str:
        parts = [data for _, data in islice(self.elements(view), 3)]
        (flags,) = struct.unpack_from(f"{self.order}I", parts[0])
        return bytes(parts[1 if flags & 0xFF == _OPAQUE else 2]).decode("latin-1")


def _is_mat_file(file: RawFile) -> bool:
    """Version 4 has no mark, and MATLAB and Octave also save plain text under the name .mat."""
    is_text = re.match(rb"# |\s*[-\d]", file.data[:1000])
    return file.data[:8] in (b"MATLAB 5", b"MATLAB 7") or (file.suffix == ".mat" and not is_text)


@register_format("matlab", signature=_is_mat_file)
def read_mat(file: RawFile) -> dict[str, Any]:
    """The variables by name, with structs as dicts and vectors as such."""
    from scipy.io import loadmat

    if file.data.startswith(b"MATLAB 7."):
        raise InputError("this is a MATLAB 7.3 file; save it with the option -v7")
    if not re.match(rb"MATLAB|.\0\0\0|\0\0[\3\4]", file.data, re.DOTALL):
        raise ValueError("an unknown start")
    data, refused = _checked(file) if file.data.startswith(b"MATLAB") else (file.data, [])
    variables = loadmat(io.BytesIO(data), simplify_cells=True)
    plain = {name: _plain(value) for name, value in variables.items() if name[:2] != "__"}
    return plain | dict.fromkeys(filter(None, refused), Unreadable(_OBJECT, is_suspect=False))


def _checked(file: RawFile) -> tuple[bytes, list[str]]:
    """The file with its plain variables unpacked, and the names of the others."""
    frame = _Frame("<" if file.data[126:_HEADER] == b"IM" else ">", file.stored_size)
    kept, refused = io.BytesIO(), []
    size = kept.write(file.data[:_HEADER])
    for kind, view in frame.elements(memoryview(file.data)[_HEADER:]):
        if kind == _COMPRESSED:
            inner = unpacked(partial(_inflated, view, size, file.stored_size), file.stored_size)
            kind, view = next(frame.elements(memoryview(inner)))
            size += len(inner)
        if kind != _MATRIX:
            raise ValueError("a variable is no matrix")
        if frame.is_plain(view, 0):
            kept.writelines([struct.pack(f"{frame.order}II", kind, len(view)), view])
        else:
            refused.append(frame.name(view))
    return kept.getvalue(), refused


def _inflated(view: memoryview, size: int, packed: int) -> Iterator[bytes]:
    """``size`` is what the variables before this one have unpacked to."""
    inflater = zlib.decompressobj()
    for start in range(0, len(view), CHUNK):
        chunk = inflater.decompress(view[start : start + CHUNK], CHUNK)
        while chunk:
            size += len(chunk)
            limits.check_unpacked(size, packed)
            yield chunk
            chunk = inflater.decompress(inflater.unconsumed_tail, CHUNK)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if sparse.issparse(value):
        return checked_sparse(value)
    if isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        return [_plain(inner) for inner in value] if getattr(value, "ndim", 1) else None
    if getattr(value, "dtype", np.dtype(int)).kind == "U":
        return np.char.rstrip(value)  # the rows of a matrix of characters are padded
    return checked_sides(value)
