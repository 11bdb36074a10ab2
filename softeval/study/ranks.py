"""Ranks over data sets. Every table has a row a data set and a column a method."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from softeval.arrays import Floats
from softeval.errors import InputError, check_flag, some, warn

# The same partition under other cluster names can score a last digit differently.
_TIE = 1e-12


class Complete(NamedTuple):
    """A table without missing cells, and what that cost."""

    table: pd.DataFrame
    dropped_datasets: tuple[Hashable, ...]
    dropped_methods: tuple[Hashable, ...]

    def losses(self) -> str:
        """A sentence on what was left out, or nothing."""
        groups = (
            ("methods with no value at all", self.dropped_methods),
            ("data sets with a missing value", self.dropped_datasets),
        )
        parts = [f"{what} ({some(names, len(names))})" for what, names in groups if names]
        return f"left out of the ranks and tests: {' and '.join(parts)}" if parts else ""


def average_ranks(table: pd.DataFrame, greater_is_better: bool = True) -> "pd.Series[float]":
    """Rank the methods on each data set, 1 for the best, and average over the data sets.

    Values that agree to 12 digits are tied, and share the mean of their ranks. A method with no
    value at all is left out, and then every data set that lacks a value; a warning names them.

    Parameters
    ----------
    table
        A row for each data set and a column for each method.
    greater_is_better
        False for a distance.

    Examples
    --------
    >>> average_ranks(pd.DataFrame({"a": [0.9, 0.7], "b": [0.8, 0.7]})).to_dict()
    {'a': 1.25, 'b': 1.75}
    """
    return ranks_of(usable(table, least=1).table, greater_is_better).mean()


def without_missing(table: pd.DataFrame) -> Complete:
    """Drop the methods that have no value, and then the data sets that lack one."""
    has_values = table.notna().any()
    kept = table.loc[:, has_values]
    is_complete = kept.notna().all(axis=1)
    return Complete(
        kept.loc[is_complete], tuple(table.index[~is_complete]), tuple(table.columns[~has_values])
    )


def ranks_of(table: pd.DataFrame, greater_is_better: bool) -> pd.DataFrame:
    """The ranks within each row of a complete table."""
    check_flag("greater_is_better", greater_is_better)
    values = -table.to_numpy() if greater_is_better else table.to_numpy()
    ranks = [tied_ranks(row, np.abs(row)) for row in values]
    return pd.DataFrame(ranks, index=table.index, columns=table.columns)


def tied_ranks(values: Floats, sizes: Floats) -> Floats:
    """Rising ranks. ``sizes`` are the magnitudes whose rounding each value carries."""
    order = np.argsort(values)
    noise = _TIE * np.maximum(sizes[order][1:], sizes[order][:-1])
    levels = np.empty(len(values))
    levels[order] = np.concatenate([[0], np.cumsum(np.diff(values[order]) > noise)])
    return np.asarray(stats.rankdata(levels), dtype=float)


def usable(table: Any, least: int) -> Complete:
    try:
        frame = pd.DataFrame(table)
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the table must hold only numbers, with the data sets' names as its index: {error}"
        ) from None
    if np.isinf(values).any():
        raise InputError("the table holds an infinite value; make it finite, or NaN if missing")
    if not frame.columns.is_unique:
        raise InputError("two columns of the table have the same name; give each method its own")
    complete = without_missing(pd.DataFrame(values, index=frame.index, columns=frame.columns))
    n, k = complete.table.shape
    if min(n, k) < least:
        raise InputError(
            f"the table has {n} complete data sets (rows) and {k} methods (columns), and needs "
            f"at least {least} of each; {complete.losses()}".removesuffix("; ")
        )
    if complete.losses():
        warn(complete.losses())
    return complete
