"""Plain arrays and lists, which hold their values and say nothing else of them."""

from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError, shown
from softeval.inputs.drafts import Draft
from softeval.partitions.checks.matrices import as_array

#: How many of the first rows are enough to show what sort of values there are.
SAMPLE = 1000


def is_plain(obj: Any) -> bool:
    """Whether this is a list, tuple or NumPy array of numbers or words, or of rows of them."""
    value, depth = obj, 0
    while depth < 2 and _has_items(value):
        value, depth = value[0], depth + 1
    is_value = isinstance(value, Number | np.bool_ | str | bytes)
    return depth > 0 and is_value and bool(value == value)  # NaN may stand for a set or a row


def _has_items(obj: Any) -> bool:
    # A subclass, such as a named tuple, may have fields that say more.
    return type(obj) in (list, tuple, np.ndarray) and getattr(obj, "ndim", 1) > 0 and len(obj) > 0


def from_array(obj: Any, kind: str | None, ids: Any = None, clusters: Any = None) -> Draft:
    """A label or a row for each object, or a core and a fringe for each object and cluster."""
    array, names = as_array(obj, "the partition"), {"ids": ids, "clusters": clusters}
    if array.ndim == 0:
        raise InputError(f"{shown(array[()])} is a single value; give one for each object")
    has_two_layers = array.ndim == 3 and array.shape[2] == 2
    if has_two_layers and (kind == "three_way" or (kind is None and not has_fractions(array))):
        return Draft(array[..., 0], "three_way", {"fringe": array[..., 1], **names})
    if array.ndim > 2 and kind in (None, "hard", "fuzzy", "possibilistic"):
        problem = f"expected a row for each object, not the shape {array.shape}"
        raise InputError(f'{problem}; use layout="image" for the planes of a picture')
    return Draft(array, None, names)


def plain_array(data: Any) -> Any:
    """An array, sparse or dense, that can be indexed by rows."""
    if sparse.issparse(data):
        return sparse.csr_array(data)
    is_array = hasattr(data, "ndim") and not hasattr(data, "iloc") and not hasattr(data, "mask")
    return data if is_array else as_array(data, "the partition")


def has_fractions(values: Any) -> bool:
    """Whether any number of an array is not a whole one. The first rows usually show it."""
    parts = (values[:SAMPLE], values) if values.dtype.kind == "f" else ()
    return any((np.floor(part) < part).any() for part in parts)


def in_unit_range(values: Any) -> bool:
    """Whether no number lies outside [0, 1] by more than rounding. NaN lies nowhere."""
    return not any(((part < -1e-6) | (part > 1 + 1e-6)).any() for part in (values[:SAMPLE], values))
