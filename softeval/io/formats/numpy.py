"""NumPy's npy and npz files. Nothing is ever unpickled."""

import io
import json
import math
import sys
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from softeval.errors import InputError
from softeval.inputs.objects.containers import Unreadable
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import RawFile
from softeval.io.loading import unzipped
from softeval.io.native import FORMAT

_PICKLED = (
    "the array holds pickled Python objects, which could run code; save numbers or text, as "
    "with labels.astype(str), or several arrays with np.savez"
)


@register_format("npy", signature=b"\x93NUMPY", suffixes=[".npy"])
def read_npy(file: RawFile) -> Any:
    return checked_sides(_array(file.data, file.stored_size))


def _array(data: bytes, packed: int) -> Any:
    """The array, as a view of the bytes, so that no header can claim more memory than they have."""
    stream = io.BytesIO(data)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(stream)
    if dtype.hasobject:
        return Unreadable(_PICKLED)
    if min(shape, default=0) < 0:
        raise ValueError("a negative shape")
    limits.check_values(math.prod(max(side, 1) for side in shape), packed)
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    array = array.reshape(shape, order="F" if is_fortran else "C")
    if dtype.kind == "U" and (array.ravel().view(f"{dtype.byteorder}u4") > sys.maxunicode).any():
        raise ValueError("no such character")
    if dtype.kind == "S":
        return np.char.decode(array, "utf-8")
    return array if dtype.isnative else array.astype(dtype.newbyteorder("="))


def _holds_arrays(file: RawFile) -> bool:
    return bool(file.members) and all(name.endswith(".npy") for name in file.members)


@register_format("npz", signature=_holds_arrays, suffixes=[".npz"])
def read_npz(file: RawFile) -> Any:
    """The arrays by name. Those of our own files come with the rest of their document."""
    packed = file.stored_size
    arrays = {key.removesuffix(".npy"): _array(raw, packed) for key, raw in unzipped(file).items()}
    if getattr(arrays.get(FORMAT), "dtype", None) == np.uint8:
        return json.loads(arrays.pop(FORMAT).tobytes()) | arrays
    limits.check_values(sum(getattr(array, "size", 0) for array in arrays.values()), packed)
    if arrays.keys() >= {"format", "shape", "data"}:
        limits.check_side(arrays["shape"].max())
        if arrays["format"].item() not in ("csr", "csc", "coo"):
            raise InputError("the sparse matrix has an unusual format; save it after tocsr()")
        return checked_sparse(sparse.load_npz(io.BytesIO(file.data)))
    return {name: checked_sides(array) for name, array in arrays.items()}


def checked_sides(array: Any) -> Any:
    limits.check_side(max(getattr(array, "shape", ()), default=0))
    return array


def checked_sparse(matrix: Any) -> Any:
    """SciPy's compiled code trusts the indices, so damaged ones would crash it."""
    checked_sides(matrix)
    if matrix.format != "coo":  # whose constructor has checked them
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("the starts of a sparse matrix fall")
    return matrix


def save_npz(document: Mapping[str, Any], stream: IO[bytes]) -> None:
    """Store the arrays as they are, and the rest of the document as the bytes of its JSON."""
    arrays: dict[str, Any] = {k: v for k, v in document.items() if isinstance(v, np.ndarray)}
    rest = json.dumps({key: value for key, value in document.items() if key not in arrays})
    arrays[FORMAT] = np.frombuffer(rest.encode(), dtype=np.uint8)
    np.savez(stream, **arrays)
