"""Our own format: a document of names and arrays, which JSON and npz files both hold.

Files of every released version must stay readable. A change of meaning needs a new `VERSION`.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Sparse
from softeval.errors import InputError, shown
from softeval.io.limits import check_depth
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.checks.names import check_ids, check_names, plain, unused_name
from softeval.partitions.ids import name_key
from softeval.registry import KINDS

FORMAT = "softeval"
VERSION = 1
# The matrices of each soft kind. Those that are no weights hold 0 and 1, and store no values.
_MATRICES = {
    "fuzzy": ["memberships"],
    "possibilistic": ["degrees"],
    "rough": ["upper"],
    "three_way": ["core", "fringe"],
    "credal": ["mass", "focal"],
}
_WEIGHTS = ("memberships", "degrees", "mass")


def is_document(content: Any) -> bool:
    """Whether the content of a file says that it is ours."""
    mark = content.get("format") if isinstance(content, Mapping) else None
    return isinstance(mark, str) and mark == FORMAT


def stored_form(partition: Partition) -> tuple[str, Any]:
    """The built-in kind that it is stored as, and the partition in it. A plugin's is credal."""
    for kind in ("hard", *_MATRICES):
        if type(partition).to_credal is KINDS.get(kind).to_credal:
            return kind, partition
    return "credal", partition.to_credal()


def to_document(partition: Partition) -> dict[str, Any]:
    """Plain values and one-dimensional arrays."""
    (kind, stored), ids = stored_form(partition), partition._checked_ids
    document: dict[str, Any] = {"format": FORMAT, "version": VERSION, "kind": kind}
    document["clusters"] = list(map(_stored_name, stored.clusters))
    are_numbers = ids is not None and ids.array.dtype.kind == "i"
    document["ids"] = ids and (ids.array if are_numbers else list(map(_stored_name, ids)))
    if kind == "hard":
        return document | {"labels": _narrowed(stored.labels)}
    if kind == "credal" and stored.has_extra_cluster:
        document["extra_cluster"] = True
    matrices = [stored.mass, stored.focal] if kind == "credal" else stored._rows.values()
    for name, matrix in zip(_MATRICES[kind], matrices, strict=True):
        document[f"{name}_starts"] = _narrowed(matrix.indptr)
        document[f"{name}_columns"] = _narrowed(matrix.indices)
        document |= {f"{name}_values": matrix.data} if name in _WEIGHTS else {}
    return document


def _narrowed(numbers: Any) -> Any:
    """Whole numbers of at least -1 in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(-int(numbers.max(initial=0)) - 1), copy=False)


def _stored_name(name: Hashable) -> Any:
    """A name of a type that JSON lacks becomes the text by which it is matched."""
    if type(name) is str or isinstance(name := plain(name), str | int):
        return name
    if isinstance(name, tuple):
        return [_stored_name(part) for part in name]
    return name if isinstance(name, float) and np.isfinite(name) else name_key(name)


def from_document(document: Mapping[str, Any]) -> Partition:
    """The partition of a document, checked like any other input."""
    version, kind = document.get("version"), document.get("kind")
    if type(version) is not int:
        raise _damaged("version")
    if version != VERSION:
        found = f"the file has the format version {shown(version)}"
        raise InputError(f"{found}, and this softeval reads {VERSION}; upgrade softeval")
    clusters = check_names("clusters", _names(document, "clusters"), None)
    ids = None if document.get("ids") is None else _names(document, "ids")
    k = len(clusters)
    if not isinstance(kind, str) or kind not in ("hard", *_MATRICES):
        raise _damaged("kind")
    if kind == "hard":
        if len(codes := _numbers(document, "labels", -1, k)) == 0:
            raise _damaged("labels")
        return HardPartition._from_parts(check_ids(ids, len(codes)), clusters, codes=codes)
    build: Callable[..., Partition] = KINDS.get(kind)
    if kind == "fuzzy":
        clusters = (*clusters, unused_name("noise", clusters))
        parts = [_matrix(document, "memberships", k + 1), clusters[-1]]
    elif kind == "credal":
        focal = _matrix(document, "focal", k)
        parts = [_matrix(document, "mass", focal.shape[0]), focal]
        build = partial(build, extra_cluster=document.get("extra_cluster", False))
    else:
        parts = [_matrix(document, name, k) for name in _MATRICES[kind]]
    return build(*parts, ids=ids, clusters=clusters)


def _names(document: Mapping[str, Any], key: str) -> Any:
    names = document.get(key)
    if isinstance(names, np.ndarray) and names.ndim == 1:
        return names
    if not isinstance(names, list):
        raise _damaged(key)
    return list(_restored(names, 0)) if list in set(map(type, names)) else names


def _restored(name: Any, depth: int) -> Any:
    check_depth(depth)
    return tuple(_restored(part, depth + 1) for part in name) if isinstance(name, list) else name


def _vector(document: Mapping[str, Any], key: str, kinds: str) -> Any:
    try:
        vector = np.asarray(document.get(key))
    except ValueError:
        raise _damaged(key) from None
    if vector.ndim != 1 or (len(vector) and vector.dtype.kind not in kinds):
        raise _damaged(key)
    return vector


def _numbers(document: Mapping[str, Any], key: str, start: int, stop: int) -> Any:
    numbers = _vector(document, key, "iu")
    if len(numbers) and not start <= int(numbers.min()) <= int(numbers.max()) < stop:
        raise _damaged(key)
    return numbers.astype(np.int64)


def _matrix(document: Mapping[str, Any], name: str, width: int) -> Sparse:
    columns = _numbers(document, f"{name}_columns", 0, width)
    starts = _numbers(document, f"{name}_starts", 0, len(columns) + 1)
    is_binary = name not in _WEIGHTS
    values = np.ones(len(columns)) if is_binary else _vector(document, f"{name}_values", "if")
    has_ends = len(starts) > 0 and starts[0] == 0 and starts[-1] == len(columns) == len(values)
    if not has_ends or (np.diff(starts) < 0).any():
        raise _damaged(f"{name}_starts")
    parts = values.astype(np.float64, copy=False), columns, starts
    return sparse.csr_array(parts, shape=(len(starts) - 1, width))


def _damaged(key: str) -> InputError:
    return InputError(f"the entry {key!r} is missing or damaged; write the file again")
