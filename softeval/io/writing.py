"""Writing a partition in our own format, or as a table under a header that tells its kind."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain, pairwise
from typing import IO, Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.inputs.conversion import as_partition
from softeval.inputs.tables import headers
from softeval.inputs.tables.cells import protect, protect_id
from softeval.io.atomic import replacing
from softeval.io.formats.excel import save_workbook
from softeval.io.formats.json import save_json
from softeval.io.formats.numpy import save_npz
from softeval.io.loading import COMPRESSIONS, AnyPath, checked_path, inner_suffix
from softeval.io.native import stored_form, to_document
from softeval.partitions.base import CredalPartition, Partition, dense
from softeval.partitions.ids import name_key
from softeval.registry import FORMATS

Columns = dict[str, Iterable[Any]]


def write(partition: Any, path: AnyPath) -> None:
    """Write a partition so that `read` takes it back without options.

    The file is replaced only once the new one is complete.

    Parameters
    ----------
    partition
        Anything that `as_partition` takes. A plugin's kind is written in its credal form.
    path
        The suffix picks the format. ".json" and ".npz" keep everything exactly. ".xlsx", ".tsv"
        and CSV, for any other suffix, are tables for other programs, and keep the kind, the ids
        and the names as text. A further ".gz", ".bz2" or ".xz" compresses the file.
    """
    file = checked_path(path)
    suffix, packing = inner_suffix(file), COMPRESSIONS.get(file.suffix.lower())
    known = {".mat", ".xls"}.union(*(info.suffixes for info in FORMATS.entries()))
    if suffix in known - {".json", ".npz", ".xlsx"} or file.suffix.lower() == ".zip":
        way_out = "use .csv, .tsv, .xlsx, .json or .npz"
        raise InputError(f"{file}: cannot write {file.suffix} files; {way_out}")
    source = as_partition(partition)
    try:
        with replacing(file) as stream:
            if packing is None:
                _save(source, suffix, stream)
            else:
                # Archives must seek, which a compressed stream cannot.
                _save(source, suffix, unpacked := io.BytesIO())
                stream.write(packing.compress(unpacked.getbuffer()))
    except UnicodeEncodeError as error:
        raise InputError(f"{file}: cannot write {shown(error.object)} as UTF-8") from None


def _save(partition: Partition, suffix: str, stream: IO[bytes]) -> None:
    if suffix in (".npz", ".json"):
        (save_npz if suffix == ".npz" else save_json)(to_document(partition), stream)
        return
    columns = _columns(partition)
    if partition.ids is not None:
        columns = {headers.ID: (protect_id(_text(name)) for name in partition.ids), **columns}
    rows = chain([list(columns)], zip(*columns.values(), strict=True))
    if suffix == ".xlsx":
        save_workbook(rows, (partition.n_objects + 1, len(columns)), stream)
    else:
        text = codecs.getwriter("utf-8")(stream)
        csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(rows)


def _text(name: Hashable) -> str:
    text = name_key(name)
    if "\0" in text:
        raise InputError(f"a table cannot hold the name {shown(text)}; write JSON or npz")
    return text


def _columns(partition: Partition) -> Columns:
    kind, stored = stored_form(partition)
    names = _texts(stored, kind)
    if kind == "credal":
        return _mass_columns(stored, names)
    if kind == "hard":
        labels, names = stored.labels, [*map(protect, names), ""]
        # Even without outliers, that column tells `read` to take every label as it is.
        texts = (names[label] for label in labels)
        return {headers.LABEL: texts, headers.OUTLIER: (labels < 0).astype(int)}
    prefixes = [prefix for prefix, its_kind in headers.KIND_OF_PREFIX.items() if its_kind == kind]
    titles = [f"{prefix}:{name}" for prefix in prefixes for name in names]
    cells = np.hstack([dense(matrix) for matrix in stored._rows.values()])
    if kind == "fuzzy" and cells[:, -1].any():
        titles.append(headers.OUTLIER)
    cells = cells.astype(np.int8) if kind in ("rough", "three_way") else cells
    return dict(zip(titles, cells.T, strict=False))


def _texts(partition: Partition, kind: str) -> list[str]:
    """The clusters' names as they will be read back."""
    texts = [_text(name) if kind == "hard" else _text(name).strip() for name in partition.clusters]
    for text, times in Counter(texts).items():
        if times > 1 or not (text or kind == "hard"):
            problem = f"the cluster name {shown(text)} is empty or the same as another as text"
            raise InputError(f"{problem}; rename it with clusters=")
    return texts


def _mass_columns(form: CredalPartition, names: list[str]) -> Columns:
    """Every cluster gets a column of its own, so that their order and the empty ones survive."""
    focal, mass = form.focal, dense(form.mass)
    columns: Columns = {headers.format_set([name]): np.zeros(form.n_objects) for name in names}
    for place, (start, stop) in enumerate(pairwise(focal.indptr)):
        columns[headers.format_set(names[i] for i in focal.indices[start:stop])] = mass[:, place]
    if headers.joined_name(set(names)):  # without a larger set, {a|b} could be a slip for {a,b}
        columns.setdefault(headers.format_set(names), np.zeros(form.n_objects))
    if not form.has_extra_cluster:
        return columns
    renamed = {headers.format_set(names[-1:]): headers.extra_cluster_header(names[-1])}
    return {renamed.get(header, header): column for header, column in columns.items()}
