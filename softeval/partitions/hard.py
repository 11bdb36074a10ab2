"""Hard partitions: one label for each object."""

from collections.abc import Hashable, Set
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Bools, one_hot
from softeval.errors import InputError, shown, some, warn
from softeval.partitions.base import StoredPartition, register_kind
from softeval.partitions.checks.labels import factorize, is_categorical
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import (
    AnyIds,
    check_ids,
    check_names,
    index_ids,
    is_hashable,
    is_missing,
    name_key,
    places_among,
    row_name,
)
from softeval.partitions.credal import CredalPartition, singletons_and_empty


@register_kind("hard")
class HardPartition(StoredPartition):
    """One label for each object.

    Parameters
    ----------
    labels
        Whole numbers or words. -1 is a label like any other.
    outlier_label
        The label of the objects that belong to no cluster.
    ids
        Names of the objects.
    clusters
        Names of the clusters: the labels in the order wanted, with any empty clusters, or else
        names for the labels 0, 1, 2 and so on.

    Examples
    --------
    >>> HardPartition([0, 0, 1, -1], outlier_label=-1)
    <HardPartition: 4 objects, 2 clusters>
    """

    def __init__(
        self, labels: Any, outlier_label: Hashable = None, *, ids: Any = None, clusters: Any = None
    ) -> None:
        values = _label_column(labels)
        ids = check_ids(index_ids(labels) if ids is None else ids, len(values))
        distinct, codes = factorize(values, lambda found: _check_labels(found, values, ids))
        distinct = [int(label) if isinstance(label, float) else label for label in distinct]
        is_cluster = ~_is_outlier_label(distinct, outlier_label)
        found = [label for label, keep in zip(distinct, is_cluster, strict=True) if keep]
        names = tuple(found) if clusters is None else check_names("clusters", clusters, None)
        places = np.full(len(distinct), -1, dtype=np.int64)
        places[is_cluster] = range(len(found)) if clusters is None else places_among(found, names)
        self._store(ids, names, codes=places[codes])

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each object's position in ``clusters``, or -1 for an outlier."""
        return np.array(self._rows["codes"], dtype=np.int64)

    def to_credal(self) -> CredalPartition:
        k = self.n_clusters
        mass = one_hot(self.labels % (k + 1), k + 1)
        return CredalPartition._from_masses(
            mass, singletons_and_empty(k), self._checked_ids, self.clusters
        )


def _label_column(labels: Any) -> Any:
    column = getattr(labels, "array", labels)
    values = column if is_categorical(column) else as_array(labels, "labels")
    # NumPy rounds a list that mixes floats with integers past 2**53, which would merge labels.
    if values.dtype.kind == "f" and isinstance(labels, list | tuple):
        values = np.array(labels, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(
            f"labels: expected one label for each object, not the shape {values.shape}; "
            'for a matrix use kind="fuzzy", "possibilistic" or "rough"'
        )
    if len(values) == 0:
        raise InputError("labels: there are no objects; give a label for each of at least two")
    return values


def _check_labels(distinct: list[Any], values: Any, ids: AnyIds) -> None:
    if any(_flaw(label) for label in distinct):
        rows = list(islice((row for row, label in enumerate(values) if _flaw(label)), 7))
        others = f" (also rows {some(rows[1:])})" if len(rows) > 1 else ""
        raise InputError(
            f"labels: {row_name(rows[0], ids)} is {shown(values[rows[0]])}, "
            f"{_flaw(values[rows[0]])}{others}",
            rows[0],
        )


def _flaw(label: Any) -> str | None:
    if is_missing(label):
        return (
            "a missing value (NaN); drop the object from both partitions, give it a label "
            'and name that as outlier_label=, or use missing="any" if it may be in any cluster'
        )
    if isinstance(label, Set | complex) or not is_hashable(label):
        return "which is not a label; use whole numbers or words"
    if isinstance(label, Real) and not isinstance(label, int) and not float(label).is_integer():
        return "not a whole number; if these are memberships, give a column for every cluster"
    return None


def _is_outlier_label(distinct: list[Any], outlier_label: Hashable) -> Bools:
    if outlier_label is None:
        return np.zeros(len(distinct), dtype=bool)
    if not isinstance(outlier_label, Hashable):
        raise InputError(f"outlier_label={shown(outlier_label)} must be a single label")
    # Text on the command line cannot say whether it means the number or the word.
    key = name_key(outlier_label)
    matches = np.array([name_key(label) == key for label in distinct])
    folded = [label for label in distinct if name_key(label).casefold() == key.casefold()]
    if folded and not matches.any():
        warn(f"no label is {shown(outlier_label)}, but one is {shown(folded[0])}; case matters")
    return matches
