"""``sample_weight=``: checked once, and then matched with the objects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.errors import InputError, shown, some
from softeval.inputs.alignment import matching_rows
from softeval.inputs.objects.images import pixel_ids, shape_of
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.names import check_ids, index_ids, is_missing, row_name
from softeval.partitions.ids import Ids
from softeval.partitions.image_shape import ImageShape

# Sums over pairs hold up to fourth powers of the total weight, which must stay within a float.
LEAST_SCALE, GREATEST_SCALE = 1e-30, 1e30
_AS_ARRAY = "if they are in the objects' order, give them as a plain array"


@dataclass(frozen=True, eq=False)
class Weights:
    """A finite number, 0 or more, for each object."""

    values: Floats
    ids: Ids | None
    # None if they were given as one column.
    shape: ImageShape | None
    # A Series without ids, which pandas itself would match by row number.
    has_default_index: bool

    def in_shape(self, image_shape: ImageShape | None, owner: str) -> "Weights":
        """Weights come as one column, or with the axes of the image whose pixels they weigh."""
        if self.shape is None or (image_shape and self.shape.fits(image_shape)):
            return self
        if image_shape is None or (rows := self.shape.turned_like(image_shape)) is None:
            image = f", or in its shape {image_shape}" if image_shape else ""
            raise InputError(
                f"sample_weight has the shape {self.shape}; give one number for each object of "
                f"{owner}, as a flat array{image}"
            )
        ids = None if self.ids is None else self.ids.at(rows)
        return replace(self, values=self.values[rows], ids=ids, shape=image_shape)

    def by_id(self, ids: Ids, by: str | None) -> Floats:
        """The weights of the objects with these ids. Only "common" lets some go unused."""
        assert self.ids is not None
        if by == "common" and ((places := ids.places_in(self.ids)) >= 0).all():
            return self.values[places]
        sides = {"the partitions": ids, "sample_weight": self.ids}
        return self.values[matching_rows(sides, drop=False)[1]]

    def by_position(self, n_objects: int, ids: Ids | None, owner: str, by: str | None) -> Floats:
        """The weights as they are, unless their order may differ from that of ``owner``."""
        if len(self.values) != n_objects:
            raise InputError(
                f"sample_weight has {len(self.values)} numbers and {owner} has {n_objects} "
                "objects; give a weight for each object"
            )
        if by == "position":
            return self.values
        if self.ids is not None and self.ids.are_shuffled_row_numbers():
            raise InputError(
                f"the ids of sample_weight are row numbers out of order ({some(self.ids[:6])}) and "
                f"{owner} has no ids; sort the weights by id, or {_AS_ARRAY}"
            )
        if ids is not None and self.has_default_index and ids.are_shuffled_row_numbers():
            raise InputError(
                f"the ids of {owner} are row numbers out of order ({some(ids[:6])}) and the index "
                f"of sample_weight counts its rows; give it the same index, or {_AS_ARRAY}"
            )
        if ids is not None and ids.lack_an_order:
            raise InputError(
                f"{owner} names its objects ({some(ids[:6])}) in no order; give sample_weight as a "
                "dict or a Series by id"
            )
        return self.values


def as_weights(given: Any, is_batch: bool = False) -> Weights:
    """Check numbers or booleans: a list, an array, a Series or a dict by id."""
    if isinstance(given, Weights):
        return given
    names = list(given) if isinstance(given, Mapping) else index_ids(given)
    array = as_array(list(given.values()) if isinstance(given, Mapping) else given, "sample_weight")
    if array.ndim == 0 or not array.size:
        raise InputError(f"sample_weight={shown(given)} must have a number for each object")
    flat = array.ravel()
    axes = () if hasattr(given, "iloc") else getattr(given, "dims", ())
    shape = shape_of(array, axes)
    if shape and axes:
        ids = _checked_ids(pixel_ids(given), len(flat))
    else:
        ids = _checked_ids(names, len(flat)) if len(flat) == len(array) else None
    if flat.dtype.kind in "biuf":
        values = flat.astype(np.float64)
    else:
        values = np.array([float(v) if isinstance(v, Real | np.bool_) else np.nan for v in flat])
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        row = int(bad[0])
        found = "missing" if is_missing(flat[row]) else shown(flat[row])
        raise InputError(
            f"sample_weight: {row_name(row, ids)} is {found}; a weight is a finite number, and 0 "
            "leaves the object out",
            row,
        )
    # Another batch may hold larger weights.
    least = 0 if is_batch else LEAST_SCALE
    if (largest := values.max()) and not least <= largest <= GREATEST_SCALE:
        raise InputError(
            f"the largest weight is {largest:g}; rescale the weights, so that it lies between "
            f"{LEAST_SCALE:g} and {GREATEST_SCALE:g}"
        )
    values.flags.writeable = False
    return Weights(values, ids, shape, names is None and hasattr(given, "iloc"))


def _checked_ids(names: Any, n_objects: int) -> Ids | None:
    try:
        return check_ids(names, n_objects)
    except InputError as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"sample_weight: {cause}; {_AS_ARRAY}") from None
