"""The focal sets of a credal partition, and the masses on them."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np

from softeval import arrays
from softeval.arrays import Sparse, one_hot
from softeval.errors import InputError, shown
from softeval.partitions.checks.labels import in_order, places_among
from softeval.partitions.checks.matrices import Matrix, binary_matrix
from softeval.partitions.checks.names import Names, check_names
from softeval.partitions.checks.row_sums import unit_rows


def masses_on_sets(matrix: Matrix, sets: Sparse, normalize: bool) -> tuple[Sparse, Sparse]:
    """Masses that sum to 1, and the distinct sets that they lie on."""
    if sets.shape[0] != matrix.values.shape[1]:
        raise InputError(
            f"mass has {matrix.values.shape[1]} columns but focal has {sets.shape[0]} sets; "
            "give one set for each column, in the same order"
        )
    advice = "add a column for the empty set if the rest is outlier mass, or use normalize=True"
    masses = unit_rows(matrix, normalize, advice)
    table, places = arrays.distinct_sets(sets)
    if table.shape[0] < sets.shape[0]:  # a set that is listed twice gets the sum
        masses, sets = masses @ one_hot(places, table.shape[0]), table
    return masses, sets


def focal_table(focal: Any, clusters: Any = None) -> tuple[Sparse, Names]:
    """Sets x clusters of 0/1 and the clusters' names, from a matrix or from Python sets."""
    if isinstance(focal, str | Set) or not isinstance(focal, Iterable):
        raise InputError(f"focal= must be a 0/1 matrix or a list of sets, not {shown(focal)}")
    if not (isinstance(focal, Sequence) and any(isinstance(item, Set) for item in focal)):
        matrix = binary_matrix(focal, "focal", columns=clusters)
        return matrix.values, matrix.columns
    for place, item in enumerate(focal):
        if not isinstance(item, Set) and not (isinstance(item, dict) and not item):  # `{}`
            raise InputError(f"focal set {place} is {shown(item)}; write every one as a set")
    members = in_order(set().union(*focal))
    names = check_names("clusters", members if clusters is None else clusters, None)
    column = dict(zip(members, places_among(members, names), strict=True))
    columns = np.array([column[member] for item in focal for member in item], dtype=np.int64)
    lengths = np.array([len(item) for item in focal], dtype=np.int64)
    return arrays.from_lengths(np.ones(len(columns)), columns, lengths, len(names)), names
