"""Partitions given as lists: each community's members, or each object's clusters or weights."""

from collections.abc import Collection, Mapping, Sequence, Set
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Bools, Ints, Sparse, from_lengths, one_hot, row_lengths
from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.tables.headers import OUTLIER, focal_sets
from softeval.partitions.checks.labels import factorize, in_order, one_column
from softeval.partitions.checks.matrices import as_floats
from softeval.partitions.checks.names import (
    check_ids,
    check_names,
    is_hashable,
    is_missing,
    unused_name,
)
from softeval.partitions.ids import Ids, UnorderedIds


def numbered(names: Any, what: str) -> tuple[list[Any], Ints]:
    """The distinct names in order, and each one's place among them."""

    def is_no_name(name: Any) -> bool:
        return is_missing(name) or not is_hashable(name)

    def check(distinct: list[Any]) -> None:
        if any(map(is_no_name, distinct)):
            row = list(map(is_no_name, names)).index(True)
            problem = "a missing value" if is_missing(names[row]) else shown(names[row])
            raise InputError(f"{problem} cannot name {what}; give every one a name", row)

    if len(names) == 0:
        raise InputError(f"nothing names {what}; give a row for each object")
    return factorize(names, check)


def from_communities(communities: Any, choices: Choices) -> Draft:
    """Lists of members, perhaps by name. Disjoint ones are hard, and overlapping ones rough."""
    if sparse.issparse(communities):
        raise InputError('layout="communities" is for lists of ids, not a matrix; leave it out')
    names = list(communities) if isinstance(communities, Mapping) else None
    listed = list(communities.values() if isinstance(communities, Mapping) else communities)
    listed = [[item] if isinstance(item, str | Real) else item for item in listed]
    if not all(isinstance(item, Collection) and getattr(item, "ndim", 1) == 1 for item in listed):
        raise InputError("each community must be a list of the ids of its members")
    if choices.all_ids is not None and not any(map(len, listed)):  # the detector found none
        nowhere = with_outliers([], np.ones(len(choices.all_ids), dtype=bool))
        return nowhere.given(all_ids=list(choices.all_ids)).noting(layout="communities")
    ids, places = numbered(one_column(list(chain.from_iterable(listed))), "an object")
    lengths = np.array([len(item) for item in listed], dtype=np.int64)
    upper = from_lengths(np.ones(len(places)), places, lengths, len(ids)).T.tocsr()
    upper.sum_duplicates()
    upper.data[:] = 1
    upper, named = among_all_ids(upper, ids, choices.all_ids, has_order=False)
    notes, n_clusters = {"layout": "communities"}, row_lengths(upper)
    if choices.kind == "rough" or (n_clusters > 1).any():
        return Draft(upper, "rough", {**named, "clusters": names}, notes)
    labels = upper.indices if names is None else one_column(names)[upper.indices]
    if n_clusters.all():
        return Draft(labels, "hard", named, notes)
    return with_outliers(labels, n_clusters == 0).given(**named).noting(**notes)


def with_outliers(labels: Any, is_outlier: Bools) -> Draft:
    """A hard partition from the labels of the objects that are not outliers."""
    marker = unused_name(OUTLIER, map(str, labels))
    all_labels = np.full(len(is_outlier), marker, dtype=object)
    all_labels[~is_outlier] = labels
    return Draft(all_labels, "hard", {"outlier_label": marker})


def among_all_ids(
    matrix: Sparse, ids: list[Any], all_ids: Any, has_order: bool
) -> tuple[Sparse, dict[str, Any]]:
    """The rows in the order of the user's ``ids=``, with an empty one for an unlisted object.

    ``has_order`` says whether the input lists the objects in the order of the sorted ``ids``.
    """
    if all_ids is None:
        checked = check_ids(ids, len(ids))
        return matrix, {"ids": checked if has_order or not checked else UnorderedIds(checked.array)}
    wanted = Ids(check_names("ids", list(all_ids), None))
    rows = wanted.places_in(Ids(ids)) if wanted else np.zeros(0, dtype=np.int64)
    if np.count_nonzero(rows >= 0) == len(ids):
        return one_hot(rows, len(ids)) @ matrix, {"all_ids": wanted}
    if len(wanted) != len(ids):  # else they are new names for the objects in order
        absent = (ids[row] for row in np.setdiff1d(np.arange(len(ids)), rows))
        raise InputError(f"ids= lacks {some(absent)}; list every object, in a cluster or not")
    return matrix, {"ids": ids}


