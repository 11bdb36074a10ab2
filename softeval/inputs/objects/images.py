"""Segmentations of a picture or a volume, whose pixels are the objects, row by row."""

from numbers import Integral
from typing import Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.objects import colours
from softeval.inputs.plain import has_fractions, in_unit_range
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.row_sums import all_sum_to_one
from softeval.partitions.ids import name_key
from softeval.partitions.image_shape import ImageShape

# No rounding makes a sum miss 1 by more.
_LARGEST_MISS = 0.05
_NO_AXIS = "cluster_axis=False if every value is a pixel or voxel of its own"


def from_image(image: Any, choices: Choices) -> Draft:
    """A value for each pixel, or a plane for each cluster, in any number of dimensions."""
    array = _as_array(image)
    axis = _stated_axis(array, getattr(image, "dims", ()), choices)
    if axis is None and choices.cluster_axis is None:
        axis = _evident_axis(array, choices)
    notes = {"layout": "image", "shape": " x ".join(map(str, array.shape))}
    if axis is None:
        draft = _from_values(array.ravel(), choices.kind, is_volume=len(_long_axes(array)) > 2)
    else:
        notes["cluster axis"] = str(axis)
        draft = _from_planes(_pixels(array, axis), _names_along(image, axis), choices)
    draft = draft.given(ids=pixel_ids(image, axis))
    shape = shape_of(array, getattr(image, "dims", ()), axis)
    return draft._replace(notes=notes | dict(draft.notes), image_shape=shape)


def shape_of(
    array: Any, names: tuple[Any, ...], cluster_axis: int | None = None
) -> ImageShape | None:
    """The picture's shape, with any names of the array's axes. One line of pixels has none."""
    axes = [axis for axis in _long_axes(array) if axis != cluster_axis]
    sides = tuple(array.shape[axis] for axis in axes)
    named = tuple(names[axis] for axis in axes) if names else ()
    return ImageShape(sides, named) if len(axes) > 1 else None


def _as_array(image: Any) -> Any:
    if np.ma.isMaskedArray(image) and image.dtype.kind in "biuf":
        image = np.ma.filled(image * 1.0, np.nan) if np.ma.is_masked(image) else image.data
    array = as_array(image.toarray() if hasattr(image, "toarray") else image, "the image")
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"an image of the shape {array.shape} has no pixels; give an array")
    return array


def _long_axes(array: Any) -> list[int]:
    """A batch or a channel of one is no dimension of the picture."""
    return [axis for axis, length in enumerate(array.shape) if length > 1]


def _pixels(array: Any, axis: int) -> Any:
    """A row for each pixel, with its values along the axis."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"the planes of an image must hold numbers, not {array.dtype}")
    return np.moveaxis(array, axis, -1).reshape(-1, array.shape[axis])


def _stated_axis(array: Any, names: tuple[Any, ...], choices: Choices) -> int | None:
    """The axis that the user names, by its number, by xarray's name, or as the first or last."""
    axis, long = choices.cluster_axis, _long_axes(array)
    if choices.transpose is not None and axis is not None:
        raise InputError("cluster_axis= says where the clusters are; leave out transpose=")
    if choices.transpose is not None and len(long) > 2:
        return long[0 if choices.transpose else -1]
    if axis is None or axis is False:
        return None
    if isinstance(axis, str) and axis in names:
        return names.index(axis)
    if axis is not True and isinstance(axis, Integral) and -array.ndim <= int(axis) < array.ndim:
        return int(axis) % len(array.shape)
    raise InputError(
        f"cluster_axis={shown(axis)} is no axis of the shape {array.shape}; give a number from "
        f"{-array.ndim} to {array.ndim - 1}, or {_NO_AXIS}"
    )


def _evident_axis(array: Any, choices: Choices) -> int | None:
    """The one axis that sums to 1 or holds the channels of grey. Any doubt is an error."""
    axes = _long_axes(array)
    if array.dtype.kind not in "biuf" or len(axes) < 2:
        return None
    shares = {axis: _share_near_one(array, axis) for axis in axes}
    summing = [a for a in axes if shares[a] == 1 and _sums_to_one(_pixels(array, a))]
    # In a flat mask, a thin line from edge to edge sums to 1 too.
    if len(summing) == 1 and (len(axes) > 2 or has_fractions(array)):
        return summing[0]
    if summing:
        raise _which_axis(array, "its values sum to 1 along", summing)
    if len(axes) == 2:
        return None
    if array.shape[axes[-1]] in colours.N_CHANNELS and colours.is_grey(_pixels(array, axes[-1])):
        return axes[-1]
    if nearly := [axis for axis in axes if shares[axis] > 0.5]:
        raise _which_axis(array, "most of its pixels, but not all, sum to 1 along", nearly)
    if (channels := colours.axis_of_channels(array, axes)) is not None:
        raise InputError(
            f"the shape {array.shape} may be that of a picture in colour; use cluster_axis="
            f'{channels} with kind="hard" if each colour is a label, cluster_axis={channels} alone '
            f"if each plane is a cluster, or {_NO_AXIS}"
        )
    if choices.kind not in (None, "hard", "fuzzy") or choices.normalize or choices.noise:
        raise InputError(
            f"no axis of the shape {array.shape} sums to 1; name that of the clusters with "
            f"cluster_axis=, or use {_NO_AXIS}"
        )
    return None


