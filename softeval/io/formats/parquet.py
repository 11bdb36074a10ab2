"""Parquet tables, as pandas, Polars, Spark and R's arrow write them."""

import io
from typing import Any

import numpy as np

from softeval.inputs.objects.lists import could_be_members
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import RawFile
from softeval.partitions.checks.labels import one_column

_DELTAS = frozenset(["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
_TEXT_TYPES, _NESTED_TYPES = ("string", "large_string"), ("list", "large_list", "struct")
_SPARK_VECTOR = frozenset(["type", "size", "indices", "values"])


def _is_parquet(file: RawFile) -> bool:
    """A text may start with the gene PAR1, but has no control character next or near its end."""
    data = file.data
    return data.startswith(b"PAR1") and (data[4:5] == b"\x15" or data.endswith(b"\0PAR1"))


@register_format("parquet", signature=_is_parquet)
def read_parquet(file: RawFile) -> Any:
    from pyarrow import parquet

    metadata = parquet.read_metadata(io.BytesIO(file.data))
    chunks = _checked_chunks(metadata, file.stored_size)
    stored = _decoded(file, metadata.schema, chunks)
    table = stored.to_pandas(use_threads=False, integer_object_nulls=True)
    if table.index.dtype == "category":
        table.index = table.index.astype(object)
    types = {field.name: str(field.type) for field in metadata.schema.to_arrow_schema()}
    for name in table.columns:
        if types.get(str(name), "").startswith(_NESTED_TYPES):
            table[name] = _nested_cells(table[name].tolist(), file.stored_size)
    return table.astype({name: object for name in table if types.get(str(name)) in _TEXT_TYPES})


def _checked_chunks(metadata: Any, packed: int) -> list[Any]:
    """What the file says of each column in each group of rows, if that is within the limits."""
    limits.check_side(metadata.num_rows)
    limits.check_parts(metadata.num_columns * metadata.num_row_groups)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    limits.check_side(sum(group.num_rows for group in groups))
    limits.check_values(sum(chunk.num_values for chunk in chunks), packed)
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), packed)
    return chunks


def _decoded(file: RawFile, schema: Any, chunks: list[Any]) -> Any:
    """The Arrow table. A long text may be stored once, and decoding would copy it for each row."""
    from pyarrow.parquet import ParquetFile

    columns = map(schema.column, range(len(schema)))
    texts = {column.path for column in columns if column.logical_type.type == "STRING"}
    # Arrow keeps each text once, in a dictionary, but cannot do so from a delta encoding.
    deltas = texts & {chunk.path_in_schema for chunk in chunks if _DELTAS & set(chunk.encodings)}
    reader = ParquetFile(io.BytesIO(file.data), read_dictionary=sorted(texts - deltas))
    if longest := sum(c.total_uncompressed_size for c in chunks if c.path_in_schema in deltas):
        # These are measured first, in batches that stay within the limit whatever they hold.
        n_rows, size = min(max(1, limits.allowance(file.stored_size) // longest), 2**16), 0
        for batch in reader.iter_batches(n_rows, columns=sorted(deltas), use_threads=False):
            limits.check_unpacked(size := size + batch.nbytes, file.stored_size)
    return reader.read(use_threads=False)


def _nested_cells(cells: list[Any], packed: int) -> Any:
    """Spark's vectors as arrays, and lists of clusters as sets, for which Parquet has no type."""
    filled = [cell for cell in cells if cell is not None]
    if filled and all(isinstance(cell, dict) and cell.keys() == _SPARK_VECTOR for cell in filled):
        limits.check_values(sum(abs(cell["size"] or 0) for cell in filled), packed)
        return one_column([cell and _spark_vector(cell) for cell in cells])
    if _are_lists_of_clusters(filled):
        return one_column([None if cell is None else frozenset(cell.tolist()) for cell in cells])
    return one_column(cells)


def _spark_vector(cell: dict[str, Any]) -> Any:
    if cell["indices"] is None:
        return cell["values"]
    dense = np.zeros(int(cell["size"]))
    dense[cell["indices"]] = cell["values"]
    return dense


def _are_lists_of_clusters(cells: list[Any]) -> bool:
    """Whether these are names or whole numbers, and no rows of a matrix of counts or of 0 and 1."""
    if not all(isinstance(cell, np.ndarray) and cell.dtype.kind in "iuO" for cell in cells):
        return False
    lists = [cell.tolist() for cell in cells]
    are_one_hot_pairs = all(members in ([0, 1], [1, 0]) for members in lists)
    return could_be_members(lists) and not are_one_hot_pairs
