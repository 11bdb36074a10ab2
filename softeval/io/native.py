"""Our own format: a document of names and arrays, which JSON and npz files both hold.

Files of every released version must stay readable. A change of meaning needs a new `VERSION`.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Sparse, compress
from softeval.errors import InputError, shown
from softeval.io.limits import check_depth
from softeval.partitions.base import Partition
from softeval.partitions.checks.names import check_ids, check_names, name_key, plain, unused_name
from softeval.partitions.credal import CredalPartition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.hard import HardPartition
from softeval.partitions.possibilistic import PossibilisticPartition
from softeval.partitions.rough import RoughPartition
from softeval.partitions.three_way import ThreeWayPartition

FORMAT = "softeval"
VERSION = 1


def is_document(content: Any) -> bool:
    """Whether the content of a file says that it is ours."""
    mark = content.get("format") if isinstance(content, Mapping) else None
    return isinstance(mark, str) and mark == FORMAT


def to_document(partition: Partition) -> dict[str, Any]:
    """Plain values and one-dimensional arrays. A plugin's kind is stored in its credal form."""
    kind, arrays = _arrays(partition)
    clusters = partition.to_credal().clusters if kind == "credal" else partition.clusters
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": kind,
        "clusters": [_stored_name(name) for name in clusters],
        "ids": None if partition.ids is None else _stored_ids(partition.ids),
        **arrays,
    }


def _arrays(partition: Partition) -> tuple[str, dict[str, Any]]:
    if isinstance(partition, HardPartition):
        return "hard", {"labels": _narrowed(partition.labels)}
    if isinstance(partition, FuzzyPartition):
        kind, matrices = "fuzzy", {"memberships": partition.memberships(sparse=True)}
    elif isinstance(partition, PossibilisticPartition):
        kind, matrices = "possibilistic", {"degrees": compress(partition.degrees)}
    elif isinstance(partition, RoughPartition):
        kind, matrices = "rough", partition._rows
    elif isinstance(partition, ThreeWayPartition):
        kind, matrices = "three_way", partition._rows
    else:
        form = partition.to_credal()
        kind, matrices = "credal", {"mass": form.mass, "focal": form.focal}
    arrays: dict[str, Any] = {}
    for name, matrix in matrices.items():
        arrays[f"{name}_starts"] = _narrowed(matrix.indptr)
        arrays[f"{name}_columns"] = _narrowed(matrix.indices)
        if name in ("memberships", "degrees", "mass"):
            arrays[f"{name}_values"] = matrix.data
    return kind, arrays


def _narrowed(numbers: Any) -> Any:
    """Whole numbers of at least -1 in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(-int(numbers.max(initial=0)) - 1), copy=False)


def _stored_ids(ids: Any) -> Any:
    types = set(map(type, ids))
    if types == {int} and min(ids) >= -(2**63) and max(ids) < 2**63:
        return np.array(ids, dtype=np.int64)
    return list(ids) if types == {str} else [_stored_name(name) for name in ids]


def _stored_name(name: Hashable) -> Any:
    """A name of a type that JSON lacks becomes the text by which it is matched."""
    name = plain(name)
    if isinstance(name, tuple):
        return [_stored_name(part) for part in name]
    is_finite = isinstance(name, float) and np.isfinite(name)
    return name if is_finite or isinstance(name, str | int) else name_key(name)


def from_document(document: Mapping[str, Any]) -> Partition:
    """The partition of a document, checked like any other input."""
    version, kind = document.get("version"), document.get("kind")
    if type(version) is not int:
        raise _damaged("version")
    if version != VERSION:
        raise InputError(
            f"the file has the format version {shown(version)}, and this softeval reads "
            f"{VERSION}; upgrade softeval"
        )
    clusters = check_names("clusters", _names(document, "clusters"), None)
    ids = None if document.get("ids") is None else _names(document, "ids")
    names: dict[str, Any] = {"ids": ids, "clusters": clusters}
    k = len(clusters)
    match kind if isinstance(kind, str) else None:
        case "hard":
            codes = _numbers(document, "labels", -1, k)
            if len(codes) == 0:
                raise _damaged("labels")
            return HardPartition._from_parts(check_ids(ids, len(codes)), clusters, codes=codes)
        case "fuzzy":
            noise = unused_name("noise", clusters)
            memberships = _matrix(document, "memberships", k + 1, has_values=True)
            return FuzzyPartition(memberships, noise, ids=ids, clusters=[*clusters, noise])
        case "possibilistic":
            return PossibilisticPartition(_matrix(document, "degrees", k, has_values=True), **names)
        case "rough":
            return RoughPartition(_matrix(document, "upper", k), **names)
        case "three_way":
            core, fringe = _matrix(document, "core", k), _matrix(document, "fringe", k)
            return ThreeWayPartition(core, fringe, **names)
        case "credal":
            focal = _matrix(document, "focal", k)
            mass = _matrix(document, "mass", focal.shape[0], has_values=True)
            return CredalPartition(mass, focal, **names)
    raise _damaged("kind")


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


def _matrix(document: Mapping[str, Any], name: str, width: int, has_values: bool = False) -> Sparse:
    columns = _numbers(document, f"{name}_columns", 0, width)
    starts = _numbers(document, f"{name}_starts", 0, len(columns) + 1)
    values = _vector(document, f"{name}_values", "if") if has_values else np.ones(len(columns))
    has_ends = len(starts) > 0 and starts[0] == 0 and starts[-1] == len(columns) == len(values)
    if not has_ends or (np.diff(starts) < 0).any():
        raise _damaged(f"{name}_starts")
    parts = values.astype(np.float64, copy=False), columns, starts
    return sparse.csr_array(parts, shape=(len(starts) - 1, width))


def _damaged(key: str) -> InputError:
    return InputError(f"the entry {key!r} is missing or damaged; write the file again")
