"""``ignore_label=``: which objects have the label that leaves them out."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from softeval.arrays import Bools
from softeval.errors import InputError, shown
from softeval.inputs.conversion import as_partition
from softeval.inputs.labels import gap_marks
from softeval.inputs.missing import GAP_LABEL
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.checks.names import is_hashable, is_missing, plain
from softeval.partitions.ids import name_key

OUTLIER = "-1"


def options_to_keep(label: Hashable) -> dict[str, Any]:
    """The options with which `as_partition` and `read` take this label for an ordinary class."""
    key = label_key(label)
    if key == GAP_LABEL:
        return {"missing": "apart"}
    if key == OUTLIER:
        return {"outlier_label": None}
    return {"missing": "label"} if gap_marks([key, "0"]) else {}


def read_with_label(obj: Any, label: Hashable, owner: str) -> Partition:
    """The partition, if it shows which objects have the label.

    The label may well be absent, as void pixels are from many images.
    """
    key, is_converted = label_key(label), isinstance(obj, Partition)
    partition: Partition = obj if is_converted else as_partition(obj, **options_to_keep(label))
    if not partition._form.is_hard:
        raise InputError(
            f"ignore_label= needs labels, and {owner} is a {partition.kind} partition; to leave "
            "objects out, give them a sample_weight of 0"
        )
    keys = [name_key(name) for name in partition.clusters]
    if key in keys:
        return partition
    if twins := [found for found in keys if found.strip().casefold() == key.strip().casefold()]:
        raise InputError(
            f"no label is {shown(label)}, but one is {shown(twins[0])}; use "
            f"ignore_label={shown(twins[0])}, or leave it out if that is a class"
        )
    if is_converted and key != OUTLIER and partition._form.outlier_mass.any():
        raise InputError(
            f"{owner} has no label {shown(label)}, but has outliers, whose label it does not keep; "
            "use ignore_label=-1 to leave those out"
        )
    return partition


def has_label(form: CredalPartition, label: Hashable) -> Bools:
    """Which objects of a hard form have the label. Unless a class is named -1, outliers are."""
    is_named = _is_named(form, label)
    if label_key(label) == OUTLIER and not is_named.any():
        return form.outlier_mass > 0
    return np.asarray(form.mass @ (form.focal @ is_named.astype(np.float64)) > 0)


def without_class(form: CredalPartition, label: Hashable) -> CredalPartition:
    """The form without the class of that label, whose objects are gone already."""
    kept = np.flatnonzero(~_is_named(form, label))
    if len(kept) == form.n_clusters:
        return form
    names = tuple(form.clusters[place] for place in kept if place < form.n_real_clusters)
    return CredalPartition._from_masses(form.mass, form.focal[:, kept], form._checked_ids, names)


def _is_named(form: CredalPartition, label: Hashable) -> Bools:
    key = label_key(label)
    return np.array([name_key(name) == key for name in form.clusters], dtype=bool)


def label_key(label: Hashable) -> str:
    """Labels are matched as text, since the command line cannot tell 255 from "255"."""
    if not is_hashable(label):
        raise InputError(
            f"ignore_label={shown(label)} must be a single label; to leave out several, give a "
            "mask as sample_weight"
        )
    return GAP_LABEL if is_missing(label) else name_key(plain(label))
