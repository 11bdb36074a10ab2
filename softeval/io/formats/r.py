"""R's .rds and .RData files, as dicts, tables and arrays. Code and environments are left out."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from softeval.errors import InputError
from softeval.inputs.objects.containers import Unreadable
from softeval.inputs.tables.columns import table_of
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import RawFile
from softeval.io.formats.numpy import checked_sides, checked_sparse
from softeval.io.formats.r_parser import decoded, parse
from softeval.partitions.checks.labels import one_column
from softeval.partitions.ids import name_key

_WORKSPACE = re.compile(rb"RD[XBA][23]\r?\n")
_OBJECT = re.compile(rb"X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n")
_TREES = frozenset(["hclust", "twins", "dendrogram", "phylo"])
_NA_INTEGER64 = -(2**63)


@register_format(
    "r",
    signature=lambda file: _WORKSPACE.match(file.data) or _OBJECT.match(file.data),
    suffixes=[".rda", ".rdata", ".rds"],
)
def read_r(file: RawFile) -> Any:
    """The object of an .rds file, or a workspace's variables by name."""
    mark = _WORKSPACE.match(file.data)
    try:
        tree = parse(memoryview(file.data)[mark.end() if mark else 0 :])
    except (NotImplementedError, RecursionError) as error:
        cause = error if isinstance(error, NotImplementedError) else "too many or too deep"
        problem = f"the file is damaged, or holds R objects that cannot be read ({cause})"
        raise InputError(f"{problem}; save the partition alone with saveRDS") from None
    value = _Converter(file.stored_size).convert(tree, 0)
    if mark and isinstance(value, dict):  # without .Random.seed and its like
        return {name: part for name, part in value.items() if not name.startswith(".")}
    if value is None:
        raise InputError("the file holds no data, only NULL, code or an environment")
    return value


def _symbol(node: Any) -> str:
    return "" if node is None else decoded((node.referenced_object or node).value.value)


class _Converter:
    def __init__(self, packed: int) -> None:
        self._packed, self._n_values = packed, 0

    def convert(self, node: Any, depth: int) -> Any:
        limits.check_depth(depth)
        if isinstance(node, list):
            return {_symbol(tag): self.convert(part, depth + 1) for tag, part in node}
        kind = node.info.type.name
        if kind not in ("LGL", "INT", "REAL", "STR", "VEC", "S4", "ALTREP"):
            return None
        tagged = node.value[2] if kind == "ALTREP" else node.attributes
        attributes = self.convert(tagged, depth) if isinstance(tagged, list) else {}
        classes = list(attributes.get("class", ()))
        if kind == "S4":
            return _slots(attributes, classes)
        if len(attributes.get("dim", ())) == 1:  # as from tapply and table
            attributes |= {"dim": None, "names": _axes(attributes.get("dimnames"))[0]}
        is_tree = not _TREES.isdisjoint(classes)
        if is_tree and "cluster" not in list(attributes.get("names", ())):
            reason = "a tree, as from hclust, is no partition; save what cutree(tree, k) gives"
            return Unreadable(reason, is_suspect=False)
        values = self._values(node, depth)
        value = (_list if isinstance(values, list) else _vector)(values, attributes, classes)
        # The labels of a tree that has been cut only name its leaves.
        return value | {"labels": None} if is_tree else value

    def _values(self, node: Any, depth: int) -> Any:
        """A vector without its attributes. R keeps 1:n as three numbers, as.character(x) as x."""
        limits.check_depth(depth)
        kind = node.info.type.name
        if kind == "VEC":
            return [self.convert(part, depth + 1) for part in node.value]
        if kind != "ALTREP":
            return one_column(node.value) if kind == "STR" else node.value
        info, state, _ = node.value
        name = _symbol(info[0][1])
        if name in ("compact_intseq", "compact_realseq"):
            length, start, step = state.value.tolist()
            self._n_values += abs(length)
            limits.check_side(length)
            limits.check_values(self._n_values, self._packed)
            numbers = start + step * np.arange(int(length))
            return numbers.astype(np.int64) if name == "compact_intseq" else numbers
        if name != "deferred_string" and not name.startswith("wrap_"):
            raise InputError(f"cannot read R's {name!a} vectors; save the file with version = 2")
        values = self._values(state[0][1], depth + 1)
        if name != "deferred_string" or (values := _with_nan(values)).dtype.kind == "i":
            return values  # "1" and 1 are one name
        return one_column([None if x != x else name_key(x) for x in values.tolist()])


