"""Matching the objects of two partitions."""

from typing import Any

import numpy as np

from softeval.errors import InputError, check_choice, some, warn
from softeval.partitions.base import Partition
from softeval.partitions.coercion import as_partition
from softeval.partitions.credal import CredalPartition
from softeval.partitions.names import Names, check_ids, name_key

ALIGNMENTS = ("id", "position", "common")
_BY_POSITION = 'align by "position" (--align position)'


def align(reference: Any, candidate: Any, by: str | None = None) -> tuple[Partition, Partition]:
    """Return the two partitions with the same objects in the same order.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    by
        "id" matches by id, and every id must have a match. "position" ignores the ids. "common"
        keeps the ids that both have, and warns of how many it drops. The default is "id" where
        both sides have ids, and otherwise "position", unless the ids look like shuffled row
        numbers.

    Examples
    --------
    >>> r, c = align({"x": 0, "y": 1}, {"y": "b", "x": "a"})
    >>> c.ids
    ('x', 'y')
    """
    if by is not None:
        check_choice("align", by, ALIGNMENTS)
    first, second = as_partition(reference), as_partition(candidate)
    first_ids, second_ids = _ids_of(first), _ids_of(second)
    if by != "position" and first_ids is not None and second_ids is not None:
        return _by_id(first, first_ids, second, second_ids, drop=by == "common")
    if by in ("id", "common"):
        side = "reference" if first_ids is None else "candidate"
        raise InputError(f"the {side} has no ids to align by; give it ids, or {_BY_POSITION}")
    _check_lengths(first, second)
    ids = first_ids or second_ids
    if by is None and ids is not None and _are_shuffled_row_numbers(ids):
        side = "candidate" if first_ids is None else "reference"
        raise InputError(
            f"the {side}'s ids are row numbers out of order ({some(ids)}) and the other side has "
            f"no ids; sort its rows by id, or {_BY_POSITION}"
        )
    if by is None:
        return first, second
    # Equal ids keep a later measure from matching the objects again in another way.
    return _renamed(first, ids), _renamed(second, ids)


def aligned_forms(
    reference: Any, candidate: Any, by: str | None = None
) -> tuple[CredalPartition, CredalPartition]:
    """The two credal forms that a measure gets."""
    first, second = align(reference, candidate, by)
    if first.n_objects < 2:
        raise InputError(
            "there is only 1 object, and a comparison needs at least two objects; "
            "give a row for each object (transpose=True if they are in columns)"
        )
    return _form_with_ids(first), _form_with_ids(second)


def _ids_of(partition: Partition) -> Names | None:
    ids: Any = partition.ids  # a plugin may hold them in a list or an array
    return ids if isinstance(ids, tuple) else check_ids(ids, partition.n_objects)


def _form_with_ids(partition: Partition) -> CredalPartition:
    """A plugin's form may lack its ids, and would then be aligned differently a second time."""
    form, ids = partition._form, _ids_of(partition)
    return form if form.ids is ids else form._take(None, ids)


def _renamed(partition: Partition, ids: Names | None) -> Partition:
    return partition if _ids_of(partition) == ids else partition._take(None, ids)


def _check_lengths(first: Partition, second: Partition) -> None:
    if first.n_objects != second.n_objects:
        off_by_one = abs(first.n_objects - second.n_objects) == 1
        raise InputError(
            f"the reference has {first.n_objects} objects and the candidate has "
            f"{second.n_objects}; give both the same objects, or give both ids and align by "
            '"common"' + "; if one is a file, check its first line (header=true)" * off_by_one
        )


def _are_shuffled_row_numbers(ids: Names) -> bool:
    keys = [name_key(name) for name in ids]
    if not all(key.isascii() and key.isdigit() and len(key) < 19 for key in keys):
        return False
    numbers = np.array([int(key) for key in keys])
    start = numbers.min()
    in_order = np.arange(start, start + len(numbers))
    is_permutation = start in (0, 1) and np.array_equal(np.sort(numbers), in_order)
    return is_permutation and not np.array_equal(numbers, in_order)


def _by_id(
    first: Partition, first_ids: Names, second: Partition, second_ids: Names, drop: bool
) -> tuple[Partition, Partition]:
    if first_ids == second_ids:
        return first, second
    place = {name_key(name): row for row, name in enumerate(second_ids)}
    rows = np.array([place.get(name_key(name), -1) for name in first_ids], dtype=np.int64)
    kept = np.flatnonzero(rows >= 0)
    only_first = [first_ids[row] for row in np.flatnonzero(rows < 0)]
    only_second = [second_ids[row] for row in np.setdiff1d(np.arange(len(second_ids)), rows)]
    if only_first or only_second:
        sides = (("reference", only_first), ("candidate", only_second))
        unmatched = " and ".join(
            f"{len(names)} only in the {side} ({some(names)})" for side, names in sides if names
        )
        if not drop or len(kept) == 0:
            common = ', or by "common" to keep the objects that both have' * (len(kept) > 0)
            raise InputError(
                f"the ids do not match: {unmatched}; "
                f"{_BY_POSITION} if the rows are in the same order{common}"
            )
        warn(f"kept the {len(kept)} common objects and dropped {unmatched}")
    ids = tuple(first_ids[row] for row in kept)
    return first._take(kept, ids) if only_first else first, second._take(rows[kept], ids)
