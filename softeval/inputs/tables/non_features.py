"""Columns of classes or ids that have strayed among the features."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from softeval.arrays import Floats
from softeval.errors import shown
from softeval.inputs.plain import has_fractions
from softeval.inputs.tables.headers import folded, may_name_ids, role_of
from softeval.partitions.base import HardPartition, Partition

# Such columns stand near an end. Amid a wide table, "class" and "id" are words that were counted.
_NEAR_AN_END = 5
# With fewer objects, a measurement may count the rows or equal the labels by chance.
_FEWEST_OBJECTS = 20
_CLASSES = re.compile(r"outcome|diagnosis|leiden|louvain|.*[ ._-](labels?|cluster)")
# These name ids even if some come twice, unlike "no" or "index".
_SURELY_IDS = re.compile(
    r"(?i:(.*[ ._-])?id|(id|serial|sample[ ._-]?code)[ ._-]?(code|no|nr|num|number))|.*[a-z]I[Dd]"
)


class Stray(NamedTuple):
    name: Hashable
    holds: Literal["classes", "ids"]
    sign: str

    def __str__(self) -> str:
        return f"the column {shown(self.name)} {self.sign}"


def stray_columns(values: Floats, names: Sequence[Hashable]) -> Iterator[Stray]:
    """The columns of whole numbers that are named like classes or ids, or that count the rows."""
    places = range(len(names))
    are_coordinates = {"x", "y"} <= set(map(folded, names))
    for place in dict.fromkeys([*places[:_NEAR_AN_END], *places[-_NEAR_AN_END:]]):
        name, column = names[place], values[:, place]
        if has_fractions(column) or (are_coordinates and folded(name) in ("x", "y")):
            continue
        if _names_classes(name, column):
            yield Stray(name, "classes", "is named like classes")
        elif _names_ids(name, column):
            yield Stray(name, "ids", "is named like ids")
        elif place == 0 and _only_first_counts_rows(values):
            yield Stray(name, "ids", "counts the rows")


def _names_classes(name: Hashable, column: Floats) -> bool:
    if folded(name) == "y":
        return 1 < len(np.unique(column)) <= len(column) / 10
    return role_of(name) == "labels" or _CLASSES.fullmatch(folded(name)) is not None


def _names_ids(name: Hashable, column: Floats) -> bool:
    if _SURELY_IDS.fullmatch(str(name).strip()):
        return True
    may_be = role_of(name) in ("ids", "row names") or may_name_ids(name)
    return may_be and len(np.unique(column)) == len(column)


def _only_first_counts_rows(values: Floats) -> bool:
    """In a table of ranks, the second column counts them too."""
    counts = [(np.diff(np.sort(column)) == 1).all() for column in values.T[:2]]
    return len(values) >= _FEWEST_OBJECTS and counts == [True, False]


def column_of_labels(
    values: Floats, names: Sequence[Hashable], partition: Partition
) -> Stray | None:
    """The one column that holds the very labels of a partition of these rows.

    Two clusters may well follow a binary feature, so it takes three.
    """
    is_telling = min(partition.n_clusters, len(names)) >= 3 and len(values) >= _FEWEST_OBJECTS
    if not (is_telling and isinstance(partition, HardPartition)):
        return None
    if not all(isinstance(name, int) and abs(name) < 2**53 for name in partition.clusters):
        return None
    labels = np.array([*partition.clusters, -1])[partition.labels]
    hopeful = np.flatnonzero(values[0] == labels[0]).tolist()
    equal = [place for place in hopeful if np.array_equal(values[:, place], labels)]
    return Stray(names[equal[0]], "classes", "holds the labels") if len(equal) == 1 else None