def _with_nan(values: Any) -> Any:
    """NA is a mask on whole numbers, and among the others a NaN that would trap in arithmetic."""
    if np.ma.is_masked(values):
        return values.astype(np.float64).filled(np.nan)
    if values.dtype.kind == "f":
        values[np.isnan(values)] = np.nan
    return np.asarray(values)


def _axes(dimnames: Any) -> list[Any]:
    """The names along each axis, or None."""
    return list(dimnames.values()) if isinstance(dimnames, dict) else dimnames or [None, None]


def _names(names: Any) -> Any:
    import pandas as pd

    return None if names is None else pd.Index(np.asarray(names), dtype=np.asarray(names).dtype)


def _vector(values: Any, attributes: dict[str, Any], classes: list[str]) -> Any:
    import pandas as pd

    if "integer64" in classes:  # kept in the bits of doubles
        values = values.astype(np.float64).view(np.int64)
        if (is_missing := values == _NA_INTEGER64).any():
            values = np.where(is_missing, np.array(None), values)
    values = _with_nan(values)
    if "factor" in classes:
        places, distinct = pd.factorize(np.asarray(attributes["levels"]))  # NA may be a level
        codes = np.nan_to_num(values).astype(np.int64)
        if codes.min(initial=0) < 0:
            raise ValueError("a factor has a negative code")
        values = pd.Categorical.from_codes(np.append(-1, places)[codes], _names(distinct))
    elif attributes.get("dim") is not None:
        array = checked_sides(values.reshape(np.asarray(attributes["dim"]).tolist(), order="F"))
        return _array(array, attributes.get("dimnames"))
    values, names = checked_sides(values), _names(attributes.get("names"))
    return values if names is None else pd.Series(values, index=names, dtype=values.dtype)


def _array(array: Any, dimnames: Any) -> Any:
    import pandas as pd

    rows, columns = map(_names, _axes(dimnames if array.ndim == 2 else None))
    if rows is None and columns is None:
        return array
    return pd.DataFrame(array, index=rows, columns=columns, dtype=array.dtype)


def _list(items: list[Any], attributes: dict[str, Any], classes: list[str]) -> Any:
    if (names := attributes.get("names")) is None:
        return items
    if "data.frame" in classes:
        return _data_frame(list(names), items, attributes.get("row.names"))
    entries: dict[Any, Any] = {}
    for place, (name, item) in enumerate(zip(names, items, strict=True), 1):
        entries[name_key(name) if name and name_key(name) not in entries else f"[[{place}]]"] = item
    return entries


def _data_frame(names: list[Any], items: list[Any], row_names: Any) -> Any:
    import pandas as pd

    headers, columns = [], []
    for name, item in zip(names, items, strict=True):
        if getattr(item, "ndim", 1) == 2:  # a matrix in a column, named as R prints it
            matrix = pd.DataFrame(item)
            headers += [f"{name}.{inner}" for inner in matrix.columns]
            columns += [column.to_numpy() for _, column in matrix.items()]
        elif hasattr(item, "dtype"):
            headers.append(name)
            columns.append(getattr(item, "values", item))
    table = table_of(columns, headers)
    # R stores the default row names as NA and their number.
    is_default = row_names is None or (len(row_names) == 2 and pd.isna(row_names[0]))
    return table if is_default or not columns else table.set_axis(_names(row_names))


def _slots(slots: dict[str, Any], classes: list[str]) -> Any:
    """An S4 object is its slots, unless it is a matrix of the Matrix package."""
    if not {"Dim", "Dimnames"} <= slots.keys():
        return slots
    name, shape = classes[0], tuple(slots["Dim"].tolist())
    limits.check_side(max(shape))
    if re.fullmatch("[dln]geMatrix", name):
        return _array(slots["x"].reshape(shape, order="F"), slots["Dimnames"])
    if not re.fullmatch("[dln]g[CRT]Matrix", name):
        reason = f'cannot read a {name!a}; save as(x, "generalMatrix") or as.matrix(x)'
        return Unreadable(reason, is_suspect=shape[0] != shape[1])
    places = [slots[key] for key in ("i", "j", "p") if key in slots]
    values = slots.get("x", np.ones(len(places[0]), dtype=bool))
    layout = {"C": sparse.csc_array, "R": sparse.csr_array, "T": sparse.coo_array}[name[2]]
    parts = (values, tuple(places)) if name[2] == "T" else (values, *places)
    matrix = checked_sparse(layout(parts, shape=shape)).tocsc()
    ids = _axes(slots["Dimnames"])[0]
    return matrix if ids is None else {"memberships": matrix, "ids": ids}
