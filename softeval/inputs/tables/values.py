"""The values of a sheet's column of text, by the rules of `parse_column`, in bulk."""

from collections.abc import Set
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from softeval.inputs.plain import SAMPLE
from softeval.inputs.tables.cells import parse_column, protect

# A column with no more distinct cells than this is converted fastest one distinct cell at a time.
_FEW = 20


def values_of(column: Any, decimal_comma: bool, labels: Set[str]) -> Any:
    """Numbers, or words as a Categorical where they repeat.

    ``column`` is a list of cells or an Arrow array. ``labels`` are the words for a gap, such as NA,
    that the user takes for labels.
    """
    cells = pa.chunked_array([column], pa.string()) if isinstance(column, list) else column
    if cells.type != pa.string():
        return cells.to_numpy()
    head = cells[:SAMPLE].to_pylist()
    if len(set(head)) > _FEW and (counts := _counts(cells)) is not None:
        return counts
    if len(set(head)) == len(head):  # ids, most likely, in which it is no use to look for repeats
        distinct, codes = cells.to_numpy().tolist(), None
    else:
        encoded = cells.dictionary_encode().combine_chunks()
        distinct, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    if labels:
        distinct = [protect(cell) if cell in labels else cell for cell in distinct]
    values = parse_column(distinct, decimal_comma)
    if codes is None:
        return values
    if values.dtype.kind != "O" or None in values:
        return values[codes]
    places, names = pd.factorize(values)  # two cells may spell one word
    return pd.Categorical.from_codes(places[codes], pd.Index(names, dtype=object))


def _counts(cells: Any) -> Any:
    """The numbers, if every cell is digits without a leading zero. 007 and 7 are two names."""
    if not (cells[0].as_py().isdigit() and pc.all(pc.ascii_is_decimal(cells)).as_py()):
        return None
    if pc.sum(pc.starts_with(cells, "0")).as_py() > pc.sum(pc.equal(cells, "0")).as_py():
        return None
    with suppress(pa.ArrowInvalid):  # too many digits
        return cells.cast(pa.int64()).to_numpy()
    return None