def could_be_members(lists: Sequence[Any]) -> bool:
    """Whether these hold whole numbers or words, with none twice in a list."""
    are_names = all(isinstance(item, int | str | np.integer) for item in chain(*lists))
    return are_names and all(len(set(members)) == len(members) for members in lists)


def from_rows(rows: Sequence[Any], ids: Any) -> Draft | None:
    """For each object a set of clusters, a dict of weights or (cluster, weight) pairs, if so."""
    first = next((rows[i] for i in range(len(rows)) if not is_missing(rows[i])), None)
    if not isinstance(first, Set | Mapping | list | tuple):
        return None
    present = [row for row in rows if not is_missing(row)]
    # `{}` is how people write the empty set.
    if any(isinstance(row, Set) for row in present):
        if not all(isinstance(row, Set) or row == {} for row in present):
            return None
        weights = [row if is_missing(row) else dict.fromkeys(row, 1) for row in rows]
        return _from_weights(weights, ids)._replace(kind="rough")
    if _are_pairs(present):
        rows = [None if is_missing(r) else _as_dict(r, place) for place, r in enumerate(rows)]
    elif not all(isinstance(row, Mapping) for row in present):
        return None
    return with_focal_sets(_from_weights(rows, ids))


def _are_pairs(rows: list[Any]) -> bool:
    """Whether these are (cluster, weight) pairs, and not the cores and fringes of 0 and 1."""
    are_lists = all(isinstance(row, list | tuple) for row in rows)
    if not (are_lists and all(isinstance(p, list | tuple) and len(p) == 2 for p in chain(*rows))):
        return False
    pairs = [pair for pair in chain(*rows) if not any(map(is_missing, pair))]
    are_binary = all(isinstance(first, Real) and first in (0, 1) for first, _ in pairs)
    beside_floats = (first for first, second in pairs if isinstance(second, float | np.floating))
    are_alike = all(isinstance(first, float) for first in beside_floats)
    return len(set(map(len, rows))) > 1 or not (are_binary and are_alike)


def _as_dict(pairs: Any, row: int) -> Any:
    keys = [frozenset(key) if isinstance(key, set) else key for key, _ in pairs]
    if not all(map(is_hashable, keys)) or len(set(keys)) < len(keys):
        raise InputError(f"row {row} is {shown(pairs)}; give each cluster once, by its name", row)
    return dict(zip(keys, (weight for _, weight in pairs), strict=True))


def _from_weights(rows: Sequence[Any], ids: Any) -> Draft:
    keys = in_order({key for row in rows if not is_missing(row) for key in row})
    if not keys:
        raise InputError("no object has any cluster; give at least one")
    rows = [{keys[0]: None} if is_missing(row) else row for row in rows]
    place = {key: column for column, key in enumerate(keys)}
    columns = np.array([place[key] for row in rows for key in row], dtype=np.int64)
    entries = (((i, key), weight) for i, row in enumerate(rows) for key, weight in row.items())
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    matrix = from_lengths(as_floats(entries, "the weights"), columns, lengths, len(keys))
    return Draft(matrix, None, {"ids": ids, "clusters": keys}, has_labelled_columns=True)


def with_focal_sets(draft: Draft) -> Draft:
    """Masses, if any cluster's name is a set. Each other name then stands for its singleton."""
    keys = draft.arguments["clusters"]
    sets = focal_sets([frozenset(key) if isinstance(key, tuple) else key for key in keys])
    if all(members is None for members in sets):
        return draft
    listed = [[k] if members is None else members for k, members in zip(keys, sets, strict=True)]
    credal = masses(draft.data, listed).given(ids=draft.arguments["ids"])
    return credal._replace(has_labelled_columns=draft.has_labelled_columns)


def masses(matrix: Any, sets: list[list[Any]]) -> Draft:
    """Masses on the listed sets. The clusters come in the order of their singletons."""
    clusters = dict.fromkeys(member for members in sorted(sets, key=len) for member in members)
    return Draft(matrix, "credal", {"focal": list(map(set, sets)), "clusters": list(clusters)})
