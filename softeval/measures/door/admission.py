"""A candidate with its reference and its data, all with the same objects in the same order."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from softeval.arrays import Ints
from softeval.errors import InputError, check_choice
from softeval.inputs.alignment import ALIGNMENTS, aligned_forms
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import Data, as_data, matched_data
from softeval.partitions.base import Partition
from softeval.partitions.credal import CredalPartition
from softeval.partitions.ids import Ids

_GIVE_IDS = "give X as a table with the same ids, or its file a column of them"


class Case(NamedTuple):
    """What any measure may read. The reference and the data may be missing."""

    reference: CredalPartition | None
    candidate: CredalPartition
    data: Data | None = None

    def take(self, rows: Ints | None) -> "Case":
        """The given objects (None for all), without ids."""
        return Case(
            None if self.reference is None else self.reference._take(rows, None),
            self.candidate._take(rows, None),
            None if self.data is None else self.data.take(rows),
        )

    def shuffled(self, order: Ints) -> "Case":
        """The candidate against the reference and the data of other objects."""
        truth, data = self.reference, self.data
        return Case(
            None if truth is None else truth._take(order, truth._checked_ids),
            self.candidate,
            None if data is None else data.take(order, data.ids),
        )


def aligned_case(reference: Any, candidate: Any, X: Any = None, by: str | None = None) -> Case:
    """Match the objects as `align` does. X without ids must fit only one order of the objects."""
    if by is not None:
        check_choice("align", by, ALIGNMENTS)
    partition, given, data = as_partition(candidate), None if X is None else as_data(X), None
    if given is not None:
        data, partition = matched_data(given, partition, by)
    truth, form = None, partition._form
    if reference is not None:
        reference = as_partition(reference)
        truth, form = aligned_forms(reference, partition, by)
    if given is None or data is None:
        return Case(truth, form)
    rows = None
    if truth is not None and by != "position":
        rows = _rows_after_alignment(given, partition._checked_ids, truth._checked_ids)
        order = reference._checked_ids
        fits_reference = order is not None and not order.lack_an_order and len(order) == len(given)
        if rows is not None and given.ids is None and fits_reference:
            raise InputError(
                "X has no ids, and the reference and the candidate do not list the same objects in "
                f"the same order, so its rows could follow either; {_GIVE_IDS}"
            )
    data = data.take(rows, form._checked_ids)
    if reference is not None and reference.n_objects == len(data):
        data = data.beside(reference)
    return Case(truth, form, data)


def _rows_after_alignment(data: Data, own: Ids | None, aligned: Ids | None) -> Ints | None:
    """Where the objects stood in the candidate, or None if they have not moved."""
    if own is None:
        if _differ(data.ids, aligned):
            raise InputError(
                "X and the reference have other ids, or the same in another order, and the "
                "candidate has none; give it ids, or put all three in one order"
            )
        return None
    return aligned.places_in(own) if aligned is not None and _differ(own, aligned) else None


def checked_data(X: Any, candidates: Iterable[Partition], by: str | None) -> Data | None:
    """X, checked once for several candidates. Without ids it cannot be in the order of each."""
    data = None if X is None else as_data(X)
    if data is not None and data.ids is None and by != "position":
        named = [p._checked_ids for p in candidates if p._checked_ids is not None]
        if any(_differ(named[0], ids) for ids in named[1:]):
            raise InputError(
                "X has no ids, and the candidates do not list the same objects in the same order; "
                + _GIVE_IDS
            )
    return data


def _differ(one: Ids | None, other: Ids | None) -> bool:
    if one is None or other is None or one is other or one == other:
        return False
    return not np.array_equal(one.places_in(other), np.arange(len(other)))  # "1" matches 1
