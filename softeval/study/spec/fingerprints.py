"""Keys from content. Stored results are found by them, so they may not change."""

import hashlib
import inspect
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.partitions.base import Partition
from softeval.partitions.ids import name_key


def key_of(value: object) -> str:
    return hashlib.sha256(json.dumps(plain(value), sort_keys=True).encode()).hexdigest()[:32]


def partition_key(partition: Partition) -> str:
    form = partition.to_credal()
    parts = [
        [matrix.shape, matrix.indptr, matrix.indices, matrix.data]
        for matrix in (form.mass.sorted_indices(), form.focal.sorted_indices())
    ]
    return key_of([partition.kind, parts, [name_key(name) for name in partition.ids or ()]])


def settings_of_labels(settings: dict[str, Any]) -> dict[str, Any]:
    """An estimator's own labels are stored apart from its soft result, under these settings."""
    return settings | {"labels": True}


def plain(value: Any) -> Any:
    """A value as JSON can hold it, with a digest in place of whatever is large or opaque."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        numbers = np.ascontiguousarray(value, dtype="<f8" if value.dtype.kind == "f" else "<i8")
        return {"array": list(value.shape), "sha256": hashlib.sha256(numbers.data).hexdigest()}
    return _opaque(value)


def _opaque(value: Any) -> dict[str, Any]:
    import joblib

    try:
        digest = joblib.hash(value)
    except Exception as error:
        raise InputError(
            f"cannot record the value {shown(value)}; define it at the top level of a module"
        ) from error
    code = value if inspect.isclass(value) or inspect.isroutine(value) else type(value)
    return {"object": getattr(code, "__qualname__", ""), "hash": digest}
