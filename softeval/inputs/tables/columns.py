"""One column of a table, and what its values could be."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from softeval.inputs.plain import SAMPLE, has_fractions, in_unit_range
from softeval.inputs.tables.cells import as_number
from softeval.inputs.tables.headers import joined_name, role_of
from softeval.partitions.checks.labels import is_categorical, one_column
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import is_missing
from softeval.partitions.ids import Ids

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame"


class Column:
    """A header and its values: an array, or a pandas Categorical."""

    def __init__(self, name: Hashable, values: Any) -> None:
        self.name, self.role = name, role_of(name)
        inner = getattr(values, "array", values)
        self.values: Any = inner if is_categorical(inner) else as_array(values, "the column")

    @cached_property
    def numbers(self) -> Any:
        """The values as numbers, or None for words. A slip among numbers stays as it was typed."""
        if self.values.dtype.kind in "biuf":
            return self.values
        sample = [_as_number(value) for value in self.values[:SAMPLE] if not is_missing(value)]
        numbers = [value for value in sample if isinstance(value, float)]
        # Whole numbers among words, as in 1, 2, "noise", are labels.
        is_weight = any(not n.is_integer() for n in numbers) or set(numbers) <= {0, 1}
        if 2 * len(numbers) < len(sample) or not (is_weight or len(numbers) == len(sample)):
            return None
        converted = [_as_number(value) for value in self.values]
        is_clean = all(isinstance(value, float) for value in converted)
        return np.array(converted) if is_clean else one_column(converted)

    @cached_property
    def _floats(self) -> Any:
        if self.numbers is None or self.numbers.dtype.kind != "O":
            return np.zeros(0) if self.numbers is None else self.numbers
        return np.array([value for value in self.numbers if isinstance(value, float)])

    @property
    def is_words(self) -> bool:
        return self.numbers is None

    @cached_property
    def is_fractional(self) -> bool:
        return has_fractions(self._floats)

    @cached_property
    def is_in_unit_range(self) -> bool:
        """Whether these are numbers from 0 to 1, give or take rounding."""
        return not self.is_words and in_unit_range(self._floats)

    @cached_property
    def is_empty(self) -> bool:
        return is_missing(self.values[0]) and all(map(is_missing, self.values))

    @property
    def is_no_weight(self) -> bool:
        """Whether its name or its words show that it is no part of a matrix of weights."""
        is_labels = self.role == "labels" and not self.is_fractional
        return self.is_words or is_labels or self.role == "summary"

    @property
    def as_names(self) -> Any:
        """The values, with whole floats as integers."""
        is_whole = self.values.dtype.kind == "f" and not self.is_fractional
        is_exact = is_whole and (np.abs(self.values) < 2**53).all()
        return self.values.astype(np.int64) if is_exact else self.values

    @cached_property
    def as_ids(self) -> Any:
        """The values as `Ids` if they are distinct whole numbers or words, else as they are."""
        values = self.as_names
        return (self.distinct_share == 1 and Ids.if_plainly_valid(values)) or values

    @property
    def is_distinct(self) -> bool:
        return isinstance(self.as_ids, Ids)

    @cached_property
    def texts(self) -> set[str]:
        """The distinct values that are text."""
        if self.values.dtype.kind != "O":
            return set()
        if is_categorical(values := self.values):
            is_used = np.zeros(len(values.categories) + 1, dtype=bool)  # the last is for gaps
            is_used[values.codes] = True
            values = values.categories[is_used[:-1]]
        return {value for value in values if isinstance(value, str)}

    @cached_property
    def joined_label(self) -> str | None:
        """A label such as ``1 2`` beside ``1`` and ``2``."""
        return joined_name(self.texts)

    @cached_property
    def distinct_share(self) -> float:
        """How many of the first values differ, out of 1."""
        sample = self.values[:SAMPLE]
        return len(set(map(str, sample))) / len(sample)


def _as_number(value: Any) -> Any:
    """A float for a number, also if it is written as "0,25" or "25%"."""
    if isinstance(value, str):
        return value if (number := as_number(value.strip())) is None else number
    if isinstance(value, np.complexfloating):  # NumPy would drop the imaginary part
        return value
    try:
        return np.nan if is_missing(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        return value


def columns_of(table: Table) -> list[Column]:
    return [Column(name, series) for name, series in table.items()]


def table_of(columns: Sequence[Any], names: Sequence[Hashable] | None = None) -> Table:
    """A table of these columns, without the copies and conversions that pandas would make."""
    import pandas as pd

    def as_it_is(column: Any) -> Any:
        if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
            return column
        return pd.Series(column, dtype=getattr(column, "dtype", None), copy=False)

    table = pd.DataFrame(dict(enumerate(map(as_it_is, columns))), copy=False)
    if names is not None:
        table.columns = pd.Index(names, dtype=object, tupleize_cols=False)
    return table


def is_table(obj: Any) -> bool:
    return hasattr(obj, "columns") and hasattr(obj, "iloc")


def matrix_of(columns: Sequence[Column], rows: slice = slice(None)) -> Any:
    """The columns side by side."""
    return np.stack([(c.values if c.is_words else c.numbers)[rows] for c in columns]).T


def numeric_sample(columns: Sequence[Column]) -> Any:
    """The first rows that hold nothing but numbers."""
    sample = matrix_of(columns, slice(SAMPLE))
    if sample.dtype.kind == "O":
        sample = sample[[all(isinstance(v, int | float) for v in row) for row in sample]]
    sample = sample.astype(np.float64)
    return sample[(np.abs(sample) < 1e100).all(axis=1)]


def names_of(columns: Sequence[Column]) -> list[Hashable]:
    return [column.name for column in columns]
