"""The door: the one place that converts, aligns, and leaves out the objects that do not count."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any
from weakref import WeakSet

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.errors import InputError, check_choice
from softeval.inputs.alignment import ALIGNMENTS, matched_forms
from softeval.inputs.conversion import as_borrowed, as_partition
from softeval.inputs.data import Data, as_data, matched_data
from softeval.inputs.ignoring import has_label, read_with_label, without_class
from softeval.inputs.weights import as_weights
from softeval.measures.door.case import Case
from softeval.partitions.base import Partition
from softeval.partitions.borrowed import Loan
from softeval.partitions.ids import Ids

# Near the smallest float, products of weights lose their digits.
_LEAST_WEIGHT_OF_PAIRS = 1e-290
_GIVE_IDS = "give X as a table with the same ids, or its file a column of them"


class Door:
    """Holds what all candidates share, converted once. Each candidate is then admitted once.

    Without a reference, ``ignore_label`` is a label of the candidate, and weights without ids are
    in the order of X, or else of the candidate. With ``loans``, large arrays are read in place,
    and the caller must end the loans that are still in that set when it has its numbers.
    """

    def __init__(
        self,
        reference: Any,
        align: str | None = None,
        sample_weight: Any = None,
        ignore_label: Hashable = None,
        *,
        loans: WeakSet[Loan] | None = None,
    ) -> None:
        if align is not None:
            check_choice("align", align, ALIGNMENTS)
        self.align, self._label, self._loans = align, ignore_label, loans
        self._weights = None if sample_weight is None else as_weights(sample_weight)
        self.reference = None if reference is None else self._labelled(reference, "the reference")

    def read(self, candidate: Any) -> Partition:
        """Convert a candidate, for a caller that needs more than the case. See ``is_read``."""
        if self.reference is None:
            return self._labelled(candidate, "the partition")
        return self._converted(candidate)

    def _converted(self, obj: Any) -> Partition:
        if isinstance(obj, Partition):
            return obj
        return as_partition(obj) if self._loans is None else as_borrowed(obj, self._loans)

    def shared_data(self, X: Any, candidates: Iterable[Partition]) -> Data | None:
        """X, checked once for several candidates. What has no ids cannot be in each one's order."""
        data = None if X is None else as_data(X)
        if data is not None:
            unnamed, advice = "X" if data.ids is None else None, _GIVE_IDS
        else:
            weights = self._weights if self.reference is None else None
            unnamed = "sample_weight" if weights is not None and weights.ids is None else None
            advice = "give it as a dict or a Series by id"
        if unnamed and self.align != "position":
            named = [p._checked_ids for p in candidates if p._checked_ids is not None]
            if any(_moves(named[0], ids) is not None for ids in named[1:]):
                raise InputError(
                    f"{unnamed} has no ids, and the candidates do not list the same objects in the "
                    f"same order; {advice}"
                )
        return data

    def admit(self, candidate: Any, X: Any = None, *, is_read: bool = False) -> Case:
        """The case that measures score. It is an error if too few objects count."""
        case = self._case(candidate if is_read else self.read(candidate), X)
        if case is not None and (case.reference is None or case.has_a_pair):
            _check_weight_of_pairs(case)
            return case
        if case is not None and case.places is None:
            raise InputError(
                "there is only 1 object, and a comparison needs at least two objects; "
                "give a row for each object (transpose=True if they are in columns)"
            )
        raise InputError(
            f"{'no' if case is None else 'only 1'} object is left without those that have a "
            "weight of 0 or the label to ignore; at least two objects must count"
        )

    def admit_few(self, candidate: Any, X: Any = None) -> Case | None:
        """`admit` for a batch, which may hold one object that counts, or none."""
        return self._case(self.read(candidate), X)

    def _case(self, partition: Partition, X: Any) -> Case | None:
        data = None if X is None else as_data(X)
        case = _aligned(self.reference, partition, data, self.align)
        if self._weights is None and self._label is None:
            return case
        weights = given = self._weights_for(case, partition, data)
        if self._label is not None:
            labelled = case.candidate if case.reference is None else case.reference
            weights = np.where(has_label(labelled, self._label), 0.0, weights)
        if not weights.any():
            return None
        if not weights.all():
            ignored_share = float(1 - weights.sum() / given.sum())
            case = replace(_at(case, np.flatnonzero(weights)), ignored_share=ignored_share)
            weights = weights[case.places]
        if self._label is not None and case.reference is not None:
            case = replace(case, reference=without_class(case.reference, self._label))
        elif self._label is not None:
            case = replace(case, candidate=without_class(case.candidate, self._label))
        return case if (weights == 1).all() else replace(case, weights=weights)

    def _labelled(self, obj: Any, owner: str) -> Partition:
        """The partition that holds the label to ignore."""
        if self._label is None:
            return self._converted(obj)
        return read_with_label(obj, self._label, owner)

    def _weights_for(self, case: Case, candidate: Partition, X: Data | None) -> Floats:
        """A weight for each aligned object."""
        weights, by = self._weights, self.align
        if weights is None:
            return np.ones(case.candidate.n_objects)
        # The input that sets the order of the weights, and its ids after the alignment.
        owner, given, aligned = "the reference", self.reference, case.reference
        if given is None or aligned is None:
            owner, given, aligned = "the partition", candidate, case.candidate
        weights = weights.in_shape(given._image_shape or candidate._image_shape, owner)
        n_objects, ids, ids_now = given.n_objects, given._checked_ids, aligned._checked_ids
        if self.reference is None and X is not None and X.ids is not None:
            owner, n_objects, ids = "X", len(X), X.ids
        named = ids_now or case.candidate._checked_ids or (None if X is None else X.ids)
        if weights.ids is not None and named and by != "position":
            return weights.by_id(named, by)
        values = weights.by_position(n_objects, ids, owner, by)
        rows = None if by == "position" else _moves(ids, ids_now)
        return values if rows is None else values[rows]


