"""Parquet tables, as pandas, Polars, Spark and R's arrow write them."""

import io
from typing import Any

from softeval.extras import require
from softeval.io import limits
from softeval.io.detection import register_format
from softeval.io.files import RawFile


def _is_parquet(file: RawFile) -> bool:
    """A text may start with the gene PAR1, but has no control character next or near its end."""
    data = file.data
    return data.startswith(b"PAR1") and (data[4:5] == b"\x15" or data.endswith(b"\0PAR1"))


@register_format("parquet", signature=_is_parquet)
def read_parquet(file: RawFile) -> Any:
    parquet = require("pyarrow.parquet", "files", "reading Parquet")
    metadata = parquet.read_metadata(io.BytesIO(file.data))
    _check_size(metadata, file.stored_size)
    # A long text is stored once however many rows have it. Decoding would copy it for each.
    texts = [field.name for field in metadata.schema.to_arrow_schema() if _is_text(field.type)]
    reader = parquet.ParquetFile(io.BytesIO(file.data), read_dictionary=texts)
    table = reader.read(use_threads=False).to_pandas(use_threads=False, integer_object_nulls=True)
    if table.index.dtype == "category":
        table.index = table.index.astype(object)
    return table.astype({name: object for name in table.columns if str(name) in texts})


def _is_text(arrow_type: Any) -> bool:
    return str(arrow_type) in ("string", "large_string")


def _check_size(metadata: Any, packed: int) -> None:
    limits.check_side(metadata.num_rows)
    limits.check_parts(metadata.num_columns * metadata.num_row_groups)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    limits.check_side(sum(group.num_rows for group in groups))
    limits.check_values(sum(chunk.num_values for chunk in chunks), packed)
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), packed)