def _which_axis(array: Any, sign: str, axes: list[int]) -> InputError:
    options = " or ".join(f"cluster_axis={axis}" for axis in axes)
    return InputError(
        f"the image has the shape {array.shape}, and {sign} axis {' and '.join(map(str, axes))}; "
        f"use {options} if the clusters lie there, or {_NO_AXIS}"
    )


def _share_near_one(array: Any, axis: int) -> float:
    """The share of the sums along an axis that are near 1, among those without a gap."""
    with np.errstate(all="ignore"):
        sums = array.sum(axis=axis, dtype=np.float64)
    n_known = int(np.count_nonzero(~np.isnan(sums)))
    return float(np.count_nonzero(abs(sums - 1) < _LARGEST_MISS) / max(n_known, 1))


def _sums_to_one(pixels: Any) -> bool:
    return all_sum_to_one(pixels[~np.isnan(pixels).any(axis=1)])


def _from_planes(pixels: Any, names: list[Any] | None, choices: Choices) -> Draft:
    """Weights for each cluster, a 1 in the plane of the label, or the channels of a colour."""
    kind, n_planes = choices.kind, pixels.shape[1]
    if n_planes == 1:
        return _from_values(pixels[:, 0], kind)
    may_be_colours = n_planes in colours.N_CHANNELS and not (choices.normalize or choices.noise)
    is_grey = may_be_colours and kind in (None, "hard", "fuzzy") and colours.is_grey(pixels)
    if is_grey and not _sums_to_one(pixels):
        return _from_values(pixels[:, 0], kind).noting(colours="grey")
    if kind != "hard":
        return Draft(pixels, None, {"clusters": names})
    gaps = np.isnan(pixels).any(axis=1)
    if not has_fractions(pixels) and in_unit_range(pixels) and _sums_to_one(pixels):
        labels = pixels.argmax(axis=1)
        labels = labels if names is None else np.array(names, dtype=object)[labels]
        return Draft(np.where(gaps, np.nan, labels) if gaps.any() else labels, "hard", {})
    if may_be_colours and (labels := colours.as_labels(pixels)) is not None:
        return Draft(labels, "hard", {}, {"colours": "each is a label"})
    raise InputError(
        'for kind="hard", each pixel has a 1 in one plane and 0 in the others, or a colour; use '
        'kind="rough" if it may have several or none, or read probabilities without kind= and '
        "call harden()"
    )


def _from_values(values: Any, kind: str | None, is_volume: bool = False) -> Draft:
    """A label for each pixel, or its probability of the foreground."""
    if not has_fractions(values) and kind in (None, "hard"):
        return Draft(values, "hard", {})
    if kind in (None, "hard") and (levels := colours.stored_labels(values, kind)) is not None:
        return Draft(levels, "hard", {}, {"labels": "the grey levels"})
    if kind == "hard" or values.dtype.kind not in "biuf":
        raise InputError(
            f'the values of this image do not suit kind="{kind}"; give whole numbers or words for '
            "labels, and fractions for the probability of the foreground"
        )
    if not in_unit_range(values):
        raise InputError(
            f"the image has values from {np.nanmin(values):g} to {np.nanmax(values):g}, which are "
            "no probabilities of the foreground; scale them to lie from 0 to 1"
            + (", or name the axis of the clusters with cluster_axis=" if is_volume else "")
        )
    weights = values.astype(np.float64)
    return Draft(np.column_stack([1 - weights, weights]), None, {})


def _names_along(image: Any, axis: int) -> list[Any] | None:
    """xarray's coordinates on an axis."""
    indexes = getattr(image, "indexes", {})
    return list(indexes[image.dims[axis]]) if indexes and image.dims[axis] in indexes else None


def pixel_ids(image: Any, cluster_axis: int | None = None) -> Any:
    """Ids such as "x=3 y=7" for xarray, whose pictures may be flipped or transposed."""
    if not getattr(image, "indexes", None):
        return None
    axes = [axis for axis in _long_axes(image) if axis != cluster_axis]
    names = {axis: _names_along(image, axis) for axis in axes}
    if not any(names.values()):
        return None
    ids: Any = None
    for axis in sorted(axes, key=lambda axis: str(image.dims[axis])):
        places = map(name_key, names[axis] or range(image.shape[axis]))
        texts = np.array([f"{image.dims[axis]}={place}" for place in places], dtype=object)
        texts = texts.reshape([-1 if other == axis else 1 for other in axes])
        ids = texts if ids is None else ids + (" " + texts)
    return ids.ravel()
