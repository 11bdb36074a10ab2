"""Matching the objects of two partitions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from softeval.arrays import Ints
from softeval.errors import InputError, check_choice, some, warn
from softeval.inputs.conversion import as_partition
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.ids import Ids

ALIGNMENTS = ("id", "position", "common")
_BY_POSITION = 'align by "position" (--align position)'
_OR_COMMON = (
    ', or by "common" to keep the objects that both have; lists of communities take ids= with '
    "all the objects"
)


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
        numbers, or come from lists of communities, which have no order.

    Examples
    --------
    >>> r, c = align({"x": 0, "y": 1}, {"y": "b", "x": "a"})
    >>> c.ids
    ('x', 'y')
    """
    if by is not None:
        check_choice("align", by, ALIGNMENTS)
    return _matched(as_partition(reference), as_partition(candidate), by)


def _matched(first: Partition, second: Partition, by: str | None) -> tuple[Partition, Partition]:
    first_ids, second_ids = first._checked_ids, second._checked_ids
    if by != "position" and first_ids is not None and second_ids is not None:
        if first_ids is second_ids or first_ids == second_ids:
            return first, second
        sides = {"the reference": first_ids, "the candidate": second_ids}
        kept, rows = matching_rows(sides, drop=by == "common")
        first = first if len(kept) == len(first_ids) else first._take(kept, first_ids.at(kept))
        return first, second._take(rows, first._checked_ids)
    if by in ("id", "common"):
        side = "reference" if first_ids is None else "candidate"
        raise InputError(f"the {side} has no ids to align by; give it ids, or {_BY_POSITION}")
    if gap := abs(first.n_objects - second.n_objects):
        raise InputError(
            f"the reference has {first.n_objects} objects and the candidate has {second.n_objects}"
            '; give both the same objects, or give both ids and align by "common"'
            + ("; if one is a file, check its first line (header=true)" if gap == 1 else "")
        )
    if by is None:
        second = _turned_like(first, second)
        second_ids = second._checked_ids
    ids = first_ids or second_ids
    if by is None and ids is not None and ids.are_shuffled_row_numbers():
        side = "candidate" if first_ids is None else "reference"
        raise InputError(
            f"the {side}'s ids are row numbers out of order ({some(ids[:6])}) and the other side "
            f"has no ids; sort its rows by id, or {_BY_POSITION}"
        )
    if by is None and ids is not None and ids.lack_an_order:
        side = "candidate" if first_ids is None else "reference"
        raise InputError(
            f"the {side} names its objects ({some(ids[:6])}) in no order, and the other side has "
            "no ids; give that side ids, give this one ids= with the objects in the other's order "
            f"(such as a graph's nodes), or {_BY_POSITION} if that order is the sorted one"
        )
    # Equal ids keep a later measure from matching the objects again in another way.
    return (first, second) if by is None else (_renamed(first, ids), _renamed(second, ids))


def _turned_like(reference: Partition, candidate: Partition) -> Partition:
    """The candidate with its axes in the reference's order, if both are images."""
    wanted, shape = reference._image_shape, candidate._image_shape
    if wanted is None or shape is None or shape.fits(wanted):
        return candidate
    if (rows := shape.turned_like(wanted)) is None:
        raise InputError(
            f"the reference is an image of the shape {wanted} and the candidate of {shape}; "
            f"put their axes in one order, or {_BY_POSITION} to match the pixels row by row"
        )
    ids = candidate._checked_ids
    return candidate._take(rows, None if ids is None else ids.at(rows))._as_image(wanted)


def matched_forms(
    reference: Partition, candidate: Partition, by: str | None
) -> tuple[CredalPartition, CredalPartition]:
    """`align` for two partitions, which gives their credal forms."""
    first, second = _matched(reference, candidate, by)
    # A plugin's form may lack its ids.
    return _renamed(first._form, first._checked_ids), _renamed(second._form, second._checked_ids)


def _renamed(partition: Any, ids: Ids | None) -> Any:
    own = partition._checked_ids
    return partition if own is ids or own == ids else partition._take(None, ids)


def matching_rows(sides: Mapping[str, Ids], drop: bool) -> tuple[Ints, Ints]:
    """The rows of the two named sides that have the same ids, in the order of the first."""
    (_, first), (_, second) = sides.items()
    places = first.places_in(second)
    matched = np.flatnonzero(places >= 0), places[places >= 0]
    if len(matched[0]) == len(first) == len(second):
        return matched
    alone = (np.delete(np.arange(len(i)), r) for i, r in zip(sides.values(), matched, strict=True))
    unmatched = " and ".join(
        f"{len(rows)} only in {side} ({some(sides[side][row] for row in rows)})"
        for side, rows in zip(sides, alone, strict=True)
        if len(rows)
    )
    starts = {ids.first_row_number(): side for side, ids in sides.items()}
    if is_shifted := starts.keys() == {0, 1}:
        unmatched += ", as one side counts from 0 and the other from 1; "
        unmatched += f"add 1 to the ids of {starts[0]}"
    if drop and len(matched[0]):
        warn(f"kept the {len(matched[0])} common objects and dropped {unmatched}")
        return matched
    # Matching 0 to n - 1 with 1 to n would move every row by one.
    may_drop = len(matched[0]) and not is_shifted
    raise InputError(
        f"the ids do not match: {unmatched}; {'or ' if is_shifted else ''}{_BY_POSITION} if the "
        "rows are in the same order" + (_OR_COMMON if may_drop else "")
    )