def _check_weight_of_pairs(case: Case) -> None:
    if case.reference is None or case.weights is None:
        return
    if case.pair.n_pairs < _LEAST_WEIGHT_OF_PAIRS:
        raise InputError(
            "one object has nearly all the weight, so that the pairs weigh less than "
            f"{_LEAST_WEIGHT_OF_PAIRS:g} in all; at least two objects must count"
        )


def _at(case: Case, rows: Ints) -> Case:
    """Some of the objects, with their ids."""
    forms = [
        None if form is None else form._take(rows, form._checked_ids and form._checked_ids.at(rows))
        for form in (case.reference, case.candidate)
    ]
    assert forms[1] is not None
    data = None if case.data is None else case.data.take(rows, forms[1]._checked_ids)
    return Case(
        forms[0], forms[1], data, places=rows, n_left_out=case.candidate.n_objects - len(rows)
    )


def _aligned(
    reference: Partition | None, partition: Partition, given: Data | None, by: str | None
) -> Case:
    """Match the objects as `align` does. X without ids must fit only one order of the objects."""
    data = None
    if given is not None:
        data, partition = matched_data(given, partition, by)
    truth, form = None, partition._form
    if reference is not None:
        truth, form = matched_forms(reference, partition, by)
    if given is None or data is None:
        return Case(truth, form)
    rows = None
    if reference is not None and truth is not None and by != "position":
        if partition._checked_ids is None and _moves(given.ids, truth._checked_ids) is not None:
            raise InputError(
                "X and the reference have other ids, or the same in another order, and the "
                "candidate has none; give it ids, or put all three in one order"
            )
        rows, order = _moves(partition._checked_ids, truth._checked_ids), reference._checked_ids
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


def _moves(before: Ids | None, after: Ids | None) -> Ints | None:
    """Where each object stood before, or None if none has moved or gone."""
    if before is None or after is None or before is after or before == after:
        return None
    places = after.places_in(before)
    return None if np.array_equal(places, np.arange(len(before))) else places  # "1" matches 1
